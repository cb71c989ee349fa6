"""Reading a dataset. Polars loads only once a table is asked for."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from inferledger.errors import DatasetError, PrunedReleaseError, UsageError
from inferledger.release.manifest import MANIFEST, RELEASE_ID, damaged, decode_manifest, sha256
from inferledger.release.moments import parse_moment
from inferledger.release.validation import VALIDATION, Validation
from inferledger.schema import CHANGES, Table
from inferledger.schema.history_tables import CHANGE_HISTORY
from inferledger.storage import Store, Versioned, open_store

if TYPE_CHECKING:
    import polars as pl

    from inferledger.release.upgrade import Upgrade

LATEST = "latest.json"
RELEASES = "releases"
RETENTION = "retention.json"
SURVIVES_PRUNING = (MANIFEST, "changes.parquet")
_LATEST_AT_END = re.compile(r"(?<![^/])latest(\.json|/*)(?=$|\?)")


class Pointer(msgspec.Struct):
    release: str


class Retention(msgspec.Struct, frozen=True):
    """Release ids. Pins and prunings share one file, so that a conditional swap decides a race between them."""

    pinned: frozenset[str] = frozenset()
    pruned: frozenset[str] = frozenset()


class Release:
    """One immutable release. Every file is checked against the manifest as it is read.

    ``table_names``, ``table``, ``scan`` and ``parquet`` give today's tables, even of an older release. Whatever checks,
    copies or compares what was published reads through the members that are named ``stored``.
    """

    def __init__(self, dataset: "Dataset", release_id: str, manifest_bytes: bytes) -> None:
        self.dataset = dataset
        self.id = release_id
        self.manifest_bytes = manifest_bytes
        self.manifest = decode_manifest(release_id, manifest_bytes)
        self._files: dict[str, bytes] = {}

    def __repr__(self) -> str:
        return f"<Release {self.id} of {self.dataset.store.location}>"

    @property
    def table_names(self) -> list[str]:
        return self._upgrade.table_names

    @property
    def stored_names(self) -> list[str]:
        return [name.removesuffix(".parquet") for name in self.manifest.files if name.endswith(".parquet")]

    @property
    def published_at(self) -> datetime:
        return datetime.fromisoformat(self.manifest.created_at)

    @property
    def is_pruned(self) -> bool:
        """Whether only its manifest and ``changes`` table are kept. The dataset is asked each time."""
        return self.id in self.dataset.retention()[1].pruned

    def key(self, file_name: str) -> str:
        """Where one of its files is in the dataset's store."""
        if "/" in file_name:
            raise damaged(self.id, f"its manifest lists {file_name!r}, which is outside its folder")
        return f"{RELEASES}/{self.id}/{file_name}"

    def read(self, file_name: str) -> bytes:
        if file_name not in self._files:
            entry, data = self.manifest.files.get(file_name), self.dataset.store.read(self.key(file_name))
            if entry and data is None and file_name not in SURVIVES_PRUNING and self.is_pruned:
                raise PrunedReleaseError(
                    f"Release {self.id} was pruned: only its manifest and changes table remain. "
                    "`inferledger releases` shows which ones are whole."
                )
            if entry is None or data is None:
                raise damaged(self.id, f"{file_name} is missing")
            if sha256(data) != entry.sha256:
                raise damaged(self.id, f"{file_name} doesn't have the hash that the manifest records")
            self._files[file_name] = data
        return self._files[file_name]

    def stored_parquet(self, name: str) -> bytes:
        return self.read(f"{name}.parquet")

    def scan_stored(self, name: str) -> "pl.LazyFrame":
        import polars as pl

        return pl.scan_parquet(self.stored_parquet(name))

    def stored_rows(self, table: Table) -> "pl.DataFrame":
        """Only what was published, in today's shape: a column that came later is null, and such a table is empty."""
        from inferledger.schema.frames import empty, with_declared_columns

        if table.name not in self.stored_names:
            return empty(table)
        with self._reading(table.name):
            return with_declared_columns(table, self.scan_stored(table.name).collect())

    @cached_property
    def _upgrade(self) -> "Upgrade":
        from inferledger.release.upgrade import Upgrade

        return Upgrade(self.stored_names, self.stored_parquet)

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        import polars as pl

        try:
            yield
        except pl.exceptions.ComputeError as error:
            raise damaged(self.id, f"{name}.parquet is not valid Parquet") from error

    def blank_columns(self, table: Table) -> list[str]:
        """Those of a round table that are null only because the release is older than they are."""
        return self._upgrade.blank_columns(table)

    def parquet(self, name: str) -> bytes:
        if name not in self.table_names:
            raise UsageError(f"Release {self.id} has no table {name!r}. It has: {', '.join(self.table_names)}.")
        with self._reading(name):
            return self._upgrade.parquet(name)

    def scan(self, name: str) -> "pl.LazyFrame":
        """A table, for a query that needs only some of it."""
        import polars as pl

        return pl.scan_parquet(self.parquet(name))

    def table(self, name: str, columns: Sequence[str] | None = None) -> "pl.DataFrame":
        with self._reading(name):
            return (self.scan(name).select(columns) if columns else self.scan(name)).collect()

    def change_rows(self) -> "pl.DataFrame":
        """Its rows of ``change_history``."""
        import polars as pl

        from inferledger.schema.frames import with_declared_columns

        changes = self.stored_rows(CHANGES).with_columns(
            release_id=pl.lit(self.id),
            release_number=pl.lit(self.manifest.sequence),
            published_at=pl.lit(self.published_at),
        )
        return with_declared_columns(CHANGE_HISTORY, changes)

    def changes_since(self, earlier: str | int) -> "pl.DataFrame":
        """Every change that followed an earlier release, up to this one, as rows of ``change_history``.

        ``earlier`` is an id, a number, a date or a time.
        """
        import polars as pl

        from inferledger.schema.frames import empty

        releases = self.releases_since(self.dataset.release(str(earlier)))
        return pl.concat([empty(CHANGE_HISTORY), *(release.change_rows() for release in releases)])

    def releases_since(self, earlier: "Release") -> list["Release"]:
        """Every release that followed ``earlier``, up to this one, oldest first. A gap is an error."""
        if earlier.manifest.sequence > self.manifest.sequence:
            raise UsageError(f"Release {earlier.id} came after {self.id}. Give an earlier one to start from.")
        following: list[Release] = []
        release = self
        while release.id != earlier.id:
            following.append(release)
            parent_id = release.manifest.parent
            parent = self.dataset.find(parent_id) if parent_id else None
            if parent is None:
                raise DatasetError(
                    f"The changes since {earlier.id} would be incomplete: the folder of release {parent_id} "
                    "is gone. Restore it from a copy, or compare the two releases with `inferledger diff OLD NEW`."
                )
            release = parent
        return following[::-1]

    def validation(self) -> Validation:
        try:
            return msgspec.json.decode(self.read(VALIDATION), type=Validation)
        except msgspec.DecodeError as error:
            raise damaged(self.id, f"{VALIDATION} can't be read ({error})") from error

    def parent(self) -> "Release | None":
        return self.dataset.load(self.manifest.parent) if self.manifest.parent else None

    def history(self) -> Iterator["Release"]:
        """This release and the earlier ones, newest first. One whose folder was removed is passed over."""
        release: Release | None = self
        while release:
            yield release
            parent = release.manifest.parent
            release = (self.dataset.find(parent) or self.dataset.newest_before(parent)) if parent else None


