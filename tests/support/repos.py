"""Git repositories built in temporary folders, whatever the user's git configuration says."""

import os
import subprocess
from pathlib import Path


def git_environment():
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    for role in ("AUTHOR", "COMMITTER"):
        environment |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.invalid"}
    return environment | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}


def git(repo, *arguments, stdin=None):
    """Run git in a repository and return what it prints."""
    settings = [f"core.excludesFile={os.devnull}", f"core.attributesFile={os.devnull}", "gc.auto=0"]
    options = [part for setting in (*settings, "maintenance.auto=false") for part in ("-c", setting)]
    command = ["git", "-C", repo, *options, *arguments]
    done = subprocess.run(command, input=stdin, env=git_environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit_files(repo: Path, files: dict[str, bytes | str | None], message="Update results") -> str:
    """Write the files (None deletes one), commit the whole work tree on main, and return the commit id."""
    if not (repo / ".git").exists():
        repo.mkdir(parents=True, exist_ok=True)
        git(repo, "init", "--quiet", "--initial-branch=main", "--template=")
    for path, content in files.items():
        file = repo / path
        if content is None:
            file.unlink()
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
    git(repo, "add", "--all", "--force")
    git(repo, "commit", "--quiet", "--allow-empty", "--message", message)
    return git(repo, "rev-parse", "HEAD")


def remove_blob(repo: Path, path: str) -> str:
    """Make a repository from `commit_files` lack the blob of one file at HEAD, and return its id."""
    blob = git(repo, "rev-parse", f"HEAD:{path}")
    (repo / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    return blob


def commit_to_branch(repo: Path, branch: str, files: dict[str, bytes | str | None]) -> str:
    """The same on another branch, which starts from main if it is new. Main stays the default branch."""
    if not (repo / ".git").exists():
        commit_files(repo, {"README.md": "Results are on the cohorts' branches.\n"})
    git(repo, "checkout", "--quiet", *([] if git(repo, "branch", "--list", branch) else ["-b"]), branch)
    commit = commit_files(repo, files)
    git(repo, "checkout", "--quiet", "main")
    return commit
