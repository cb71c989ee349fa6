"""What only the dataset's owner may see of a round: a local path, an ssh login, or the rows of a failed run.

A manifest is copied into sites, and can never be changed. So these facts are kept beside the releases.
"""

import logging
import re
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from inferledger.release.dataset import Release
from inferledger.release.manifest import RoundEntry, sha256
from inferledger.storage import Store

log = logging.getLogger("inferledger.release")

FOLDER = ".local"

_PATH = r"file://|(?<![\w/)\]])/(?![\s/])"
_LOGIN = r"(?<![\w.-])(?!git@)[\w.-]+@[\w.\[\]-]+[:/]"
_LOCAL_PLACE = re.compile(f"{_PATH}|{_LOGIN}")
_SUBMITTERS_FOLDER = r"\b(?:closed|open|network)/"
_FIRST_PRIVATE_WORD = re.compile(rf"(?<!\S)\S*?(?:{_PATH}|{_LOGIN}|{_SUBMITTERS_FOLDER})")
_LEFT_OUT = "[the rest is kept by the dataset's owner]"


class _Facts(msgspec.Struct, frozen=True):
    location: str | None = None
    error: str | None = None


def names_a_local_place(entry: RoundEntry) -> bool:
    """Only an entry that an older version wrote can."""
    return any(_LOCAL_PLACE.search(text) for text in (entry.location, entry.error) if text)


def publishable(entry: RoundEntry) -> RoundEntry:
    """A path may hold spaces, so nothing shows where it ends, and an error is cut off where the first one starts."""
    if entry.location and _LOCAL_PLACE.search(entry.location):
        entry = replace(entry, location=None)
    if entry.error and (word := _FIRST_PRIVATE_WORD.search(entry.error)):
        entry = replace(entry, error=entry.error[: word.start()] + _LEFT_OUT)
    return entry


def set_aside(store: Store, rounds: Mapping[str, RoundEntry]) -> dict[str, RoundEntry]:
    """The entries for a new manifest. What they lose is written to the store. Call it with the publish lock held."""
    public = {name: publishable(entry) for name, entry in rounds.items()}
    for name, entry in rounds.items():
        if entry != public[name]:
            facts = _Facts(entry.location or _read(store, name, entry).location, entry.error)
            store.write(_key(name, entry), msgspec.json.encode(facts) + b"\n")
    return public


def with_local_facts(store: Store, round_name: str, entry: RoundEntry) -> RoundEntry:
    """The entry as it was before ``set_aside``, as far as this copy of the dataset knows."""
    if entry.location and not entry.error:
        return entry
    facts = _read(store, round_name, entry)
    is_same_error = publishable(RoundEntry(error=facts.error)).error == entry.error
    return replace(
        entry, location=entry.location or facts.location, error=facts.error if is_same_error else entry.error
    )


def local_entries(release: Release | None) -> dict[str, RoundEntry]:
    """Each round's entry and that of Endpoints, for whatever reads its source again or reports its failure."""
    if release is None:
        return {}
    store = release.dataset.store
    return {name: with_local_facts(store, name, entry) for name, entry in release.manifest.parts.items()}


def _key(round_name: str, entry: RoundEntry) -> str:
    """One file for each commit of a round, since an earlier release may have read it from another place."""
    identity = f"{round_name} {entry.commit or entry.inputs_digest}"
    return f"{FOLDER}/{sha256(identity.encode())[:16]}.json"


def _read(store: Store, round_name: str, entry: RoundEntry) -> _Facts:
    if store.location.startswith(("http://", "https://")):  # A site never has them.
        return _Facts()
    key = _key(round_name, entry)
    try:
        return msgspec.json.decode(store.read(key) or b"{}", type=_Facts)
    except (msgspec.DecodeError, ValueError, RecursionError):
        log.warning("%s in %s is damaged, so the place of %s is unknown. Delete it.", key, store.location, round_name)
        return _Facts()
