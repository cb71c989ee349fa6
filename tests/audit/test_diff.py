import json

import pytest

import inferledger
from support.audited import BIG, OFFLINE_ID, SERVER_ID, STRICT
from support.cli import run
from support.repos import commit_files
from support.trees import OFFLINE, SERVER, small_round


def changes(*arguments):
    rows = json.loads(run("diff", "--json", *arguments).stdout)["changes"]
    return {(row["table_name"], row["row_key"], row["column_name"]): row for row in rows}


def test_a_correction_shows_its_values_and_no_moved_line(dataset):
    found = changes()
    assert {key for key in found if key[0] in ("results", "systems")} == {
        *(("results", name, "public_id") for name in (OFFLINE_ID, SERVER_ID, f"v6.0/{BIG}")),
        *(("results", name, "system_name") for name in (OFFLINE_ID, SERVER_ID, f"v6.0/{STRICT}")),
        ("systems", "v6.0/closed/Acme/box", "system_name"),
    }
    printed = run("diff").stdout
    assert 'v6.0 results.public_id: 3 changed (cause: source)\n  "6.0-0001" -> "6.0-0002" in 2 rows\n' in printed
    assert "Changes in the comparison and dimension tables: " in printed
    assert printed.endswith(f"Rows added: 0. Rows removed: 0. Values changed: {len(found)}.\n")


def test_any_two_releases_compare_in_either_order(dataset):
    forward, backward = changes(1, 2), changes(2, 1)
    assert {key: row["old_value"] for key, row in forward.items()} == {k: r["new_value"] for k, r in backward.items()}
    assert changes(2, 2) == changes("--release", 1) == {}
    assert "There is no release '9'" in run("diff", 9, code=2).stderr


@pytest.mark.slow
def test_added_rows_and_pruned_releases(dataset, tmp_path):
    commit_files(tmp_path / "repo", small_round())
    run("build", "--repo", f"v4.1={tmp_path / 'repo'}", "--out", dataset)
    added = {
        key for (table, key, _), row in changes(1, 3).items() if (table, row["change_type"]) == ("results", "added")
    }
    assert added == {f"v4.1/{OFFLINE}", f"v4.1/{SERVER}"}
    assert "v4.1 results: 2 removed" in run("diff", 3, 2).stdout
    assert len(run("diff", "--all").stdout.splitlines()) > inferledger.open(dataset).table("changes").height
    before = changes(1, 2)
    run("releases", "prune", "--keep", 1)
    assert changes(1, 2) == before
    assert "inferledger diff 1 2" in run("diff", 1, 3, code=1).stderr
