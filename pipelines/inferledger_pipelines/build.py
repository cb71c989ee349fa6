"""``inferledger build``. Dagster loads only if some round has changed."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from inferledger.build.ahead import Workers, working_ahead
from inferledger.build.builder import Builder
from inferledger.build.settings import Settings
from inferledger.build.staging import Staged, Staging
from inferledger.build.upgrades import outdated_rounds
from inferledger.errors import SourceError
from inferledger.release.dataset import Release
from inferledger.release.housekeeping import require_same_kind, tidy
from inferledger.storage import LocalStore


@dataclass
class BuildOutcome:
    release: Release | None
    """The latest release after the build."""
    is_new: bool = False
    asked_for: list[str] = field(default_factory=list)
    rebuilt: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)


@dataclass
class _Plan:
    staged: dict[str, Staged] = field(default_factory=dict)
    changed: list[str] = field(default_factory=list)
    needs_release: bool = False


def build(settings: Settings, progress: Callable[[str], None] = lambda _: None, *, debug: bool = False) -> BuildOutcome:
    """Bring the dataset up to date. A round that fails is in the outcome; anything else that fails is raised."""
    builder = Builder(settings)
    dataset = builder.dataset
    require_same_kind(dataset, dataset.latest(), synthetic=settings.synthetic)
    rounds = builder.selected_rounds()
    with working_ahead(builder) as workers, tempfile.TemporaryDirectory(prefix="inferledger-") as scratch:
        plan = _plan(builder, rounds, workers, progress)
        if not plan.needs_release:
            failures = {name: staged.error for name, staged in plan.staged.items() if staged.error}
            if (latest := dataset.latest()) and len(failures) < len(rounds):
                with dataset.store.lock("publish"):
                    tidy(dataset)
            return BuildOutcome(latest, asked_for=rounds, failures=failures)
        dataset.store.check_writable()
        # A staging area of its own keeps this build from publishing what another has half done.
        staging = Staging(LocalStore(Path(scratch)), settings.out)
        for name, staged in plan.staged.items():
            staging.put(name, staged)

        from inferledger_pipelines.in_process import run_jobs

        published = run_jobs(builder, staging, plan.changed, progress, debug=debug)
    return BuildOutcome(published.release, published.is_new, rounds, published.rebuilt, published.failures)


def _plan(builder: Builder, rounds: list[str], workers: Workers, progress: Callable[[str], None]) -> _Plan:
    plan, published = _Plan(), builder.published_rounds()
    for name in rounds:
        try:
            snapshot = builder.snapshot(name)
        except SourceError as error:
            plan.staged[name] = Staged(error=str(error), unreachable=True)
            continue
        plan.staged[name], entry = Staged(snapshot), published.get(name)
        where = snapshot.origin.commit[:12] if snapshot.origin.commit else "a plain folder"
        if entry and entry.gives_same_rows(snapshot.entry()):
            progress(f"{name}: unchanged at {where}")
            plan.staged[name] = Staged(snapshot, was_published=True)
            plan.needs_release |= entry.status != "ok" or builder.owes_sources(snapshot)
        else:
            progress(f"{name}: reading {where}")
            workers.add(snapshot)
            plan.changed.append(name)
            plan.needs_release = True
    workers.finish()
    if any(staged.snapshot for staged in plan.staged.values()) and outdated_rounds(published, skip=rounds):
        plan.needs_release = True
    return plan
