"""The sensor and the schedule that keep a dataset up to date, and the sensor that lists the catalog's rounds."""

import logging
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

import dagster as dg

from inferledger.build.due import Cause, Due, describe, standings, why_due
from inferledger.build.endpoints import follows_endpoints
from inferledger.build.outcomes import Outcomes
from inferledger.build.plan import RoundRun
from inferledger.build.settings import Settings
from inferledger.build.survey import SourceState
from inferledger.catalog.rounds import known_rounds
from inferledger.errors import InferledgerError, SourceError, UsageError
from inferledger.release.damage import find_damage
from inferledger.release.dataset import Dataset, Release
from inferledger.rounds import ENDPOINTS, is_round, part_order, round_number
from inferledger.urls import redact
from inferledger.warehouse.load import loaded_release
from inferledger.watch.decision import Decision, clock, decide, goal_of
from inferledger.watch.hold import find_and_hold
from inferledger.watch.policy import Policy
from inferledger_assets.failures import plain_failures
from inferledger_assets.partitions import ROUNDS
from inferledger_pipelines.pipeline import BUILD_AND_PUBLISH, BUILD_AND_PUBLISH_ENDPOINTS
from inferledger_pipelines.runs import COMMIT_TAG, GOAL_TAG, as_attempt, recent_runs

_PATIENCE_SECONDS = 45.0
"""For a whole look at the source. Dagster gives a sensor 60."""

Requests = Iterator[dg.RunRequest | dg.SkipReason]


