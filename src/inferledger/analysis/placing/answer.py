"""What ``place`` answers, and the sentence and tables in which a terminal or a notebook shows it."""

from dataclasses import dataclass
from html import escape

from inferledger.analysis.caveats import doubts
from inferledger.analysis.notebook import Columns, html_answer
from inferledger.analysis.placing.differences import Difference, Latency
from inferledger.schema.ids import Lane


@dataclass(frozen=True)
class BestRun:
    result_id: str
    round: str
    caveats: str | None
    accelerator_count: int
    samples_per_second_per_accelerator: float | None
    score: float
    ratio: float
    """Your run's speed over this one's, by the figure that orders the lane. Below 1, yours is slower."""


@dataclass(frozen=True)
class Placement:
    log: str
    verified: bool
    """Always false."""
    round: str
    lane_id: str
    scenario: str
    harness: str
    accelerator: str
    accelerator_count: int
    is_valid: bool | None
    is_comparable: bool
    """False if the run differs from an official one in more than its seeds. Its rank and ratios then mislead."""
    score: float
    score_unit: str
    samples_per_second: float | None
    tokens_per_second: float | None
    samples_per_second_per_accelerator: float | None
    tokens_per_second_per_accelerator: float | None
    measured_tokens_per_sample: float | None
    rank: int
    """1 + the runs of ``rank`` that beat it."""
    ranked_runs: int
    """The runs of ``rank`` that have a place. Yours is not among them."""
    best_on_accelerator: BestRun | None
    """The lane's best run on your accelerator, in this round or an earlier official one."""
    best_in_round: BestRun | None
    """The same, in this round alone."""
    latencies: list[Latency]
    differences: list[Difference]
    notes: list[str]

    def _repr_html_(self) -> str:
        differences = {"Unlike an official run": [each.message for each in self.differences]}
        return html_answer(headline(self), figures_table(self), latencies_table(self), differences, notes=self.notes)


@dataclass(frozen=True)
class Placements:
    runs: list[Placement]
    """At least one, in the order of their paths."""
    skipped: dict[str, str]
    """Why each other log was not placed, by its path."""

    def _repr_html_(self) -> str:
        skipped = "".join(f"<p>{escape(sentence)}</p>" for sentence in not_placed(self))
        return "".join(run._repr_html_() for run in self.runs) + skipped


def headline(run: Placement) -> str:
    benchmark = Lane.parse(run.lane_id).benchmark
    rivals = (
        f"{run.ranked_runs:,} {benchmark} {run.scenario} {'run' if run.ranked_runs == 1 else 'runs'} of {run.round}"
    )
    standing = f"place {run.rank:,}, against {rivals}"
    if run.is_comparable:
        return f"Your unverified run would stand at {standing}."
    fault = "is not valid" if run.is_valid is False else "doesn't compare"
    return f"Your run {fault}; its figure alone would give {standing}."


def figures_table(run: Placement) -> Columns:
    """The user's run, then the best on its accelerator, and this round's best if an earlier round did better."""
    bests = {"best so far": run.best_on_accelerator}
    if run.best_in_round != run.best_on_accelerator:
        bests["best in this round"] = run.best_in_round
    rivals = {label: best for label, best in bests.items() if best}
    runs: list[Placement | BestRun] = [run, *rivals.values()]
    if run.samples_per_second_per_accelerator is None:
        figures: Columns = {run.score_unit: [each.score for each in runs]}
    else:
        figures = {
            "samples/s each": [each.samples_per_second_per_accelerator for each in runs],
            f"{run.score_unit} in all": [each.score for each in runs],
        }
    return {
        f"on {run.accelerator}": ["yours", *rivals],
        "round": [None, *(best.round for best in rivals.values())],
        "count": [each.accelerator_count for each in runs],
        **figures,
        "yours is": [None, *(_gap(best.ratio) for best in rivals.values())],
        "in doubt": [None, *(doubts(best.caveats) or None for best in rivals.values())],
        "result": [None, *(best.result_id for best in rivals.values())],
    }


def latencies_table(run: Placement) -> Columns:
    return {
        "metric": [each.metric for each in run.latencies],
        "p99 ms": [each.p99_ms for each in run.latencies],
        "limit ms": [each.limit_ms for each in run.latencies],
        "verdict": [_verdict(each) for each in run.latencies],
    }


def not_placed(placements: Placements) -> list[str]:
    return [f"{path} is not placed: {reason}." for path, reason in placements.skipped.items()]


def _gap(ratio: float) -> str:
    if ratio >= 2:
        return f"{ratio:,.2f} times as fast"
    gap = f"{abs(ratio - 1):,.1%}"
    return "level" if gap == "0.0%" else f"{gap} {'faster' if ratio > 1 else 'slower'}"


def _verdict(latency: Latency) -> str | None:
    if latency.is_within_limit is None:
        return "not measured" if latency.p99_ms is None else None
    if latency.is_within_limit:
        return "within"
    p99, limit = latency.p99_ms, latency.limit_ms
    return "OVER" if p99 and limit and p99 > limit else "OVER, by the early-stopping estimate"
