"""What a build is told. Each setting is declared once, for the command line and for ``INFERLEDGER_*`` variables."""

import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from inferledger.environment import switch, variable
from inferledger.errors import UsageError
from inferledger.rounds import ENDPOINTS, part_name, repository_name, round_name
from inferledger.sources import DEFAULT_BASE
from inferledger.urls import redact

_ROUND_IN_LOCATION = re.compile(r"inference_results_(v\d+\.\d+)(?:\.git|\.bundle)?/*$", re.IGNORECASE)


def default_cache() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("inferledger")


def split_list(text: str) -> list[str]:
    """Items of a variable are separated by spaces, and quoted as in a shell if they hold one."""
    try:
        return shlex.split(text)
    except ValueError as error:
        raise UsageError(f"{redact(text)!r} can't be split into items: {error}.") from None


def parse_rounds(items: Iterable[str]) -> dict[str, str | None]:
    """From ``ROUND[@REF]``."""
    rounds: dict[str, str | None] = {}
    for item in items:
        name, at, ref = item.partition("@")
        if at and not ref:
            raise UsageError(f"{item!r} names no ref after the @. Write it as v6.0@main.")
        if rounds.setdefault(round_name(name), ref or None) != (ref or None):
            raise UsageError(f"{round_name(name)} is asked for at two refs. A release holds one commit of a round.")
    return rounds


def parse_pins(items: Iterable[str]) -> dict[str, str]:
    """From ``ROUND@REF``."""
    pins = {}
    for name, ref in parse_rounds(items).items():
        if ref is None:
            raise UsageError(f"INFERLEDGER_PIN or --pin gives {name} no commit. Write it as {name}@COMMIT.")
        pins[name] = ref
    return pins


def parse_repos(items: Iterable[str]) -> dict[str, str]:
    """From ``ROUND=LOCATION``."""
    repos: dict[str, str] = {}
    for item in items:
        name, _, location = item.partition("=")
        if not location or "/" in name:
            raise UsageError(f"--repo takes ROUND=LOCATION, such as v6.1=./results, not {redact(item)!r}.")
        if repos.setdefault(part_name(name), location) != location:
            raise UsageError(f"{part_name(name)} is given two locations. Give it one.")
    return repos


def parse_permalink_base(text: str) -> str | None:
    if text and not text.lower().startswith(("https://", "http://")):
        raise UsageError("--permalink-base must be a web address, such as https://github.com/mlcommons.")
    return redact(text).rstrip("/") if text else None


@dataclass(frozen=True)
class Option:
    """How users give a setting: as a flag of ``inferledger build``, or as the variable that is named for it."""

    flag: str
    metavar: str | None
    """None for a switch."""
    help: str
    parse: Callable[[Any], object] = str
    repeatable: bool = False
    other_variables: tuple[str, ...] = ()

    @property
    def variables(self) -> list[str]:
        return [self.flag.removeprefix("--").replace("-", "_").upper(), *self.other_variables]

    def from_environment(self) -> object:
        if self.metavar is None:
            return switch(self.variables[0])
        text = next(filter(None, map(variable, self.variables)), None)
        return split_list(text) if text and self.repeatable else text


def _given_as(*arguments: Any, **more: Any) -> dict[str, Option]:
    return {"option": Option(*arguments, **more)}


