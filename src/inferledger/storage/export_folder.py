"""Exporting into a folder that may hold the user's own files. A hidden list says which ones an export wrote."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from inferledger.errors import UsageError
from inferledger.storage.atomic import disk_failing_to
from inferledger.storage.output import write_output

EXPORTED = ".inferledger-export"
_Digests = dict[str, list[str]]
"""For each file, the hashes that it has had from an export."""


def write_export(folder: Path, files: Mapping[str, bytes], *, replace: bool = False) -> None:
    """Write all the files, or none if one would take the place of a file that the user made or edited."""
    folder = folder.expanduser()
    with disk_failing_to("write", folder):
        exported = _read_list(folder)
        present = {name: _digest((folder / name).read_bytes()) for name in files if (folder / name).is_file()}
    fresh = {name: _digest(data) for name, data in files.items()}
    users_own = [name for name, digest in present.items() if digest not in (fresh[name], *exported.get(name, ()))]
    if users_own and not replace:
        others = f" and {len(users_own) - 1} more" if len(users_own) > 1 else ""
        raise UsageError(
            f"{folder} already has {users_own[0]}{others}, which no export is known to have written, or which you have "
            "edited since. Nothing was changed. Choose another folder, or give --replace to write over what is there."
        )
    # The list goes first and keeps the old hashes, so that the next export can finish one that was killed.
    for name, digest in fresh.items():
        exported[name] = sorted({digest, present.get(name, digest)})
    write_output(folder / EXPORTED, msgspec.json.encode(exported) + b"\n")
    for name, data in files.items():
        write_output(folder / name, data)


def _read_list(folder: Path) -> _Digests:
    """Without a readable list, every file counts as the user's."""
    try:
        return msgspec.json.decode((folder / EXPORTED).read_bytes(), type=_Digests)
    except (FileNotFoundError, msgspec.DecodeError):
        return {}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
