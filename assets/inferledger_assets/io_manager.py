"""The IO manager, which keeps each asset's latest value in a folder or a bucket."""

import hashlib
import io
import zlib
from pathlib import Path
from typing import Any

import dagster as dg
import msgspec
import polars as pl

from inferledger.build.settings import Settings
from inferledger.build.snapshot import FetchedRound, ParsedFiles, RoundReport
from inferledger.build.versions import catalog_version, code_version
from inferledger.errors import DatasetError
from inferledger.release.validation import ComparisonReport
from inferledger.storage import Store, open_store
from inferledger.urls import redact
from inferledger_assets.failures import plain_failures

VERSION = f"{code_version()}+{catalog_version()}"

_CHECKSUM_BYTES = 4
# A report is tied to its rows by Polars' hash of them, so Polars' version counts too.
_SEED = zlib.crc32(f"{VERSION}+{pl.__version__}".encode())


class _Frame(msgspec.Struct, tag=True):
    arrow: bytes


# Unlike a pickle, these can't run code, whoever else may write to the bucket.
_Stored = FetchedRound | ParsedFiles | RoundReport | ComparisonReport | _Frame | str


class WorkStore(dg.IOManager):
    """A value that is damaged, or that other code made, counts as absent."""

    def __init__(self, settings: Settings) -> None:
        self.store: Store = open_store(settings.work or settings.cache / "work")
        # Deployments that share a store must never publish each other's rounds.
        dataset = redact(settings.out) if "://" in settings.out else str(Path(settings.out).absolute())
        self._dataset_hash = hashlib.sha256(ascii(dataset).encode()).hexdigest()[:32]
        self._just_made: dict[tuple[str, str], object] = {}
        """The last record that was stored, by run and key. The next step usually wants it, and decoding is slow."""

    def handle_output(self, context: dg.OutputContext, obj: object) -> None:
        key = self._key(context.asset_key, context.asset_partition_key if context.has_asset_partitions else None)
        if isinstance(obj, pl.DataFrame):
            obj.write_ipc(arrow := io.BytesIO(), compression="lz4")
            obj = _Frame(arrow.getvalue())
        else:
            self._just_made = {(context.run_id, key): obj}
        data = msgspec.msgpack.encode(obj)
        with plain_failures():
            self.store.write(key, _checksum(data) + data, durable=False)

    def load_input(self, context: dg.InputContext) -> object:
        """An unpartitioned value that is absent is None, since each step that takes one can do without it."""
        if context.dagster_type.typing_type is ByRound:
            return ByRound(self, context.asset_key)
        if not context.has_asset_partitions:
            return self.read(context.asset_key, None)
        name = context.asset_partition_key
        just_made = self._just_made.pop((context.step_context.run_id, self._key(context.asset_key, name)), None)
        with plain_failures():
            return ByRound(self, context.asset_key)[name] if just_made is None else just_made

    def read(self, asset: dg.AssetKey, round_name: str | None) -> Any:
        with plain_failures():
            stored = self.store.read(self._key(asset, round_name)) or b""
        data = memoryview(stored)[_CHECKSUM_BYTES:]
        if stored[:_CHECKSUM_BYTES] != _checksum(data):
            return None
        value = msgspec.msgpack.decode(data, type=_Stored)
        return pl.read_ipc(value.arrow) if isinstance(value, _Frame) else value

    def _key(self, asset: dg.AssetKey, round_name: str | None) -> str:
        return f"artifacts/{round_name or 'all'}/{asset.to_user_string()}-{self._dataset_hash}"


class ByRound:
    """A partitioned asset, as an unpartitioned one is given it. Only the rounds that are asked for are read."""

    def __init__(self, work: WorkStore, asset: dg.AssetKey) -> None:
        self._work = work
        self._asset = asset

    def __getitem__(self, round_name: str) -> Any:
        if (value := self._work.read(self._asset, round_name)) is None:
            raise DatasetError(
                f"The work store has no {self._asset.to_user_string()} of {round_name} that this version of the code "
                "made. Build the round again, from its first step."
            )
        return value


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data, _SEED).to_bytes(_CHECKSUM_BYTES, "big")
