import pytest

from support.repos import commit_files
from support.trees import small_round


@pytest.fixture
def source(tmp_path, in_one_process):
    """A base with one round, v6.0."""
    commit_files(tmp_path / "base/inference_results_v6.0", small_round())
    return tmp_path / "base"


@pytest.fixture
def repo(source):
    return source / "inference_results_v6.0"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "dataset"
