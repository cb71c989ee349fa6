"""`inferledger curves`, and its function."""

import json
import re
import shlex
import shutil

import msgspec
import pytest

import inferledger
from inferledger.errors import UsageError
from inferledger.schema import CURVE_TABLES
from inferledger.schema.curves import CURVE_POINTS
from support.cli import run
from support.corpus import corpus
from support.curve_market import MARKUP, RACK, market_files, with_curves
from support.releases import republish

GPT = "gpt-oss-120b"


@pytest.fixture(scope="module")
def dataset(demo_dataset, tmp_path_factory):
    return with_curves(demo_dataset, tmp_path_factory.mktemp("curves") / "dataset", market_files())


@pytest.fixture
def ask(dataset):
    return lambda model=GPT, **choices: inferledger.curves(inferledger.open(dataset), model=model, **choices)


def chosen(points, *more):
    return points.select("organization", "concurrency", *more).rows()


def test_the_real_curve_of_gpt_oss_at_100_tokens_per_user(demo_dataset, tmp_path):
    sample = corpus() / "endpoints-sample"
    files = {path.relative_to(sample).as_posix(): path.read_bytes() for path in sample.rglob("*") if path.is_file()}
    real = with_curves(demo_dataset, tmp_path / "dataset", files)
    question = ("curves", "--model", GPT, "--min-tokens-per-user", 100, "--dataset", real)
    (row,) = json.loads(run(*question, "--json").stdout)
    assert (row["organization"], row["concurrency"], row["accelerator_count"]) == ("Google", 3840, 72)
    assert (round(row["tokens_per_second"]), round(row["tokens_per_second_per_accelerator"])) == (445_733, 6_191)
    # The sample has only one of this curve's accuracy files, hence the doubt.
    assert " ".join(run(*question).stdout.partition("\n\n")[0].split()) == (
        "For gpt-oss-120b with at least 100 tokens/s per user, the most in total is 445,733 tokens/s, "
        "on Google's 72 x GB300 (in doubt) at 3,840 users, or 6,191 for each accelerator."
    )
    assert "Left out 1 curve in another format" in run(*question).stdout
    # By its p90 TPOT the point at 192 users would do, but an agentic curve's axis is the end-to-end average.
    agentic = inferledger.curves(inferledger.open(real), model="Kimi K3", min_tokens_per_user=40)
    assert chosen(agentic.rows, "accelerator_count") == [("Azure", 80, 32)]


def test_each_curve_gives_its_best_point_that_is_fast_enough(ask):
    answer = ask(min_tokens_per_user=90)
    assert chosen(answer.rows) == [("Big", 512), ("Small", 256)]
    assert answer.rows["tokens_per_second"].to_list() == pytest.approx([512 * 400 / 3, 256 * 100])
    assert chosen(answer.misses) == [("Soon", 8), ("Plain", 8)]


def test_a_point_at_exactly_the_speed_counts(ask):
    speed = ask(min_tokens_per_user=90).rows["tokens_per_second_per_user"][0]
    assert ask(min_tokens_per_user=speed).rows["concurrency"][0] == 512
    assert ask(min_tokens_per_user=speed + 1e-9).rows["concurrency"][0] == 256


def test_a_dedicated_offline_run_is_never_the_answer(ask):
    assert chosen(ask().rows) == [("Big", 1024), ("Small", 512), ("Soon", 1024), ("Plain", 1024)]
    assert ("Small", 1024) not in chosen(ask(users=1024).rows)


def test_the_best_per_accelerator_may_be_another_point(ask):
    assert ask(min_tokens_per_user=90).summary.endswith(
        "68,267 tokens/s, on Big's 72 x GB300 at 512 users, "
        "and the most per accelerator is 6,982, on Big's 4 x GB300 at 96 users."
    )
    rows = ask(by="accelerator").rows
    assert chosen(rows) == [("Big", 96), ("Small", 512), ("Soon", 1024), ("Plain", 1024)]
    assert rows["cautions"].to_list() == [
        ["uses 4 of the system's 72 accelerators"],
        ["in doubt: the curve lacks the points that the rules ask for; the run was incomplete or had failures"],
        ["preview"],
        [],
    ]


def test_users_are_served_by_whole_systems_and_cpus_are_not_the_fewest(ask):
    answer = ask(users=1000, min_tokens_per_user=20, prices={"GB300": 1, "B200": 6})
    assert chosen(answer.rows, "systems_needed", "accelerators_needed", "cost_per_hour") == [
        ("Small", 512, 2, 16, 96),
        ("Big", 96, 11, 44, 44),
        ("Soon", 96, 11, 176, None),
        ("Plain", 16, 63, None, None),
    ]
    assert answer.summary.endswith(
        "the fewest is 16 accelerators, in 2 systems like Small's 8 x B200 (in doubt), at 63.49 tokens/s per user, "
        "and the cheapest that you priced is 11 systems like Big's 4 x GB300, at 44.00 an hour."
    )


