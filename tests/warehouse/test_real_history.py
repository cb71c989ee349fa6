"""Four releases of real rounds, of which the first and the last are loaded."""

import pytest
from polars.testing import assert_frame_equal

from inferledger.schema import COMPARED_TABLES
from inferledger.schema.history_tables import CHANGE_HISTORY
from support.cli import run_process
from support.corpus import corpus_mirror
from support.histories import all_changes, oldest_first
from support.replay import assert_replays, tables_of
from support.shared_folder import made_once

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("warehouse")]


@pytest.fixture(scope="session")
def real_releases(tmp_path_factory):
    """A round, an earlier round, upstream's correction to the first, and a round between the two."""
    source, cache = corpus_mirror(), tmp_path_factory.mktemp("cache")

    def make(folder):
        for round_name in ("v6.0@main~1", "v0.5", "v6.0", "v4.1"):
            run_process("build", "--source", source, "--round", round_name, "--out", folder, "--cache", cache)

    return made_once(tmp_path_factory, "real-releases", make)


def test_the_change_history_leads_from_the_first_to_the_last(warehouse, real_releases, caplog):
    *_, fourth = releases = oldest_first(real_releases)
    warehouse.load(real_releases, "--release", 1)
    before = {table.name: warehouse.frame(f"SELECT * FROM {table.name}") for table in COMPARED_TABLES}
    warehouse.load(real_releases)
    warehouse.assert_holds(fourth)
    changes = warehouse.frame("SELECT * FROM change_history").sort(CHANGE_HISTORY.key)
    assert_frame_equal(changes, all_changes(releases))
    assert set(changes["release_number"]) == {2, 3, 4}
    assert_replays(changes, before, tables_of(fourth))
    assert "gets no foreign key" not in caplog.text
