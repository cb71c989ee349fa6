"""The answers of ``versus`` for every two accelerators, so that the page's Compare view restates none of its rules."""

from collections.abc import Iterator

import polars as pl

from inferledger.analysis.cautions import cautions
from inferledger.analysis.duels import duels, each_log_once, entrants, like_for_like, with_tasks
from inferledger.analysis.qualifiers import MAIN_QUALIFIERS, differences, with_system_qualifiers
from inferledger.analysis.runs import RATE
from inferledger.analysis.scope import every_round, rounds_of
from inferledger.analysis.selection import sound_runs
from inferledger.analysis.versus import WHAT_A_RATIO_IS
from inferledger.derived.differences import rule_changes_between
from inferledger.derived.fairness import count_tokens_alike
from inferledger.release.dataset import Release
from inferledger.report.blocks import Block
from inferledger.report.standings import AMONG

_PAIR = ("a_likeness", "b_likeness")
_REMARKS = dict.fromkeys(("cautions", "differences", "rule_changes"), pl.String)


def versus_block(release: Release, results: pl.DataFrame) -> Block:
    """``duels`` says which two ``entrants`` meet, and which row of ``pairs`` says what has to be said of them.

    An entrant is an accelerator's best run in a task, in its ``pinned_round`` or else in any official round. The lists
    of a pair are the lines of one text, since a column of repeated texts packs small.
    """
    if results.is_empty():
        return {"entrants": [], "duels": []}
    pins = _pins(release, results)
    runs = each_log_once(_runs_of_each_side(results, pins))
    bests = with_system_qualifiers(entrants(runs), release.table("systems")).sort("side", "task")
    # Most runs enter for several sides, and what is said of them there depends only on whether they stand alone.
    bests = bests.with_row_index("entrant").with_columns(
        likeness=pl.col("entrant").first().over("result_id", pl.col("run_count") == 1)
    )
    meetings = pl.concat(_meetings(runs.filter(among=among), bests.filter(among=among), pins) for among in AMONG)
    pairs = meetings.select(_PAIR).unique().sort(_PAIR).with_row_index("pair")
    row_of = dict(results.select("result_id", "result_row").rows())

    def row(column: str) -> pl.Expr:
        return pl.col(column).replace_strict(row_of, return_dtype=pl.UInt32)

    return {
        "entrants": bests.select("among", "pinned_round", "result_row", "run_count", slowest_row=row("slowest_id")),
        "duels": meetings.join(pairs, on=_PAIR, validate="m:1")
        .sort("a_entrant", "b_entrant")
        .select("a_entrant", "b_entrant", "pair", like_a_row=row("like_a_id"), like_b_row=row("like_b_id")),
        "pairs": _described(pairs, bests),
        "qualifiers": bests.unique("result_row").sort("result_row").select("result_row", *MAIN_QUALIFIERS),
        "what_a_ratio_is": str(WHAT_A_RATIO_IS),
    }


def _pins(release: Release, results: pl.DataFrame) -> pl.DataFrame:
    """Each ``pinned_round``, and null for none, with each ``round`` that is then searched."""
    unpinned = [(None, name) for name in every_round(release, results, {})]
    pinned = [(name, name) for name in rounds_of(results)]
    return pl.DataFrame([*unpinned, *pinned], dict.fromkeys(("pinned_round", "round"), pl.String), orient="row")


def _runs_of_each_side(results: pl.DataFrame, pins: pl.DataFrame) -> pl.DataFrame:
    counted = pl.concat(
        sound_runs({"availability": among}, results, results).rows.with_columns(among=pl.lit(among)) for among in AMONG
    )
    runs = with_tasks(counted.filter(RATE.is_not_null()), results)
    return runs.join(pins, on="round", validate="m:m", maintain_order="left").with_columns(
        side=pl.struct("among", "accelerator", pl.col("pinned_round").fill_null("")).rank("dense")
    )


def _meetings(runs: pl.DataFrame, bests: pl.DataFrame, pins: pl.DataFrame) -> pl.DataFrame:
    """The duels, with their like-for-like pairs. An accelerator meets itself only where no round is on both sides."""
    facts = bests.select("side", "task", "entrant", "likeness", "accelerator", "pinned_round")
    meetings = duels(bests, bests)
    for side in ("a", "b"):
        named = facts.select("task", pl.exclude("task").name.prefix(f"{side}_"))
        meetings = meetings.join(named, on=["task", f"{side}_side"], validate="m:1")

    overlaps = pins.join(pins, on="round", validate="m:m").select(
        a_pinned_round="pinned_round", b_pinned_round="pinned_round_right", is_one_accelerator=True
    )
    meetings = meetings.with_columns(is_one_accelerator=pl.col("a_accelerator") == pl.col("b_accelerator"))
    meetings = meetings.join(overlaps, on=overlaps.columns, how="anti", nulls_equal=True)
    like_pairs = like_for_like(runs, runs).select(
        "task", "b_side", a_side="side", like_a_id="result_id", like_b_id="b_result_id"
    )
    return meetings.join(like_pairs, on=["task", "a_side", "b_side"], how="left", validate="1:1")


def _described(pairs: pl.DataFrame, bests: pl.DataFrame) -> pl.DataFrame:
    tokens = bests.select("token_basis", "measured_tokens_per_sample")
    both = tokens[pairs["a_likeness"]].hstack(tokens[pairs["b_likeness"]].select(pl.all().name.prefix("b_")))
    remarks = pl.DataFrame(_remarks(pairs, bests), _REMARKS, orient="row")
    return remarks.hstack(both.select(count_tokens_alike=count_tokens_alike("b")))


def _remarks(pairs: pl.DataFrame, bests: pl.DataFrame) -> Iterator[list[str]]:
    entrant = bests.to_dicts()
    for a_likeness, b_likeness in pairs.select(_PAIR).iter_rows():
        a, b = entrant[a_likeness], entrant[b_likeness]
        lists = (cautions(a, b), differences(a, b, MAIN_QUALIFIERS), rule_changes_between(a, b))
        yield ["\n".join(lines) for lines in lists]
