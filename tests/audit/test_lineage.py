import json
import subprocess
import sys

import pytest

import inferledger
from inferledger.analysis.lookup import find_result
from inferledger.errors import UsageError
from support import audited
from support.audited import BIG, BROKEN, EDGE, EDGE_ID, OFFLINE_ID, SERVER_ID, SERVER_LOG, STRICT, server_score_line
from support.cli import run
from support.repos import commit_files, git
from support.trees import OFFLINE, SERVER, SYSTEM

GITHUB = "https://github.com/mlcommons/inference_results_v6.0"


def lineage(*arguments, code=0):
    return json.loads(run("lineage", "--json", *arguments, code=code).stdout)


@pytest.mark.parametrize(
    ("text", "result_id"),
    [
        (OFFLINE_ID, OFFLINE_ID),
        (SERVER, SERVER_ID),
        (f"{SERVER.upper()}/", SERVER_ID),
        (f"{GITHUB}/tree/main/{OFFLINE}", OFFLINE_ID),
        (f"{GITHUB}/blob/some/branch/{SERVER_LOG}?plain=1#L12", SERVER_ID),
        (f"https://raw.githubusercontent.com/mlcommons/inference_results_v5.1/main/{OFFLINE}/a", f"v5.1/{OFFLINE}"),
        (f"{GITHUB}/tree/main/{EDGE.replace(' ', '%20')}", EDGE_ID),
        (f"/home/me/inference_results_v6.0/{SERVER_LOG}:12", SERVER_ID),
        (f"{GITHUB}/blob/main/closed/Edge%20Co/systems/cam.json", EDGE_ID),
        ("6.0-0001", f"v6.0/{BIG}"),
        ("server ACME", SERVER_ID),
        ("99.9", f"v6.0/{STRICT}"),
    ],
)
def test_a_result_is_found_by_any_of_its_names(dataset, text, result_id):
    assert find_result(inferledger.open(dataset), text) == result_id


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (OFFLINE, f"matches 2 results. Give one of them:\n  v5.1/{OFFLINE}\n  {OFFLINE_ID}"),
        ("box/llama2-70b-99/Sever", f"The nearest are:\n  {SERVER_ID}"),
        (f"v4.1/{OFFLINE}", "no round v4.1, only v5.1, v6.0"),
        (BROKEN, "could not be read: the directory has no performance log"),
        (".*", "has no result"),
        (" ", "empty"),
    ],
)
def test_a_wrong_name_says_what_is_near(dataset, text, said):
    with pytest.raises(UsageError) as error:
        find_result(inferledger.open(dataset), text)
    assert said in str(error.value)


@pytest.mark.parametrize(("release", "line"), [(1, server_score_line() - 1), (2, server_score_line())])
def test_a_derived_value_leads_to_the_line_commit_and_blob_of_its_release(dataset, source, release, line):
    repo, ref = source / "inference_results_v6.0", f"main~{2 - release}"
    commit, blob = git(repo, "rev-parse", ref, f"{ref}:{SERVER_LOG}").split()
    printed = run("lineage", SERVER_ID, "--column", "tokens_per_second_per_accelerator", "--release", release).stdout
    assert (
        "tokens_per_second_per_accelerator = 3,262.5 tokens/s\n"
        "│  formula: tokens_per_second / accelerator_count\n"
        "├─ tokens_per_second = 26,100 tokens/s\n"
        '│  └─ result_completed_tokens_per_second: "26100.0"\n'
        f"│     {SERVER_LOG}:{line}\n"
        f"│     inference_results_v6.0, commit {commit}\n"
        f"│     blob {blob}\n"
        f"│     https://example.invalid/mirror/inference_results_v6.0/blob/{commit}/{SERVER_LOG}#L{line}\n"
        "└─ accelerator_count = 8\n"
    ) in printed


def test_every_traced_column_is_given_with_the_score_first(dataset):
    values = {value["column_name"]: value for value in lineage(EDGE_ID)["values"]}
    assert next(iter(values)) == "score"
    traced = inferledger.open(dataset).table("lineage").filter(result_id=EDGE_ID)["column_name"]
    assert set(values) == {*traced, "caveats"}
    watts = values["power_watts"]["inputs"][0]
    assert watts["permalink"].endswith(f"spl.txt#L{watts['line']}-L{watts['line_end']}")


def test_a_column_without_lineage_says_why_and_keeps_the_terminal_safe(dataset):
    assert (
        "power_watts = null (the sources give no such value)"
        in run("lineage", SERVER, "--column", "power_watts").stdout
    )
    printed = run("lineage", EDGE, "--column", "system_name").stdout
    assert "\\x1b[2J" in printed
    assert "Try: score" in run("lineage", SERVER, "--column", "scor", code=2).stderr


