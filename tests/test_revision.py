"""The commit that `--version` and a manifest name, in each way of installing."""

import runpy
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

import inferledger
from inferledger.revision import revision
from support.cli import run
from support.repos import commit_files

ROOT = Path(__file__).parent.parent
MODULE = "src/inferledger/revision.py"


def reported_by(module):
    return str(runpy.run_path(str(module))["revision"]())


@pytest.fixture
def checkout(tmp_path):
    """What the build needs of the project, and its commit."""
    names = (MODULE, "hatch_build.py", "pyproject.toml", "README.md", "LICENSE", "NOTICE")
    return tmp_path / "checkout", commit_files(tmp_path / "checkout", {n: (ROOT / n).read_bytes() for n in names})


def test_the_version_and_a_manifest_name_the_commit(demo_dataset):
    assert run("--version").stdout == f"inferledger, version {inferledger.__version__} ({revision()})\n"
    assert b'"package_commit": ' in inferledger.open(demo_dataset).manifest_bytes


def test_a_checkout_says_when_its_code_is_modified(checkout, tmp_path, monkeypatch):
    folder, commit = checkout
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    (folder / "notes.txt").write_text("No code.")
    assert reported_by(folder / MODULE) == f"commit {commit}"
    (folder / "src/inferledger/new.py").write_text("")
    assert reported_by(folder / MODULE) == f"commit {commit}, modified"


def test_the_commit_is_unknown_without_git_or_in_another_projects_repository(checkout, monkeypatch):
    folder, _ = checkout
    for copy in ("vendor/src/inferledger", "lib/inferledger"):
        assert (
            reported_by(shutil.copytree(folder / "src/inferledger", folder / copy) / "revision.py") == "commit unknown"
        )
    monkeypatch.setenv("PATH", "")
    assert reported_by(folder / MODULE) == "commit unknown"


@pytest.mark.slow
def test_a_wheel_keeps_the_commit_whether_it_comes_from_the_checkout_or_an_sdist(checkout, tmp_path):
    def build(project, target, out):
        subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", target, "-d", out], cwd=project, check=True)
        return next(out.iterdir())

    folder, commit = checkout
    with tarfile.open(build(folder, "sdist", tmp_path / "sdist")) as archive:
        archive.extractall(tmp_path / "unpacked", filter="data")
    for project in (folder, next((tmp_path / "unpacked").iterdir())):
        with zipfile.ZipFile(build(project, "wheel", tmp_path / "wheels" / project.name)) as wheel:
            wheel.extractall(installed := tmp_path / "installed" / project.name)
        assert reported_by(installed / "inferledger/revision.py") == f"commit {commit}"
