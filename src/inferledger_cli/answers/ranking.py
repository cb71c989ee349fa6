"""A ranking, for people to read."""

from typing import Any

from inferledger.analysis.caveats import NOT_VERIFIED
from inferledger.analysis.ranking import Ranking
from inferledger_cli.answers.parts import (
    Writer,
    aligned,
    doubt_marks,
    note_on,
    print_columns,
    print_left_out,
    print_notes,
)
from inferledger_cli.output import say

_ORDERS = {
    "samples_per_second_per_accelerator": "samples/s per accelerator",
    "cost_per_thousand_samples": "cost per thousand samples",
    "joules_per_sample": "measured joules per sample",
    "score": "score",
}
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
_SYSTEM = {
    "accelerator_count": "count",
    "accelerator": "accelerator",
    "precision": "precision",
    "public_id": "id",
    "submitter": "submitter",
    "system_id": "system",
}


def print_ranking(ranking: Ranking) -> None:
    if ranking.lane_id:
        rounds = [f"{name} (unofficial)" if name in ranking.unofficial_rounds else name for name in ranking.rounds]
        say(f"{', '.join(rounds)} {ranking.lane_id}, by {_ORDERS[ranking.ordered_by]}\n")
        print_columns(_columns(ranking))
        say()
    print_remarks(ranking, say)


def _columns(ranking: Ranking) -> dict[str, list[Any]]:
    rows = ranking.rows.to_dicts()
    figures = dict(_FIGURES)
    if ranking.ordered_by == "joules_per_sample":
        figures = {"joules_per_sample": ("J/sample", 4), "power_watts": ("system W", 4)} | figures
    if rows[0]["scenario"].endswith("Stream"):
        figures = {"score": (rows[0]["score_unit"], 6)} | figures
    has_edge_systems = any("edge" in (row["suite"] or "") for row in rows)
    return {
        "#": ranking.places,
        "": doubt_marks(rows),
        **{
            heading: aligned(heading, [row.get(name) for row in rows], digits)
            for name, (heading, digits) in figures.items()
        },
        "round": [row["round"] if len(ranking.rounds) > 1 else None for row in rows],
        "suite": [row["suite"] if has_edge_systems else None for row in rows],
        **{heading: [row[name] for row in rows] for name, heading in _SYSTEM.items()},
        "note": [_note(row, ranking) for row in rows],
    }


def print_remarks(ranking: Ranking, write: Writer) -> None:
    if not ranking.lane_id:
        write(f"No result of {', '.join(ranking.rounds)} passes the filters.")
    print_left_out(ranking.left_out, write, kept=ranking.rows.height)
    print_notes([*ranking.notes, NOT_VERIFIED] if ranking.lane_id else ranking.notes, write)


def _note(row: dict[str, Any], ranking: Ranking) -> str | None:
    total, why_no_rate = row["samples_per_second"], row["per_accelerator_note"]
    return note_on(
        row,
        "unofficial" if row["round"] in ranking.unofficial_rounds else None,
        f"{why_no_rate}: {total:,.6g} samples/s in all" if why_no_rate and total else None,
    )
