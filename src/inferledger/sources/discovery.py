"""Finding the rounds under a base: a folder or URL that holds ``inference_results_<round>``."""

import logging
import os
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from inferledger import rounds
from inferledger.errors import RoundNotFoundError, SourceError
from inferledger.sources.opening import open_source
from inferledger.sources.stopping import StoppedError, stoppable_pool
from inferledger.sources.urls import Url, parse_location
from inferledger.urls import redact

log = logging.getLogger("inferledger.sources")

DEFAULT_BASE = "https://github.com/mlcommons"

_PREFIX = "inference_results_"
_SUFFIXES = ("", ".git", ".bundle")
_THREADS = 8
_MAX_NEW_ROUNDS = 64


@dataclass(frozen=True)
class Head:
    """Where a round is and the commit that its ref leads to, or why that is unknown."""

    location: str | None = field(default=None, repr=False)
    """It may hold credentials."""
    commit: str | None = None
    """None for a plain folder."""
    error: str | None = None
    cohorts: Mapping[str, str] = field(default_factory=dict)
    """For Endpoints, the commit of each cohort's branch."""


def find_rounds(
    base: str,
    *,
    cache: Path,
    asked: Collection[str],
    repos: Mapping[str, str],
    refs: Mapping[str, str],
    known: Collection[str],
    expected: Collection[str],
    patience: float | None = None,
) -> dict[str, Head]:
    """The head of each ``asked`` round, or else of every round under ``base``, oldest first.

    A server can't be listed, so it is asked for the ``known`` and ``expected`` rounds and those that could follow them.
    A round that the source says is absent is left out, unless it is expected, or is a known round on the default
    source. Then it has an error, as has any round that can't be asked within ``patience`` seconds in all.
    A wrong call, such as a malformed URL or ref, raises UsageError.
    """
    place = parse_location(base)
    required = set(expected)
    if isinstance(place, Url) and place.address.lower() == DEFAULT_BASE:
        required |= set(known).difference(repos)

    probing = isinstance(place, Url) and not asked
    if probing:
        wave = {*known, *expected, *refs}
        wave |= _successors(wave, known)
    elif isinstance(place, Path) and not asked:
        required |= _listed_rounds(place, expected)
        wave = set(required)
    else:
        wave = set(asked)

    absences: dict[str, str] = {}

    def ask(name: str) -> Head | None:
        location = repos.get(name)
        try:
            location = location or locate(base, name)
            return Head(location, open_source(location, cache).resolve(refs.get(name)))
        except RoundNotFoundError as error:
            absences[name] = str(error)
            return Head(location, error=str(error)) if name in required else None
        except SourceError as error:
            return Head(location, error=str(error))
        except StoppedError:
            return unanswered(patience, location)

    answers: dict[str, Future[Head | None]] = {}
    started = monotonic()
    with stoppable_pool(_THREADS) as pool:
        while wave:
            answers |= {name: pool.submit(ask, name) for name in _in_order(wave)}
            time_left = None if patience is None else started + patience - monotonic()
            if wait(answers.values(), time_left).not_done or not probing:
                break
            found = {name for name, answer in answers.items() if (head := answer.result()) and not head.error}
            if len(found.difference(known, expected)) > _MAX_NEW_ROUNDS:
                raise SourceError(f"{redact(base)} answers for any round's name. Check the URL, or name each --round.")
            wave = _successors(found, known).difference(answers)
    heads = {name: head for name in _in_order(answers) if (head := answers[name].result())}
    if probing and absences and not heads:
        # A wrong or missing token makes every round look absent, and only the server's answer points to it.
        log.warning("%s", absences[_in_order(absences)[0]])
    return heads


def unanswered(patience: float | None, location: str | None = None) -> Head:
    return Head(location, error=f"The source didn't answer in {patience or 0:g} seconds.")


def _successors(names: Collection[str], known: Collection[str]) -> set[str]:
    """What could follow these rounds. Before the newest known round, there is nothing left to find."""
    newest = max(map(rounds.round_number, known), default=(0, 0))
    return {successor for name in names if rounds.round_number(name) >= newest for successor in next_rounds(name)}


def _listed_rounds(folder: Path, expected: Collection[str]) -> set[str]:
    try:
        return set(_list_folder(folder))
    except SourceError:
        if not expected:
            raise
        return set()  # Each expected round reports the failure.


def next_rounds(name: str) -> list[str]:
    """The names that the round after this one could have."""
    major, minor = rounds.round_number(name)
    return [name for name in (f"v{major}.{minor + 1}", f"v{major + 1}.0") if rounds.is_round(name)]


def locate(base: str, round_name: str) -> str:
    """Where a round is, or Endpoints. A URL is only joined, and keeps its credentials."""
    name = rounds.part_name(round_name)
    repository = rounds.repository_name(name)
    place = parse_location(base)
    if isinstance(place, Url):
        return f"{base.rstrip('/')}{'' if base.endswith(':') else '/'}{repository}"
    if name == rounds.ENDPOINTS:
        for candidate in (place / (repository + suffix) for suffix in _SUFFIXES):
            if os.path.lexists(candidate):
                return str(candidate)
        raise RoundNotFoundError(f"{place} has no {repository}. If it is elsewhere, give it as --repo {name}=LOCATION.")
    found = _list_folder(place)
    if name in found:
        return found[name]
    if found:
        raise RoundNotFoundError(f"{place} has no round {name}. Choose among those that it has: {', '.join(found)}.")
    raise RoundNotFoundError(
        f"{place} has no {_PREFIX}{name}, nor any other round. "
        f"If it is itself the round, give it as --repo {name}={place}."
    )


def _list_folder(folder: Path) -> dict[str, str]:
    try:
        # A broken link counts, so that a round on a disk that isn't mounted is reported and not left out.
        entries = {entry.name for entry in folder.iterdir() if entry.name.startswith(_PREFIX)}
    except OSError as error:
        raise SourceError(
            f"Can't list the source {folder} ({error.strerror}). Give a folder or URL that holds {_PREFIX}<round>."
        ) from None
    found: dict[str, str] = {}
    for suffix in _SUFFIXES:
        for entry in entries:
            name = entry.removeprefix(_PREFIX).removesuffix(suffix)
            if rounds.is_round(name) and entry.endswith(suffix):
                found.setdefault(name, str(folder / entry))
    return {name: found[name] for name in _in_order(found)}


def _in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=rounds.round_number)
