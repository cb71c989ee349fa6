import dagster as dg
import pytest

from inferledger.release.dataset import Dataset
from inferledger_assets.partitions import ROUNDS
from inferledger_pipelines.deployment import deployment
from support.git_server import GitServer
from support.repos import commit_files, commit_to_branch, git

TOKEN = "not-a-real-token"


class Upstream(GitServer):
    def push(self, name, files):
        return commit_files(self.root / f"inference_results_{name}", files)

    def push_cohort(self, cohort, files):
        """From a work tree of its own, so that the server never shows a half-made state."""
        served, draft = self.root / "endpoints_results", self.root.parent / "endpoints-draft"
        commit = commit_to_branch(draft, cohort, files)
        if served.exists():
            git(draft, "push", "--quiet", served, cohort)
        else:
            self.root.mkdir(exist_ok=True)
            git(self.root, "clone", "--quiet", "--bare", draft, "endpoints-unseen")
            (self.root / "endpoints-unseen").rename(served)
        return commit

    def withdraw(self, name):
        (self.root / f"inference_results_{name}").rename(self.root / name)

    def restore(self, name):
        (self.root / name).rename(self.root / f"inference_results_{name}")


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """A git server that wants a token, set as the source, and an empty dataset."""
    with Upstream(tmp_path / "upstream") as server:
        server.token = TOKEN
        monkeypatch.setenv("INFERLEDGER_SOURCE", server.url.replace("//", f"//reader:{TOKEN}@"))
        monkeypatch.setenv("INFERLEDGER_OUT", str(tmp_path / "dataset"))
        monkeypatch.setenv("INFERLEDGER_GIT_RETRIES", "0")
        yield server


@pytest.fixture
def dataset(tmp_path):
    return Dataset(tmp_path / "dataset")


class Deployment:
    """The real definitions, with the test in the daemon's place. They are loaded anew for each call."""

    def __init__(self, instance):
        self.instance = instance
        self.keys = set()

    def tick(self):
        sensor = deployment().resolve_sensor_def("upstream_changes")
        return list(sensor(dg.build_sensor_context(self.instance)))

    def requests(self):
        return [answer for answer in self.tick() if isinstance(answer, dg.RunRequest)]

    def skip_message(self):
        (reason,) = self.tick()
        return reason.skip_message

    def due(self):
        return [request.partition_key for request in self.requests()]

    def run(self, job="build_and_publish", name=None, **options):
        if name:
            self.instance.add_dynamic_partitions("round", [name])
        job = deployment().resolve_job_def(job)
        return job.execute_in_process(instance=self.instance, partition_key=name, raise_on_error=False, **options)

    def launch(self, request):
        return self.run(request.job_name, request.partition_key, run_config=request.run_config, tags=request.tags)

    def catch_up(self):
        """One tick, and whether each round that it ran succeeded."""
        return {request.partition_key or "endpoints": self.launch(request).success for request in self.requests()}

    def follow_up(self):
        """One tick of `publish_after_failure`, and the run that it asked for. The daemon would skip a repeated key."""
        sensor = deployment().resolve_sensor_def("publish_after_failure")
        request = sensor(dg.build_sensor_context(self.instance))
        if not isinstance(request, dg.RunRequest) or request.run_key in self.keys:
            return None
        self.keys.add(request.run_key)
        return self.run("publish_release")

    def shown(self):
        """Each round's state on `published_round`, as the UI colours it."""
        keys = self.instance.get_dynamic_partitions("round")
        states = self.instance.get_status_by_partition(dg.AssetKey("published_round"), keys, ROUNDS)
        return {name: state.name for name, state in states.items() if state}

    def latest_facts(self, asset):
        event = self.instance.get_latest_materialization_event(dg.AssetKey(asset))
        return {key: value.value for key, value in event.asset_materialization.metadata.items()}

    def latest_observation(self, asset):
        (record,) = self.instance.fetch_observations(dg.AssetKey(asset), limit=1).records
        return {key: value.value for key, value in record.asset_observation.metadata.items()}

    def stored(self):
        """All that Dagster keeps of the runs, as text."""
        runs = self.instance.get_runs()
        return "\n".join(dg.serialize_value([run, *self.instance.all_logs(run.run_id)]) for run in runs)


@pytest.fixture
def deployed(upstream, in_one_process):
    with dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}}) as instance:
        yield Deployment(instance)
