"""A ranking, for people to read."""

from collections.abc import Callable
from typing import Any

from inferledger.analysis.caveats import NOT_VERIFIED
from inferledger.analysis.ranking import Ranking
from inferledger_cli.output import print_table, say

_ORDERS = {
    "samples_per_second_per_accelerator": "samples/s per accelerator",
    "cost_per_thousand_samples": "cost per thousand samples",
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
        say(f"{ranking.round} {ranking.lane_id}, by {_ORDERS[ranking.ordered_by]}\n")
        rows = ranking.rows.to_dicts()
        figures = {"score": (rows[0]["score_unit"], 6)} if ranking.ordered_by == "score" else {}
        columns: dict[str, list[Any]] = {
            "#": _places([row[ranking.ordered_by] for row in rows]),
            **{
                heading: _aligned(heading, [row.get(name) for row in rows], digits)
                for name, (heading, digits) in (figures | _FIGURES).items()
            },
            **{heading: [row[name] for row in rows] for name, heading in _SYSTEM.items()},
            "note": [_note(row) for row in rows],
        }
        shown = {heading: cells for heading, cells in columns.items() if any(cell is not None for cell in cells)}
        print_table(list(shown), zip(*shown.values(), strict=True))
        say()
    print_remarks(ranking, say)


def print_remarks(ranking: Ranking, write: Callable[[str], None]) -> None:
    if not ranking.lane_id:
        write(f"No result of {ranking.round} passes the filters.")
    total = sum(ranking.left_out.values())
    write(f"Left out {total:,} of {total + ranking.rows.height:,} results{':' if total else '.'}")
    for reason, count in ranking.left_out.items():
        write(f"  {count:>{len(f'{total:,}')},} {reason}")
    for note in (*ranking.notes, *([NOT_VERIFIED] if ranking.lane_id else [])):
        write(note)


def _places(figures: list[float | None]) -> list[int | None]:
    """Ties share a place."""
    first: dict[str, int] = {}
    return [None if each is None else first.setdefault(f"{each:.12g}", n) for n, each in enumerate(figures, 1)]


def _aligned(heading: str, numbers: list[float | None], digits: int) -> list[str | None]:
    """With the decimals that give the middle number these digits, and the smallest at least two."""
    sizes = sorted(int(f"{number:e}".partition("e")[2]) for number in numbers if number)
    decimals = max(0, digits - 1 - sizes[len(sizes) // 2], 1 - sizes[0]) if sizes else 0
    texts = ["-" if number is None else f"{number:,.{decimals}f}" for number in numbers]
    width = max(map(len, [heading, *texts]))
    return [text.rjust(width) if sizes else None for text in texts]


def _note(row: dict[str, Any]) -> str | None:
    total = row["samples_per_second"]
    notes = [
        row["availability"] != "available" and (row["availability"] or "availability unknown"),
        not row["is_valid"] and "not valid",
        row["official_status"] in ("absent", "differs") and f"official table: {row['official_status']}",
        row["derived_from_scenario"] and f"derived from {row['derived_from_scenario']}",
        row["per_accelerator_note"] and total and f"{row['per_accelerator_note']}: {total:,.6g} samples/s in all",
    ]
    return "; ".join(note for note in notes if note) or None
