"""Running the jobs in this process, on a throw-away Dagster instance: no daemon and no set-up."""

import os
import warnings
from collections.abc import Callable, Sequence

os.environ.setdefault("DAGSTER_DISABLE_TELEMETRY", "1")

import dagster as dg

warnings.filterwarnings("ignore", category=dg.PreviewWarning)

from inferledger.build.builder import Builder  # noqa: E402
from inferledger.build.staging import Staging, failure_message  # noqa: E402
from inferledger.errors import InferledgerError  # noqa: E402
from inferledger.release.publish import Publication  # noqa: E402
from inferledger_assets.partitions import ROUNDS  # noqa: E402
from inferledger_assets.resources import Ledger  # noqa: E402
from inferledger_pipelines.pipeline import pipeline  # noqa: E402


def run_jobs(
    builder: Builder, staging: Staging, rounds: Sequence[str], progress: Callable[[str], None], *, debug: bool
) -> Publication:
    """Build each of the rounds, then publish all that is staged."""
    ledger = Ledger(builder, staging)
    definitions = pipeline(ledger)
    logging = {"loggers": {"console": {"config": {"log_level": "DEBUG" if debug else "CRITICAL"}}}}
    with dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}}) as instance:
        instance.add_dynamic_partitions(str(ROUNDS.name), list(rounds))
        job = definitions.resolve_job_def("build_round")
        for name in rounds:
            run = job.execute_in_process(logging, instance, partition_key=name, raise_on_error=False)
            progress(f"{name}: {'parsed, curated and validated' if run.success else 'failed'}")
        progress("publishing")
        try:
            definitions.resolve_job_def("publish_release").execute_in_process(logging, instance)
        except Exception as error:
            if ledger.publication is None:
                cause = error.__cause__ if isinstance(error.__cause__, InferledgerError) else None
                raise cause or InferledgerError(failure_message(error)) from (cause.__cause__ if cause else error)
    assert ledger.publication
    lost = dict.fromkeys(staging.all(), "Its validation report left the cache before it was published. Build again.")
    return ledger.publication._replace(failures=lost | ledger.publication.failures)
