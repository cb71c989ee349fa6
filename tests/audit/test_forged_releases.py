"""Each forgery rewrites the manifest's hashes and counts, the release id and latest.json to fit."""

import math

import polars as pl
import pytest

import inferledger
from inferledger.audit.verification.formulas import parse_formula
from inferledger.schema import TABLES
from support.audited import EDGE, EDGE_ID, OFFLINE_ID, SERVER_ID, SERVER_LOG, server_score_line
from support.cli import run
from support.forgery import another, copy_of, forge, made_by_other_code, setting
from support.trees import SYSTEM

pytestmark = pytest.mark.slow
SCORE = {"result_id": SERVER_ID, "column_name": "score"}
FORGED_SCORE = setting("score", 27100.0, result_id=SERVER_ID)
SCORE_CELL = ("results", SERVER_ID, "score", SERVER_LOG, server_score_line())


def altering(columns, index):
    def edit(frame):
        return frame.with_columns(
            frame[name].clone().scatter(index, another(frame[name][index], frame.schema[name])) for name in columns
        )

    return edit


def key_of(table, row):
    return "|".join(str(row[name]) for name in table.key)


def test_a_forgery_that_changes_nothing_passes(dataset, verify):
    forge(dataset, dict.fromkeys(TABLES, lambda frame: frame))
    assert verify(code=0)["problems"] == []


@pytest.mark.parametrize("table", TABLES.values(), ids=list(TABLES))
def test_every_column_of_every_table_is_checked(dataset, verify, table):
    columns = [name for name in table.column_names if name not in table.key]
    key = key_of(table, inferledger.open(dataset).table(table.name).row(-1, named=True))
    forge(dataset, {table.name: altering(columns, -1)})
    named = {place[3] for place in verify()["places"] if place[:3] == ("mismatch", table.name, key)}
    assert named >= set(columns)


@pytest.mark.parametrize(("table", "column"), [(name, key) for name, table in TABLES.items() for key in table.key])
def test_an_altered_key_is_named_as_a_cell(dataset, verify, table, column):
    key = key_of(TABLES[table], inferledger.open(dataset).table(table).row(-1, named=True))
    forge(dataset, {table: altering([column], -1)})
    assert ("mismatch", table, key, column) in [place[:4] for place in verify()["places"]]


@pytest.mark.parametrize("table", TABLES.values(), ids=list(TABLES))
def test_a_removed_or_added_row_is_named(dataset, verify, table, tmp_path):
    frame = inferledger.open(dataset).table(table.name)
    invented = altering(table.key[-1:], 0)(frame.tail(1))
    edits = {
        key_of(table, frame.row(-1, named=True)): frame.head(-1),
        key_of(table, invented.row(0, named=True)): pl.concat([frame, invented]),
    }
    for number, (key, forged) in enumerate(edits.items()):
        copy = forge(copy_of(dataset, tmp_path / str(number)), {table.name: lambda _, forged=forged: forged})
        assert ("mismatch", table.name, key, None) in [place[:4] for place in verify("--dataset", copy)["places"]]


def test_a_repeated_row_is_named(dataset, verify):
    forge(dataset, {"results": lambda frame: pl.concat([frame, frame.filter(result_id=SERVER_ID)])})
    assert verify()["places"][0][:4] == ("mismatch", "results", SERVER_ID, None)


def test_the_message_has_the_row_the_column_and_the_source_line(dataset):
    forge(dataset, {"results": FORGED_SCORE})
    printed = run("verify", code=1).stdout
    assert (
        f"MISMATCH results, row {SERVER_ID}, column score\n"
        "  it is 27100.0, but the sources give 26100.0\n"
        f"  source: {SERVER_LOG}:{server_score_line()}\n"
    ) in printed
    assert printed.splitlines()[-1].startswith("FAILED")


def test_a_read_value_is_held_to_its_last_bit(dataset, verify):
    forge(dataset, {"results": setting("score", math.nextafter(26100.0, 0), result_id=SERVER_ID)})
    assert ("mismatch", *SCORE_CELL) in verify("--offline")["places"]


def test_altered_text_is_placed_in_the_system_file(dataset, verify):
    forge(dataset, {"results": setting("software", "Faster 9", result_id=SERVER_ID)})
    assert ("mismatch", "results", SERVER_ID, "software", SYSTEM, 9) in verify()["places"]


def test_a_derived_value_is_placed_at_its_first_input(dataset, verify):
    column = "tokens_per_second_per_accelerator"
    forge(dataset, {"results": setting(column, 4000.0, result_id=SERVER_ID)})
    assert ("mismatch", "results", SERVER_ID, column, SERVER_LOG, server_score_line()) in verify()["places"]


def lineage_that_fits(frame):
    return setting("raw_text", "27100", **SCORE)(setting("input_value", 27100.0, **SCORE)(frame))


@pytest.mark.parametrize(
    ("lineage", "table", "column"),
    [
        (lambda frame: frame, "results", "score"),
        (setting("input_value", 27100.0, **SCORE), "lineage", "input_value"),
        (lineage_that_fits, "lineage", "raw_text"),
    ],
)
def test_editing_the_code_version_and_lineage_hides_nothing(dataset, verify, lineage, table, column):
    forge(dataset, {"results": FORGED_SCORE, "lineage": lineage}, made_by_other_code)
    verification = verify()
    assert verification["verdict"] == "failed"
    assert ("differs", *SCORE_CELL) in verification["places"]
    key = SERVER_ID if table == "results" else f"{SERVER_ID}|score|0"
    assert ("mismatch", table, key, column, SERVER_LOG, server_score_line()) in verification["places"]


