import csv
import json

import pytest

import inferledger
from support.cli import run


@pytest.mark.parametrize("scenario", ["Offline", "Server", "SingleStream"])
def test_each_cell_is_the_run_that_rank_puts_first_for_its_accelerator(market, scenario):
    cells = json.loads(run("matrix", "--dataset", market, "--scenario", scenario, "--json").stdout)
    assert cells
    for lane in {cell["lane_id"] for cell in cells}:
        best = inferledger.rank(inferledger.open(market), lane=lane, best_per_accelerator=True).rows
        assert {cell["result_id"] for cell in cells if cell["lane_id"] == lane} == set(best["result_id"])


def test_the_table_and_the_csv_have_a_column_for_each_lane(market):
    done = run("matrix", "--dataset", market, "--csv")
    rows = {row.pop("accelerator"): row for row in csv.DictReader(done.stdout.splitlines())}
    cells = rows["NVIDIA B200 SXM 180GB"]
    figures = {name: float(text) for name, text in cells.items() if text and name != "caveats"}
    assert figures == {"bert-99": 1125, "bert-99.9": 500, "llama2-70b": 55}
    assert "not verified by MLCommons" in done.stderr
    (line,) = [line for line in run("matrix", "--dataset", market).stdout.splitlines() if line.startswith("B200")]
    assert [word.rstrip("!") for word in line.split()[1:] if word != "-"] == ["1,125", "500.0", "55.00"]


def test_filters_that_leave_nothing_say_so(market):
    assert "No result of v6.0 passes" in run("matrix", "--dataset", market, "--count", 3).stdout
    assert run("matrix", "--dataset", market, "--count", 3, "--csv").stdout == "accelerator,caveats\n"
    run("matrix", "--dataset", market, "--csv", "--json", code=2)
