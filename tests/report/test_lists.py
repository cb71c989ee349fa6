"""Lists say what they show: their filters, their order, their rows' names, and the choices that they keep."""

import json
import re
from contextlib import closing

import pytest

import inferledger
from inferledger.catalog.rounds import known_rounds
from inferledger.demo.logs import Run
from inferledger.derived import derived_tables
from inferledger.release.candidate import RoundUpdate
from inferledger.release.dataset import Dataset
from inferledger.release.manifest import RoundEntry
from inferledger.release.publish import publish
from inferledger.rounds import round_number
from inferledger_cli.numbers import parse_number
from support import trees
from support.browsers import Chromium
from support.datasets import waved_through

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]

LANE = {"round": "v6.0", "benchmark": "llama2-70b", "scenario": "Server"}
# Each is (submitter, system id, accelerator, the rest of the system's file), from the fastest to the slowest.
SYSTEMS = [
    ("Acme", "a", "NVIDIA GB200", {"host_processor_model_name": "AMD EPYC 9655"}),
    ("Acme", "b", "NVIDIA B200-SXM-180GB", {}),
    ("Bolt", "c", "AMD Instinct MI300X", {}),
    ("Bolt", "d", "NVIDIA A100-SXM-80GB", {}),
    ("Crane", "e", "NVIDIA A10", {"framework": "TensorRT 8.4"}),
    ("Crane", "f", "NVIDIA A10", {"framework": "ONNX Runtime 1.10"}),
]


def files_of(place, submitter, system_id, accelerator, declared):
    directory = f"closed/{submitter}/results/{system_id}/llama2-70b-99/Server"
    files = trees.result(directory, Run("Server", 100.0 - place, 290), accelerator=accelerator)
    path = f"closed/{submitter}/systems/{system_id}.json"
    files[path] = json.dumps(json.loads(files[path]) | {"system_name": "Box"} | declared, indent=2)
    if submitter == "Bolt":
        del files[f"{directory}/accuracy/accuracy.txt"]
    return files


@pytest.fixture(scope="module")
def report(chromium, page_of, tmp_path_factory):
    files = {path: text for place, system in enumerate(SYSTEMS) for path, text in files_of(place, *system).items()}
    entry = RoundEntry(repository="results", commit="c" * 40, inputs_digest="lists")
    update = RoundUpdate("v6.0", entry, waved_through(trees.curate(files)))
    folder = tmp_path_factory.mktemp("lists")
    publish(Dataset(folder), [update], compare=lambda tables: waved_through(derived_tables(tables)))
    assert inferledger.open(folder).table("results").height == len(SYSTEMS)
    report = Chromium(chromium).load(page_of(folder))
    yield report
    report.close()


def system_ids(report):
    return "".join(row["figures"][0][0].split("/")[4] for row in report.rows("#leaderboard"))


@pytest.mark.parametrize(
    ("text", "kept"),
    {"AMD": "c", "EPYC": "", "B200": "b", "gb200": "a", "A10": "ef", "A1": "def", "a100sxm": "d", "onnx": "f"}.items(),
)
def test_a_filter_matches_the_words_that_a_row_shows(report, text, kept):
    assert system_ids(report.open(**LANE, filter=text)) == kept


def test_only_twins_are_named_by_what_differs(report):
    *others, first, second = report.open(**LANE).texts("#leaderboard td.name")
    assert first.endswith("TensorRT 8.4") and second.endswith("ONNX Runtime 1.10")
    assert others[0].endswith("Acme Box")


def test_the_caption_follows_the_sort(report):
    assert report.open(**LANE).text("#leaderboard .order") == "Best first."
    report.page.click("#leaderboard th >> text=TTFT")
    assert report.text("#leaderboard .order") == "Sorted by TTFT, rising."
    assert "best first" not in report.text("#leaderboard").lower()


def test_a_lanes_progress_leaves_a_gap_for_each_lacking_round_and_has_a_place_for_a_private_one(
    chromium, page_of, tmp_path
):
    directory = "closed/Acme/results/box/llama2-70b-99/Offline"
    updates = []
    for name, rate in (("v4.1", 80.0), ("v9.0", 120.0)):
        tables = trees.curate(trees.result(directory, Run("Offline", rate, 290)), name)
        entry = RoundEntry(repository=f"inference_results_{name}", commit="c" * 40, inputs_digest=name)
        updates.append(RoundUpdate(name, entry, waved_through(tables)))
    publish(Dataset(tmp_path), updates, compare=lambda tables: waved_through(derived_tables(tables)))
    between = [name for name in known_rounds() if round_number(name) > round_number("v4.1")]

    with closing(Chromium(chromium).load(page_of(tmp_path))) as page:
        page.open(round="v4.1", benchmark="llama2-70b", scenario="Offline")
        assert [text for text in page.texts("#progress svg text") if re.fullmatch(r"v[\d.]+", text)] == [
            *("v4.1", *between, "v9.0")
        ]
        assert f"The dataset lacks {', '.join(between)}." in page.texts("#progress .note")


def test_a_cut_list_says_so(report):
    assert report.open(**LANE, rows=2).text("#leaderboard .more") == "2 of 6 shown. Show all 6"
    assert system_ids(report) == "abcdef"


def test_a_lane_with_no_settings_stays_a_lane(report):
    report.open(view="lane").page.fill("#filter", "x")
    report.page.fill("#filter", "")
    report.page.reload()
    assert system_ids(report.wait()) == "abcdef"


def test_findings_lead_with_their_meaning_and_filter_by_what_they_show(report):
    rows = report.open(view="findings", filter="bolt accuracy_missing").rows("#findings")
    assert len(rows) == 2
    leading = report.texts("#findings td:last-child > :first-child")
    assert leading == ["No accuracy file, or one without a metric that the benchmark is bound by."] * 2
    assert "accuracy_missing (2)" in report.texts("#code option")


def test_back_keeps_the_latest_theme(report):
    report.open(view="accelerators").open(view="glossary").page.click("#theme")
    report.page.go_back()
    report.wait().page.reload()
    assert report.wait().call("() => document.documentElement.dataset.theme") == "dark"


@pytest.mark.parametrize("text", ["1,250", "1,250.5", " +1250 ", "1.250", "1e3", "1,25", "0,250", "1.250,5", "2 5"])
def test_a_number_box_reads_what_the_command_line_reads(report, text):
    report.open(view="size", benchmark="llama2-70b").page.fill("#rate", text)
    try:
        number = parse_number(text)
    except ValueError:
        assert "as a number above 0" in report.text("main [role=alert]")
    else:
        assert f" {number:,g} samples/s" in report.text("#verdict")