def test_a_file_lists_what_is_read_and_computed_from_it(dataset):
    rows = lineage("--file", f"{GITHUB}/blob/main/{SYSTEM}")["dependents"]
    found = {(row["row_key"], row["column_name"]): (row["line"], row["through"]) for row in rows}
    assert found[SERVER_ID, "accelerator"] == (8, None)
    assert found[SERVER_ID, "tokens_per_second_per_accelerator"] == (None, "accelerator_count")
    assert {key for key, _ in found} == {SERVER_ID, OFFLINE_ID, f"v6.0/{STRICT}", "v6.0/closed/Acme/box"}
    assert (SERVER_ID, "score") not in found
    assert [row["row_key"] for row in lineage("--file", "verify_accuracy.txt")["dependents"]] == [f"{SERVER_ID}|TEST06"]
    assert SYSTEM in run("lineage", "--file", "closed/Acme/systems/bx.json", code=2).stderr
    assert "files. Give one" in run("lineage", "--file", "accuracy.txt", code=2).stderr


@pytest.mark.parametrize(
    "quoted", ["3262.5", "3,263", "3262", "3 263 tokens/s", "3.26k", "~3.3K tok/s", "3260", "3.26e3"]
)
def test_a_quoted_number_is_found_as_slides_round_it(dataset, quoted):
    assert [(row["result_id"], row["column_name"], row["value"]) for row in lineage("--value", quoted)["matches"]] == [
        (SERVER_ID, "tokens_per_second_per_accelerator", 3262.5)
    ]


def test_a_number_that_nothing_rounds_to_fails(dataset):
    assert lineage("--value", "3262.7", code=1)["matches"] == []
    assert lineage("--value", "26100")["matches"][0]["column_name"] == "score"
    for arguments in (["--value", "nan"], ["--value", "1", "--column", "model"], [], [SERVER, "--value", "1"]):
        run("lineage", *arguments, code=2)


def test_a_public_id_lists_its_results_and_its_earlier_system_even_after_pruning(dataset):
    first = inferledger.open(dataset, "1").id
    assert lineage("6.0-0002", "--release", 1)["earlier"] == []
    run("releases", "prune", "--keep", 1)
    found = lineage("6.0-0002")
    assert [row["result_id"] for row in found["results"]] == [OFFLINE_ID, SERVER_ID]
    assert found["earlier"] == [{"release": first, "systems": ["v6.0/closed/Acme/rack"]}]
    assert "6.0-0001 named another system: v6.0/closed/Acme/box" in run("lineage", "6.0-0001").stdout
    run("lineage", "6.0-0777", code=2)


@pytest.mark.parametrize("typed", ["v6.0-0001", " V6.0-0001 "])
def test_a_public_id_may_be_typed_with_a_v(dataset, typed):
    found = lineage(typed)
    assert [row["result_id"] for row in found["results"]] == [f"v6.0/{BIG}"]
    assert [use["systems"] for use in found["earlier"]] == [["v6.0/closed/Acme/box"]]
    assert find_result(inferledger.open(dataset), typed) == f"v6.0/{BIG}"


@pytest.mark.slow
def test_an_id_that_the_table_writes_with_a_v_is_found_as_it_is_quoted(tmp_path, monkeypatch):
    monkeypatch.setenv("INFERLEDGER_DATASET", str(tmp_path / "dataset"))
    for ids in ({OFFLINE: "v4.1-0001", BIG: "v4.1-0002"}, {OFFLINE: "v4.1-0002", BIG: "v4.1-0001"}):
        files = audited.later_round() | {"summary_results.json": audited.official_table(ids)}
        commit_files(tmp_path / "source" / "inference_results_v4.1", files)
        run("build", "--source", tmp_path / "source", "--out", tmp_path / "dataset", "--cache", tmp_path / "cache")
    release = inferledger.open(tmp_path / "dataset")
    assert set(release.table("results")["public_id"].drop_nulls()) == {"v4.1-0001", "v4.1-0002"}
    for typed in ("4.1-0001", "v4.1-0001"):
        found = lineage(typed)
        assert [row["result_id"] for row in found["results"]] == [f"v4.1/{BIG}"]
        assert [use["systems"] for use in found["earlier"]] == [["v4.1/closed/Acme/box"]]
        assert find_result(release, typed) == f"v4.1/{BIG}"


def test_lineage_imports_nothing_heavy(dataset):
    command = [sys.executable, "-X", "importtime", "-m", "inferledger_cli", "lineage", SERVER_ID]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported & {"polars", "pyarrow", "duckdb", "jinja2", "git", "dagster", "great_expectations"} == {"polars"}
