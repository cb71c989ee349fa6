"""Where an audit reads a round's files from: a repository, or copies of the files that were read."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import polars as pl

from inferledger.audit.verification.published import Published
from inferledger.build.settings import default_cache
from inferledger.errors import DamagedReleaseError, InferledgerError, SourceError
from inferledger.release import kept_sources
from inferledger.release.local_facts import with_local_facts
from inferledger.release.manifest import RoundEntry
from inferledger.schema.ids import ResultId
from inferledger.sources import Blob, Tree, blob_id, locate, open_source
from inferledger.sources.folder import FolderSource
from inferledger.sources.interface import ABSENT
from inferledger.storage import Store

CopyReader = Callable[[str, str], bytes | None]
"""Takes a file's path and its recorded sha256."""

_UNREAD_FILES = ("stray_log", "system_without_results", "file_unavailable", "limit_exceeded")


@dataclass(frozen=True)
class Locations:
    """What the user said of where the sources are. They may hold credentials."""

    source: str | None = field(default=None, repr=False)
    repos: Mapping[str, str] = field(default_factory=dict, repr=False)
    cache: Path = field(default_factory=default_cache)
    preferences: Collection[str] = ()
    """Which of ``source`` and ``repos`` only come first. Otherwise the place named is the only one tried."""

    def insists(self, round_name: str) -> bool:
        return self.names(round_name) and ("repos" if round_name in self.repos else "source") not in self.preferences

    def names(self, round_name: str) -> bool:
        return self.source is not None or round_name in self.repos

    def of(self, round_name: str) -> str:
        return self.repos.get(round_name) or locate(self.source or "", round_name)


class OpenedRound(NamedTuple):
    tree: Tree
    description: str


class CopiedTree(Tree):
    """A source as far as published rows list it: the files that were read, and the paths that were only seen."""

    def __init__(self, files: pl.DataFrame, unread: Iterable[str], read: CopyReader) -> None:
        self._hashes: dict[str, str] = dict(files.select("path", "sha256").drop_nulls().rows())
        self._read = read
        self._ids: dict[str, str] = {}
        self._paths_by_id: dict[str, str] = {}
        self.paths = sorted({*self._hashes, *unread})

    def blob_ids(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: self._ids.get(path) or self._identify(path) for path in paths}

    def fetch(self, blob_ids: Collection[str]) -> frozenset[str]:
        return frozenset(blob_ids).difference(self._paths_by_id)

    def read(self, blob_ids: Collection[str]) -> Iterator[Blob]:
        for blob in dict.fromkeys(blob_ids):
            data = self._content(self._paths_by_id[blob]) if blob in self._paths_by_id else None
            yield Blob(blob, 0, None, ABSENT) if data is None else Blob(blob, len(data), data, None)

    def _content(self, path: str) -> bytes | None:
        return self._read(path, self._hashes[path]) if path in self._hashes else None

    def _identify(self, path: str) -> str:
        """From the content, since the recorded id is what is being checked."""
        data = self._content(path)
        blob = self._ids[path] = f"absent:{path}" if data is None else blob_id(data)
        if data is not None:
            self._paths_by_id.setdefault(blob, path)
        return blob


def unread_paths(findings: pl.DataFrame) -> list[str]:
    return findings.filter(pl.col("code").is_in(_UNREAD_FILES))["path"].drop_nulls().to_list()


def listing_of(published: Published, round_name: str) -> tuple[pl.DataFrame, list[str]]:
    """A round's rows of ``source_files``, and the paths that its findings say were seen and not read."""
    findings = published.rows("findings", round_name)
    unreadable = findings.filter(pl.col("code") == "result_unreadable")["result_id"].drop_nulls()
    directories = (f"{ResultId.parse(name).result_dir}/-" for name in unreadable)
    return published.rows("source_files", round_name), [*unread_paths(findings), *directories]


def open_repository(location: str, commit: str | None, cache: Path) -> OpenedRound:
    source = open_source(location, cache)
    if isinstance(source, FolderSource):
        return OpenedRound(source.tree(None), f"{source.location}, a plain folder with no commit to confirm")
    commit = commit or source.resolve(None)
    return OpenedRound(source.tree(commit), f"{source.location} at commit {commit}")


def open_round(published: Published, round_name: str, store: Store, locations: Locations) -> OpenedRound:
    entry = with_local_facts(store, round_name, published.rounds[round_name])
    return open_files(round_name, entry, *listing_of(published, round_name), store, locations)


def open_files(
    round_name: str, entry: RoundEntry, files: pl.DataFrame, unread: Iterable[str], store: Store, locations: Locations
) -> OpenedRound:
    """The place that the user named; else the recorded location; else the dataset's own copies, which prove less."""
    is_kept = _is_hash(entry.inputs_digest) and kept_sources.has_all(store, entry.inputs_digest or "")
    places: list[Callable[[], str]] = []
    if locations.names(round_name):
        places.append(lambda: locations.of(round_name))
    insists = locations.insists(round_name)
    # A plain folder may have changed since, and has no commit to go back to.
    if entry.location and not insists and (entry.commit or not is_kept):
        places.append(lambda: entry.location or "")
    failures = []
    for place in places:
        try:
            opened = open_repository(place(), entry.commit, locations.cache)
            lacking = _fetch_listed(opened.tree, files)
            if not lacking or insists or not is_kept:
                return opened
            failures.append(f"{opened.description} lacks {len(lacking)} files.")
        except InferledgerError as error:
            failures.append(str(error))
    if is_kept and not insists:
        tree = CopiedTree(files, unread, lambda _, digest: _read_kept(store, digest))
        return OpenedRound(tree, "the copies kept in the dataset" + "".join(f" ({why})" for why in failures[-1:]))
    if is_kept:
        failures.append("Without --source and --repo, the copies kept in the dataset are used.")
    elif not insists:
        failures.append("No copies were kept. Say where the round is with --source or --repo.")
    raise SourceError(" ".join(failures))


def _fetch_listed(tree: Tree, files: pl.DataFrame) -> frozenset[str]:
    listed = set(files["path"]).intersection(tree.paths)
    return tree.fetch(set(tree.blob_ids(listed).values()))


def _is_hash(text: str | None) -> bool:
    return text is not None and len(text) == 64 and text.isascii() and text.isalnum()


def _read_kept(store: Store, digest: str) -> bytes | None:
    try:
        return kept_sources.read_kept(store, digest) if _is_hash(digest) else None
    except DamagedReleaseError:
        return None
