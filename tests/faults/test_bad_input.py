"""Each gives one message with the next step, and leaves the dataset as it was."""

import os

import pytest

from support.cli import run_process
from support.datasets import contents, publish_round, rates
from support.git_server import GitServer


@pytest.mark.parametrize("rounds", [["v6.0"], ["v5.1", "v6.0"], []])
def test_a_server_that_is_down(site, tmp_path, rounds):
    with GitServer(tmp_path) as stopped:
        pass
    before = contents(site.out)
    stderr = site.build("--source", stopped.url, rounds=rounds, code=1).stderr
    assert len(stderr.splitlines()) == max(len(rounds), 1)
    assert f"Can't fetch from {stopped.url}" in stderr
    assert "Check the URL and your network" in stderr
    assert contents(site.out) == before


def test_a_source_folder_that_is_not_there(site, tmp_path):
    assert str(tmp_path / "typo") in site.refusal("--source", tmp_path / "typo")


@pytest.mark.parametrize(
    ("asked", "code", "complaint"),
    [
        ("v9.9", 1, "Check the round's name"),
        ("six", 2, "named like v6.0"),
        ("v6.0@typo", 1, "typo"),
        ("v6.0@", 2, "no ref"),
    ],
)
def test_an_unknown_round_or_ref(site, asked, code, complaint):
    assert complaint in site.refusal(rounds=[asked], code=code)


def test_a_failed_first_build_makes_no_dataset(site, tmp_path):
    site.build("--out", tmp_path / "new", rounds=["v9.9"], code=1)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("local", [False, True])
def test_git_is_missing(site, tmp_path, local):
    before = contents(site.out)
    call = site.call("--source", site.server.root if local else site.server.url)
    (message,) = run_process(*call, code=1, env=os.environ | {"PATH": str(tmp_path)}).stderr.splitlines()
    assert "Install" in message and "git" in message
    assert contents(site.out) == before


@pytest.mark.parametrize("out", ["file", "file/dataset"])
def test_a_file_where_the_dataset_should_go(site, tmp_path, out):
    (tmp_path / "file").write_text("mine")
    assert site.refusal("--out", tmp_path / out).startswith(f"Error: Can't write {tmp_path / out}: ")
    assert (tmp_path / "file").read_text() == "mine"


def test_a_file_where_the_cache_should_go(site, tmp_path):
    (tmp_path / "file").write_text("mine")
    assert "Choose another --cache" in site.refusal("--cache", tmp_path / "file" / "cache")


def test_a_bucket_that_is_not_there(site, s3):
    assert "(NoSuchBucket). Check the bucket's name" in site.refusal("--out", f"{s3.url()}-typo/dataset")


def test_a_bucket_that_may_only_be_read(site, s3):
    publish_round(s3.url(), "v6.0", 100)
    s3.before = lambda request: None if request.method in ("GET", "HEAD") else 403
    assert f"Can't write {s3.url()}: the server answered 403" in site.refusal("--out", s3.url())
    assert rates(s3.url()) == {"v6.0": 100}


def test_a_web_address_as_the_output(site):
    assert "can only be read" in site.refusal("--out", f"{site.server.url}/dataset", code=2)