def test_prices_without_users_are_for_the_measured_system(ask):
    row = ask(min_tokens_per_user=90, prices={"B200": 3.6}).rows.row(1, named=True)
    assert (row["cost_per_hour"], row["cost_per_million_tokens"]) == pytest.approx((28.8, 1000 / 3200))


def test_curves_of_another_data_set_are_ranked_apart(ask, dataset):
    answer = ask("kimi-k3")
    assert answer.rows["organization"].to_list() == ["Big", "Big", "Odd"]
    assert answer.rows["tokens_per_second"].arg_max() == 2
    assert "agentic_combined" in answer.summary
    assert "Odd" not in answer.summary
    assert answer.rows["cautions"][2].to_list() == ["compares only within v1.0, easier_prompts, by end-to-end average"]
    text = run("curves", "--model", "kimi-k3", "--dataset", dataset).stdout
    assert text.count("organization") == 2
    assert "no two kinds compare" in text


def test_two_results_under_one_system_name_are_told_apart(ask):
    assert ask("kimi-k3").rows["system_label"].to_list() == [
        "NVIDIA GB300 x8 (1.0.0.kimi-k3.agentic_combined.5)",
        "NVIDIA GB300 x8 (1.0.0.kimi-k3.agentic_combined.7)",
        "NVIDIA GB300 x8",
    ]


def test_json_is_a_list_of_points_and_the_remarks_go_to_stderr(dataset):
    question = ("curves", "--model", "GPT_OSS 120B", "--dataset", dataset, "--json", "--min-tokens-per-user")
    rows = json.loads(run(*question, "90").stdout)
    assert [list(row)[: len(CURVE_POINTS.columns)] for row in rows] == [list(CURVE_POINTS.column_names)] * 2
    assert {row["review_status"] for row in rows} == {"unknown"}
    too_fast = run(*question, "1,000")
    assert json.loads(too_fast.stdout) == []
    assert "the best measured is 369 tokens/s per user" in " ".join(too_fast.stderr.split())
    assert "Left out 4 curves" in too_fast.stderr


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--min-tokens-per-user 90 --verbose",
        "--min-tokens-per-user 999",
        "--users 2,000 --prices prices.csv",
        "--by kw",
    ],
)
def test_the_answer_leads_with_a_sentence_and_fits(dataset, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "prices.csv").write_text("accelerator,price_per_gpu_hour\nB200,5\nGB300,9\n")
    text = run("curves", "--model", GPT, *shlex.split(options), "--dataset", dataset).stdout
    assert text.partition("\n\n")[0].endswith(".")
    assert [line for line in text.splitlines() if len(line) > 120 and not re.fullmatch(r" *\S+", line)] == []
    assert "Review status is unknown" in text
    assert "CPUs alone" in text


def test_the_answer_is_a_table_in_a_notebook(ask):
    html = ask(min_tokens_per_user=90)._repr_html_()
    assert ">25,600</td>" in html
    assert ">preview</td>" in html
    assert MARKUP not in html


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"model": None}, "There are curves of: gpt-oss-120b, kimi-k3"),
        ({"model": "llama2-70b"}, "There is: gpt-oss-120b, kimi-k3"),
        ({"min_tokens_per_user": 0}, "above 0"),
        ({"min_tokens_per_user": float("nan")}, "above 0"),
        ({"users": -1}, "above 0"),
        ({"users": 5, "by": "kw"}, "leave out --by"),
        ({"by": "speed"}, "There is: accelerator, kw, total"),
    ],
)
def test_a_wrong_question_is_refused(ask, choices, message):
    with pytest.raises(UsageError, match=message):
        ask(**choices)


def test_a_dataset_without_curves_says_how_to_add_them(dataset, tmp_path):
    folder = shutil.copytree(dataset, tmp_path / "dataset", symlinks=True)
    release = republish(folder, **dict.fromkeys(table.name for table in CURVE_TABLES))
    assert "could not be built" in run("curves", "--dataset", folder, code=2).stderr
    release.manifest = msgspec.structs.replace(release.manifest, endpoints=None)
    with pytest.raises(UsageError, match="inferledger build --endpoints"):
        inferledger.curves(release, model=GPT)


def test_old_rows_and_a_private_source_are_said(demo_dataset, tmp_path):
    release = inferledger.open(with_curves(demo_dataset, tmp_path / "dataset", RACK.documents()))
    entry = msgspec.structs.replace(release.manifest.endpoints, status="failed", repository="our-runs")
    release.manifest = msgspec.structs.replace(release.manifest, endpoints=entry)
    notes = " ".join(inferledger.curves(release).notes)
    assert "endpoints is unofficial" in notes
    assert "endpoints is marked failed" in notes


def test_tables_with_no_curve_lead_to_the_findings(demo_dataset, tmp_path):
    empty = with_curves(demo_dataset, tmp_path / "dataset", {})
    assert "curve_findings" in run("curves", "--dataset", empty, code=2).stderr