@dg.sensor(
    description="Adds the configured rounds, or else the catalog's, as partitions, once. It contacts nothing.",
    default_status=dg.DefaultSensorStatus.RUNNING,
    minimum_interval_seconds=600,
)
def catalog_rounds(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    with plain_failures():
        settings = Settings.from_environment()
    added = (context.cursor or "").split()
    names = sorted(settings.selected or known_rounds(), key=round_number)
    if not (new := [name for name in names if name not in added]):
        return dg.SensorResult(skip_reason="Every known round has been added.")
    return dg.SensorResult(dynamic_partitions_requests=[ROUNDS.build_add_request(new)], cursor=" ".join(added + new))


def upstream_sensor(policy: Policy, graph: dg.Definitions) -> dg.SensorDefinition:
    @dg.sensor(
        description="Finds new rounds and moved commits with `git ls-remote`, and builds and publishes each once.",
        jobs=[job for job in graph.jobs or () if job.name in (BUILD_AND_PUBLISH, BUILD_AND_PUBLISH_ENDPOINTS)],
        minimum_interval_seconds=int(policy.poll.total_seconds()),
        default_status=dg.DefaultSensorStatus["RUNNING" if policy.trigger == "sensor" else "STOPPED"],
    )
    def upstream_changes(context: dg.SensorEvaluationContext) -> Requests:
        with plain_failures():
            requests, summary = _due_runs(context.instance, context.log, policy)
        context.update_cursor(summary)  # Nothing reads it back. It is what the UI shows of a tick that starts runs.
        yield from requests or (dg.SkipReason(summary),)

    return upstream_changes


def upstream_schedules(policy: Policy) -> list[dg.ScheduleDefinition]:
    """A schedule can start only one job, so Endpoints has its own."""
    return [
        _schedule("upstream_daily", BUILD_AND_PUBLISH, "the rounds", policy),
        _schedule("endpoints_daily", BUILD_AND_PUBLISH_ENDPOINTS, "MLPerf Endpoints", policy),
    ]


def _schedule(name: str, job_name: str, subject: str, policy: Policy) -> dg.ScheduleDefinition:
    def look(context: dg.ScheduleEvaluationContext) -> Requests:
        with plain_failures():
            if job_name == BUILD_AND_PUBLISH_ENDPOINTS and not follows_endpoints(Settings.from_environment()):
                yield dg.SkipReason("Endpoints is off. Set INFERLEDGER_ENDPOINTS=1 to read it.")
                return
            requests, summary = _due_runs(context.instance, context.log, policy)
        yield from [request for request in requests if request.job_name == job_name] or (dg.SkipReason(summary),)

    try:
        return dg.ScheduleDefinition(
            name,
            description=f"Does for {subject} what the sensor `upstream_changes` does, at set times.",
            job_name=job_name,
            cron_schedule=policy.cron,
            execution_timezone="UTC",
            execution_fn=look,
            default_status=dg.DefaultScheduleStatus["RUNNING" if policy.trigger == "schedule" else "STOPPED"],
        )
    except dg.DagsterInvalidDefinitionError:
        raise UsageError(f"INFERLEDGER_CRON is {policy.cron!r}. Give five cron fields, such as '0 6 * * *'.") from None


def _due_runs(instance: dg.DagsterInstance, log: logging.Logger, policy: Policy) -> tuple[list[dg.RunRequest], str]:
    """The runs to start, and a sentence on each round."""
    settings, now = Settings.from_environment(), datetime.now(UTC)
    dataset, found = Dataset(settings.out), find_and_hold(settings, policy.hold, now, _PATIENCE_SECONDS)
    if found.unanswered and not found.sources:
        raise SourceError(next(iter(found.unanswered.values())))
    if not found.sources:
        where = "INFERLEDGER_REPO" if settings.repos else redact(settings.source)
        return [], f"No round is at {where} yet. If there should be one, check the address and the token."

    # The runs are read before the manifest, so that it has whatever a finished one published.
    runs = {
        name: recent_runs(instance, name) for name in standings(dataset.latest(), Outcomes(settings), found.sources)
    }
    latest = dataset.latest()
    rounds, damaged_file = standings(latest, Outcomes(settings), runs), find_damage(latest)
    attempts = {name: list(map(as_attempt, records)) for name, records in runs.items()}
    goals = {name: goal_of(found.sources.get(name, SourceState()), settings, policy) for name in runs}
    running = {name for name in runs if any(attempt.state == "running" for attempt in attempts[name])}

    decisions = {}
    for name in runs:
        source = found.sources.get(name)
        if name in found.held_until:
            decisions[name] = Decision("held", f"it is new, and waits until {clock(found.held_until[name])}")
        elif name in running:
            decisions[name] = Decision("behind", "a run is under way")
        elif due := why_due(settings, dataset, rounds[name], source, damaged_file):
            decisions[name] = decide(due, goals[name], attempts[name], policy, now)
        elif source:
            decisions[name] = Decision("current", describe(source))
    if latest and not running and (loader := _round_to_load_with(decisions)):
        has_loaded = [(each.goal, each.state) for each in attempts[loader][:1]] == [(goals[loader], "succeeded")]
        if due := _why_load(latest, policy, log, has_loaded=has_loaded):
            decisions[loader] = decide(due, goals[loader], attempts[loader], policy, now)
    decisions |= {name: Decision("failed", error) for name, error in found.unanswered.items()}

    lines = [f"{name} is {each.state}: {each.reason.rstrip('.')}." for name, each in decisions.items()]
    for line, decision in zip(lines, decisions.values(), strict=True):
        log.log(logging.ERROR if decision.state == "failed" else logging.INFO, line)
    # A schedule can't request partitions, so both triggers add them directly.
    instance.add_dynamic_partitions(str(ROUNDS.name), [name for name in runs if is_round(name) and name in decisions])
    to_build = (name for name, decision in decisions.items() if decision.build)
    return [_request(name, found.sources.get(name), goals[name], runs[name]) for name in to_build], " ".join(lines)


def _round_to_load_with(decisions: Mapping[str, Decision]) -> str | None:
    """Any round's run loads the warehouse. If none is on its way, the last part that is sound may run for that."""
    if any(decision.build for decision in decisions.values()):
        return None
    sound = [name for name, decision in decisions.items() if decision.state in ("current", "behind")]
    return max(sound, key=part_order, default=None)


def _why_load(latest: Release, policy: Policy, log: logging.Logger, *, has_loaded: bool) -> Due | None:
    """A warehouse that doesn't answer may only be busy, so it gets a run only if the last one didn't load it."""
    try:
        if not policy.warehouse or loaded_release(policy.warehouse, policy.schema or None) == latest.id:
            return None
    except InferledgerError as error:
        log.warning(reason := f"The warehouse can't be asked which release it holds. {error}")
        return None if has_loaded else Due(Cause.FAILED, reason)
    return Due(Cause.BEHIND, f"the warehouse lacks release {latest.id}")


def _request(name: str, source: SourceState | None, goal: str, earlier: list[dg.RunRecord]) -> dg.RunRequest:
    """The key names the run before, so a repeated tick starts nothing while a retry or a revert does."""
    run = RoundRun(name, source.commit, cohorts=source.cohorts) if source else RoundRun(name, as_published=True)
    return dg.RunRequest(
        run_key=f"{name}:{goal}:{earlier[0].storage_id if earlier else 0}",
        job_name=BUILD_AND_PUBLISH_ENDPOINTS if name == ENDPOINTS else BUILD_AND_PUBLISH,
        partition_key=None if name == ENDPOINTS else name,
        run_config=run.config(),
        tags={GOAL_TAG: goal} | ({COMMIT_TAG: run.commit} if run.commit else {}),
    )
