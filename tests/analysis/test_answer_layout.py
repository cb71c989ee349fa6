"""Every answer fits 120 columns, leads with one sentence, and shows as a table in a notebook."""

import re
import shlex

import pytest

import inferledger
from inferledger.demo.logs import Run, summary_log
from support.cli import run

LLAMA = "--benchmark llama2-70b --scenario Server"
AMD = "v6.0/closed/AMD/results/8xMI355X_2xEPYC_9575F/llama2-70b-99.9/Server"
QUESTIONS = [
    f"rank {LLAMA} --availability any",
    f"rank {LLAMA} --round v4.1 --round v5.1 --round v6.0 --prices prices.csv --by cost",
    "rank --benchmark resnet --scenario SingleStream --round v3.0 --by energy",
    "rank --benchmark whisper",
    "matrix",
    "matrix --round v3.0 --scenario Offline --scenario Server --scenario MultiStream",
    f"compare {AMD} '6.0-0073 llama2-70b-99.9 Server'",
    "size --benchmark llama2-70b --rate 1,000 --max-ttft-ms 500 --prices prices.csv",
    "versus B300 MI355X --claim 1.3",
    "place summary.txt --benchmark llama2-70b --accelerator B200 --count 8",
    "news",
    "news --round v5.1",
    "news --round v3.0",
    f"lineage {AMD}",
    "lineage --value 1.5",
    "lineage --file closed/AMD/systems/8xMI355X_2xEPYC_9575F.json",
    "lineage 6.0-0047",
]


@pytest.mark.parametrize("options", [[], ["--verbose"]], ids=["brief", "verbose"])
@pytest.mark.parametrize("question", QUESTIONS)
def test_an_answer_leads_with_a_sentence_and_fits(corpus_dataset, question, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "prices.csv").write_text("accelerator,price_per_gpu_hour\nB200,5\nMI355X,4\n")
    (tmp_path / "summary.txt").write_text(summary_log(Run("Server", 300, 280)))
    text = run(*shlex.split(question), *options, "--dataset", corpus_dataset).stdout
    assert text.partition("\n\n")[0].endswith(".")
    # A path or an id that is longer than a line stands alone and whole, so that it can be copied.
    too_wide = [line for line in text.splitlines() if len(line) > 120 and not re.fullmatch(r"[ │]*\S+", line)]
    assert too_wide == []


def test_each_answer_is_a_table_in_a_notebook(market):
    release = inferledger.open(market)
    answers = {
        "NVIDIA B200 SXM 180GB": inferledger.rank(release, benchmark="llama2-70b", scenario="Server"),
        "1,125": inferledger.matrix(release),
        "3.75": inferledger.compare(release, "rack", "v6.0 single llama2"),
        "881,280 tokens/s": inferledger.lineage(release, "rack"),
        "72 x GB200": inferledger.news(release),
    }
    for cell, answer in answers.items():
        assert f">{cell}</td>" in answer._repr_html_()
    assert "No result" in inferledger.rank(release, benchmark="whisper", count=3)._repr_html_()
