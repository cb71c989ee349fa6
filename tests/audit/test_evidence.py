import json
import shutil
import subprocess
import zipfile

import pytest
from playwright.sync_api import sync_playwright

from inferledger.audit.evidence import archive
from inferledger.sources import blob_id
from support.audited import EDGE_ID, HOSTILE_NAME, SERVER_ID, SERVER_LOG, server_score_line
from support.cli import run
from support.forgery import forge, members_of, repack, setting, sha256
from support.programs import program
from support.shared_folder import made_once
from support.trees import SERVER, SYSTEM

LOG = f"sources/v6.0/{SERVER_LOG}"
PLAN = ("--scenario", "interactive", "--precision", "FP8", "--accelerator-count", 16)


@pytest.fixture
def pack(audited_folder, tmp_path_factory, tmp_path, monkeypatch):
    """In a folder with no dataset."""

    def make(folder):
        run(
            "evidence",
            SERVER,
            EDGE_ID,
            SERVER_ID,
            *PLAN,
            "--dataset",
            audited_folder / "dataset",
            "--out",
            folder / "p",
        )

    monkeypatch.chdir(tmp_path)
    return shutil.copy(made_once(tmp_path_factory, "pack", make) / "p", tmp_path / "pack.zip")


def unpacked(pack):
    with zipfile.ZipFile(pack) as opened:
        opened.extractall(pack.with_suffix(""))
    return pack.with_suffix("")


def test_a_pack_holds_upstreams_bytes_and_verifies_with_no_git_or_dataset(pack, source, verify, monkeypatch):
    members = members_of(pack)
    assert members[LOG] == (source / "inference_results_v6.0" / SERVER_LOG).read_bytes()
    assert [row["result_id"] for row in json.loads(members["rows/results.json"])] == [SERVER_ID, EDGE_ID]
    assert not [name for name in members if "/Offline/" in name]
    subprocess.run([program("sha256sum"), "--strict", "--quiet", "-c", "SHA256SUMS"], cwd=unpacked(pack), check=True)
    assert "at commit" in verify(pack, "--source", source, code=0)["sources"]["v6.0"]
    monkeypatch.setenv("PATH", "")
    assert verify(pack, code=0)["sources"] == {"v6.0": "the copies in the pack"}


