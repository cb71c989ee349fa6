"""Where datasets and work in progress are kept: a local folder, or object storage."""

import os
import re
from pathlib import Path

from inferledger.errors import UsageError
from inferledger.storage.interface import ConflictError, Store, Versioned
from inferledger.storage.local import LocalStore

__all__ = ["ConflictError", "LocalStore", "Store", "Versioned", "open_store"]

_KINDS = "Give a folder, an s3://, gs:// or az:// URL or, for reading, an http(s):// URL."


def open_store(location: str | Path) -> Store:
    """A folder, or a ``file://``, ``s3://``, ``gs://``, ``az://`` or (to read) ``http(s)://`` URL."""
    text = str(location)
    if not text.strip() or re.search(r"[\x00-\x1f]", text):
        raise UsageError(f"The dataset's location is empty or holds a control character. {_KINDS}")
    if "://" not in text:
        if slip := re.match(r"(s3|gs|az|https?):/", text, re.I):
            raise UsageError(f"A URL starts with {slip[1]}://, with two slashes. {_KINDS}")
        return LocalStore(Path(os.path.expanduser(text)))  # noqa: PTH111 (pathlib raises on an unknown user)
    scheme, _, rest = text.partition("://")
    match scheme := scheme.lower():
        case "file":
            from urllib.parse import unquote

            if not (path := unquote(rest.removeprefix("localhost"))).startswith("/"):
                raise UsageError("A file:// URL needs an absolute path, as in file:///data/dataset.")
            return open_store(path)
        case "s3" | "gs" | "az":
            from inferledger.storage.objects import ObjectStore

            return ObjectStore(f"{scheme}://{rest}")
        case "http" | "https":
            from inferledger.storage.web import WebStore

            return WebStore(f"{scheme}://{rest}")
    raise UsageError(f"A dataset can't be at a {scheme}:// URL. {_KINDS}")
