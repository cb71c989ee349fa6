"""Programs that some tests need, such as a database server or a browser."""

import os
import shutil

import pytest


def program(name, *also_in):
    """Its path. Where it is missing the test is skipped, except in CI."""
    found = shutil.which(name, path=os.pathsep.join([*map(str, also_in), os.environ["PATH"]]))
    if found is None:
        (pytest.fail if os.environ.get("INFERLEDGER_TEST_REQUIRE_SERVICES") else pytest.skip)(
            f"{name} is not installed"
        )
    return found
