"""Real Dagster processes, on the configuration that the repository ships."""

import os
import shutil
from pathlib import Path

from support.processes import Service

REPOSITORY = Path(__file__).resolve().parents[2]
WORKSPACE = REPOSITORY / "workspace.yaml"


def machine(folder, command, configuration=REPOSITORY / "dagster.yaml"):
    """A service whose home, cache and working folders are all its own."""
    (folder / "dagster").mkdir(parents=True, exist_ok=True)
    shutil.copy(configuration, folder / "dagster" / "dagster.yaml")
    own = {"DAGSTER_HOME": folder / "dagster", "INFERLEDGER_CACHE": folder / "cache", "HOME": folder}
    return Service(command, folder, os.environ | {name: str(path) for name, path in own.items()})


def finished_runs(service, instance, count):
    """The instance's runs, oldest first, once there are this many and all have ended."""

    def ended():
        runs = instance.get_runs(ascending=True)
        return len(runs) >= count and all(run.is_finished for run in runs) and runs

    try:
        return service.wait_for(ended, f"{count} finished runs")
    except AssertionError as error:
        for run in instance.get_runs(ascending=True):
            error.add_note(f"{run.job_name} {run.tags.get('dagster/partition', '')}: {run.status.name}")
        raise
