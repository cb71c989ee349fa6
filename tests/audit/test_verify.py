import gzip
import json
import shutil

import pytest

import inferledger
from inferledger.demo.logs import Run
from inferledger.release.kept_sources import source_key
from support import audited
from support.audited import BIG, EDGE_ID, OFFLINE_ID, SERVER_ID, SERVER_LOG
from support.cli import run
from support.forgery import forge, setting
from support.git_server import GitServer
from support.repos import commit_files, git, remove_blob
from support.trees import DETAIL, OFFLINE, SUMMARY, SYSTEM, result, small_round

KEPT = "the copies kept in the dataset"


def upstream_gone(dataset, tmp_path):
    def edit(manifest):
        for entry in manifest["rounds"].values():
            entry["location"] = str(tmp_path / "gone")

    return forge(dataset, manifest_edit=edit)


def latest_folder(dataset):
    return (dataset / "latest").resolve()


@pytest.mark.parametrize("release", [1, 2])
def test_a_release_passes_against_its_recorded_commit(dataset, source, verify, release):
    verification = verify("--release", release, code=0)
    commit = git(source / "inference_results_v6.0", "rev-parse", f"main~{2 - release}")
    assert verification["sources"]["v6.0"] == f"{source}/inference_results_v6.0 at commit {commit}"
    assert (verification["verdict"], verification["not_covered"]) == ("passed", [])
    assert all(verification["checked"].values())


def test_the_demo_passes_and_is_called_synthetic(demo_dataset):
    assert "(synthetic data)" in run("verify", "--dataset", demo_dataset).stdout


def test_kept_copies_serve_once_upstream_is_gone(dataset, tmp_path, verify):
    verification = verify("--dataset", upstream_gone(dataset, tmp_path), code=0)
    assert verification["sources"]["v6.0"].startswith(KEPT)
    assert "add --source" in verification["not_covered"][0]
    assert verify(EDGE_ID, code=0)["sources"].keys() == {"v6.0"}


def test_kept_copies_show_altered_values_and_dropped_findings(dataset, tmp_path, verify):
    forge(upstream_gone(dataset, tmp_path), {"findings": lambda frame: frame.remove(code="stray_log")})
    assert [(problem["kind"], problem["round"]) for problem in verify()["problems"]] == [("unchecked", "v6.0")]
    forge(dataset, {"results": setting("precision", "fp4", result_id=SERVER_ID)})
    assert ("mismatch", "results", SERVER_ID, "precision") in [place[:4] for place in verify()["places"]]


def test_a_damaged_kept_copy_is_named(dataset, tmp_path, verify):
    digest = inferledger.open(dataset).table("source_files").filter(round="v6.0", path=SERVER_LOG)["sha256"][0]
    (dataset / source_key(digest)).write_bytes(gzip.compress(b"something else"))
    verification = verify("--dataset", upstream_gone(dataset, tmp_path))
    assert verification["places"] == [("unchecked", "source_files", f"v6.0|{SERVER_LOG}", "sha256", SERVER_LOG, None)]


def test_a_source_out_of_reach_is_unchecked(dataset, tmp_path, verify):
    shutil.rmtree(upstream_gone(dataset, tmp_path) / "sources")
    verification = verify()
    assert (verification["verdict"], verification["problem_counts"]) == ("inconclusive", {"unchecked": 2})
    assert "UNCHECKED v6.0" in run("verify", code=1).stdout


def test_a_source_that_was_asked_for_is_never_replaced(dataset, tmp_path, source, verify):
    assert verify("--source", tmp_path / "mistyped")["problem_counts"] == {"unchecked": 2}
    rewritten = tmp_path / "rewritten"
    commit_files(rewritten, small_round(1))
    verification = verify("--source", source, "--repo", f"v6.0={rewritten}")
    assert [(problem["kind"], problem["round"]) for problem in verification["problems"]] == [("unchecked", "v6.0")]


