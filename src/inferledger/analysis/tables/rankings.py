"""Each run's rank per accelerator, by samples and by tokens."""

import polars as pl

from inferledger.analysis.tables.fairness import distinct_runs

_LANE = ("round", "lane_id")


def _rank(rate: pl.Expr) -> pl.Expr:
    """Rounded, so that the last bit of a division breaks no tie."""
    return rate.round_sig_figs(12).rank("min", descending=True).over(_LANE)


def rankings(results: pl.DataFrame) -> pl.DataFrame:
    samples, tokens = pl.col("samples_per_second_per_accelerator"), pl.col("tokens_per_second_per_accelerator")
    length = pl.col("measured_tokens_per_sample")
    medians = distinct_runs(results).group_by(_LANE).agg(median_tokens_per_sample=length.median())
    return (
        distinct_runs(results.filter(samples.is_not_null()))
        .join(medians, on=_LANE, validate="m:1")
        .with_columns(
            samples_rank=_rank(samples),
            tokens_rank=_rank(tokens),
            ranks_differ=_rank(tokens) != _rank(pl.when(tokens.is_not_null()).then(samples)),
            available_rank=_rank(pl.when(pl.col("availability") == "available").then(samples)),
            ranked_runs=pl.len().over(_LANE),
            length_ratio=length / pl.col("median_tokens_per_sample"),
        )
    )
