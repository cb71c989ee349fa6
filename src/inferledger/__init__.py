"""MLPerf Inference results as validated, versioned Parquet, with every number traced to its source line."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

    from inferledger.release.dataset import Release

__version__ = "0.1.0"
__all__ = ["__version__", "open"]


def open(path_or_url: str | Path, release: str | None = None) -> Release:
    """A dataset's latest release, or the one named. ``.table("results")`` gives a Polars frame."""
    from inferledger.release.dataset import Dataset

    return Dataset(path_or_url).release(release)
