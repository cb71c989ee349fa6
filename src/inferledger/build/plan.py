"""Which rounds ``build`` runs. The plan loads neither Dagster nor Polars."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from inferledger.build import steps
from inferledger.build.due import Cause, Standing, standings, why_due
from inferledger.build.outcomes import Outcomes
from inferledger.build.settings import Settings
from inferledger.build.survey import SourceState, look_at, survey
from inferledger.errors import SourceError
from inferledger.release.damage import find_damage
from inferledger.release.dataset import Dataset, Release
from inferledger.release.local_facts import local_entries
from inferledger.release.manifest import RoundEntry
from inferledger.rounds import ENDPOINTS
from inferledger.urls import redact


@dataclass(frozen=True)
class RoundRun:
    """One partition to run: at a commit, or as the latest release records it. A plain folder has no commit."""

    round: str
    commit: str | None = None
    as_published: bool = False
    cohorts: Mapping[str, str] = field(default_factory=dict)

    def config(self) -> dict[str, object]:
        """The run config of Dagster that asks for it."""
        if self.round == ENDPOINTS:
            return {"ops": {"endpoints_snapshot": {"config": {"commit": self.commit, "cohorts": dict(self.cohorts)}}}}
        return {"ops": {"source_snapshot": {"config": {"ref": self.commit, "as_published": self.as_published}}}}


@dataclass
class BuildPlan:
    asked_for: list[str]
    runs: list[RoundRun] = field(default_factory=list)
    unreachable: dict[str, str] = field(default_factory=dict)


def make_plan(
    settings: Settings, dataset: Dataset, latest: Release | None, progress: Callable[[str], None]
) -> BuildPlan:
    sources = _sources(settings, local_entries(latest))
    rounds, damaged_file = standings(latest, Outcomes(settings), sources), find_damage(latest)
    if latest and damaged_file:
        progress(f"Release {latest.id} is damaged in {damaged_file}, so every round is built again.")
    plan = BuildPlan(list(sources))
    for name, source in sources.items():
        due = why_due(settings, dataset, rounds[name], source, damaged_file)
        if due and due.cause in (Cause.MOVED, Cause.INCOMPLETE) and not source.files_digest:
            # A look at the files takes far less time than a run, and often settles it.
            source = look_at(settings, name, source)
            due = why_due(settings, dataset, rounds[name], source, damaged_file)
        if source.error:
            plan.unreachable[name] = source.error
            continue
        where = source.commit[:12] if source.commit else "a plain folder"
        where += f" and the cohorts {', '.join(source.cohorts)}" if source.cohorts else ""
        progress(f"{name}: reading {where}" if due else f"{name}: unchanged at {where}")
        if due:
            plan.runs.append(RoundRun(name, source.commit, cohorts=source.cohorts))
    if len(plan.unreachable) < len(sources):
        for standing in (standing for name, standing in rounds.items() if name not in sources):
            due = why_due(settings, dataset, standing, None, damaged_file)
            if due and (damaged_file or not _is_still_gone(settings, standing)):
                progress(f"{standing.round}: reading it again as it was published")
                plan.runs.append(RoundRun(standing.round, as_published=True))
    return plan


def _sources(settings: Settings, published: Mapping[str, RoundEntry]) -> dict[str, SourceState]:
    sources = survey(settings, published, settings.selected)
    is_for_endpoints = settings.asks_for_endpoints or published.keys() == {ENDPOINTS}
    if not sources or (sources.keys() == {ENDPOINTS} and not is_for_endpoints):
        raise SourceError(
            f"{redact(settings.source)} holds no inference_results_<round>. "
            "Check --source, or give one round's own location with --repo."
        )
    errors = [source.error for source in sources.values() if source.error]
    if len(errors) == len(sources) and sources.keys() - {*settings.selected, *published, ENDPOINTS}:
        raise SourceError(errors[0])  # Even the names that were only tried fail, so the fault is the source's own.
    return sources


def _is_still_gone(settings: Settings, standing: Standing) -> bool:
    """A round that is already marked as stale is run again only once its source is back."""
    if standing.rows is None or standing.rows.status != "stale":
        return False
    try:
        steps.fetch_as_published(settings, standing.round, standing.rows)
    except SourceError:
        return True
    return False
