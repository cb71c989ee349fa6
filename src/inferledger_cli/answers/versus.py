"""One accelerator against another, for people to read."""

from inferledger.analysis.caveats import doubts
from inferledger.analysis.claims import Claim, Pair
from inferledger.analysis.versus_answer import LaneRatio, LikePair, Versus, headline, lane_columns, ratio_text
from inferledger_cli.answers.parts import print_closing, print_columns, print_headline
from inferledger_cli.output import cell, say, wrapped

_PAIRS_SHOWN = 5
_LONGEST_VALUE = 60


def print_versus(answer: Versus, *, verbose: bool) -> None:
    print_headline(headline(answer))
    print_columns(lane_columns(answer))
    if answer.claim:
        labels = {lane.lane_id: lane.label for lane in answer.lanes}
        _print_pairs(answer.claim, labels, verbose=verbose)
    if verbose:
        for lane in answer.lanes:
            _print_details(lane)
    say()
    print_closing(answer.notes, say, verbose=verbose, left_out=answer.left_out)


def _print_pairs(claim: Claim, labels: dict[str, str], *, verbose: bool) -> None:
    say()
    if not claim.pairs:
        say("No pair of runs reaches it in samples/s.")
        return
    count = "1 pair of runs reaches" if len(claim.pairs) == 1 else f"{len(claim.pairs):,} pairs of runs reach"
    if not verbose:
        say(f"{count} it in samples/s. --verbose names the nearest.")
        return
    say(f"{count} it in samples/s, and --json lists them all. The nearest to it:")
    for pair in claim.pairs[:_PAIRS_SHOWN]:
        say(wrapped(f"{ratio_text(pair.ratio)} in {labels[pair.lane_id]}", "  "))
        _print_sides(pair, indent="    ")


def _print_sides(pair: Pair | LaneRatio | LikePair, indent: str) -> None:
    for side, result_id, caveats in (("A", pair.a_result_id, pair.a_caveats), ("B", pair.b_result_id, pair.b_caveats)):
        say(wrapped(f"{side}: {result_id}" + (f" (in doubt: {doubts(caveats)})" if caveats else ""), indent))


def _print_details(lane: LaneRatio) -> None:
    say("\n" + wrapped(f"{lane.label}: {cell(lane.a_rate)} over {cell(lane.b_rate)} samples/s per accelerator"))
    _print_sides(lane, indent="  ")
    for name, values in lane.differences.items():
        say(wrapped(f"{name}: {_short(values['a'])} against {_short(values['b'])}", "  "))
    for change in lane.rule_changes:
        say(wrapped(f"A rule changed between the two rounds. {change}", "  "))
    if lane.pair_count > 1:
        span = f"{ratio_text(lane.lowest)} to {ratio_text(lane.highest)}"
        say(f"  Over all {lane.pair_count:,} pairs of runs, the ratio is {span}.")
    if lane.range_caveats:
        say(wrapped(f"An end of the range rests on a run that is in doubt: {doubts(lane.range_caveats)}.", "  "))
    if like := lane.like_for_like:
        say(wrapped(f"Like for like, both by {like.organization} on {like.accelerator_count:,}:", "  "))
        _print_sides(like, indent="    ")


def _short(value: object) -> str:
    text = "unknown" if value is None else cell(value)
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 3] + "..."
