"""`inferledger build`, from git repositories to releases."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import inferledger
from inferledger.build import snapshot
from inferledger.catalog.loader import DATA
from inferledger.release import publish
from inferledger.schema import RESULTS, TABLES, Table
from support.cli import run
from support.repos import commit_files, git, remove_blob
from support.trees import DETAIL, OFFLINE, SERVER, SUMMARY, SYSTEM, small_round

pytestmark = pytest.mark.slow


def build(source, out, *arguments, code=0):
    return json.loads(run("build", "--source", source, "--out", out, "--json", *arguments, code=code).stdout)


def states(summary):
    return {name: entry["state"] for name, entry in summary["rounds"].items()}


def test_a_round_through_its_life(source, repo, out):
    first_commit = git(repo, "rev-parse", "HEAD")
    done = run("build", "--source", source, "--out", out)
    first = inferledger.open(out)
    assert f"Published release {first.id}" in done.stdout
    assert "v6.0: reading" in done.stderr
    row = first.table("results").row(0, named=True)
    assert (row["score"], row["source_commit"], row["source_url"]) == (29000, first_commit, None)
    assert row["run_id"] == git(repo, "rev-parse", f"HEAD:{OFFLINE}/{SUMMARY}")
    assert str(source).encode() not in b"".join(first.table(name).write_csv().encode() for name in first.table_names)

    commit_files(repo, {"README.md": "Hello", f"{OFFLINE}/README.md": "Hello"})
    assert build(source, out)["release"] == first.id

    commit_files(repo, {SYSTEM: small_round()[SYSTEM].replace("Acme 8x", "Better 8x")})
    assert build(source, out)["is_new"]
    changes = inferledger.open(out).table("changes")
    # The link to the README made no release by itself, and comes with this one.
    assert set(changes.select("column_name", "cause").rows()) == {
        ("system_name", "source"),
        ("instructions_path", "source"),
    }

    build(source, out, "--round", f"6.0@{first_commit[:10]}")
    assert inferledger.open(out).parquet("results") == first.parquet("results")


def test_nothing_changed_loads_neither_dagster_nor_great_expectations(source, out):
    build(source, out)
    script = "from inferledger_cli.main import cli; import sys; cli(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", script, "build", "--source", source, "--out", out]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "No new release" in said
    assert not {"dagster", "great_expectations", "polars"} & set(said.split())


def test_every_kind_of_source_gives_the_same_values(source, repo, out, tmp_path):
    git(repo, "bundle", "create", tmp_path / "round.bundle", "HEAD", "main")
    shutil.copytree(repo, tmp_path / "plain folder", ignore=shutil.ignore_patterns(".git"))
    repos = ["--repo", f"v5.1={tmp_path / 'round.bundle'}", "--repo", f"v6.1={tmp_path / 'plain folder'}"]
    build(source, out, "--round", "v6.0", *repos, "--permalink-base", "https://user:secret@git.example/mirror/")
    results = inferledger.open(out).table("results").filter(result_dir=OFFLINE)
    assert results.select("run_id", "score", "source_line").n_unique() == 1
    commit = git(repo, "rev-parse", "HEAD")
    link = f"https://git.example/mirror/inference_results_v6.0/blob/{commit}/{OFFLINE}/{DETAIL}#L8"
    assert results.select("source_commit", "source_url").rows()[1:] == [(commit, link), (None, None)]


def test_a_round_that_fails_keeps_its_rows_while_the_others_go_on(source, repo, out):
    build(source, out)
    commit_files(repo, {path: None for path in small_round() if "/results/" in path})
    commit_files(source / "inference_results_v5.1", small_round(50))
    summary = build(source, out, "--allow-shrink", code=1)
    assert states(summary) == {"v5.1": "built", "v6.0": "failed"}
    assert "yields no result" in summary["failures"]["v6.0"]
    release = inferledger.open(out)
    assert (release.table("results").height, release.manifest.rounds["v6.0"].status) == (4, "failed")
    assert states(build(source, out, "--round", "v5.1")) == {"v5.1": "unchanged", "v6.0": "failed"}


def test_shrinking_needs_the_flag(source, repo, out):
    build(source, out)
    commit_files(repo, {path: None for path in small_round() if path.startswith(SERVER)})
    assert "--allow-shrink" in build(source, out, code=1)["failures"]["v6.0"]
    assert build(source, out, "--allow-shrink")["rounds"]["v6.0"]["results"] == 1


def test_a_bug_of_ours_fails_the_round_without_a_traceback(source, out, monkeypatch):
    monkeypatch.setattr("inferledger.curate.tables.report_rate_outliers", lambda *_: 1 / 0)
    failed = run("build", "--source", source, "--out", out, code=1)
    assert "ZeroDivisionError" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert not (out / "latest.json").exists()


def test_a_file_that_the_source_lacks_is_asked_for_again(source, repo, out):
    remove_blob(repo, f"{OFFLINE}/{DETAIL}")
    build(source, out)
    assert "file_unavailable" in inferledger.open(out).table("findings")["code"]
    git(repo, "hash-object", "-w", f"{OFFLINE}/{DETAIL}")
    assert build(source, out)["is_new"]
    assert inferledger.open(out).table("findings").is_empty()


@pytest.fixture
def older_release(source, out, monkeypatch):
    """A release by code that had no `joules_per_token` column."""
    columns = tuple(column for column in RESULTS.columns if column.name != "joules_per_token")
    older = Table(RESULTS.name, RESULTS.description, RESULTS.key, columns)
    write = publish.to_parquet
    with monkeypatch.context() as patch:
        patch.setattr(snapshot, "code_version", lambda: "older")
        patch.setattr(
            publish,
            "to_parquet",
            lambda t, f: write(older, f.drop("joules_per_token")) if t is RESULTS else write(t, f),
        )
        build(source, out)
    commit_files(source / "inference_results_v5.1", small_round(50))
    assert "joules_per_token" not in inferledger.open(out).scan_stored("results").collect_schema()
    return inferledger.open(out)


def test_a_round_of_older_code_is_rebuilt_at_its_recorded_commit(source, repo, out, older_release):
    commit_files(repo, small_round(999))
    assert states(build(source, out, "--round", "v5.1")) == {"v5.1": "built", "v6.0": "built"}
    release = inferledger.open(out)
    assert release.manifest.rounds["v6.0"].commit == older_release.manifest.rounds["v6.0"].commit
    assert release.table("results").filter(round="v6.0")["score"].to_list() == [29000, 26100]


def test_a_round_of_older_code_that_is_gone_is_kept_and_marked_stale(source, repo, out, older_release):
    shutil.rmtree(repo)
    assert states(build(source, out)) == {"v5.1": "built", "v6.0": "stale"}
    kept = inferledger.open(out).table("results").filter(round="v6.0")
    assert kept.columns == TABLES["results"].column_names
    assert kept.drop("joules_per_token").equals(older_release.scan_stored("results").collect())
    assert kept.select(pl.col("joules_per_token").count()).item() == 0
    assert not build(source, out)["is_new"]


def test_a_catalog_edit_rebuilds_and_is_named_as_the_cause(source, out, tmp_path):
    build(source, out)
    library = shutil.copytree(DATA.parents[1], tmp_path / "edited/inferledger")
    benchmarks = library / "catalog/data/benchmarks.toml"
    benchmarks.write_text(benchmarks.read_text().replace("294.45", "300.0"))
    command = [sys.executable, "-m", "inferledger_cli", "build", "--source", source, "--out", out]
    subprocess.run(command, cwd=library.parent, check=True, capture_output=True)
    changes = inferledger.open(out).table("changes")
    assert set(changes.select("column_name", "cause").rows()) == {
        ("reference_tokens_per_sample", "catalog"),
        ("normalized_tokens_per_second", "catalog"),
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--round", "latest"], "not a round"),
        (["--round", "--upload-pack=x"], "not a round"),
        (["--round", "v6.0@"], "names no ref"),
        (["--round", "v6.0@a", "--round", "v6.0@b"], "two refs"),
        (["--round", "v6.0@a", "--pin", "v6.0@b"], "two refs"),
        (["--repo", "https://me:secret@example.invalid/x"], "ROUND=LOCATION"),
        (["--repo", "v5.1=https://me:secret@example.invalid/inference_results_v6.0.git"], "the repository of v6.0"),
        (["--permalink-base", "javascript:x"], "web address"),
        (["--out", ""], "--out is empty"),
    ],
)
def test_a_wrong_call(source, out, arguments, message):
    failed = run("build", "--source", source, "--out", out, *arguments, code=2)
    assert message in failed.stderr
    assert "secret" not in failed.stderr
    assert not out.exists()


def test_a_pin_holds_its_round_and_lets_the_others_be_found(source, repo, out, monkeypatch):
    monkeypatch.setenv("INFERLEDGER_PIN", f"v6.0@{(pinned := git(repo, 'rev-parse', 'HEAD'))}")
    commit_files(repo, small_round(999))
    commit_files(source / "inference_results_v5.1", small_round(50))
    rounds = build(source, out)["rounds"]
    assert (list(rounds), rounds["v6.0"]["commit"]) == (["v5.1", "v6.0"], pinned)


def test_options_have_variables(source, out, monkeypatch):
    for name, value in {"SOURCE": source, "OUT": out, "ROUND": "v6.0@main v6.0@main", "JSON": "1"}.items():
        monkeypatch.setenv(f"INFERLEDGER_{name}", str(value))
    assert states(json.loads(run("build").stdout)) == {"v6.0": "built"}


def test_the_work_store_may_be_elsewhere(source, out, tmp_path, monkeypatch):
    monkeypatch.setenv("INFERLEDGER_WORK", str(tmp_path / "work"))
    build(source, out)
    assert list(tmp_path.glob("work/artifacts/v6.0/results-*"))
    assert not (tmp_path / "cache/work").exists()


@pytest.mark.parametrize("file", ["results.parquet", "rankings.parquet", "validation.json"])
@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:99])])
def test_a_damaged_latest_release_is_made_again(source, out, file, spoil):
    build(source, out)
    whole = inferledger.open(out).read(file)
    spoil(out / "latest" / file)
    done = run("build", "--source", source, "--out", out)
    assert f"damaged in {file}" in done.stderr
    assert inferledger.open(out).read(file) == whole


def test_a_damaged_release_s_other_rounds_are_made_again_as_published(source, repo, out):
    commit_files(source / "inference_results_v5.1", small_round(50))
    build(source, out)
    whole = inferledger.open(out).parquet("results")
    commit_files(repo, small_round(999))
    (out / "latest/results.parquet").unlink()
    repo.rename(away := source / "away")
    assert "is damaged" in run("build", "--source", source, "--out", out, "--round", "v5.1", code=1).stderr
    away.rename(repo)
    build(source, out, "--round", "v5.1")
    assert inferledger.open(out).parquet("results") == whole


def test_a_published_round_that_has_left_its_source_is_a_failure(source, repo, out, tmp_path):
    build(source, out)
    commit_files(tmp_path / "other/inference_results_v5.1", small_round(50))
    assert states(build(tmp_path / "other", out)) == {"v5.1": "built", "v6.0": "kept"}
    shutil.rmtree(repo)
    assert list(build(source, out, code=1)["failures"]) == ["v6.0"]


def test_a_round_that_the_catalog_lacks_may_be_any_tree(repo, out):
    summary = json.loads(run("build", "--repo", f"v9.0={repo}", "--out", out, "--json").stdout)
    assert states(summary) == {"v9.0": "built"}
