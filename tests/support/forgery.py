"""Altering a release or a pack as a careful forger would, with every hash rewritten to fit."""

import hashlib
import io
import json
import shutil
import zipfile
from datetime import UTC, datetime, timedelta

import polars as pl


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def forge(dataset, edits=(), manifest_edit=lambda manifest: None):
    """Replace the latest release. `edits` maps a table's name to a function from its frame to the forged one."""
    old_id = json.loads((dataset / "latest.json").read_text())["release"]
    folder = dataset / "releases" / old_id
    manifest = json.loads((folder / "manifest.json").read_text())

    def rewrite(name, data, **facts):
        (folder / name).unlink()
        (folder / name).write_bytes(data)
        manifest["files"][name] |= {"sha256": sha256(data), "size_bytes": len(data), **facts}

    for table, edit in dict(edits).items():
        name, buffer = f"{table}.parquet", io.BytesIO()
        frame, old_hash = edit(pl.read_parquet(folder / name)), manifest["files"][name]["sha256"]
        frame.write_parquet(buffer)
        rewrite(name, buffer.getvalue(), rows=frame.height)
        package = (folder / "datapackage.json").read_text().replace(old_hash, sha256(buffer.getvalue()))
        rewrite("datapackage.json", package.encode())
        for round_name, entry in manifest["rounds"].items():
            if table in entry:
                entry[table] = frame.filter(round=round_name).height
    manifest_edit(manifest)
    unsealed = manifest["release"] = f"{old_id[:6]}-{'0' * 12}"
    text = json.dumps(manifest, indent=2)
    new_id = f"{old_id[:6]}-{sha256(text.encode())[:12]}"
    (folder / "manifest.json").unlink()
    (folder / "manifest.json").write_text(text.replace(unsealed, new_id, 1))
    folder.rename(folder.with_name(new_id))
    (dataset / "latest.json").write_text(json.dumps({"release": new_id}))
    (dataset / "latest").unlink()
    (dataset / "latest").symlink_to(f"releases/{new_id}")
    return dataset


def copy_of(dataset, folder):
    return shutil.copytree(dataset, folder, symlinks=True)


def setting(column, value, **where):
    """An edit that sets a column in the rows whose other columns have these values."""

    def edit(frame):
        assert frame.filter(**where).height
        new = pl.when(**where).then(pl.lit(value, frame.schema[column])).otherwise(pl.col(column))
        return frame.with_columns(new.alias(column))

    return edit


def made_by_other_code(manifest):
    for entry in manifest["rounds"].values():
        entry |= {"code_version": "0123456789abcdef", "code_commit": None}


def members_of(pack):
    with zipfile.ZipFile(pack) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repack(pack, members, *, fit_sums=True):
    if fit_sums:
        sums = "".join(f"{sha256(data)}  {name}\n" for name, data in members.items() if name != "SHA256SUMS")
        members = members | {"SHA256SUMS": sums.encode()}
    with zipfile.ZipFile(pack, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return pack


def another(value, dtype):
    """A plausible value that is not this one."""
    if dtype == pl.Boolean:
        return not value
    if dtype == pl.String:
        return f"{value}1"
    if dtype == pl.Datetime:
        return (value or datetime(2030, 1, 1, tzinfo=UTC)) + timedelta(seconds=1)
    return (value or 0) + 1
