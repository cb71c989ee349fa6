"""A store in a folder on a local disk."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from inferledger.errors import DatasetError
from inferledger.storage.interface import ConflictError, Store, Versioned, checked_key

STAGING_PREFIX = ".staging-"


class LocalStore(Store):
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self.location = str(root)

    def path(self, key: str) -> Path:
        return self.root / checked_key(key)

    def read_versioned(self, key: str) -> Versioned | None:
        path = self.path(key)
        with self._failing_to("read"):
            try:
                if not self._is_inside(path):
                    raise DatasetError(f"{key} is a link that leads out of {self.location}, so it is not read.")
                data = path.read_bytes()
            except (FileNotFoundError, NotADirectoryError):
                return None
        return Versioned(data, data)

    def exists(self, key: str) -> bool:
        with self._failing_to("read"):
            return self.path(key).exists()

    def write(self, key: str, data: bytes, *, durable: bool = True) -> None:
        with self._staged(self.path(key), durable=durable) as staging:
            _write_file(staging, data, durable=durable)

    def write_folder(self, folder: str, files: Mapping[str, bytes]) -> None:
        with self._staged(self.path(folder), durable=True) as staging:
            staging.mkdir()
            for name, data in files.items():
                _write_file(staging / checked_key(name), data, durable=True)
            _sync_folder(staging)

    def swap(self, key: str, data: bytes, expected: Versioned | None) -> None:
        with self.lock("swap"):
            if self.read_versioned(key) != expected:
                raise ConflictError(f"{key} in {self.location} changed meanwhile.")
            self.write(key, data)

    def names(self, folder: str) -> list[str]:
        with self._failing_to("read"):
            path = self.path(folder)
            return sorted(entry.name for entry in path.iterdir()) if path.is_dir() else []

    def delete(self, key: str) -> None:
        with self._failing_to("write"):
            _remove(self.path(key))

    def check_writable(self) -> None:
        with self._failing_to("write"):
            self.root.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=self.root, buffering=0) as probe:
                probe.write(b"\n")

    def discard_unfinished(self, pattern: str) -> None:
        folder, slash, name = checked_key(pattern).rpartition("/")
        with self._failing_to("write"):
            for path in list(self.root.glob(f"{folder}{slash}{STAGING_PREFIX}{'?' * 32}-{name}")):
                _remove(path)

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        from filelock import FileLock

        with self._failing_to("write"):
            folder = self.root / ".locks"
            folder.mkdir(parents=True, exist_ok=True)
            held = FileLock(folder / checked_key(name))
            held.acquire()
        try:
            yield
        finally:
            held.release()

    def link(self, name: str, folder: str) -> None:
        path = self.path(name)
        with self._failing_to("read"):
            if path.is_symlink() and path.readlink() == Path(folder):
                return
        with self._staged(path, durable=True) as staging:
            staging.symlink_to(checked_key(folder), target_is_directory=True)
            if not path.is_symlink() and path.exists():
                # A copy of the dataset that followed links leaves a release here. Anything else is someone's own.
                if not (path / "manifest.json").is_file():
                    raise DatasetError(f"{name} in {self.location} is not a link. Move it away.")
                _remove(path.rename(_staging_path(path)))

    def _is_inside(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self.root))

    @contextmanager
    def _staged(self, path: Path, *, durable: bool) -> Iterator[Path]:
        """A place to build something that then takes the path in one rename."""
        staging = _staging_path(path)
        try:
            with self._failing_to("write"):
                path.parent.mkdir(parents=True, exist_ok=True)
                yield staging
                staging.replace(path)
                if durable:
                    _sync_folder(path.parent)
        finally:
            with suppress(OSError):
                _remove(staging)

    @contextmanager
    def _failing_to(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DatasetError(disk_failure(verb, self.location, error)) from error


def disk_failure(verb: str, place: str | Path, error: OSError) -> str:
    cause = "a file stands where a folder is needed" if isinstance(error, FileExistsError) else error.strerror
    return (
        f"Can't {verb} {place}: {cause or error}. Check the path, its permissions and the free space, then try again."
    )


def _staging_path(path: Path) -> Path:
    return path.with_name(f"{STAGING_PREFIX}{uuid.uuid4().hex}-{path.name}")


def _write_file(path: Path, data: bytes, *, durable: bool) -> None:
    with path.open("xb") as file:
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def _sync_folder(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
