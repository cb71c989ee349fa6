"""Costly fixtures that parallel test workers share."""

import os

from filelock import FileLock


def made_once(tmp_path_factory, name, make):
    """A folder that `make(folder)` fills once in a test run."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / f"shared-{name}"
    done = folder.with_name(f"{folder.name}.done")
    with FileLock(f"{folder}.lock"):
        if not done.exists():
            make(folder)
            done.touch()
    return folder
