import json
import shutil
from types import SimpleNamespace

import polars as pl
import pytest
from pytest import approx

import inferledger
from inferledger.analysis.news.markdown import news_markdown
from inferledger.derived import derived_tables
from support.cli import run
from support.releases import republish

B200, MI355X = "NVIDIA B200-SXM-180GB", "AMD Instinct MI355X"


def news_of(rounds, name=None):
    """From the rounds' tables, as if MLCommons had published them, without a dataset around them."""
    tables = rounds.inputs()
    tables |= derived_tables(tables)
    entries = {
        each: SimpleNamespace(status="ok", repository=f"mlcommons/inference_results_{each}") for each in rounds.files
    }
    release = SimpleNamespace(
        table=lambda table, columns=None: tables[table].select(columns or pl.all()),
        manifest=SimpleNamespace(synthetic=False, rounds=entries, parts=entries),
    )
    return inferledger.news(release, round=name)


def test_only_what_no_earlier_round_or_the_catalog_knows_is_new(rounds):
    rounds.add("Dell/a", 100, round="v5.1")
    rounds.add("AMD/a", 100, round="v5.1", accelerator=MI355X, division="open")
    rounds.add("Dell/a", 100, model="bert-99")
    rounds.add("Dell_AMD/capped", 100, accelerator=f"{MI355X} (Power Cap 1000 W)")
    rounds.add("Dell_Nebius/b", 100, accelerator=B200, model="gpt-oss-120b", length=1000, status="preview")
    rounds.add("Dell/c", 100, model="my-own-model", division="open")
    news = news_of(rounds)
    assert (news.benchmarks, news.organizations) == (["gpt-oss-120b"], ["Nebius"])
    assert news.accelerator_labels == {"NVIDIA B200 SXM 180GB": "B200 (Preview)"}
    assert (news.earlier_rounds, news.missing_rounds[-1]) == (["v5.1"], "v5.0")
    assert "first seen in this dataset" in news_markdown(news) and "new accelerator" not in news_markdown(news).lower()


def test_a_round_alone_has_no_known_firsts_and_no_records(rounds):
    rounds.add("a", 100, model="bert-99")
    rounds.add("a", 100, model="yolo-95")
    news = news_of(rounds)
    assert (news.benchmarks, news.accelerators, news.organizations, news.records) == (["yolo"], [], [], [])
    assert len(news.missing_rounds) == 12 and "is not known" in news_markdown(news)


def test_a_record_beats_every_earlier_round_in_total_or_per_accelerator(rounds):
    rounds.add("old", 160, round="v5.0")
    rounds.add("old", 80, round="v5.1")
    rounds.add("rack", 320, 32)
    rounds.add("soon", 900, status="preview")
    rounds.add("later", 9000, round="v6.1")
    for name, rate, milliseconds in (("v5.1", 500, 4), ("v6.0", 500, 2)):
        rounds.add("one", rate, 1, model="resnet50", round=name)
        rounds.add(
            "one", 99, 1, model="resnet50", round=name, scenario="SingleStream", run={"latency_ms": milliseconds}
        )
    records = news_of(rounds, "v6.0").records
    assert [(each.kind, each.benchmark, each.scenario, each.previous_round, each.ratio) for each in records] == [
        ("total", "llama2-70b", "Offline", "v5.0", approx(2)),
        ("total", "resnet", "SingleStream", "v5.1", approx(2)),
    ]
    assert records[0].missing_rounds == ["v4.0", "v4.1"]


def test_counting_tokens_in_another_way_sets_no_record(rounds):
    rounds.add("words", 500, model="whisper", length=63.5, round="v5.1")
    rounds.add("ids", 480, model="whisper", length=75.8)
    assert news_of(rounds).records == []
    rounds.add("faster", 550, model="whisper", length=63.5)
    total, _ = news_of(rounds).records
    assert (total.figure, total.unit, total.ratio, total.missing_rounds) == (550, "samples/s", approx(1.1), [])


