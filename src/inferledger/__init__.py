"""MLPerf Inference results as validated, versioned Parquet, with every number traced to its source line.

``open`` gives a release, and each question takes one: ``size(open("dataset"), benchmark="llama2-70b", rate=500)``.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

    from inferledger.analysis.comparison import Comparison, compare
    from inferledger.analysis.curves.answer import Curves
    from inferledger.analysis.curves.question import curves
    from inferledger.analysis.matrix import Matrix, matrix
    from inferledger.analysis.news.answer import News, news
    from inferledger.analysis.placing.answer import Placement, Placements
    from inferledger.analysis.placing.placement import place
    from inferledger.analysis.ranking import Ranking, rank
    from inferledger.analysis.sizing import Sizing, size
    from inferledger.analysis.versus import versus
    from inferledger.analysis.versus_answer import Versus
    from inferledger.audit.lineage.forward import Lineage, lineage
    from inferledger.audit.lineage.quoted import find_value
    from inferledger.audit.lineage.reverse import dependents
    from inferledger.release.dataset import Release

__version__ = "0.1.0"
__all__ = [
    "Comparison",
    "Curves",
    "Lineage",
    "Matrix",
    "News",
    "Placement",
    "Placements",
    "Ranking",
    "Release",
    "Sizing",
    "Versus",
    "__version__",
    "compare",
    "curves",
    "dependents",
    "find_value",
    "lineage",
    "matrix",
    "news",
    "open",
    "place",
    "rank",
    "size",
    "versus",
]

_NAMES_BY_MODULE = {
    "analysis.comparison": ("Comparison", "compare"),
    "analysis.curves.answer": ("Curves",),
    "analysis.curves.question": ("curves",),
    "analysis.matrix": ("Matrix", "matrix"),
    "analysis.news.answer": ("News", "news"),
    "analysis.placing.answer": ("Placement", "Placements"),
    "analysis.placing.placement": ("place",),
    "analysis.ranking": ("Ranking", "rank"),
    "analysis.sizing": ("Sizing", "size"),
    "analysis.versus": ("versus",),
    "analysis.versus_answer": ("Versus",),
    "audit.lineage.forward": ("Lineage", "lineage"),
    "audit.lineage.quoted": ("find_value",),
    "audit.lineage.reverse": ("dependents",),
    "release.dataset": ("Release",),
}


def open(path_or_url: str | Path, release: str | None = None) -> Release:
    """A dataset's latest release, or the one named. ``.table("results")`` gives a Polars frame."""
    from inferledger.release.dataset import Dataset

    return Dataset(path_or_url).release(release)


def __dir__() -> list[str]:
    return __all__


# A type checker that saw this function would accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The questions are imported on first use, so that ``import inferledger`` loads no Polars."""
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
