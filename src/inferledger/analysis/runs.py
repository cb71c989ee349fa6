"""The results that a question is answered from."""

import polars as pl

from inferledger.derived.fairness import with_conditions
from inferledger.release.dataset import Release
from inferledger.schema import RESULTS
from inferledger.schema.frames import LANE

RATE = pl.col("samples_per_second_per_accelerator")
LANE_BENCHMARK = LANE.struct["benchmark"]
"""The benchmark as its lane has it: with the tier only where the tiers score differently."""

RUN_COLUMNS = (
    *("result_id", "caveats", "round", "lane_id", "benchmark", "scenario", "accuracy_tier", "accelerator_count"),
    *("samples_per_second", "samples_per_second_per_accelerator", "tokens_per_second_per_accelerator"),
    *("measured_tokens_per_sample", "ttft_p99_ms", "tpot_p99_ms", "latency_p99_ms", "submitter", "system_id"),
    *("public_id", "availability", "precision", "power_mode", "model_variant", "derived_from_scenario"),
    *("is_valid", "official_status"),
)
"""What an answer says of a run that it rests on."""


def read_results(release: Release) -> pl.DataFrame:
    """``results`` with the conditions of a fair pair."""
    return with_conditions(release.table("results", RESULTS.column_names), release.table("systems"))


def lane_label(*, with_scenario: bool) -> pl.Expr:
    """As much of the lane's id as tells the frame's lanes apart."""
    scenario = pl.when(with_scenario).then("scenario")
    model = LANE.struct["model"]
    model_if_other = pl.when(model != LANE_BENCHMARK).then(pl.format("({})", model))
    short = pl.concat_str(LANE_BENCHMARK, model_if_other, scenario, separator=" ", ignore_nulls=True)
    with_score = pl.concat_str(short, LANE.struct["unit"], LANE.struct["statistic"], separator=" ")
    is_shared = pl.col("lane_id").n_unique().over(short) > 1
    return pl.when(is_shared).then(with_score).otherwise(short)


def lanes_with_unlike_tokens(results: pl.DataFrame) -> list[str]:
    """Those in which a token is not one thing, so that neither a price nor a load can be stated in tokens."""
    basis = pl.col("token_basis")
    is_unlike = (basis == "harness_defined") | (basis.n_unique().over("lane_id") > 1)
    return results.select("lane_id", basis).drop_nulls().filter(is_unlike)["lane_id"].unique().to_list()
