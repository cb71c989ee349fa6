"""Files that a user asked for by name."""

import os
import uuid
from contextlib import suppress
from pathlib import Path

from inferledger.errors import InferledgerError
from inferledger.storage.local import disk_failure


def write_output(path: Path, data: bytes) -> None:
    """Folders are made as needed. A failure leaves an earlier file as it was."""
    try:
        path = path.expanduser()
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # A pipe or device must not be replaced.
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        staging = target.with_name(f".staging-{uuid.uuid4().hex}")
        try:
            staging.write_bytes(data)
            staging.replace(target)
        finally:
            with suppress(OSError):
                staging.unlink()
    except OSError as error:
        raise InferledgerError(disk_failure("write", path, error)) from error
