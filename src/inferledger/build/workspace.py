"""Results of a build's steps, kept by a hash of all that they depend on."""

import hashlib
import io
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import msgspec

from inferledger.build.versions import catalog_version, code_version
from inferledger.storage import Store

if TYPE_CHECKING:
    from inferledger.schema.frames import Tables

T = TypeVar("T")

ARTIFACTS = "artifacts"


class Codec(NamedTuple, Generic[T]):
    encode: Callable[[T], bytes]
    decode: Callable[[bytes], T]


def record_codec(shape: type[T]) -> Codec[T]:
    return Codec(msgspec.msgpack.encode, lambda data: msgspec.msgpack.decode(data, type=shape))


def _encode_tables(tables: "Tables") -> bytes:
    files = {name: io.BytesIO() for name in tables}
    for name, frame in tables.items():
        frame.write_ipc(files[name], compression="lz4")
    return msgspec.msgpack.encode({name: file.getvalue() for name, file in files.items()})


def _decode_tables(data: bytes) -> "Tables":
    import polars as pl

    return {name: pl.read_ipc(file) for name, file in msgspec.msgpack.decode(data, type=dict[str, bytes]).items()}


TABLES_CODEC: Codec["Tables"] = Codec(_encode_tables, _decode_tables)


@cache
def _polars_version() -> str:
    from importlib.metadata import version

    return version("polars")


def artifact_key(group: str, kind: str, *inputs: object) -> str:
    """Polars' version counts too, because a report is tied to its rows by Polars' hash of them."""
    facts = (code_version(), catalog_version(), _polars_version(), *inputs)
    return f"{ARTIFACTS}/{group}/{kind}-{hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]}"


class Workspace:
    """A damaged artifact counts as absent, and is made again."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def _read(self, key: str) -> bytes | None:
        stored = self.store.read(key) or b""
        data = stored[4:]
        return data if stored[:4] == _checksum(data) else None

    def get(self, key: str, codec: Codec[T]) -> T | None:
        data = self._read(key)
        return None if data is None else codec.decode(data)

    def put(self, key: str, codec: Codec[T], value: T) -> None:
        data = codec.encode(value)
        self.store.write(key, _checksum(data) + data, durable=False)

    def obtain(self, key: str, codec: Codec[T], make: Callable[[], T]) -> T:
        """The artifact, made if need be. If another process is making it, wait for that one."""
        with self._lock(key):
            value = self.get(key, codec)
            if value is None:
                self.put(key, codec, value := make())
            return value

    def ensure(self, key: str, codec: Codec[T], make: Callable[[], T]) -> None:
        """The same, for a caller that needs the artifact to exist but not to hold it in memory."""
        with self._lock(key):
            if self._read(key) is None:
                self.put(key, codec, make())

    def _lock(self, key: str) -> AbstractContextManager[object]:
        return self.store.lock("-".join(key.split("/")[1:]).rpartition("-")[0])


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data, 1).to_bytes(4, "big")
