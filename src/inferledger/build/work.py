"""The work store: a folder or bucket that holds the latest value of each step, for one dataset."""

import hashlib
import zlib
from pathlib import Path
from typing import Any

import msgspec

from inferledger.build.settings import Settings
from inferledger.build.versions import rows_version
from inferledger.storage import Store, open_store
from inferledger.urls import redact

_CHECKSUM_BYTES = 4


class WorkStore:
    """Values are MessagePack, which unlike a pickle can't run code, whoever else may write to the bucket."""

    def __init__(self, settings: Settings) -> None:
        self.store: Store = open_store(settings.work or settings.cache / "work")
        # Deployments that share a store must never publish each other's rounds.
        dataset = redact(settings.out) if "://" in settings.out else str(Path(settings.out).absolute())
        self._dataset_hash = hashlib.sha256(ascii(dataset).encode()).hexdigest()[:32]

    def key(self, name: str, round_name: str | None) -> str:
        return f"artifacts/{round_name or 'all'}/{name}-{self._dataset_hash}"


def encode(value: object) -> bytes:
    data = msgspec.msgpack.encode(value)
    return _checksum(data) + data


def decode(stored: bytes | None, value_type: Any) -> Any:
    """None for a value that is absent or damaged, or that other code made."""
    if stored is None:
        return None
    data = memoryview(stored)[_CHECKSUM_BYTES:]
    if stored[:_CHECKSUM_BYTES] != _checksum(data):
        return None
    try:
        return msgspec.msgpack.decode(data, type=value_type)
    except msgspec.ValidationError:  # Code that makes the same rows may still keep them in another shape.
        return None


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data, zlib.crc32(rows_version().encode())).to_bytes(_CHECKSUM_BYTES, "big")
