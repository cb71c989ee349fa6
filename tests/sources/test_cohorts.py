import pytest

from inferledger.build.settings import Settings
from inferledger.sources import open_source
from inferledger.sources.cohorts import find_cohorts
from support.repos import commit_to_branch, git


def test_a_repository_its_clone_and_its_bundle_have_the_same_cohorts(tmp_path):
    repo = tmp_path / "repo"
    cohorts = {name: commit_to_branch(repo, name, {"a": name}) for name in ("2026-11-C1", "2026-12-C0")}
    commit_to_branch(repo, "2026-12-C1-draft", {"a": "unpublished"})
    git(repo, "tag", "2026-10-C0")
    git(tmp_path, "clone", "--quiet", repo, "clone")
    git(repo, "bundle", "create", tmp_path / "all.bundle", "--all")
    for name in ("repo", "clone", "all.bundle"):
        head = find_cohorts(open_source(str(tmp_path / name), tmp_path / "cache"))
        assert (head.commit, head.cohorts) == (git(repo, "rev-parse", "main"), cohorts)

    git(repo, "update-ref", "-d", "refs/heads/main")
    assert find_cohorts(open_source(str(repo), tmp_path / "cache")).commit == cohorts["2026-12-C0"]


@pytest.mark.parametrize(
    ("given", "reads_rounds"),
    [
        ({"endpoints": True}, True),
        ({"repos": ["Endpoints=./curves"]}, False),
        ({"repos": ["endpoints=./curves"], "rounds": ["v6.0"]}, True),
        ({"repos": ["endpoints=./curves"], "source": "https://github.com/mlcommons"}, True),
    ],
)
def test_a_place_for_endpoints_alone_selects_no_round(given, reads_rounds):
    settings = Settings.parse(given)
    assert (settings.asks_for_endpoints, settings.asks_for_rounds) == (True, reads_rounds)
    assert "endpoints" not in settings.selected
