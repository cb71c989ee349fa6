"""Audits of the corpus's eight real rounds."""

import json
import re
import shutil
import subprocess
from collections import Counter, defaultdict

import polars as pl
import pytest

import inferledger
from inferledger.schema import DERIVED_TABLES
from support.cli import run
from support.corpus import corpus_mirror
from support.forgery import copy_of, forge, members_of, repack, setting
from support.repos import git

pytestmark = pytest.mark.slow
AMD = "closed/AMD/results/8xMI355X_2xEPYC_9575F/llama2-70b-99/Server"
AMD_ID, AMD_LOG = f"v6.0/{AMD}", f"{AMD}/performance/run_1/mlperf_log_detail.txt"


def blobs_of(repo, names):
    """Straight from git, one at a time."""
    with subprocess.Popen(["git", "-C", repo, "cat-file", "--batch"], stdin=-1, stdout=-1) as process:
        for name in names:
            process.stdin.write(f"{name}\n".encode())
            process.stdin.flush()
            size = int(process.stdout.readline().split()[2])
            yield name, process.stdout.read(size + 1)[:-1]


def read_values(release):
    """Each value that is read from a file: its round, path, lines, text and number."""
    lineage = release.table("lineage").drop_nulls("path")
    is_as_spelled = (pl.col("input_kind") == "span") | pl.col("note").is_null()
    parts = [lineage.with_columns(number=pl.when(is_as_spelled).then("input_value"))]
    for table, number in (
        ("latencies", pl.col("latency_ms") * 1e6),
        ("accuracy", "metric_value"),
        ("compliance", None),
    ):
        rows = release.table(table).drop_nulls("source_line")
        parts.append(rows.select("round", "raw_text", path="source_path", line="source_line", number=number))
    return pl.concat(parts, how="diagonal_relaxed")


def test_every_read_value_is_on_its_recorded_line(corpus_dataset):
    release = inferledger.open(corpus_dataset)
    files = release.table("source_files")
    values = read_values(release).join(files, on=["round", "path"], how="left", validate="m:1")
    assert len(release.manifest.rounds) == 8
    assert values.height > 400_000
    for name, entry in release.manifest.rounds.items():
        repo = corpus_mirror() / f"inference_results_{name}.git"
        tree = {row[53:]: row[12:52] for row in git(repo, "ls-tree", "-r", "-z", entry.commit).split("\0")}
        assert [
            path for path, blob in files.filter(round=name).select("path", "blob_id").rows() if tree[path] != blob
        ] == []
        by_blob = defaultdict(list)
        columns = ("blob_id", "line", "line_end", "raw_text", "number", "input_name", "note")
        for blob, *claim in values.filter(round=name).select(columns).unique().iter_rows():
            by_blob[blob].append(claim)
        for blob, data in blobs_of(repo, by_blob):
            lines = data.split(b"\n")
            for line, line_end, text, number, input_name, note in by_blob[blob]:
                there = b"\n".join(lines[line - 1 : line_end or line]).replace(b"\0", b"").decode(errors="replace")
                if text is None:
                    watts = [
                        float(w)
                        for w in re.findall(r"(?m)^Time,[^,]+,Watts,([^,]+),", there)
                        if "above 0" not in note or float(w) > 0
                    ]
                    assert abs((sum(watts) if input_name == "watts_sum" else len(watts)) - number) < 1e-9 * number
                elif text.startswith(("[", "{")) and text not in there:
                    assert json.JSONDecoder().raw_decode(there, there.index(text[0]))[0] == json.loads(text)
                else:
                    assert text in there or json.dumps(text)[1:-1] in there, (name, blob, line)
                    assert number is None or abs(float(text) - number) <= 1e-12 * abs(number), (name, blob, line)


