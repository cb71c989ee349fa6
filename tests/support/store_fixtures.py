"""Fixtures for a conftest.py to import: a dataset's place on each kind of store."""

import pytest

from inferledger.storage import objects
from support.s3 import S3Server


@pytest.fixture
def s3(monkeypatch):
    with S3Server() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture(params=["disk", pytest.param("s3", marks=pytest.mark.slow)])
def location(request, tmp_path):
    return tmp_path / "dataset" if request.param == "disk" else request.getfixturevalue("s3").url("some/dataset")


@pytest.fixture
def no_retries(monkeypatch):
    monkeypatch.setitem(objects.RETRIES, "max_retries", 0)