def test_a_plain_folder_can_stand_in_and_its_changes_show(dataset, tmp_path, source, verify):
    folder = shutil.copytree(source / "inference_results_v6.0", tmp_path / "f", ignore=shutil.ignore_patterns(".git"))
    assert "no commit to confirm" in verify("--repo", f"v6.0={folder}", code=0)["sources"]["v6.0"]
    (folder / SYSTEM).write_text((folder / SYSTEM).read_text() + " ")
    assert ("mismatch", "source_files", f"v6.0|{SYSTEM}", "sha256", SYSTEM, None) in verify("--repo", f"v6.0={folder}")[
        "places"
    ]


def test_offline_reads_no_source_and_says_so(dataset, tmp_path):
    shutil.rmtree(upstream_gone(dataset, tmp_path) / "sources")
    assert "PASSED. Offline: only the release's own files" in run("verify", "--offline").stdout
    run("verify", "--offline", "--source", tmp_path, code=2)


def test_one_result_fetches_only_its_files_and_shows_no_credentials(dataset, source, tmp_path, verify):
    with GitServer(source) as server:
        server.token = "s3cret"
        verification = verify(SERVER_ID, "--source", server.url.replace("//", "//user:s3cret@"), code=0)
    assert "s3cret" not in json.dumps(verification)
    (repository,) = {path.parent for path in (tmp_path / "cache").rglob("objects")}
    git(repository, "init", "--bare")  # The cache holds only packs.
    listed = git(repository, "cat-file", "--batch-all-objects", "--batch-check").splitlines()
    fetched = {line.split()[0] for line in listed if " blob " in line}
    files = inferledger.open(dataset).table("source_files").filter(round="v6.0").select("path", "blob_id").rows()
    own = {blob for path, blob in files if path.startswith((audited.SERVER, SYSTEM, "summary_results"))}
    assert fetched == own


def test_one_result_is_judged_alone(dataset, verify):
    forge(dataset, {"results": setting("is_primary", True, result_id=OFFLINE_ID)})
    assert verify(SERVER_ID, code=0)["verdict"] == "passed"
    assert [place[:4] for place in verify(OFFLINE_ID)["places"]] == [("mismatch", "results", OFFLINE_ID, "is_primary")]
    forge(dataset, {"systems": setting("software", "x", system_key="v6.0/closed/Acme/box")})
    assert [place[1:4] for place in verify(SERVER_ID)["places"]] == [("systems", "v6.0/closed/Acme/box", "software")]


@pytest.mark.parametrize("damage", [lambda file: file.unlink(), lambda file: file.write_bytes(file.read_bytes()[:99])])
def test_a_damaged_file_is_named(dataset, verify, damage):
    damage(latest_folder(dataset) / "lineage.parquet")
    problem = verify()["problems"][0]
    assert problem["path"].endswith("/lineage.parquet")
    assert "damaged" in problem["message"]


def test_a_value_is_named_even_if_the_manifest_was_not_rewritten(dataset, verify):
    frame = setting("score", 1.0, result_id=SERVER_ID)(inferledger.open(dataset).table("results"))
    frame.write_parquet(latest_folder(dataset) / "results.parquet")
    assert ("mismatch", "results", SERVER_ID, "score") in [place[:4] for place in verify()["places"]]


def test_a_copy_of_latest_is_checked_too(dataset, tmp_path, verify):
    copy = shutil.copytree(dataset, tmp_path / "without-links")
    (copy / "latest" / "results.parquet").write_bytes(b"other")
    assert [place[4] for place in verify("--dataset", copy)["places"]] == ["latest/results.parquet"]


def test_an_edited_ancestor_breaks_the_chain(dataset, verify):
    first = inferledger.open(dataset, "1").id
    manifest = dataset / "releases" / first / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"created_at": "20', '"created_at": "19'))
    assert [place[4] for place in verify("--offline")["places"]] == [f"releases/{first}/manifest.json"] * 2


