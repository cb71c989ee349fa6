"""Deciding what kind of source a location is."""

from pathlib import Path

from inferledger.errors import RoundNotFoundError, SourceError
from inferledger.sources.bundle import BundleSource
from inferledger.sources.folder import FolderSource
from inferledger.sources.interface import Source
from inferledger.sources.local import LocalSource
from inferledger.sources.remote import RemoteSource
from inferledger.sources.urls import Url, parse_location


def open_source(location: str, cache: Path) -> Source:
    """The source at a git URL, bare repository, clone, bundle or plain folder. This reaches no server."""
    place = parse_location(location)
    cache = cache.absolute()
    if isinstance(place, Url):
        return RemoteSource(place, cache)
    try:
        return _open_path(place, cache)
    except OSError as error:
        raise SourceError(f"Can't read {place} ({error.strerror}). Check the path and its permissions.") from None


def _open_path(path: Path, cache: Path) -> Source:
    if path.is_file():
        return BundleSource(path, cache)
    if not path.is_dir():
        raise RoundNotFoundError(f"There is no repository, bundle or folder at {path}. Check the path.")
    if (path / ".git").exists():
        clone = LocalSource(path, path / ".git", cache)
        return clone if clone.has_commits() else FolderSource(path)
    if (path / "HEAD").is_file() and (path / "objects").is_dir():
        return LocalSource(path, path, cache)
    return FolderSource(path)
