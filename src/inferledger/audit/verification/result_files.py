"""Which of a round's files belong to some of its results."""

from collections.abc import Iterable, Sequence

from inferledger.curate.layout import find_layout, fold
from inferledger.schema.ids import ResultDir


def paths_around(paths: Iterable[str], directories: Sequence[str]) -> list[str]:
    """The paths with every other result and submitter left out, so that a layout of them has these results alone."""
    own = tuple(f"{directory}/" for directory in directories)
    folded_dirs = [ResultDir.parse(fold(directory)) for directory in directories]
    submitters = tuple(f"{directory.division}/{directory.submitter}/" for directory in folded_dirs)
    results = tuple(f"{submitter}results/" for submitter in submitters)
    return [
        path
        for path in paths
        if "/" not in path
        or path.startswith(own)
        or ((folded := fold(path)).startswith(submitters) and (not folded.startswith(results) or _is_shared(folded)))
    ]


def _is_shared(folded_path: str) -> bool:
    """Whether a file among the results is the README of a whole system or model."""
    return folded_path.endswith("/readme.md") and folded_path.count("/") < len(ResultDir._fields)


def files_of(round_name: str, paths: Iterable[str], directories: Sequence[str]) -> list[str]:
    return sorted(find_layout(round_name, paths_around(paths, directories)).roles)
