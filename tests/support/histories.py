"""Datasets of several releases, each published once and then copied."""

import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from inferledger.release.dataset import Dataset
from support.datasets import history, publish_round
from support.shared_folder import made_once


def four_releases(tmp_path_factory, tmp_path):
    """A round, an earlier round, a correction, and the correction taken back, in a copy of its own."""

    def make(folder):
        for round_name, rate in (("v6.0", 100.0), ("v5.1", 80.0), ("v6.0", 120.0), ("v6.0", 100.0)):
            publish_round(folder, round_name, rate)

    return shutil.copytree(made_once(tmp_path_factory, "four", make), tmp_path / "four", symlinks=True)


def releases(location, count):
    """The ids of `count` releases of v6.0, at 100, 200, ... samples/s. In a bucket, they are published anew."""
    if isinstance(location, Path):
        shutil.copytree(_published(count).name, location, symlinks=True, dirs_exist_ok=True)
        return history(location)
    return [publish_round(location, "v6.0", 100 * (n + 1)).release.id for n in range(count)]


@cache
def _published(count):
    """The folder lasts as long as the process does."""
    folder = TemporaryDirectory(prefix="inferledger-test-releases-")
    if count > 1:
        releases(Path(folder.name), count - 1)
    publish_round(Path(folder.name), "v6.0", 100 * count)
    return folder


def oldest_first(dataset):
    return list(Dataset(dataset).history())[::-1]


def all_changes(releases):
    """What `change_history` should hold, in the order of its key."""
    return pl.concat(
        release.table("changes").select(
            pl.lit(release.id).alias("release_id"),
            pl.lit(release.manifest.sequence, pl.Int64).alias("release_number"),
            pl.lit(release.published_at).alias("published_at"),
            pl.all(),
        )
        for release in releases
    )
