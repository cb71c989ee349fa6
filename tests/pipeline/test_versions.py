"""`code_version` covers what makes rows, and nothing else."""

import shutil

import grimp
import pytest

from inferledger.build import versions

LIBRARY = versions._LIBRARY
MAKERS = ("inferledger.curate.parsing", "inferledger.curate.tables", "inferledger.derived")


@pytest.mark.parametrize(
    ("file", "outdates"),
    [("sources/progress.py", False), ("build/plan.py", False), ("logs.py", False), ("curate/power.py", True)],
)
def test_an_edit_outdates_the_rounds_only_if_it_can_change_a_row(tmp_path, monkeypatch, file, outdates):
    before = versions.code_version()
    library = shutil.copytree(LIBRARY, tmp_path / "library", ignore=shutil.ignore_patterns("__pycache__", "web"))
    with (library / file).open("a") as source:
        source.write("# An edit.\n")
    monkeypatch.setattr(versions, "_LIBRARY", library)
    assert (versions.code_version.__wrapped__() != before) is outdates


def test_the_makers_of_rows_import_nothing_that_the_version_leaves_out():
    graph = grimp.build_graph("inferledger", cache_dir=None)
    used = {module.split(".")[1] for maker in MAKERS for module in graph.find_upstream_modules(maker)}
    covered = {name.removesuffix(".py") for name in versions.MAKES_ROWS}
    # Of `sources` they use only the type `Blob`, and that package brings the other three with it.
    assert used - covered <= {"errors", "sources", "environment", "urls", "logs"}
