"""Sizings that are known from the real rounds."""

import pytest

import inferledger
from support.cli import run


@pytest.fixture(scope="module")
def release(corpus_dataset):
    return inferledger.open(corpus_dataset)


def needs(sizing):
    return dict(sizing.rows.filter("qualifies").select("accelerator_short_name", "accelerators_needed").rows())


def test_what_serves_500_samples_within_500_ms(release):
    sizing = inferledger.size(release, benchmark="llama2-70b", rate=500, max_ttft_ms=500)
    assert {"GB200": 12, "B200": 16, "B300": 16, "MI355X": 16, "MI350X": 24}.items() <= needs(sizing).items()
    first = sizing.rows.select("accelerator_short_name", "systems_needed", "accelerator_count", "round").row(0)
    assert first == ("GB200", 3, 4, "v5.1")


def test_what_serves_2000_users_at_50_tokens_a_second(release):
    question = {"users": 2000, "min_tokens_per_user": 50}
    sizing = inferledger.size(release, benchmark="gpt-oss-120b", **question)
    assert needs(sizing) == {"B300": 48, "GB200": 72, "GB300": 72, "B200": 152}
    sizing = inferledger.size(release, benchmark="llama2-70b", **question)
    assert needs(sizing) == {} and "the best measured is 42 tokens/s per user, on GB300" in sizing.summary


def test_a_small_load_gets_small_systems_but_never_a_part_of_one(release):
    rows = inferledger.size(release, benchmark="gpt-oss-120b", rate=30, accelerator="GB300").rows
    assert rows.select("accelerators_needed", "accelerator_count", "submitter").rows() == [(3, 1, "Nebius")]
    assert needs(inferledger.size(release, benchmark="deepseek-r1", rate=5))["B200"] == 8


@pytest.mark.parametrize("options", ["--rate 500", "--users 2,000 --min-tokens-per-user 25 --availability any"])
def test_a_sizing_fits_120_columns(corpus_dataset, tmp_path, options):
    (prices := tmp_path / "prices.csv").write_text("accelerator,price_per_gpu_hour\nB200,5.50\nH100 SXM,2\n")
    done = run("size", "--benchmark", "llama2-70b", *options.split(), "--prices", prices, "--dataset", corpus_dataset)
    assert max(map(len, done.stdout.splitlines())) <= 120
