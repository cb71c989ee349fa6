"""A round pinned to a commit, and the values that carry it from step to step."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from inferledger.build.versions import catalog_version, code_version
from inferledger.curate.curves.layout import find_curve_layout
from inferledger.curate.layout import Layout, find_layout
from inferledger.curate.parsed_round import Origin, ParsedRound
from inferledger.release.manifest import RoundEntry
from inferledger.rounds import ENDPOINTS
from inferledger.sources import Tree

if TYPE_CHECKING:
    from inferledger.curate.curves.tables import Branch


class SelectedFiles(msgspec.Struct):
    layout: Layout
    blob_ids: dict[str, str]
    unavailable: list[str]
    """Blobs that the tree lists and the source lacks."""

    @property
    def digest(self) -> str:
        """Links are left out. They lead to the commit that was read, so they stay right whatever a later one moves."""
        what_is_read = replace(self, layout=replace(self.layout, links={}))
        return hashlib.sha256(msgspec.msgpack.encode(what_is_read)).hexdigest()


class Snapshot(msgspec.Struct, frozen=True):
    origin: Origin
    location: str
    """Without credentials."""
    inputs_digest: str
    unavailable_files: int
    replaces: RoundEntry | None = None
    """The published rows that this makes again. If another build replaces them first, its rows are the newer ones."""
    cohorts: dict[str, str] = {}
    """For Endpoints, the commit of each cohort's branch. ``origin`` has that of the default branch."""

    @property
    def round(self) -> str:
        return self.origin.round

    def entry(self) -> RoundEntry:
        """What the manifest will say of rows built from this, now."""
        return RoundEntry(
            location=self.location,
            repository=self.origin.repository,
            commit=self.origin.commit,
            cohorts=self.cohorts,
            web_url=self.origin.web_url,
            inputs_digest=self.inputs_digest,
            code_version=code_version(),
            catalog_version=catalog_version(),
            unavailable_files=self.unavailable_files,
        )


class FetchedRound(msgspec.Struct, tag=True):
    snapshot: Snapshot
    files: SelectedFiles
    cohort_files: dict[str, SelectedFiles] = {}


class ParsedFiles(msgspec.Struct, tag=True):
    snapshot: Snapshot
    files: ParsedRound
    cohort_files: dict[str, ParsedRound] = {}

    def branches(self) -> list["Branch"]:
        """Endpoints' files, as curation takes them."""
        from inferledger.curate.curves.tables import Branch

        origin, commits = self.snapshot.origin, self.snapshot.cohorts
        cohorts = [
            Branch(name, replace(origin, commit=commits[name]), each) for name, each in self.cohort_files.items()
        ]
        return [Branch(None, origin, self.files), *cohorts]


def digest_of(files: SelectedFiles, cohort_files: Mapping[str, SelectedFiles]) -> str:
    """A hash of all that is read, on every branch."""
    if not cohort_files:
        return files.digest
    by_cohort = sorted((name, each.digest) for name, each in cohort_files.items())
    return hashlib.sha256(msgspec.msgpack.encode([files.digest, by_cohort])).hexdigest()


def select_files(round_name: str, tree: Tree, among: Iterable[str] | None = None) -> SelectedFiles:
    """Pick the files to read, among these paths or all of the tree's, and fetch them in one batch."""
    paths = tree.paths if among is None else among
    layout = find_curve_layout(paths) if round_name == ENDPOINTS else find_layout(round_name, paths)
    blob_ids = tree.blob_ids(sorted(layout.roles))
    return SelectedFiles(layout, blob_ids, sorted(tree.fetch(set(blob_ids.values()))))
