"""What a newcomer asks of `leaderboard`, in each warehouse, against what the commands say of the real rounds."""

import polars as pl
import pytest
from pytest import approx

import inferledger

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("warehouse")]

RATE = "samples_per_second_per_accelerator"
LLAMA = "FROM leaderboard WHERE round = 'v6.0' AND benchmark = 'llama2-70b'"
SERVER = f"{LLAMA} AND scenario = 'Server'"
RESNET = "FROM leaderboard WHERE benchmark = 'resnet'"


def test_first_queries_give_what_the_commands_give(warehouse, corpus_dataset):
    warehouse.load(corpus_dataset)
    release = inferledger.open(corpus_dataset)
    for check in (counts, leaders, accelerators, trends, budgets_and_prices):
        check(warehouse, release)


def ranked(release, **choices):
    return inferledger.rank(
        release, **{"round": "v6.0", "benchmark": "llama2-70b", "scenario": "Server"} | choices
    ).rows


def ids(warehouse, sql):
    return warehouse.frame(f"SELECT result_id {sql}")["result_id"].to_list()


def counts(warehouse, release):
    def runs(**choices):
        return sum(ranked(release, scenario=name, **choices).height for name in ("Offline", "Server", "Interactive"))

    assert warehouse.value(f"SELECT count(*) {LLAMA}") == runs() == 111
    assert warehouse.value(f"SELECT count(*) {LLAMA} AND is_tier_99") == runs(tier="99") == 98
    assert warehouse.value(f"SELECT count(*) {LLAMA} AND is_tier_99_9") == runs(tier="99.9")
    assert warehouse.value(f"SELECT count(*) {SERVER} AND precision = 'fp8'") == ranked(release, precision="fp8").height
    by_organization = warehouse.rows(f"SELECT organization, count(*) {SERVER} GROUP BY organization")
    assert dict(by_organization) == dict(ranked(release)["organization"].value_counts().rows())
    for table, key in (("results", "result_id"), ("lanes", "lane_id"), ("rounds", "round")):
        joined = warehouse.value(f"SELECT count(*) FROM leaderboard JOIN {table} USING ({key})")
        assert joined == release.table("leaderboard").height


def leaders(warehouse, release):
    assert warehouse.value("SELECT max(round) FROM leaderboard") == inferledger.matrix(release).round
    assert ids(warehouse, f"{SERVER} ORDER BY place LIMIT 5") == ranked(release)["result_id"].head(5).to_list()
    best = warehouse.value(f"SELECT max({RATE}) {RESNET} AND round = 'v1.0'")
    assert best == ranked(release, round="v1.0", benchmark="resnet", scenario="Offline")[RATE][0] == 39059.75
    # The first lane has CPU-only systems, and the second is scored by latency.
    for benchmark, scenario in (("llama3.1-8b", "Offline"), ("resnet", "SingleStream"), ("bert-99", "Offline")):
        lane = f"FROM leaderboard WHERE round = 'v6.0' AND benchmark = '{benchmark}' AND scenario = '{scenario}'"
        leader = ranked(release, benchmark=benchmark, scenario=scenario)["result_id"][0]
        assert ids(warehouse, f"{lane} ORDER BY place LIMIT 1") == ids(warehouse, f"{lane} AND place = 1") == [leader]
    assert warehouse.value(f"SELECT max(tokens_per_second) {SERVER}") == ranked(release)["tokens_per_second"].max()


def accelerators(warehouse, release):
    bests = dict(warehouse.rows(f"SELECT accelerator_short_name, max({RATE}) {SERVER} GROUP BY 1"))
    for name, best in bests.items():
        assert best == ranked(release, accelerator=name)[RATE][0], name
    versus = inferledger.versus(release, "B300", "MI355X", benchmark="llama2-70b", scenario="Server")
    assert bests["B300"] / bests["MI355X"] == approx(versus.lanes[0].ratio)
    named = "SELECT DISTINCT accelerator FROM leaderboard WHERE accelerator_short_name"
    assert warehouse.rows(f"{named} = 'H200 SXM'") == [("NVIDIA H200 SXM 141GB",)]
    assert all(name.startswith("NVIDIA H200") for (name,) in warehouse.rows(f"{named} LIKE 'H200%'"))
    by_vendor = dict(warehouse.rows(f"SELECT accelerator_vendor, max({RATE}) {SERVER} GROUP BY 1"))
    by_family = dict(warehouse.rows(f"SELECT accelerator_family, max({RATE}) {SERVER} GROUP BY 1"))
    assert (by_vendor["AMD"], by_family["Blackwell"]) == (bests["MI355X"], bests["B300"])
    eights = ranked(release, count=8)["result_id"]
    assert set(ids(warehouse, f"{SERVER} AND accelerator_count = 8")) == set(eights)


def trends(warehouse, release):
    trend = f"SELECT round, max({RATE}) {RESNET} AND scenario = 'Offline' AND is_datacenter GROUP BY 1 ORDER BY 1"
    rounds, bests = zip(*warehouse.rows(trend), strict=True)
    assert rounds == ("v0.7", "v1.0", "v2.0", "v3.0", "v4.1") and list(bests) == sorted(bests)
    best = warehouse.value(f"SELECT max({RATE}) FROM leaderboard WHERE benchmark = '3d-unet'")
    later_rounds = ["v2.0", "v3.0", "v4.1", "v5.1", "v6.0"]
    assert best == ranked(release, round=later_rounds, benchmark="3d-unet", scenario="Offline")[RATE][0] < 10


def budgets_and_prices(warehouse, release):
    for condition, choices in (
        ("ttft_p99_ms <= 1000", {"max_ttft_ms": 1000}),
        ("tokens_per_second_per_user >= 10", {"max_tpot_ms": 100}),
    ):
        assert ids(warehouse, f"{SERVER} AND {condition} ORDER BY place") == list(
            ranked(release, **choices)["result_id"]
        )
    thriftiest = ranked(release, round="v5.1", scenario="Offline", by="energy")["result_id"][0]
    assert ids(warehouse, "FROM leaderboard WHERE benchmark = 'llama2-70b' ORDER BY joules_per_sample")[0] == thriftiest
    costs = warehouse.rows(
        "SELECT result_id, price / 3600 / tokens_per_second_per_accelerator * 1e6 "
        "FROM (VALUES ('B200', 5.0), ('MI355X', 4.0)) AS prices (accelerator_short_name, price) "
        f"JOIN (SELECT * {SERVER}) AS runs USING (accelerator_short_name)"
    )
    priced = ranked(release, prices={"B200": 5.0, "MI355X": 4.0}).filter(pl.col("cost_per_million_tokens") > 0)
    assert dict(costs) == approx(dict(priced.select("result_id", "cost_per_million_tokens").rows()))
