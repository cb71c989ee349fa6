import json

import pytest

from inferledger.demo.logs import Run
from support.trees import OFFLINE, SERVER, curate, result

FILES = result(OFFLINE, Run("Offline", 100, 290))
ROW = {
    "ID": "6.0-0001",
    "Location": f"./{OFFLINE}/performance/run_1",
    "Performance_Result": 29000.0,
    "Performance_Units": "Tokens/s",
    "Total Accelerators": 8,
    "inferred": 0,
}


def reconciled(table, files=FILES, name="summary_results.json"):
    tables = curate(files | {name: table if isinstance(table, str) else json.dumps(table, indent=1)})
    codes = {code for code in tables["findings"]["code"] if "official" in code}
    return *tables["results"].select("official_status", "public_id").row(0), codes


@pytest.mark.parametrize(
    ("change", "status", "codes"),
    [
        ({}, "matches", set()),
        ({"Location": OFFLINE.lower()}, "matches", set()),
        ({"Location": f"https://example.invalid/r/tree/main/{OFFLINE}"}, "matches", set()),
        ({"Performance_Result": 29001}, "differs", {"official_score_differs"}),
        ({"Performance_Result": None}, "differs", {"official_score_differs"}),
        ({"Performance_Units": "Samples/s"}, "matches", {"official_unit_differs"}),
        ({"Total Accelerators": 16}, "matches", {"official_count_differs"}),
        ({"Total Accelerators": None, "Nodes": 2, "a#": 8}, "matches", {"official_count_differs"}),
        ({"inferred": 1}, "matches", {"official_flag_differs"}),
    ],
)
def test_only_the_score_decides_the_status(change, status, codes):
    assert reconciled([ROW | change]) == (status, "6.0-0001", codes)


def test_rows_on_one_side_only():
    assert reconciled([ROW | {"Location": SERVER}]) == (
        "absent",
        None,
        {"not_in_official_table", "only_in_official_table"},
    )


def test_seconds_are_converted():
    directory = "closed/Acme/results/box/wan-2.2-t2v-a14b/SingleStream"
    row = ROW | {"Location": directory, "Performance_Result": 17, "Performance_Units": "Latency (s)"}
    assert reconciled([row], result(directory, Run("SingleStream", latency_ms=20_000))) == (
        "matches",
        "6.0-0001",
        set(),
    )


def test_a_power_row_is_not_a_score():
    assert reconciled([ROW | {"Performance_Result": 700, "Performance_Units": "Watts"}, ROW]) == (
        "matches",
        "6.0-0001",
        set(),
    )


def test_a_table_keyed_by_row_number():
    table = {"0": {"Location": OFFLINE, "Result": 29000, "Units": "Tokens/s"}}
    assert reconciled(table, name="summary.json") == ("matches", None, set())


def test_no_table():
    assert curate(FILES)["results"]["official_status"].item() == "no_table"


@pytest.mark.parametrize(("name", "text"), [("summary_results.json", "[{"), ("summary.csv", "a,b\n1,2\n")])
def test_an_unreadable_table_says_nothing_about_the_results(name, text):
    assert reconciled(text, name=name) == ("no_table", None, {"official_table_unreadable"})
