import json

import pytest

from inferledger.release.query import BATCH_ROWS
from inferledger.schema import LEADERBOARD
from support.cli import run


@pytest.fixture
def query(demo_dataset):
    return lambda sql, *options, code=0: run("query", sql, "--dataset", demo_dataset, *options, code=code)


@pytest.mark.parametrize("count", [0, 1, BATCH_ROWS + 1])
def test_batches_make_one_answer(query, count):
    sql = f"SELECT range AS n FROM range({count})"
    assert json.loads(query(sql, "--json").stdout) == [{"n": n} for n in range(count)]
    assert query(sql, "--csv").stdout.split() == ["n", *map(str, range(count))]


def test_text_stays_text_in_csv(query):
    sql = """SELECT '=1+1' AS "@a", -2.5 AS b, NULL AS c, '' AS d, true AS e, [1, 2] AS f, '-x'::ENUM('-x') AS g"""
    assert query(sql, "--csv").stdout == """'@a,b,c,d,e,f,g\n'=1+1,-2.5,,"",true,"[1, 2]",'-x\n"""


def test_a_late_accent_puts_one_byte_order_mark_first(query):
    printed = query(f"SELECT if(range = {BATCH_ROWS}, 'é', 'e') AS a FROM range({BATCH_ROWS + 1})", "--csv").stdout
    assert printed == "\ufeffa\n" + "e\n" * BATCH_ROWS + "é\n"


def test_a_late_failure_prints_no_csv(query):
    done = query("SELECT if(range < 200000, range, error('too far')) FROM range(200001)", "--csv", code=2)
    assert done.stdout == "" and "too far" in done.stderr


def test_one_format_at_a_time(query):
    assert "not both" in query("SELECT 1", "--csv", "--json", code=2).stderr


@pytest.mark.parametrize("sql", ["DESCRIBE leaderboard", ' desc "Leaderboard";\n'])
def test_describe_says_what_each_column_means(query, sql):
    shown = [(row["column_name"], row["description"]) for row in json.loads(query(sql, "--json").stdout)]
    assert shown == [(column.name, column.description) for column in LEADERBOARD.columns]


def test_the_catalog_has_the_descriptions_as_comments(query):
    sql = "SELECT comment FROM duckdb_views() WHERE view_name = 'leaderboard'"
    assert json.loads(query(sql, "--json").stdout) == [{"comment": LEADERBOARD.description}]
    assert "The tables are:" in query("DESCRIBE leaderbored", code=2).stderr