def test_gains_are_in_samples_and_losses_count_in_the_median(rounds):
    for owner, rate in (("Dell", 150), ("HPE", 90), ("Cisco", 110)):
        rounds.add(f"{owner}/a", 100, round="v5.1", length=300)
        rounds.add(f"{owner}/a", rate, length=270, precision="fp4" if owner == "Dell" else "fp8")
    news = news_of(rounds)
    assert [(gain.organization, gain.ratio, gain.cautions) for gain in news.gains] == [
        ("Dell", approx(1.5), ["another precision"]),
        ("Cisco", approx(1.1), []),
    ]
    assert (news.pair_count, news.median_ratio) == (3, approx(1.1))


def test_previews_that_returned_and_those_that_were_due(rounds):
    for owner in ("Cisco", "Dell"):
        rounds.add(f"{owner}/a", 100, round="v5.1", status="preview")
        rounds.add(f"{owner}/a", 90, round="v5.1", status="preview", scenario="Server")
    rounds.add("Dell/a", 120)
    previews = news_of(rounds).previews
    assert [(each.organization, each.returned) for each in previews] == [("Dell", True), ("Cisco", False)]


def test_each_format_tells_the_same_news(market):
    found = json.loads(run("news", "--dataset", market, "--json").stdout)
    assert (found["round"], found["benchmarks"], "v5.1" in found["missing_rounds"]) == ("v6.0", [], True)
    for options in ([], ["--markdown"]):
        text = " ".join(run("news", "--dataset", market, *options).stdout.split())
        assert found["headline"] in text and "881,280 tokens/s" in text and "not verified by MLCommons" in text
    run("news", "--dataset", market, "--markdown", "--json", code=2)
    assert "no round v3.0" in run("news", "--dataset", market, "--round", "3.0", code=2).stderr


def test_upstream_text_stays_text(market, tmp_path):
    dataset = shutil.copytree(market, tmp_path / "dataset", symlinks=True)
    runs = inferledger.open(dataset).table("leaderboard")
    news = inferledger.news(republish(dataset, leaderboard=runs.with_columns(organization=pl.lit("<b>|[x](y)\n#"))))
    assert r"| \<b\>\|\[x\](y) # |" in news_markdown(news)
    assert "&lt;b&gt;|[x](y)" in news._repr_html_()


@pytest.mark.parametrize(
    ("name", "benchmarks"),
    [
        ("v6.0", ["dlrm-v3", "gpt-oss-120b", "qwen3-vl-235b-a22b", "wan-2.2-t2v-a14b", "yolo"]),
        ("v5.1", ["deepseek-r1", "llama3.1-8b", "llama3.1-8b-edge", "whisper"]),
    ],
)
def test_the_real_rounds_agree_with_sql(corpus_dataset, name, benchmarks):
    news = inferledger.news(inferledger.open(corpus_dataset), round=name)
    assert (news.benchmarks, news.missing_rounds) == (benchmarks, ["v1.1", "v2.1", "v3.1", "v4.0", "v5.0"])
    merits = {
        "per_accelerator": "CASE WHEN scenario NOT LIKE '%Stream' THEN samples_per_second_per_accelerator END",
        "total": "CASE WHEN benchmark = 'whisper' THEN samples_per_second WHEN higher_is_better THEN score "
        "ELSE 1 / score END",
    }
    for kind, merit in merits.items():
        ratio = f"max({merit}) FILTER (round = '{name}') / max({merit}) FILTER (round < '{name}')"
        sql = f"SELECT lane_id, {ratio} AS ratio FROM leaderboard GROUP BY lane_id HAVING ratio > 1"
        rows = json.loads(run("query", sql, "--dataset", corpus_dataset, "--json").stdout)
        expected = {row["lane_id"]: approx(row["ratio"]) for row in rows}
        assert expected and {each.lane_id: each.ratio for each in news.records if each.kind == kind} == expected


def test_the_news_of_v6_0(corpus_dataset):
    news = inferledger.news(inferledger.open(corpus_dataset))
    assert news.organizations == ["Inventec", "Netweb Technologies"]
    assert "NVIDIA B300 SXM 270GB" in news.accelerators and not [name for name in news.accelerators if "MI355X" in name]
    assert next(gain.ratio for gain in news.gains if gain.accelerator == "NVIDIA GB300") == approx(1.873, abs=1e-3)
    assert [(each.organization, each.returned) for each in news.previews] == [("CoreWeave", True)]
