"""How many requests a serving run had in flight. By Little's law, that is its rate times its mean latency."""

import polars as pl

from inferledger.curate.values import evaluate

COLUMN = "concurrent_samples"
_FORMULA = "samples_per_second * mean_latency_ns / 1e9"


def with_concurrent_samples(results: pl.DataFrame, latencies: pl.DataFrame) -> tuple[pl.DataFrame, list[pl.DataFrame]]:
    """``results`` with the column filled, and its rows of ``lineage``, which lack only ``round``."""
    serving = results.filter(pl.col("scenario").is_in(["Server", "Interactive"])).drop_nulls("samples_per_second")
    means = latencies.filter(pl.col("latency_ms") > 0, metric="end_to_end", statistic="mean")
    inputs = serving.select("result_id", "samples_per_second").join(means, on="result_id", validate="1:1")
    as_logged = pl.col("raw_text").str.strip_chars().cast(pl.Float64, strict=False)
    inputs = inputs.with_columns(mean_latency_ns=as_logged).drop_nulls("mean_latency_ns")

    def lineage(index: int, kind: str, name: str, **place: str) -> pl.DataFrame:
        return inputs.select(
            "result_id",
            column_name=pl.lit(COLUMN),
            input_index=pl.lit(index, pl.Int64),
            input_kind=pl.lit(kind),
            input_name=pl.lit(name),
            input_value=name,
            formula=pl.lit(_FORMULA),
            **place,
        )

    logged_at = {"path": "source_path", "line": "source_line", "line_end": "source_line"}
    rows = [
        lineage(0, "column", "samples_per_second"),
        lineage(1, "file", "mean_latency_ns", raw_text="raw_text", log_key="log_key", **logged_at),
    ]
    values = evaluate(pl.concat(rows, how="diagonal")).select("result_id", pl.col("value").alias(COLUMN))
    return results.update(values, on="result_id"), rows