@pytest.mark.slow
def test_the_page_in_a_browser(pack):
    requests = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page(offline=True)
        page.on("request", lambda request: requests.append(request.url))
        address = (unpacked(pack) / "index.html").as_uri()
        page.goto(address)
        assert requests == [address]
        assert page.locator("script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        server, edge = (page.locator(f"#result-{number}").inner_text() for number in (1, 2))
        page.locator("#result-2 a").first.click()
        assert "early_stopping_latency_ss" in page.inner_text("body")
    for text in (
        "26,100 tokens/s on llama2-70b-99, Server",
        f"mlperf_log_detail.txt, line {server_score_line()}",
        "Round\tv6.0",
        "Division\tclosed",
        "Availability\tAvailable",
        "Accuracy target\t99% of the reference. Met: ROUGE1 at least",
        "Declared precision\tfp8",
        "System\tAcme Box, 8x",
        "Accelerator count\t8",
        "Software\tPretend 1.0",
        "290.00 in the timed run",
        "scenario\tInteractive\tServer\tDoes not match.",
        "precision\tfp8\tfp8\tMatches.",
        "accelerator count\t16\t8\tDoes not match.",
        "Derived figures: not verified by MLCommons\nColumn",
        "MLPerf® Inference v6.0 Datacenter, closed division, llama2-70b-99, Server scenario: Acme",
        "result id 6.0-0002",
        "trademark of MLCommons",
    ):
        assert text in server
    assert "concurrent_samples" in server.partition("Derived figures")[2].partition("Other values")[0]
    assert HOSTILE_NAME.split()[0] in edge
    assert "not_in_official_table" in edge
    assert "counts as not verified by MLCommons" in edge


def test_synthetic_data_is_marked_and_gets_no_mlperf_footnote(demo_dataset, tmp_path):
    run("evidence", "v6.0 Cometx8/llama2-70b-99/Offline", "--dataset", demo_dataset, "--out", tmp_path / "p.zip")
    page = members_of(tmp_path / "p.zip")["index.html"].decode()
    assert "SYNTHETIC DATA" in page
    assert "MLPerf®" not in page


@pytest.mark.parametrize("fit_sums", [False, True])
def test_one_changed_source_byte_is_named(pack, verify, fit_sums):
    members = members_of(pack)
    repack(pack, members | {LOG: members[LOG].replace(b"26100.0", b"27100.0")}, fit_sums=fit_sums)
    places = verify(pack)["places"]
    assert ("mismatch", "source_files", f"v6.0|{SERVER_LOG}", "sha256", SERVER_LOG, None) in places
    assert ("mismatch", "lineage", f"{SERVER_ID}|score|0", "raw_text", SERVER_LOG, server_score_line()) in places
    assert (("mismatch", None, None, None, LOG, None) in places) != fit_sums


def test_a_copy_forged_with_its_hashes_fails_only_against_upstream(pack, source, verify):
    members, name = members_of(pack), f"sources/v6.0/{SYSTEM}"
    real, forged = members[name], members[name].replace(b"\n}", b" \n}").replace(b"{\n ", b"{\n")
    members[name] = forged
    for digest in (sha256, blob_id):
        members = {key: data.replace(digest(real).encode(), digest(forged).encode()) for key, data in members.items()}
    assert "add --source" in verify(repack(pack, members), code=0)["not_covered"][0]
    assert ("mismatch", "source_files", f"v6.0|{SYSTEM}", "sha256") in [
        place[:4] for place in verify(pack, "--source", source)["places"]
    ]


@pytest.mark.parametrize(
    ("name", "old", "new", "place"),
    [
        ("index.html", b"26,100 tokens/s", b"36,100 tokens/s", (None, None, None, "index.html")),
        (
            "rows/results.json",
            b'"precision": "fp8"',
            b'"precision": "fp4"',
            ("results", SERVER_ID, "precision", f"{SERVER}/measurements.json"),
        ),
        ("manifest.json", b'"synthetic": false', b'"synthetic": true', (None, None, None, "manifest.json")),
        ("pack.json", b"/cam/", b"/can/", ("results", EDGE_ID.replace("/cam/", "/can/"), None, None)),
    ],
)
def test_any_other_member_altered_is_named(pack, verify, name, old, new, place):
    members = members_of(pack)
    repack(pack, members | {name: members[name].replace(old, new)})
    assert ("mismatch", *place) in [found[:5] for found in verify(pack)["places"]]


def test_a_file_added_or_removed_is_named(pack, verify):
    members = members_of(pack) | {"better.html": b"Fastest!"}
    del members[LOG]
    paths = {place[4] for place in verify(repack(pack, members))["places"] if place[0] == "mismatch"}
    assert paths == {"better.html", SERVER_LOG}


@pytest.mark.parametrize(
    ("members", "said"),
    [
        ({"../outside": b""}, "leaves the pack"),
        ({"/outside": b""}, "leaves the pack"),
        ({"a\\..\\b": b""}, "leaves the pack"),
        ({"pack.json": b"[]"}, "pack.json can't be read"),
        ({"pack.json": b'{"pack_format": 99}'}, "newer format 99"),
        ({"manifest.json": b"{"}, "manifest.json is damaged"),
        ({"rows/results.json": b'[{"score": "high"}]'}, "rows/results.json can't be read"),
        ({"rows/results.json": b"[" * 100_000}, "rows/results.json can't be read"),
    ],
)
def test_a_malformed_pack_is_refused(pack, members, said):
    assert said in run("verify", repack(pack, members_of(pack) | members), code=1).stderr


@pytest.mark.parametrize(("limit", "said"), [("MAX_PACK_BYTES", "unpacks to over"), ("MAX_PACK_MEMBERS", "members")])
def test_a_pack_past_a_limit_is_refused(pack, monkeypatch, limit, said):
    monkeypatch.setattr(archive, limit, {"MAX_PACK_BYTES": pack.stat().st_size, "MAX_PACK_MEMBERS": 5}[limit])
    assert said in run("verify", pack, code=1).stderr


def test_a_cut_or_absent_pack_is_named(pack):
    pack.write_bytes(pack.read_bytes()[:500])
    assert "no zip file, or a damaged one" in run("verify", pack, code=1).stderr
    assert "There is no file" in run("verify", "absent.zip", code=2).stderr


def test_kept_copies_give_the_same_pack_as_upstream(dataset, source, tmp_path):
    def upstream_gone(manifest):
        manifest["rounds"]["v6.0"]["location"] = str(tmp_path / "gone")

    forge(dataset, manifest_edit=upstream_gone)
    out = tmp_path / "pack.zip"
    run("evidence", SERVER, "--out", out, "--source", source)
    from_upstream = out.read_bytes()
    assert "the copies kept in the dataset" in run("evidence", SERVER, "--out", out).stderr
    assert out.read_bytes() == from_upstream
    shutil.rmtree(dataset / "sources")
    assert "no pack is written" in run("evidence", SERVER, "--out", out, code=1).stderr
    assert out.read_bytes() == from_upstream


def test_no_pack_is_made_of_a_forged_release(dataset, tmp_path):
    forge(dataset, {"results": setting("score", 1.0, result_id=SERVER_ID)})
    assert "column score" in run("evidence", SERVER, "--out", tmp_path / "out" / "pack.zip", code=1).stderr
    assert list((tmp_path / "out").iterdir()) == []


def test_wrong_calls_lose_nothing(dataset, tmp_path):
    notes = tmp_path / "notes.zip"
    notes.write_text("mine")
    for arguments in (
        ("--out", notes),
        ("--scenario", "batch"),
        ("--precision", ""),
        ("--precision", "fp9"),
        ("--precision", "fast"),
        ("--interconnect", "fast"),
    ):
        run("evidence", SERVER, "--out", tmp_path / "p.zip", *arguments, code=2)
    assert notes.read_text() == "mine"
