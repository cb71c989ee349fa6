"""Which paths of the Endpoints repository are points, and which files each is read from. Letter case never matters."""

import re
from collections.abc import Iterable

from inferledger.curate.layout import Layout, ResultFiles, Role

# The depth is fixed, so a file of the same name under src/ or docs/ is never taken.
_SYSTEM = r"[^/]+/[^/]+/results/[^/]+"
_POWER_FILE = re.compile(rf"{_SYSTEM}/system_power\.json", re.IGNORECASE)
_POINT_FILE = re.compile(rf"({_SYSTEM}/[^/]+/[^/]+)/([^/]+)", re.IGNORECASE)
_FIRST_FORMAT_FILE = re.compile(r"([^/]+/[^/]+/(?!src/|docs/)[^/]+/results/point_\d+)/run_metadata\.json")
_POINT_NAME = re.compile(r"r(\d{1,9})", re.IGNORECASE)
_ROLES: dict[str, Role] = {
    "point.yaml": "curve_point",
    "result_summary.json": "curve_summary",
    "system_desc.json": "curve_system",
    "accuracy_results.json": "curve_accuracy",
    "run_metadata.json": "curve_older_format",
}


def find_curve_layout(paths: Iterable[str]) -> Layout:
    """Its ``results`` name the points' directories, even those with no file to read."""
    roles: dict[str, Role] = {}
    directories = set()
    for path in sorted(paths):
        if _POWER_FILE.fullmatch(path):
            roles[path] = "curve_power"
        elif match := _POINT_FILE.fullmatch(path):
            directory, role = match[1], _ROLES.get(match[2].lower())
            if role:
                roles[path] = role
            if role in ("curve_point", "curve_summary") or concurrency_named(directory):
                directories.add(directory)
        elif match := _FIRST_FORMAT_FILE.fullmatch(path):
            roles[path] = "curve_older_format"
            directories.add(match[1])
    points = [ResultFiles(directory, scenario=None) for directory in sorted(directories)]
    return Layout(points, roles, official_tables=[], stray_logs=[], unused_systems=[])


def concurrency_named(point_dir: str) -> int | None:
    match = _POINT_NAME.fullmatch(point_dir.rpartition("/")[2])
    return int(match[1]) if match else None


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def submission_of(path: str) -> str:
    """``<submitter>/<public id>``, which is published and withdrawn as a whole."""
    return "/".join(path.split("/")[:2])