@dataclass(frozen=True, repr=False)
class Settings:
    """Locations may hold credentials, so settings have no repr and never enter Dagster's run config."""

    source: str = field(
        default=DEFAULT_BASE,
        metadata=_given_as(
            "--source", "BASE", f"A URL or folder that holds inference_results_<round>. Default: {DEFAULT_BASE}."
        ),
    )
    rounds: Mapping[str, str | None] = field(
        default_factory=dict,
        metadata=_given_as(
            "--round",
            "ROUND[@REF]",
            "A round, at a commit, branch or tag if given. Repeatable. Default: every round at the source.",
            parse_rounds,
            repeatable=True,
        ),
    )
    pins: Mapping[str, str] = field(
        default_factory=dict,
        metadata=_given_as(
            "--pin", "ROUND@REF", "Hold a round at a ref, without selecting it.", parse_pins, repeatable=True
        ),
    )
    repos: Mapping[str, str] = field(
        default_factory=dict,
        metadata=_given_as(
            "--repo",
            "ROUND=LOCATION",
            "One round's own git URL, clone, bundle or plain folder. It selects the round. Repeatable. "
            "endpoints=LOCATION adds MLPerf Endpoints from there, with rounds only if they or --source are given.",
            parse_repos,
            repeatable=True,
        ),
    )
    endpoints: bool = field(
        default=False,
        metadata=_given_as(
            "--endpoints",
            None,
            "Add MLPerf Endpoints, from endpoints_results at the source. Later builds keep it up to date.",
            bool,
        ),
    )
    out: str = field(
        default="dataset",
        metadata=_given_as(
            "--out",
            "DATASET",
            "The dataset: a folder, or an s3://, gs:// or az:// URL. Default: ./dataset.",
            other_variables=("DATASET",),
        ),
    )
    cache: Path = field(
        default_factory=default_cache,
        metadata=_given_as("--cache", "DIR", "Where fetched files are kept. Default: the user's cache folder.", Path),
    )
    work: str | None = field(
        default=None,
        metadata=_given_as(
            "--work", "PLACE", "The folder or bucket URL where steps keep their values. Default: work/ in the cache."
        ),
    )
    permalink_base: str | None = field(
        default=None,
        metadata=_given_as(
            "--permalink-base",
            "URL",
            "Link to URL/inference_results_<round>/blob/..., as for GitHub.",
            parse_permalink_base,
        ),
    )
    keep_sources: bool = field(
        default=False,
        metadata=_given_as(
            "--keep-sources", None, "Store the files that were read in the dataset, for later audits.", bool
        ),
    )
    allow_shrink: bool = field(
        default=False,
        metadata=_given_as("--allow-shrink", None, "Accept a round that loses over 5% of its results.", bool),
    )
    synthetic: bool = False
    """Only the demo sets this."""
    names_source: bool = False
    """The user gave a source, though it may be the default one."""

    def __post_init__(self) -> None:
        for flag, value in (("--out", self.out), ("--source", self.source)):
            if not value.strip():
                raise UsageError(f"{flag} is empty. Give it a folder or URL.")
        for name, pin in self.pins.items():
            if (asked := self.ref_of(name)) != pin:
                raise UsageError(
                    f"{name} has two refs: it is asked for at {asked!r}, and INFERLEDGER_PIN or --pin holds it at "
                    f"{pin!r}. Keep one."
                )
        for name, location in self.repos.items():
            _require_own_repository(name, location)

    @property
    def selected(self) -> set[str]:
        """The rounds that are asked for by name. With none, every round at the source is meant."""
        return {*self.rounds, *self.repos} - {ENDPOINTS}

    @property
    def asks_for_endpoints(self) -> bool:
        return self.endpoints or ENDPOINTS in self.repos

    @property
    def asks_for_rounds(self) -> bool:
        """A place for Endpoints selects it, as a round's does, so by itself it fetches nothing from GitHub."""
        has_source = self.names_source or self.source != DEFAULT_BASE
        return has_source or bool(self.selected) or ENDPOINTS not in self.repos

    def with_credentials(self, name: str, recorded: str) -> str:
        """A recorded location has lost its credentials, which the settings may still have."""
        configured = self.repos.get(name) or f"{self.source.rstrip('/')}/{repository_name(name)}"
        return configured if redact(configured) == recorded else recorded

    def ref_of(self, name: str) -> str | None:
        """None for a round that follows its source's head."""
        return self.rounds.get(name) or self.pins.get(name)

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {each.name: each.metadata["option"] for each in fields(cls) if each.metadata}

    @classmethod
    def parse(cls, given: Mapping[str, object]) -> "Settings":
        """From what users typed, by the setting's name. None stands for the default."""
        options = cls.options()
        values: dict[str, Any] = {name: options[name].parse(text) for name, text in given.items() if text is not None}
        return cls(**values, names_source="source" in values)

    @classmethod
    def from_environment(cls) -> "Settings":
        return cls.parse({name: option.from_environment() for name, option in cls.options().items()})


def round_named_by(location: str) -> str | None:
    """The round in the name of an ``inference_results_<round>``."""
    match = _ROUND_IN_LOCATION.search(location)
    return match[1].lower() if match else None


def _require_own_repository(name: str, location: str) -> None:
    """Another round's logs would be scored by the wrong rules. A round that the catalog lacks may be any tree."""
    from inferledger.catalog.rounds import known_rounds

    named = round_named_by(location)
    if named not in (None, name) and name in (*known_rounds(), ENDPOINTS):
        raise UsageError(
            f"--repo or INFERLEDGER_REPO gives {name} the repository of {named}, {redact(location)}. "
            f"Give it as {named}=LOCATION."
        )
