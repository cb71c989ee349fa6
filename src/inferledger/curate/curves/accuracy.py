"""A curve's accuracy scores, and whether they pass its model's gates."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from inferledger.catalog.curves import AgenticGates, CurveModel, curve_rules
from inferledger.curate.curves.drafts import Curve, Point
from inferledger.curate.curves.fields import Fields
from inferledger.curate.curves.terms import Term, total
from inferledger.schema.curves import REGIONS

_PERCENT = Term.constant("100")
_FULL_RUN_LENGTH = "output_sequence_lengths_full_run.output_sequence_lengths.avg"


def read_accuracy(point: Point, model: CurveModel | None, *, is_agentic: bool) -> None:
    """``model`` is None where the catalog has no gates for the curve."""
    if is_agentic:
        with point.or_finding("point_accuracy_missing"):
            _read_inline_score(point, model.agentic if model else None)
    if not point.accuracy.values:
        return
    with point.or_finding("point_accuracy_missing"):
        runs = [entry for entry in _entries(point) if not _is_inline(entry)]
        if not runs:
            return
        if is_agentic:
            asked = curve_rules().agentic_accuracy_dataset
            runs = [run for run in runs if run.word("dataset_name") == asked]
            if not runs:
                raise point.accuracy.unsettled("accuracy_scores", f"has an accuracy run, but none of {asked}")
        has_named_metrics = all(run.has("score") and run.text("score") is None for run in runs)
        if not has_named_metrics:
            point.numbers["accuracy_percent"] = _mean_percent(runs, "score")
        for metric, reference in model.references.items() if model else ():
            name = "score" if metric == "score" else f"score.{metric}"
            least = reference * curve_rules().share_of_reference
            _check_score(point, _mean_percent(runs, name), least, f"the accuracy run's {metric}")
        point.has_accuracy_run = True


def check_curve_accuracy(curve: Curve, model: CurveModel | None, by_region: Mapping[str, Sequence[Point]]) -> None:
    lacking = [region for region in REGIONS if not any(point.has_accuracy_run for point in by_region[region])]
    if any(point.offline != "none" and not point.has_accuracy_run for point in curve.points):
        lacking.append("Offline")
    if lacking:
        if curve.is_whole:  # Otherwise the run may be that of a point which can't be read.
            curve.find("curve_accuracy_missing", f"there is no accuracy run for {', '.join(lacking)}")
    elif model and model.agentic:
        scored = [[point.numbers.get("accuracy_percent") for point in by_region[region]] for region in REGIONS]
        mean = fmean(fmean(score.value for score in scores if score) for scores in scored)
        if _is_under(mean, least := model.agentic.mean_percent):
            curve.find("curve_accuracy_missed", f"the regions' mean score is {mean:.2f}%; the gate is {least:g}%")


def _entries(point: Point) -> list[Fields]:
    entries = point.accuracy.items("accuracy_scores")
    for entry in entries:
        if entry.word("complete") == "false":
            point.find_at("point_accuracy_missing", "the scored run is not complete", entry, "complete")
    return entries


def _is_inline(entry: Fields) -> bool:
    """Older clients wrote no type, and gave the entry that name."""
    return (entry.word("dataset_type") or entry.word("dataset_name")) == "performance"


def _read_inline_score(point: Point, gates: AgenticGates | None) -> None:
    inline = [entry for entry in _entries(point) if _is_inline(entry)]
    if len(inline) != 1:
        raise point.accuracy.unsettled("accuracy_scores", f"has {len(inline)} entries for the timed run, and needs one")
    score = point.numbers["inline_accuracy_percent"] = _mean_percent(inline, "score")
    if gates:
        _check_score(point, score, gates.inline_percent, "the inline score")
        length = point.summary.number(_FULL_RUN_LENGTH).value
        shortest, longest = gates.output_tokens
        if not shortest <= length <= longest:
            message = f"answers have {length:,.1f} tokens on average; the rules ask {shortest:g} to {longest:g}"
            point.find_at("point_accuracy_missed", message, point.summary, _FULL_RUN_LENGTH)


def _mean_percent(runs: Sequence[Fields], name: str) -> Term:
    """Most scorers give a fraction, but DeepSeek-R1's and ROUGE give a percentage, and no field says which."""
    scores = []
    for run in runs:
        score = run.number(name, may_be_zero=True)
        if score.value > 100:
            raise run.unsettled(name, "is over 100")
        scores.append(score * _PERCENT if score.value <= 1 else score)
    if len(scores) == 1:
        return scores[0]
    weights = [run.count("unit_samples") for run in runs]
    return total(map(Term.__mul__, scores, weights)) / total(weights)


def _check_score(point: Point, score: Term, least: float, what: str) -> None:
    if _is_under(score.value, least):
        message = f"{what} is {score.value:.2f}; the gate is {least:.2f}"
        point.find("point_accuracy_missed", message, point.accuracy.path, score.inputs[0].line)


def _is_under(score: float, least: float) -> bool:
    """A fraction that is exactly on the gate can fall a last bit short of it as a percentage."""
    return round(score - least, 9) < 0