def test_a_newer_format_is_named(dataset):
    forge(dataset, manifest_edit=lambda manifest: manifest.update(format_version=99))
    assert "newer format 99" in run("verify", code=1).stderr


def test_a_pruned_parent_leaves_what_can_be_checked(dataset, verify):
    run("releases", "prune", "--keep", 1)
    assert "parent was pruned" in verify(code=0)["not_covered"][0]
    assert "pruned" in run("verify", "--release", 1, code=1).stderr
    forge(dataset, {"changes": setting("new_value", "6.0-9999", row_key=f"v6.0/{BIG}")})
    assert [place[:4] for place in verify()["places"]] == [
        ("mismatch", "changes", f"results|v6.0/{BIG}|public_id", "new_value")
    ]


RESAVED_POWER = {
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal-commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t").upper(),
    "quotes": lambda text: "".join('"' + line.replace(",", '","') + '"\r\n' for line in text.splitlines()),
    "cr": lambda text: text.replace("\n", "\r"),
}


@pytest.mark.slow
def test_power_logs_that_build_accepts_are_verified(tmp_path, verify):
    files = {}
    for name, save in RESAVED_POWER.items():
        made = result(f"closed/Acme/results/{name}/resnet50/Offline", Run(watts=900.25))
        files |= {path: save(text) if path.endswith("spl.txt") else text for path, text in made.items()}
    commit_files(tmp_path / "repo", files)
    run("build", "--repo", f"v6.0={tmp_path / 'repo'}", "--out", out := tmp_path / "out")
    assert inferledger.open(out).table("results")["power_watts"].to_list() == [900.25] * len(RESAVED_POWER)
    assert verify("--dataset", out, code=0)["verdict"] == "passed"
    forge(out, {"lineage": setting("input_value", 7.0, input_name="watts_sum")})
    refuted = [problem for problem in verify("--dataset", out)["problems"] if "but lines" in problem["message"]]
    assert len({problem["path"] for problem in refuted}) == len(RESAVED_POWER)


@pytest.mark.slow
def test_oddly_saved_and_unavailable_files_raise_no_false_alarm(tmp_path, verify):
    files = small_round() | result(BIG, Run("Offline", 190, 290, watts=900), nodes=2)
    files[SYSTEM] = files[SYSTEM].replace("H200-SXM", 'H200\\u2013SXM \\"é\\"').encode("utf-16")
    files[f"{OFFLINE}/measurements.json"] = '{"weight_data_types":\n  [\n "fp8",\n "fp16"]}'
    files[SERVER_LOG] = files[SERVER_LOG].replace("\n", "\r")
    files[f"{BIG}/performance/run_1/spl.txt"] = files[f"{BIG}/performance/run_1/spl.txt"].replace("900.0", "-1.0", 1)
    files[f"{BIG}/{SUMMARY}"] = files[f"{BIG}/{SUMMARY}"].replace("\n", "\r\n")
    repo, out = tmp_path / "repo", tmp_path / "out"
    commit_files(repo, files)
    whole = shutil.copytree(repo, tmp_path / "whole")
    remove_blob(repo, f"{BIG}/{DETAIL}")
    run("build", "--repo", f"v6.0={repo}", "--out", out, "--keep-sources")
    assert verify("--dataset", out, code=0)["verdict"] == "passed"
    (problem,) = verify("--dataset", out, "--repo", f"v6.0={whole}")["problems"]
    assert (problem["kind"], problem["path"]) == ("unchecked", f"{BIG}/{DETAIL}")
    shutil.rmtree(repo)
    assert verify("--dataset", out, code=0)["sources"]["v6.0"].startswith(KEPT)
    run("evidence", BIG, "--dataset", out, "--out", tmp_path / "pack.zip")
    verify(tmp_path / "pack.zip", code=0)