def test_a_quoted_score_leads_to_its_line(corpus_dataset):
    repo = corpus_mirror() / "inference_results_v6.0.git"
    commit, blob = git(repo, "rev-parse", "main", f"main:{AMD_LOG}").split()
    (match,) = inferledger.find_value(inferledger.open(corpus_dataset), 100282).to_dicts()
    assert (match["other_result_ids"], match["other_columns"]) == ([AMD_ID], ["tokens_per_second"])
    assert (
        "score = 100,282 tokens/s\n"
        '└─ result_completed_tokens_per_second: "100282"\n'
        f"   {AMD_LOG}:123\n   inference_results_v6.0, commit {commit}\n   blob {blob}\n"
    ) in run("lineage", AMD, "--dataset", corpus_dataset).stdout


def test_the_corpus_verifies(corpus_dataset, verify):
    verification = verify("--dataset", corpus_dataset, "--source", corpus_mirror(), code=0)
    assert (len(verification["sources"]), verification["not_covered"]) == (8, [])


def test_one_changed_value_is_named(corpus_dataset, tmp_path, verify):
    dataset = forge(copy_of(corpus_dataset, tmp_path / "d"), {"results": setting("score", 100283.0, result_id=AMD_ID)})
    places = verify(AMD, "--dataset", dataset, "--source", corpus_mirror())["places"]
    assert set(places) == {("mismatch", "results", AMD_ID, "score", AMD_LOG, 123)}


def test_a_pack_of_every_round_verifies_until_one_byte_changes(corpus_dataset, tmp_path, verify):
    results = inferledger.open(corpus_dataset).table("results").sort("power_watts", "result_id", nulls_last=True)
    chosen, pack = results.unique("round", keep="first")["result_id"], tmp_path / "pack.zip"
    run("evidence", AMD_ID, *chosen, "--dataset", corpus_dataset, "--source", corpus_mirror(), "--out", pack)
    assert len(verify(pack, code=0)["sources"]) == 8
    members, log = members_of(pack), f"sources/v6.0/{AMD_LOG}"
    repack(pack, members | {log: members[log].replace(b"100282", b"100283")})
    assert ("mismatch", "lineage", f"{AMD_ID}|score|0", "raw_text", AMD_LOG, 123) in verify(pack)["places"]


@pytest.fixture
def corrected(tmp_path, monkeypatch, verify):
    """Build a round before and after upstream's correction, and give the changes to its own tables."""

    def build(round_name):
        monkeypatch.setenv("INFERLEDGER_DATASET", str(tmp_path / "dataset"))
        for ref in ("main~1", "main"):
            run("build", "--source", corpus_mirror(), "--round", f"{round_name}@{ref}", "--keep-sources")
        verify("--release", 1, "--source", corpus_mirror(), code=0)
        changes = json.loads(run("diff", "--json").stdout)["changes"]
        return [row for row in changes if row["table_name"] not in {table.name for table in DERIVED_TABLES}]

    return build


def test_the_v60_correction_renames_one_system(corrected, tmp_path):
    changes = corrected("v6.0")
    assert {(row["change_type"], row["column_name"], row["cause"]) for row in changes} == {
        ("changed", "system_name", "source")
    }
    (system,) = [row["row_key"] for row in changes if row["table_name"] == "systems"]
    results = inferledger.open(tmp_path / "dataset").table("results")
    assert {row["row_key"] for row in changes} == {system, *results.filter(system_key=system)["result_id"]}


def test_the_v51_correction_moves_public_ids_and_no_score(corrected, tmp_path, verify):
    changes = corrected("v5.1")
    assert {row["change_type"] for row in changes} == {"changed"}
    assert Counter((row["column_name"], row["old_value"], row["new_value"]) for row in changes) == {
        ("public_id", "5.1-0087", "5.1-0088"): 12,
        ("public_id", None, "5.1-0087"): 7,
        ("public_id", None, "5.1-0089"): 7,
        ("official_status", "absent", "matches"): 14,
        ("caveats", "not_in_official_table", None): 14,
    }
    assert "5.1-0087 named another system" in run("lineage", "5.1-0087").stdout
    shutil.rmtree(tmp_path / "dataset/.local")
    assert verify(code=0)["sources"]["v5.1"].startswith("the copies kept in the dataset")
