"""``inferledger build``: plan, run the rounds that need it side by side, then publish once."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from inferledger.build.outcomes import Outcome, Outcomes
from inferledger.build.plan import RoundRun, make_plan
from inferledger.build.settings import Settings
from inferledger.release.dataset import Dataset, Release
from inferledger.release.housekeeping import head_to_build_on, require_same_kind, tidy
from inferledger.release.manifest import RoundFailure
from inferledger.rounds import part_order
from inferledger_pipelines.workers import WorkerDiedError, worker_count, workers

_RECORD_LOST = "Its outcome has gone from the work store, perhaps because the cache was cleared. Build again."


@dataclass
class BuildOutcome:
    release: Release | None
    """The latest release after the build."""
    is_new: bool = False
    asked_for: list[str] = field(default_factory=list)
    rebuilt: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)


def build(settings: Settings, progress: Callable[[str], None] = lambda _: None, *, debug: bool = False) -> BuildOutcome:
    """Bring the dataset up to date. A round that fails is in the outcome; anything else that fails is raised."""
    dataset, outcomes = Dataset(settings.out), Outcomes(settings)
    _, latest = head_to_build_on(dataset)
    require_same_kind(dataset, latest, synthetic=settings.synthetic)
    plan = make_plan(settings, dataset, latest, progress)
    built = BuildOutcome(latest, asked_for=plan.asked_for, failures=plan.unreachable)
    if not plan.runs:
        if latest and len(plan.unreachable) < len(plan.asked_for):
            with dataset.store.lock("publish"):
                tidy(dataset)
        return built

    dataset.store.check_writable()
    for name, error in plan.unreachable.items():
        _record_unreachable(outcomes, name, error)
    names = sorted([*plan.unreachable, *(run.round for run in plan.runs)], key=part_order)
    errors = dict(plan.unreachable)
    pool = ThreadPoolExecutor(worker_count())
    try:
        with workers() as in_own_process:
            start = partial(pool.submit, in_own_process)
            started = {start(_run_round, settings, run, debug): run.round for run in plan.runs}
            for future in as_completed(started):
                name = started[future]
                try:
                    if error := future.result():
                        errors[name] = error
                except WorkerDiedError as death:
                    errors[name] = _record_unreachable(outcomes, name, str(death))
                progress(f"{name}: {'failed' if name in errors else 'parsed, curated and validated'}")
            if latest or len(errors) < len(names):
                progress("publishing")
                said = start(_run_release, settings, names, debug).result()
                built.release = dataset.load(said["release"])
                built.is_new, built.rebuilt, errors = said["is_new"], said["rebuilt"], said["failures"] | errors
    finally:
        pool.shutdown(cancel_futures=True)
    built.failures = _failures(names, errors, outcomes, built.rebuilt)
    return built


def _record_unreachable(outcomes: Outcomes, name: str, error: str) -> str:
    """For a round that has no run to write its outcome."""
    outcomes.write(Outcome(name, failure=RoundFailure(name, error, "unreachable")))
    return error


def _failures(names: Sequence[str], errors: dict[str, str], outcomes: Outcomes, rebuilt: list[str]) -> dict[str, str]:
    """A stale round is not among them: no one asked for it, and it keeps its rows."""
    records, failures = outcomes.read(names), {}
    for name in names:
        record = records.get(name)
        is_stale = record is not None and record.failure is not None and record.failure.kind == "stale"
        if name in errors and not is_stale:
            failures[name] = errors[name]
        elif record is None and name not in rebuilt:
            failures[name] = _RECORD_LOST
    return failures


# Dagster is imported inside these two, so that only a worker loads it.


def _run_round(settings: Settings, run: RoundRun, debug: bool) -> str | None:
    from inferledger_pipelines.in_process import run_round

    return run_round(settings, run, debug)


def _run_release(settings: Settings, round_names: Sequence[str], debug: bool) -> dict[str, Any]:
    from inferledger_pipelines.in_process import run_release

    return run_release(settings, round_names, debug)
