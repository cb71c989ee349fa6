"""Made-up rounds, described as a list of entries."""

import itertools
import json

import polars as pl
import pytest

from inferledger.demo.logs import Run
from inferledger.derived import derived_tables
from support import trees
from support.repos import commit_files
from support.shared_folder import made_once

B200, GB200, H200_NVL = "NVIDIA B200-SXM-180GB", "NVIDIA GB200", "NVIDIA H200-NVL-141GB"


class Rounds:
    """`add` takes the whole system's samples/s. Runs are distinct unless they name the same `log`."""

    def __init__(self):
        self.files, self.official, self._serial = {}, {}, itertools.count(1)

    def add(self, system, rate, count=8, *, round="v6.0", model="llama2-70b-99", scenario="Offline", **more):
        owner, _, system_id = system.rpartition("/")
        directory = f"{more.pop('division', 'closed')}/{owner or 'Acme'}/results/{system_id}/{model}/{scenario}"
        length = more.pop("length", 290 if model.startswith("llama") else None)
        timing = {"latency_ms": 10 + (more.pop("log", None) or next(self._serial)) / 1000} | more.pop("run", {})
        run = Run(more.pop("logged", scenario), rate, length, **timing)
        listed = more.pop("listed", 1)
        self.files.setdefault(round, {}).update(trees.result(directory, run, per_node=count, **more))
        if listed:
            score = run.latency_ms * 0.85 if scenario == "SingleStream" else rate * (length or 1)
            row = {"ID": f"{round[1:]}-{system_id}", "Location": directory, "Performance_Result": score * listed}
            self.official.setdefault(round, []).append(row)
        return f"{round}/{directory}"

    def add_official_table(self, round="v6.0"):
        """An entry added with `listed=0` is absent from it, and one with another factor differs."""
        self.files[round]["summary_results.json"] = json.dumps(self.official[round], indent=2)

    def inputs(self):
        rounds = [trees.curate(files, name) for name, files in self.files.items()]
        return {name: pl.concat(tables[name] for tables in rounds) for name in ("results", "systems")}

    def rows(self, table, *columns):
        return derived_tables(self.inputs())[table].select(columns).rows()


@pytest.fixture
def rounds():
    return Rounds()


def _market():
    rounds = Rounds()
    server = {"scenario": "Server"}
    for tier in ("99", "99.9"):
        fast = {"ttft_ms": 1500, "tpot_ms": 150}
        rounds.add("fast", 400, accelerator=B200, length=270, precision="fp4", log=900, run=fast, **server,
                   model=f"llama2-70b-{tier}")  # fmt: skip
        rounds.add("wordy", 100, length=300, log=901, listed=tier == "99", model=f"llama2-70b-{tier}", **server)
    rounds.add("rack", 3240, 72, accelerator=GB200, length=272, precision="fp4", run={"tpot_ms": 120}, **server)
    rounds.add("Other/terse", 104, accelerator=H200_NVL, length=270, framework="Else 2", **server)
    rounds.add("single", 12, 1, **server)
    rounds.add("cpu", 900, 0, accelerator="N/A", **server)
    rounds.add("soon", 800, status="preview", **server)
    rounds.add("broken", 900, run={"valid": False}, **server)
    rounds.add("disputed", 1000, listed=2, **server)
    rounds.add("pruned", 2000, division="open", **server)
    rounds.add("whole", 3000, division="open", model="llama2-70b-99.9", **server)
    rounds.add("fast", 440, accelerator=B200, length=270, precision="fp4")
    rounds.add("fast", 9000, accelerator=B200, precision="fp4", model="bert-99")
    rounds.add("fast", 4000, accelerator=B200, precision="fp4", model="bert-99.9")
    rounds.add("wordy", 480, model="whisper", length=75)
    rounds.add("Other/terse", 500, accelerator=H200_NVL, framework="Else 2", model="whisper", length=63.5)
    stream = {"model": "resnet50", "scenario": "SingleStream"}
    rounds.add("single", 500, 1, run={"latency_ms": 2}, **stream)
    rounds.add("wordy", 250, run={"latency_ms": 4}, **stream)
    rounds.add("single", 500, 1, model="resnet50", logged="SingleStream", run={"latency_ms": 2})
    rounds.add("single", 3, 1, model="3d-unet-99")
    rounds.add_official_table()
    rounds.add("single", 60, 1, model="3d-unet-99", round="v1.0")
    rounds.add("single", 40, 1, model="resnet50", scenario="MultiStream", round="v1.0")
    rounds.add("single", 9, 1, model="llama2-70b-interactive-99", round="v5.0", **server)
    rounds.add("single", 10, 1, round="v5.0", **server)
    rounds.add("single", 8, 1, round="v4.0", **server)
    return rounds


@pytest.fixture(scope="session")
def market(tmp_path_factory):
    """A built dataset with one of each thing that a ranking has to handle."""
    from inferledger.build.settings import Settings
    from inferledger_pipelines.build import build

    def make(folder):
        source = tmp_path_factory.mktemp("market-source")
        for name, files in _market().files.items():
            commit_files(source / f"inference_results_{name}", files)
        outcome = build(Settings(source=str(source), out=str(folder), cache=tmp_path_factory.mktemp("market-cache")))
        assert not outcome.failures

    return made_once(tmp_path_factory, "market", make)
