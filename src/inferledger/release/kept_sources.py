"""Copies of the files that were read, kept in the dataset by hash so that they outlive upstream."""

import gzip
import zlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from inferledger import limits
from inferledger.errors import DamagedReleaseError
from inferledger.release.manifest import sha256
from inferledger.storage import Store

_FOLDER = "sources"
_BATCH = 64


def source_key(digest: str) -> str:
    return f"{_FOLDER}/{digest[:2]}/{digest}.gz"


def _marker(inputs_digest: str) -> str:
    return f"{_FOLDER}/complete/{inputs_digest}"


def has_all(store: Store, inputs_digest: str) -> bool:
    """Whether every file of a round's inputs has been kept."""
    return store.exists(_marker(inputs_digest))


def keep(store: Store, inputs_digest: str, contents: Iterable[bytes]) -> None:
    def keep_one(data: bytes) -> None:
        if not store.exists(key := source_key(sha256(data))):
            store.write(key, gzip.compress(data, compresslevel=4, mtime=0))

    remaining = iter(contents)
    # Every write is durable: a file that a power cut had emptied would count as kept from then on.
    with store.lock(_FOLDER), ThreadPoolExecutor(8) as pool:
        store.discard_unfinished(f"{_FOLDER}/*/*")
        while batch := list(islice(remaining, _BATCH)):
            list(pool.map(keep_one, batch))
        store.write(_marker(inputs_digest), b"")


def read_kept(store: Store, digest: str) -> bytes | None:
    """The file with this sha256, or None if it was not kept."""
    if (packed := store.read(source_key(digest))) is None:
        return None
    try:
        data = zlib.decompressobj(wbits=31).decompress(packed, limits.MAX_FILE_BYTES)
    except zlib.error:
        data = None
    if data is None or sha256(data) != digest:
        raise DamagedReleaseError(
            f"The kept source {source_key(digest)} is damaged: it doesn't have its hash. Restore it from a copy, "
            f"or delete it and {_FOLDER}/complete/ and build its round with --keep-sources."
        )
    return data
