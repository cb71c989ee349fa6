"""The published ids, as records. ``str`` gives an id's text, and ``parse`` takes the text apart."""

import re
from typing import NamedTuple

from inferledger.schema.results import SCENARIOS

WHOLE_ROW = "*"
"""In ``changes``, what stands for the column when a row was added or removed."""

LANE_PATTERN = (
    rf"(?s)^(?P<division>[^/]*)/(?P<benchmark>.*?)/(?P<scenario>{'|'.join(SCENARIOS)})"
    r"/(?P<unit>[^/]*)/(?P<statistic>[^/]*)(?:/(?P<model>.*))?$"
)
"""It goes by the scenario, because an unknown benchmark keeps the submitter's name for it, slashes and all."""


class SystemKey(NamedTuple):
    round: str
    division: str
    submitter: str
    system_id: str

    @classmethod
    def parse(cls, text: str) -> "SystemKey":
        return cls(*text.split("/"))

    def __str__(self) -> str:
        return "/".join(self)

    @property
    def file(self) -> str:
        """Where the system's file belongs, whether or not it is there."""
        return f"{self.division}/{self.submitter}/systems/{self.system_id}.json"


class ResultDir(NamedTuple):
    """A result's directory. Each part is spelled as in the repository."""

    division: str
    submitter: str = ""
    results: str = ""
    system_id: str = ""
    model: str = ""
    scenario: str = ""

    @classmethod
    def parse(cls, path: str) -> "ResultDir":
        """The directory that a path is in. The parts that a shorter path lacks are empty."""
        return cls(*path.split("/")[: len(cls._fields)])

    def __str__(self) -> str:
        return "/".join(self).rstrip("/")

    def system_key(self, round_name: str) -> SystemKey:
        return SystemKey(round_name, self.division.strip().lower(), self.submitter, self.system_id)


class ResultId(NamedTuple):
    round: str
    result_dir: str

    @classmethod
    def parse(cls, text: str) -> "ResultId":
        """Any text is taken, because ``verify`` has to name the ids that are wrong."""
        round_name, _, result_dir = text.partition("/")
        return cls(round_name, result_dir)

    def __str__(self) -> str:
        return "/".join(self)

    @property
    def system_key(self) -> SystemKey:
        return ResultDir.parse(self.result_dir).system_key(self.round)


class Lane(NamedTuple):
    division: str
    benchmark: str
    """With the tier only where the tiers score differently."""
    scenario: str
    unit: str
    statistic: str
    model: str | None = None
    """In the open division, the model that ran and its variant."""

    @classmethod
    def parse(cls, text: str) -> "Lane":
        parts = re.match(LANE_PATTERN, text)
        if parts is None:
            raise ValueError(f"{text!r} is no lane's id")
        return cls(**parts.groupdict())

    def __str__(self) -> str:
        return "/".join(part for part in self if part is not None)
