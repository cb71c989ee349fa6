"""A ranking, for people to read."""

from collections import Counter
from typing import Any

from inferledger.analysis.notebook import Columns
from inferledger.analysis.ranking import Ranking
from inferledger.analysis.wording import hardware
from inferledger_cli.answers.parts import (
    Writer,
    aligned,
    doubt_marks,
    fits,
    note_on,
    print_closing,
    print_columns,
    print_headline,
)
from inferledger_cli.output import say, wrapped

_FIGURES = {
    "samples_per_second_per_accelerator": ("samples/s/acc", 4),
    "tokens_per_second_per_accelerator": ("tokens/s/acc", 4),
    "measured_tokens_per_sample": ("length", 4),
    "ttft_p99_ms": ("TTFT ms", 3),
    "tpot_p99_ms": ("TPOT ms", 3),
    "price_per_accelerator_hour": ("price/h", 4),
    "cost_per_million_tokens": ("cost/M tokens", 4),
    "cost_per_thousand_samples": ("cost/k samples", 4),
}
"""Each one's heading and significant digits."""
_LIMITS = {"ttft_limit_ms": "TTFT", "tpot_limit_ms": "TPOT", "latency_limit_ms": "latency"}
_DISPENSABLE = ("system", "length", "price/h", "tokens/s/acc", "precision")
"""The columns that wait for --verbose where the table is too wide, in the order in which they go."""
_Run = dict[str, Any]


def print_ranking(ranking: Ranking, *, verbose: bool) -> None:
    print_headline(ranking.headline)
    if ranking.lane_id:
        print_columns(_columns(ranking, verbose=verbose))
        say()
        if verbose:
            say(wrapped(f"The lane is {ranking.lane_id}"))
    print_closing(ranking.notes, say, verbose=verbose, left_out=ranking.left_out, kept=ranking.rows.height)


def print_remarks(ranking: Ranking, write: Writer) -> None:
    """All that there is to say beside the JSON."""
    if not ranking.lane_id:
        write(ranking.headline)
    print_closing(ranking.notes, write, verbose=True, left_out=ranking.left_out, kept=ranking.rows.height)


def _columns(ranking: Ranking, *, verbose: bool) -> Columns:
    rows = ranking.rows.to_dicts()
    columns = _every_column(ranking, rows)
    for heading in () if verbose else _DISPENSABLE:
        if not fits(columns):
            del columns[heading]
    if "system" not in columns:
        columns["system"] = _systems_without_own_id(rows)
    limits = [name for name in _LIMITS if ranking.rows[name].n_unique() > 1]
    return {**columns, "note": [_note(row, ranking, limits) for row in rows]}


def _every_column(ranking: Ranking, rows: list[_Run]) -> dict[str, list[Any]]:
    figures = dict(_FIGURES)
    if ranking.ordered_by == "joules_per_sample":
        figures = {"joules_per_sample": ("J/sample", 4), "power_watts": ("system W", 4)} | figures
    if ranking.ordered_by == "cost_per_thousand_samples":
        figures = {ranking.ordered_by: figures[ranking.ordered_by]} | figures
    if rows[0]["scenario"].endswith("Stream"):
        figures = {"score": (rows[0]["score_unit"], 6)} | figures
    has_edge_systems = any("edge" in (row["suite"] or "") for row in rows)
    has_run_for_each_tier = ranking.rows["system_key"].is_duplicated().any()
    return {
        "#": ranking.places,
        "": doubt_marks(rows),
        "on": [hardware(row["accelerator_count"], ranking.short_names.get(row["accelerator"])) for row in rows],
        **{
            heading: aligned(heading, [row.get(name) for row in rows], digits)
            for name, (heading, digits) in figures.items()
        },
        "round": [row["round"] if len(ranking.rounds) > 1 else None for row in rows],
        "suite": [row["suite"] if has_edge_systems else None for row in rows],
        "tier": [row["accuracy_tier"] if has_run_for_each_tier else None for row in rows],
        "precision": [row["precision"] for row in rows],
        "id": [row["public_id"] for row in rows],
        "submitter": [row["submitter"] for row in rows],
        "system": [row["system_id"] for row in rows],
    }


def _systems_without_own_id(rows: list[_Run]) -> list[str | None]:
    """A public id tells a row from the others, unless it is missing or names several systems."""
    systems = Counter(public_id for public_id, _ in {(row["public_id"], row["system_key"]) for row in rows})
    return [None if row["public_id"] and systems[row["public_id"]] == 1 else row["system_id"] for row in rows]


def _note(row: _Run, ranking: Ranking, limits: list[str]) -> str | None:
    """``limits`` are those in which the ranking's runs differ."""
    total, why_no_rate = row["samples_per_second"], row["per_accelerator_note"]
    return note_on(
        row,
        "unofficial" if row["round"] in ranking.unofficial_rounds else None,
        f"{why_no_rate}: {total:,.6g} samples/s in all" if why_no_rate and total else None,
        *(f"{_LIMITS[name]} limit {row[name]:,g} ms" for name in limits if row[name]),
    )
