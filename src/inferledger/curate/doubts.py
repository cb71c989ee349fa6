"""Findings that come from comparing finished numbers with each other."""

import polars as pl

from inferledger.curate.findings import Findings

LENGTH_TOLERANCE = 0.02
_OUTLIER_RATIO = 0.6
_FEWEST_PEERS = 3


def length_gap() -> pl.Expr:
    """The timed run's mean length against the accuracy run's, as a fraction."""
    return pl.col("measured_tokens_per_sample") / pl.col("tokens_per_sample") - 1


def report_doubts(results: pl.DataFrame, findings: Findings) -> None:
    apart = results.with_columns(gap=length_gap()).filter(pl.col("gap").abs() > LENGTH_TOLERANCE)
    for row in apart.iter_rows(named=True):
        message = (
            f"the timed run averaged {row['measured_tokens_per_sample']:.1f} tokens a sample, and the accuracy "
            f"run {row['tokens_per_sample']:.1f} ({row['gap']:+.1%})"
        )
        findings.add("length_mismatch", message, result_id=row["result_id"], path=row["source_path"])

    rate, peers = pl.col("samples_per_second_per_accelerator"), ["lane_id", "accelerator"]
    rated = results.filter(rate.is_not_null(), "is_valid")
    medians = rated.filter("is_primary").group_by(peers).agg(median=rate.median(), runs=pl.len())
    ratio = rate / pl.col("median")
    outliers = rated.join(medians, on=peers, validate="m:1").filter(
        pl.col("runs") >= _FEWEST_PEERS, ~ratio.is_between(_OUTLIER_RATIO, 1 / _OUTLIER_RATIO)
    )
    for row in outliers.with_columns(rate=rate, ratio=ratio).iter_rows(named=True):
        message = (
            f"{row['rate']:.6g} samples/s per accelerator is {row['ratio']:.2f} times the median of "
            f"{row['runs']} {row['accelerator']} runs in the lane"
        )
        findings.add("rate_outlier", message, result_id=row["result_id"], path=row["source_path"])