class Dataset:
    """Only releases that ``latest.json`` leads to, through their parents, have been published."""

    def __init__(self, location: str | Path | Store) -> None:
        self.store = location if isinstance(location, Store) else _open_root(str(location))

    def head(self) -> tuple[Versioned | None, Release | None]:
        """``latest.json`` as it was read, and the release that it names."""
        if (pointer := self.store.read_versioned(LATEST)) is None:
            return None, None
        try:
            release_id = msgspec.json.decode(pointer.data, type=Pointer).release
        except (msgspec.DecodeError, ValueError, RecursionError):
            release_id = ""
        if not RELEASE_ID.fullmatch(release_id):
            raise DatasetError(
                f"{LATEST} in {self.store.location} is damaged. "
                f'Make it {{"release": "<id>"}}, with the newest id under {RELEASES}/.'
            )
        return pointer, self.load(release_id)

    def latest(self) -> Release | None:
        return self.head()[1]

    def retention(self) -> tuple[Versioned | None, Retention]:
        """``retention.json`` as it was read, and what it says."""
        stored = self.store.read_versioned(RETENTION)
        try:
            return stored, msgspec.json.decode(stored.data, type=Retention) if stored else Retention()
        except (msgspec.DecodeError, ValueError, RecursionError):
            raise DatasetError(
                f"{RETENTION} in {self.store.location} is damaged. Restore it from a copy, "
                'or make it {"pinned": ["<id>", ...], "pruned": ["<id>", ...]}.'
            ) from None

    def find(self, release_id: str) -> Release | None:
        """The release in the folder of that name, if its manifest is there."""
        data = self.store.read(f"{RELEASES}/{release_id}/{MANIFEST}")
        return None if data is None else Release(self, release_id, data)

    def load(self, release_id: str) -> Release:
        if (release := self.find(release_id)) is None:
            raise damaged(release_id, "its manifest is missing")
        return release

    def newest_before(self, release_id: str) -> Release | None:
        """Where the history goes on when this release, and with it the name of its parent, is gone."""
        try:
            folders = self.store.names(RELEASES)
        except UsageError:  # A web server can't list its folders.
            return None
        earlier = [name for name in folders if RELEASE_ID.fullmatch(name) and _number(name) < _number(release_id)]
        for number in sorted(set(map(_number, earlier)), reverse=True):
            found = [release for name in earlier if _number(name) == number and (release := self.find(name))]
            # Of two folders with one number only one was published, and nothing is left to say which.
            if len(found) == 1:
                return found[0]
        return None

    def history(self) -> Iterator[Release]:
        """The releases that are left, newest first. A dataset with no release is an error."""
        if latest := self.latest():
            return latest.history()
        if self.store.exists(MANIFEST):
            raise DatasetError(
                f"{self.store.location} is the folder of one release. Give --dataset the folder that holds "
                f"{LATEST} and {RELEASES}/, and choose the release with --release."
            )
        raise DatasetError(
            f"There is no dataset at {self.store.location}: it has no {LATEST}. "
            "Give its place with --dataset, or make one with `inferledger build` or `inferledger demo`."
        )

    def release(self, name: str | None = None) -> Release:
        """The latest release, the one with this id or number, or the one that was the latest at this date or time."""
        name = "latest" if name is None else name.strip()
        if not RELEASE_ID.fullmatch(name) and (moment := parse_moment(name)):
            return self.release_at(moment)
        seen = []
        for release in self.history():
            if name in ("latest", release.id) or name.lstrip("0") == str(release.manifest.sequence):
                return release
            seen.append(release.id)
        raise UsageError(
            f"There is no release {name!r}. The newest are: {', '.join(seen[:5])}. "
            "Give an id, a number, a date such as 2026-03-31, or a time such as 2026-03-31T12:00Z."
        )

    def release_at(self, moment: datetime) -> Release:
        """The release that was the latest at that moment."""
        when = moment.isoformat(timespec="seconds")
        history = self.history()
        release = next(history)
        while release.published_at > moment:
            if release.manifest.parent is None:
                first = release.published_at.isoformat(timespec="seconds")
                raise UsageError(f"There was no release yet at {when}. The first was published at {first}.")
            earlier = next(history, None)
            is_parent = earlier is not None and earlier.id == release.manifest.parent
            if earlier is None or (not is_parent and earlier.published_at <= moment):
                raise DatasetError(
                    f"The latest release at {when} may have been {release.manifest.parent}, whose folder is gone. "
                    "Restore it from a copy, or give a release's number."
                )
            release = earlier
        return release


def _number(release_id: str) -> int:
    return int(release_id.partition("-")[0])


def _open_root(location: str) -> Store:
    """``DATASET/latest`` and ``DATASET/latest.json`` stand for the dataset, unless they are a dataset themselves."""
    store = open_store(location)
    if _LATEST_AT_END.search(location) and not store.exists(LATEST):
        above = open_store(_LATEST_AT_END.sub("", location) or ".")
        if above.exists(LATEST):
            return above
    return store
