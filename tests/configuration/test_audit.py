"""A configuration from a repository to a release, a comparison and a pack."""

import json
from urllib.parse import urlencode

import pytest
from playwright.sync_api import sync_playwright

import inferledger
from support import configured as made
from support.cli import run
from support.forgery import members_of
from support.programs import program
from support.repos import commit_files

pytestmark = pytest.mark.slow

TIED, ON_AMD = f"v6.0/{made.SERVER}", "v6.0/closed/Acme/results/8xMI355X/llama2-70b-99/Server"
CUSTOM = f"{made.CLASSES}/Server/custom.py"


def _configuration_on_the_page(report):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        page.goto(f"{report.as_uri()}#{urlencode({'view': 'result', 'id': TIED})}")
        return page.locator("#configuration").inner_text(), page.locator("#declared").text_content()


def test_a_configuration_is_verified_compared_packed_and_released_when_it_changes(tmp_path):
    repo, dataset, pack = tmp_path / "inference_results_v6.0", tmp_path / "dataset", tmp_path / "pack.zip"
    code = {f"{made.ACME}/code/llama2-70b/tensorrt/build.py": "", f"{made.SERVER}/README.md": "make run\n"}
    commit = commit_files(repo, made.served(precision="fp16") | made.classes() | made.on_amd() | code)
    cache = ("--cache", tmp_path / "cache")
    build = ("build", "--source", tmp_path, "--out", dataset, "--permalink-base", "https://example.org/r", *cache)
    run(*build, "--keep-sources")
    run("verify", "--dataset", dataset, *cache)

    compared = json.loads(run("compare", TIED, ON_AMD, "--dataset", dataset, "--json").stdout)
    assert compared["differences"]["batch_size"] == {"a": 1024, "b": 3096}

    packed = run("evidence", TIED, ON_AMD, "--precision", "fp16", "--dataset", dataset, "--out", pack, "--json", *cache)
    assert [each["plan"][0]["measured"] for each in json.loads(packed.stdout)["results"]] == ["fp8", "fp8"]
    members = members_of(pack)
    assert any(name.endswith(CUSTOM) for name in members)
    page = members["index.html"].decode()
    assert "Batch size</th><td>1,024" in page
    assert f'href="https://example.org/r/inference_results_v6.0/blob/{commit}/closed/Acme/code/llama2-70b"' in page
    run("verify", pack)
    run("verify", pack, "--source", tmp_path, *cache)

    run("report", "--dataset", dataset, "--out", tmp_path / "report.html")
    shown, written = _configuration_on_the_page(tmp_path / "report.html")
    assert "1,024" in shown and "closed/Acme/code/llama2-70b" in shown
    assert "use_fp8" in written

    repo.rename(tmp_path / "gone")
    assert "the copies kept in the dataset" in run("verify", "--dataset", dataset, *cache).stdout
    (tmp_path / "gone").rename(repo)

    commit_files(repo, {CUSTOM: made.classes()[CUSTOM].replace("512 * 2", "512")})
    run(*build)
    assert inferledger.open(dataset).table("results").filter(result_id=TIED)["batch_size"].to_list() == [512]
