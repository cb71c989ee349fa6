"""The page of a second release, built from a local repository: its changes, and its links to that repository."""

import json
import re
from urllib.parse import unquote

import pytest

import inferledger
from inferledger.demo.logs import Run
from support import trees
from support.browsers import Chromium
from support.cli import run
from support.repos import commit_files, git

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]

WEB = "https://example.invalid/mirror"
ODDLY_NAMED = "closed/Acme/results/box #2 (50% é)/llama2-70b-99/Offline"
REMOVED = "closed/Acme/results/old/llama2-70b-99/Offline"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Between the two releases, two scores rise, one result is added and one is removed."""
    folder = tmp_path_factory.mktemp("second-release")
    removed = trees.result(REMOVED, Run("Offline", 70.0, 290))
    second = trees.small_round(120.0) | trees.result(ODDLY_NAMED, Run("Offline", 80.0, 290)) | dict.fromkeys(removed)
    for files in (trees.small_round(100.0) | removed, second):
        commit_files(folder / "mirror" / "inference_results_v6.0", files)
        places = ("--source", folder / "mirror", "--out", folder / "dataset", "--cache", folder / "cache")
        run("build", *places, "--round", "v6.0", "--permalink-base", WEB, "--allow-shrink")
    return folder


@pytest.fixture(scope="module")
def report(folder, chromium):
    run("report", "--dataset", folder / "dataset", "--out", folder / "report.html")
    report = Chromium(chromium).load((folder / "report.html").as_uri())
    yield report
    report.close()


def cells(report, card):
    report.rows(card)
    texts = "(css) => [...document.querySelectorAll(css)].map((row) => [...row.cells].map((cell) => cell.textContent))"
    return report.call(texts, f"{card} tbody tr")


def test_the_changes_are_those_of_diff(report, folder):
    changes = json.loads(run("diff", "--dataset", folder / "dataset", "--json").stdout)["changes"]
    parent = inferledger.open(folder / "dataset").manifest.parent
    assert {change["change_type"] for change in changes} == {"added", "changed", "removed"}

    def as_shown(change):
        row = [change["row_key"], change["table_name"]]
        if change["change_type"] != "changed":
            return [*row, f"Row {change['change_type']}", "", ""]
        return [*row, change["column_name"], change["old_value"] or "null", change["new_value"] or "null"]

    assert report.open(view="changes").text("#changes h2") == f"{len(changes):,} changes since {parent}"
    assert sorted(cells(report, "#each-change")) == sorted(map(as_shown, changes))
    assert sum(int(row[-1].replace(",", "")) for row in cells(report, "#changes")) == len(changes)
    tables = [row[0] for row in cells(report, "#changes")]
    assert tables[0] == "results" and tables == sorted(tables, key=lambda name: name != "results")
    linked = set(report.texts("#each-change a"))
    assert f"v6.0/{ODDLY_NAMED}" in linked and f"v6.0/{REMOVED}" not in linked


def test_each_permalink_names_a_commit_file_and_line_of_the_repository(report, folder):
    repo = folder / "mirror" / "inference_results_v6.0"
    start = f"{WEB}/inference_results_v6.0/blob/{git(repo, 'rev-parse', 'HEAD')}/"
    form = re.compile(re.escape(start) + r"([\w./%-]+)(?:#L(\d+)(?:-L\d+)?)?", re.ASCII)
    readings = """() => [...document.querySelectorAll("a.place")].map(
        (link) => [link.getAttribute("href"), link.closest(".facts")?.querySelector(".raw")?.textContent]
    )"""
    results = inferledger.open(folder / "dataset").table("results")
    assert f"v6.0/{ODDLY_NAMED}" in results["result_id"]
    for result_id, source_url in results.select("result_id", "source_url").rows():
        report.open(view="result", id=result_id, column="score")
        assert source_url in report.links("#source a.place")
        quoted_lines = 0
        for href, raw_text in report.call(readings):
            path, line = form.fullmatch(href).groups()
            lines = (repo / unquote(path)).read_text().splitlines()
            if line and raw_text:
                assert raw_text.splitlines()[0] in lines[int(line) - 1], href
                quoted_lines += 1
        assert quoted_lines > 5
