"""Single values that a naive reader gets wrong. The cases' field names are descriptions, mapped here to ours."""

import csv
import json

import polars as pl
import pytest

import inferledger
from inferledger.harness.loadgen_summary import parse_summary
from support.corpus import CORPUS, corpus_mirror
from support.repos import git

CASES = CORPUS / "spot_cases.csv"
NO_CORPUS = pytest.param(None, marks=pytest.mark.skip(reason="the corpus of real rounds is absent"))


class Subject:
    """The result or system that a case is about."""

    def __init__(self, release, round_name, path):
        self.release, self.round, self.path = release, round_name, path
        self.results = release.table("results").filter(round=round_name)
        systems = release.table("systems").filter(round=round_name, source_path=path)
        self.rows = systems if path.endswith(".json") else self.results.filter(result_dir=path)
        self.row = self.rows.row(0, named=True)

    def of(self, table, column, **where):
        return self.release.table(table).filter(result_id=self.row["result_id"], **where)[column].item()

    def peer(self, system_id):
        same = {name: self.row[name] for name in ("benchmark", "scenario", "division")}
        return self.results.filter(pl.col("system_key").str.contains(system_id, literal=True), **same).row(
            0, named=True
        )

    def logged(self, name):
        text = git(
            corpus_mirror() / f"inference_results_{self.round}.git",
            "show",
            f"HEAD:{self.path}/Performance/run_1/mlperf_log_summary.txt",
        )
        return parse_summary(text.encode()).values[name].number


def column(name):
    return lambda subject: subject.row[name]


def metric(name):
    return lambda subject: subject.of("accuracy", "metric_value", metric=name)


def faster_than(system_id):
    return lambda subject: subject.row["samples_per_second"] > subject.peer(system_id)["samples_per_second"]


def runs_with(other):
    return lambda s: len({s.row["run_id"], other(s)["run_id"]})


READERS = {
    "accelerator_model": column("accelerator"),
    "per_accelerator_comparable": lambda s: s.row["per_accelerator_note"] is None,
    "ttft_p99_ns": lambda s: s.row["ttft_p99_ms"] * 1e6,
    "tpot_p99_ns": lambda s: s.row["tpot_p99_ms"] * 1e6,
    "latency_p99_ns": lambda s: s.row["latency_p99_ms"] * 1e6,
    "latency_violations": lambda s: (
        s.release.table("findings").filter(result_id=s.row["result_id"], code="latency_bound_missed").height or None
    ),
    "perf_tokens_per_sample": column("measured_tokens_per_sample"),
    "tokens_measured": lambda s: s.row["token_basis"] == "counted",
    "faster_than_RedHat_8xH200_whisper": faster_than("RedHat/8xH200_whisper"),
    "faster_than_AMD_8xMI300X_2xEPYC_9575F": faster_than("AMD/8xMI300X_2xEPYC_9575F"),
    "compliance_TEST01": lambda s: (
        "not failed" if s.of("compliance", "verdict", test_name="TEST01") == "pass" else "failed"
    ),
    "logged_scenario": column("derived_from_scenario"),
    "result_rows": lambda s: s.rows.height,
    "validity": lambda s: "VALID" if s.row["is_valid"] else "INVALID",
    "lowest_run_scheduled_qps": column("score"),
    "run_1_scheduled_qps": lambda s: s.logged("result_scheduled_samples_per_sec"),
    "rouge1": metric("ROUGE1"),
    "gen_len": metric("GEN_LEN"),
    "accuracy_gauc": metric("DLRM_AUC"),
    **dict.fromkeys(
        ["exact_match", "accuracy", "accuracy_auc", "f1", "accuracy_f1", "vbench_score"], column("accuracy_value")
    ),
    "distinct_runs_with_llama2-70b-99": runs_with(
        lambda s: s.results.filter(result_dir=s.path.replace("-99.9", "-99")).row(0, named=True)
    ),
    "distinct_runs_with_764987c5c33d": runs_with(lambda s: s.peer("764987c5c33d-reference-gpu-vllm")),
}


def cases():
    if not CASES.exists():
        return [NO_CORPUS]
    with CASES.open(newline="", encoding="utf-8") as file:
        return [pytest.param(case, id=f"{n}-{case['field']}") for n, case in enumerate(csv.DictReader(file), 2)]


@pytest.fixture(scope="module")
def release(corpus_dataset):
    return inferledger.open(corpus_dataset)


@pytest.mark.parametrize("case", cases())
def test_spot_case(release, case):
    found = READERS.get(case["field"], column(case["field"]))(Subject(release, case["round"], case["path"]))
    right = case["right_value"]
    if isinstance(found, float):
        assert round(found, len(right.partition(".")[2])) == float(right)
    else:
        assert (found if isinstance(found, str) else json.dumps(found)) == right
