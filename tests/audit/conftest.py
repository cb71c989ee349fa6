import json

import pytest

from support import audited
from support.cli import run
from support.forgery import copy_of
from support.repos import commit_files
from support.shared_folder import made_once


@pytest.fixture(scope="session")
def audited_folder(tmp_path_factory):
    """`source` holds the rounds. `dataset` has release 1, and release 2 after the correction; it keeps its sources."""

    def make(folder):
        source = folder / "source"
        commit_files(source / "inference_results_v5.1", audited.earlier_round())
        for files in (audited.later_round(), audited.correction()):
            commit_files(source / "inference_results_v6.0", files)
            places = ("--source", source, "--out", folder / "dataset", "--cache", folder / "cache")
            run("build", *places, "--keep-sources", "--permalink-base", "https://example.invalid/mirror")

    return made_once(tmp_path_factory, "audited", make)


@pytest.fixture
def source(audited_folder):
    return audited_folder / "source"


@pytest.fixture
def dataset(audited_folder, tmp_path, monkeypatch):
    """A copy to change at will, which commands read by default. The source variable names no place."""
    copy = copy_of(audited_folder / "dataset", tmp_path / "dataset")
    monkeypatch.setenv("INFERLEDGER_DATASET", str(copy))
    return copy


@pytest.fixture
def verify():
    """The verification as JSON, with `places`: each problem's kind, table, row, column, file and line."""

    def call(*arguments, code=1):
        verification = json.loads(run("verify", "--json", *arguments, code=code).stdout)
        fields = ("kind", "table", "row_key", "column", "path", "line")
        return verification | {
            "places": [tuple(problem[name] for name in fields) for problem in verification["problems"]]
        }

    return call
