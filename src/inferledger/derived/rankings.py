"""Each run's rank per accelerator, by samples and by tokens."""

import polars as pl

from inferledger.derived.counting import place_by, with_filing_flags
from inferledger.derived.fairness import HAS_COMMON_TOKENS, best_runs, distinct_runs

_LANE = ("round", "lane_id")


def _rank(rate: pl.Expr) -> pl.Expr:
    return place_by(rate).over(_LANE)


def rankings(results: pl.DataFrame) -> pl.DataFrame:
    samples = pl.col("samples_per_second_per_accelerator")
    tokens = pl.when(HAS_COMMON_TOKENS).then("tokens_per_second_per_accelerator")
    length, counted_alike = pl.col("measured_tokens_per_sample"), (*_LANE, "token_basis")
    medians = distinct_runs(results).group_by(counted_alike).agg(median_tokens_per_sample=length.median())
    ranked = distinct_runs(with_filing_flags(results).filter(samples.is_not_null()))
    best_of_systems = best_runs(ranked, [*_LANE, "system_key"])["result_id"]
    return ranked.join(medians, on=counted_alike, nulls_equal=True, validate="m:1").with_columns(
        is_best_of_system=pl.col("result_id").is_in(best_of_systems.implode()),
        samples_rank=_rank(samples),
        tokens_rank=_rank(tokens),
        ranks_differ=_rank(tokens) != _rank(pl.when(tokens.is_not_null()).then(samples)),
        available_rank=_rank(pl.when(pl.col("availability") == "available").then(samples)),
        ranked_runs=pl.len().over(_LANE),
        length_ratio=length / pl.col("median_tokens_per_sample"),
    )
