"""The Preview systems that returned as Available in a round, or were due to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from inferledger.analysis.notebook import Columns
from inferledger.analysis.wording import hardware


@dataclass(frozen=True)
class Preview:
    system_key: str
    round: str
    """The round in which it was a Preview."""
    organization: str
    system_name: str | None
    accelerator: str | None
    accelerator_short_name: str | None
    accelerator_count: int | None
    returned: bool
    """Whether the round that the news is of has it as Available. The match is inferred: no file links the two."""
    due_round: str
    on_time: bool | None
    """None where the dataset lacks ``due_round``, in which it may have returned first."""


def previews(followups: pl.DataFrame, round_name: str, short_names: Mapping[str, str]) -> list[Preview]:
    """From ``preview_followups``: each system once, those that returned first."""
    has_returned = pl.col("followup_round").eq_missing(round_name)
    systems = (
        followups.filter(has_returned | (pl.col("due_round") == round_name))
        .sort("accelerator_count", "result_id", descending=[True, False], nulls_last=True)
        .unique("system_key", keep="first", maintain_order=True)
        .with_columns(
            returned=has_returned,
            accelerator_short_name=pl.col("accelerator").replace(short_names),
        )
        .sort(~pl.col("returned"), "organization", "system_key")
    )
    return [Preview(**row) for row in systems.select(list(Preview.__dataclass_fields__)).to_dicts()]


def preview_columns(systems: Sequence[Preview]) -> Columns:
    return {
        "Preview in": [system.round for system in systems],
        "returned": [_verdict(system) for system in systems],
        "on": [hardware(system.accelerator_count, system.accelerator_short_name) for system in systems],
        "by": [system.organization for system in systems],
        "system": [system.system_name or system.system_key for system in systems],
    }


def _verdict(system: Preview) -> str:
    if not system.returned:
        return "not found"
    if system.on_time is None:
        return f"yes, or in {system.due_round}"
    return "yes" if system.on_time else "yes, late"
