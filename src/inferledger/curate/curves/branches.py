"""Reading each result once, whichever branches hold it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inferledger.curate.curves.curve import read_curve
from inferledger.curate.curves.drafts import Curve, Finding, Point
from inferledger.curate.curves.fields import Fields
from inferledger.curate.curves.layout import parent_of, submission_of
from inferledger.curate.layout import Role
from inferledger.curate.parsed_round import Origin, ParsedRound


class Branch(NamedTuple):
    name: str | None
    """A cohort's, such as ``2026-11-C1``. None for the default branch, or a plain folder."""
    origin: Origin
    files: ParsedRound


class Submission(NamedTuple):
    """One branch's copy of ``<submitter>/<public id>``."""

    directory: str
    branch: Branch
    blob_ids: dict[str, str]
    point_dirs: list[str]

    @property
    def fingerprint(self) -> tuple[str, frozenset[str]]:
        """What stays the same when the submitter's directory is renamed."""
        roles = self.branch.files.layout.roles
        summaries = frozenset(blob for path, blob in self.blob_ids.items() if roles[path] == "curve_summary")
        return (self.directory.partition("/")[2] if summaries else self.directory), summaries


def copies_of_each_result(branches: Sequence[Branch]) -> list[list[Submission]]:
    """The copy to read comes first: the default branch's, or else the newest cohort's."""
    preferred_first = sorted(branches, key=lambda branch: (branch.name is None, branch.name or ""), reverse=True)
    results: list[list[Submission]] = []
    known: dict[object, list[Submission]] = {}
    for branch in preferred_first:
        of_other_branches = dict(known)
        for copy in _submissions(branch):
            copies = of_other_branches.get(copy.directory) or of_other_branches.get(copy.fingerprint) or []
            if not copies:
                results.append(copies)
            copies.append(copy)
            known[copy.directory] = known[copy.fingerprint] = copies
    return results


def read_curves(copies: Sequence[Submission]) -> Iterator[Curve]:
    chosen = copies[0]
    files = _Files(chosen)
    points_by_curve: dict[str, list[str]] = defaultdict(list)
    for directory in chosen.point_dirs:
        points_by_curve[parent_of(directory)].append(directory)
    for directory, point_dirs in points_by_curve.items():
        curve = Curve(directory, [files.point(point_dir) for point_dir in point_dirs])
        read_curve(curve, has_older_files=any((each, "curve_older_format") in files.paths for each in point_dirs))
        curve.cells["cohort"] = min((copy.branch.name for copy in copies if copy.branch.name), default=None)
        for other in copies[1:]:
            if other.directory != chosen.directory:
                curve.find("curve_filed_twice", f"the result also stands in {other.directory}")
            elif other.blob_ids != chosen.blob_ids:
                curve.find("curve_copies_differ", f"the branch {other.branch.name} has other files for this result")
        yield curve


def _submissions(branch: Branch) -> Iterator[Submission]:
    blob_ids: dict[str, dict[str, str]] = defaultdict(dict)
    point_dirs: dict[str, list[str]] = defaultdict(list)
    for path, blob_id in branch.files.blob_ids.items():
        blob_ids[submission_of(path)][path] = blob_id
    for point in branch.files.layout.results:
        point_dirs[submission_of(point.directory)].append(point.directory)
    for directory, points in point_dirs.items():
        yield Submission(directory, branch, blob_ids[directory], points)


class _Files:
    def __init__(self, submission: Submission) -> None:
        self.parsed = submission.branch.files
        self.paths = {(parent_of(path), self.parsed.layout.roles[path]): path for path in sorted(submission.blob_ids)}

    def point(self, directory: str) -> Point:
        curve_id = parent_of(directory)
        findings: list[Finding] = []

        def fields(folder: str, role: Role, name: str) -> Fields:
            path = self.paths.get((folder, role))
            parsed = self.parsed.file(path)
            place = path or f"{folder}/{name}"
            findings.extend(Finding(p.code, curve_id, directory, place, p.line, p.message) for p in parsed.problems)
            return Fields(place, parsed.values)

        return Point(
            directory,
            settings=fields(directory, "curve_point", "point.yaml"),
            summary=fields(directory, "curve_summary", "result_summary.json"),
            system=fields(directory, "curve_system", "system_desc.json"),
            accuracy=fields(directory, "curve_accuracy", "accuracy_results.json"),
            power=fields(parent_of(curve_id), "curve_power", "system_power.json"),
            findings=findings,
        )
