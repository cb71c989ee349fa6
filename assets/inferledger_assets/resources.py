"""The one resource that every asset uses."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING

import dagster as dg

from inferledger.build.builder import Builder
from inferledger.build.releasing import Releaser
from inferledger.build.settings import Settings
from inferledger.build.snapshot import Snapshot
from inferledger.build.staging import Staged, Staging
from inferledger.errors import InferledgerError
from inferledger.rounds import is_round
from inferledger_assets.partitions import ROUND_TAG
from inferledger_expectations.suites import validate_comparisons, validate_round

if TYPE_CHECKING:
    from inferledger.release.publish import Publication

BUILD_AND_PUBLISH = "build_and_publish"
_FIRST_AND_LAST = {dg.AssetKey("source_snapshot"), dg.AssetKey("release")}


@dataclass
class Ledger:
    """Steps hand work to each other through its store, so they may run on different machines."""

    builder: Builder
    staging: Staging
    publication: "Publication | None" = None
    """What the release step did, for a caller in the same process."""
    own_round: str | None = None
    """The round that this run both builds and publishes, if it does both."""

    @classmethod
    def of(cls, settings: Settings) -> "Ledger":
        builder = Builder(settings)
        return cls(builder, Staging(builder.workspace.store, settings.out))

    def for_run(self, run_id: str, round_name: str) -> "Ledger":
        """With a staging area of its own, so that runs side by side each publish, and answer for, their own round."""
        staging = copy(self.staging)
        staging.folder = f"{staging.folder}-{run_id}"
        return Ledger(self.builder, staging, own_round=round_name)

    def publish(self, releaser: Releaser) -> "Publication":
        staged = self.staging.get(self.own_round) if self.own_round else None
        self.publication = published = releaser.release()
        if self.own_round and staged and not releaser.unchecked:
            self._leave_staging(self.own_round, staged, published)
        return published

    def _leave_staging(self, name: str, staged: Staged, published: "Publication") -> None:
        self.staging.store.delete(self.staging.folder)
        if staged.unreachable:
            return
        shared = Staging(self.staging.store, self.builder.settings.out)
        if name in published.failures and not (published.release and name in published.release.manifest.rounds):
            # The failure of a round that has no rows makes no release, so it waits for `publish_release`.
            shared.put(name, Staged(error=published.failures[name]))
        elif older := shared.get(name):
            shared.remove(name, older)  # It must not be published over this run's work.

    def record_failure(self) -> None:
        """The run won't reach its release step, so the manifest is told here. A second fault is only logged."""
        if self.own_round:
            try:
                self.publish(self.releaser())
            except InferledgerError as error:
                dg.get_dagster_logger().error(f"The failure of {self.own_round} is not in the manifest. {error}")

    def releaser(self) -> Releaser:
        return Releaser(self.builder, self.staging, validate_round, validate_comparisons)

    def snapshot(self, round_name: str) -> Snapshot:
        """The staged snapshot. A step that is run alone takes one itself."""
        staged = self.staging.get(round_name)
        return staged.snapshot if staged and staged.snapshot else self.stage(round_name, None)

    def stage(self, round_name: str, ref: str | None) -> Snapshot:
        snapshot = self.builder.snapshot(round_name, ref)
        self.staging.put(round_name, Staged(snapshot))
        return snapshot

    @contextmanager
    def step(self, round_name: str) -> Iterator[None]:
        if not is_round(round_name):
            raise dg.Failure(f"{round_name!r} is not a round. Name the partition like v6.0.", allow_retries=False)
        try:
            with plain_failures(), self.staging.recording_failure(round_name):
                yield
        except Exception:
            self.record_failure()
            raise


@contextmanager
def plain_failures() -> Iterator[None]:
    """Our errors are written for users, so Dagster shows them as they are."""
    try:
        yield
    except InferledgerError as error:
        # Dagster logs even what `raise ... from None` hid, which is where a library may quote a credential.
        link: BaseException | None = error
        while link:
            if link.__suppress_context__:
                link.__context__ = None
            link = link.__cause__ or link.__context__
        raise dg.Failure(str(error)) from error


def ledger_resource(settings: Settings | None = None) -> dg.ResourceDefinition:
    """A fresh ``Ledger`` for each run, from these settings or else from the environment where the step runs."""

    def make(context: dg.InitResourceContext) -> Ledger:
        with plain_failures():
            ledger = Ledger.of(settings or Settings.from_environment())
        run = context.run
        if run and run.root_run_id and context.instance:
            run = context.instance.get_run_by_id(run.root_run_id) or run  # A re-execution carries on its work.
        if run and ROUND_TAG in run.tags and _builds_and_publishes(run):
            return ledger.for_run(run.run_id, run.tags[ROUND_TAG])
        return ledger

    return dg.ResourceDefinition(make, description="The source, dataset and cache, from INFERLEDGER_* variables.")


def _builds_and_publishes(run: dg.DagsterRun) -> bool:
    return _FIRST_AND_LAST.issubset(run.asset_selection) if run.asset_selection else run.job_name == BUILD_AND_PUBLISH