def test_a_part_of_the_logged_number_is_not_found_on_its_line(dataset, verify):
    forge(dataset, {"lineage": setting("raw_text", "6100.0", **SCORE)}, made_by_other_code)
    assert any("is not on that line" in problem["message"] for problem in verify()["problems"])


def test_a_value_taken_from_another_line_is_caught(dataset, verify):
    rate = inferledger.open(dataset).table("lineage").filter(result_id=SERVER_ID, column_name="samples_per_second")

    def borrow(frame):
        for name in ("raw_text", "input_value", "line", "line_end"):
            frame = setting(name, rate[name][0], **SCORE)(frame)
        return frame

    forge(dataset, {"lineage": borrow, "results": setting("score", 90.0, result_id=SERVER_ID)}, made_by_other_code)
    assert any("is not that of result_completed_tokens" in problem["message"] for problem in verify()["problems"])


def test_a_forged_sum_of_power_readings_is_summed_again(dataset, verify):
    power = {"result_id": EDGE_ID, "column_name": "power_watts"}
    count = inferledger.open(dataset).table("lineage").filter(**power, input_name="watts_count")["input_value"][0]
    edits = {
        "results": setting("power_watts", 10.0, result_id=EDGE_ID),
        "lineage": setting("input_value", 10 * count, **power, input_name="watts_sum"),
    }
    forge(dataset, edits, made_by_other_code)
    place = ("mismatch", "lineage", f"{EDGE_ID}|power_watts|0", "input_value", f"{EDGE}/performance/run_1/spl.txt")
    assert place in [found[:5] for found in verify()["places"]]


def test_what_only_another_version_could_explain_is_no_clean_pass(dataset, verify):
    forge(dataset, {"results": setting("organization", "Other", result_id=OFFLINE_ID)}, made_by_other_code)
    verification = verify()
    assert verification["verdict"] == "inconclusive"
    assert ("differs", "results", OFFLINE_ID, "organization") in [place[:4] for place in verification["places"]]
    assert "made by commit" not in run("verify", code=1).stdout and verification["settle"] == []


def test_a_claim_of_older_code_hides_no_invented_rule(dataset, verify):
    invented = {"rounds": lambda frame: frame.with_columns(rule_changes=pl.lit("Nothing compares any more."))}
    forge(dataset, invented, made_by_other_code)
    assert "rule_changes" in [place[3] for place in verify(code=1)["places"]]


def test_older_code_with_the_same_values_passes(dataset, verify):
    older = {
        "systems": lambda frame: frame.drop("cooling"),
        "changes": setting("cause", "source+code", cause="source"),
    }
    forge(dataset, older, made_by_other_code)
    assert verify(code=0)["not_covered"] == ["systems has no cooling: it was made by other code."]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda frame: frame.drop("precision"), "results has no precision"),
        (lambda frame: frame.with_columns(bonus=1), "today's code has no such column"),
        (lambda frame: frame.with_columns(pl.col("score").cast(pl.String)), "its type is String, not Float64"),
        (lambda frame: frame.with_columns(pl.concat_list("score")), "its type is List(Float64), not Float64"),
    ],
)
def test_a_changed_shape_is_a_mismatch(dataset, verify, edit, message):
    forge(dataset, {"results": edit})
    assert ("mismatch", message) in [(problem["kind"], problem["message"]) for problem in verify()["problems"]]


def test_a_formula_that_is_not_arithmetic_is_never_run(dataset, verify, tmp_path):
    (tmp_path / "own.csv").write_text("a\n26100\n")
    formula = f"(SELECT a FROM read_csv('{tmp_path}/own.csv'))"
    forge(dataset, {"lineage": setting("formula", formula, **SCORE)})
    assert ("mismatch", "lineage", f"{SERVER_ID}|score|0", "formula") in [p[:4] for p in verify("--offline")["places"]]


@pytest.mark.parametrize(
    "text",
    [
        *("read_csv('a')", "(select a from b)", "REPEAT('a', 9)", "a; b", "a +", "(" * 50 + "a" + ")" * 50, ""),
        *(
            "ABS((SELECT 1))",
            "a IN (SELECT 1)",
            "SELECT 1",
            "*",
            "a.*",
            "CAST(a AS TEXT)",
            "a || 'b'",
            "-" * 1999 + "a",
        ),
    ],
    ids=lambda text: text[:20],
)
def test_other_sql_is_refused(text):
    assert parse_formula(text) is None


def test_a_quoted_name_is_an_input_and_never_a_pattern():
    formula = parse_formula('LEAST("^.*$", run_2) / 1e3')
    inputs = pl.DataFrame({formula.inputs["^.*$"]: [4000.0], formula.inputs["run_2"]: [3000.0]})
    assert inputs.select(formula.expression).item() == pytest.approx(3.0)


def test_a_row_emptied_to_nulls_is_named(dataset, verify):
    def emptied(frame):
        return frame.with_columns(pl.when(pl.col("result_id") != SERVER_ID).then(pl.exclude("result_id")).name.keep())

    forge(dataset, {"results": emptied})
    assert ("mismatch", *SCORE_CELL) in verify()["places"]
