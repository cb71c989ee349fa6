import csv
import sys

import pytest

from inferledger.analysis.price_file import read_prices
from inferledger.errors import UsageError
from inferledger.harness.official_table import parse_csv_table
from inferledger.limits import MAX_VALUE_CHARACTERS

TABLE = "Location,Result,notes\nfirst,1,\nsecond,2,{}\n"
TOO_LONG = [
    pytest.param("x" * (MAX_VALUE_CHARACTERS + 1), id="just over"),
    pytest.param("x" * 200_000, id="over the csv module's bound"),
    pytest.param('"left open\n' + "third,3,\n" * 20_000, id="open quote"),
]


@pytest.fixture(autouse=True, params=[131_072, sys.maxsize], ids=["python's bound", "lifted bound"])
def csv_bound(request):
    """Importing frictionless's CSV parser lifts it for the whole process."""
    before = csv.field_size_limit(request.param)
    yield
    csv.field_size_limit(before)


def test_a_cell_as_long_as_the_limit_is_read():
    parsed = parse_csv_table(TABLE.format("x" * MAX_VALUE_CHARACTERS).encode())
    assert ([row["score"].number for row in parsed.rows], parsed.problems) == ([1, 2], [])


@pytest.mark.parametrize("cell", TOO_LONG)
def test_a_longer_cell_in_a_round_s_table_is_named_by_its_line(cell):
    parsed = parse_csv_table(TABLE.format(cell).encode())
    assert (parsed.rows, [(problem.code, problem.line) for problem in parsed.problems]) == ([], [("limit_exceeded", 3)])


@pytest.mark.parametrize("cell", TOO_LONG)
def test_a_longer_cell_in_a_prices_file_is_named_by_its_line(cell, tmp_path):
    (tmp_path / "prices.csv").write_text(f"accelerator,price_per_hour,notes\nL4,1,\nB200,5,{cell}\n")
    with pytest.raises(UsageError, match=r"prices\.csv, line 3: .* longer than 65,536 characters"):
        read_prices(tmp_path / "prices.csv", [])


@pytest.mark.parametrize(
    ("delimiter", "cells", "number"),
    [
        (";", ["1.250", "0,5"], 1250),
        (";", ["1.250", "0.5"], 1.25),
        (";", ["1.250", "7"], None),
        (";", ["1,250", "7"], 1.25),
        (",", ["1.250", "7"], 1.25),
        (",", ["1,250", "0.5"], 1250),
        (",", ["1,250", "7"], None),
    ],
)
def test_a_score_with_two_meanings_goes_by_the_others(delimiter, cells, number):
    text = f"Location{delimiter}Result\n" + "".join(f'here{delimiter}"{cell}"\n' for cell in cells)
    assert parse_csv_table(text.encode()).rows[0]["score"].number == number
