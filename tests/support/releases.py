"""Releases with any tables at all, such as an older or newer inferledger would have written."""

import io
from dataclasses import replace

import msgspec
import polars as pl

from inferledger.release.dataset import Dataset
from inferledger.release.manifest import FileEntry, seal, sha256, unsealed_id
from inferledger.release.parquet import to_parquet
from inferledger.schema import ALL_TABLES, Column, Table

_TYPES = {pl.String: "string", pl.Int64: "int64", pl.Float64: "float64", pl.Boolean: "bool"}
_TYPES[pl.Datetime("us", "UTC")] = "timestamp"


def republish(folder, *, synthetic=None, **frames):
    """A new release in which each table named is this frame, these bytes or, with None, absent.

    A table that the schema lacks has its first column for a key.
    """
    dataset = Dataset(folder)
    parent = dataset.release()
    files = {name: parent.read(name) for name in parent.manifest.files}
    entries = dict(parent.manifest.files)
    for table, frame in frames.items():
        name = f"{table}.parquet"
        if frame is None:
            del files[name], entries[name]
            continue
        files[name] = data = frame if isinstance(frame, bytes) else to_parquet(_declaration(table, frame), frame)
        entries[name] = FileEntry(sha256(data), len(data), pl.read_parquet(io.BytesIO(data)).height)
    manifest = msgspec.structs.replace(
        parent.manifest,
        release=unsealed_id(parent.manifest.sequence + 1),
        parent=parent.id,
        parent_manifest_sha256=sha256(parent.manifest_bytes),
        synthetic=parent.manifest.synthetic if synthetic is None else synthetic,
        files=entries,
    )
    release_id, files["manifest.json"] = seal(manifest)
    dataset.store.write_folder(f"releases/{release_id}", files)
    dataset.store.write("latest.json", msgspec.json.encode({"release": release_id}))
    return dataset.release()


def _declaration(name, frame):
    table = ALL_TABLES.get(name) or Table(name, "A later table.", (frame.columns[0],), ())
    known = {column.name: column.description for column in table.columns}
    columns = [
        Column(c, _TYPES[kind], known.get(c, "A later column, it's {{ new }}.")) for c, kind in frame.schema.items()
    ]
    return replace(table, columns=tuple(columns))
