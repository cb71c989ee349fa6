"""A row for each round, benchmark, accelerator and organization that ``results`` names."""

from datetime import UTC, datetime, time

import polars as pl

from inferledger.catalog.accelerators import identify_accelerator
from inferledger.catalog.benchmarks import benchmark_for
from inferledger.catalog.round_history import announcement, rule_changes
from inferledger.catalog.short_names import short_names
from inferledger.catalog.tasks import tasks

MEMBERS = pl.col("organization").str.split(" + ")
"""The list of an organization's members. Only a joint submitter has several."""


def extent() -> dict[str, pl.Expr]:
    """The rounds that a group of results spans, and its size."""
    rounds = pl.col("round").sort_by("round_order")
    return {
        "first_round": rounds.first(),
        "last_round": rounds.last(),
        "result_count": pl.len(),
        "system_count": pl.col("system_key").n_unique(),
    }


def joined_by_commas(name: str) -> pl.Expr:
    """A group's distinct values. Null where it has none."""
    return pl.col(name).drop_nulls().unique().sort().str.join(",").replace("", None)


def rounds(results: pl.DataFrame) -> pl.DataFrame:
    held = results.group_by("round", "round_order").agg(
        organization_count=pl.col("organization").n_unique(), **extent()
    )
    rows = held.to_dicts()
    for row in rows:
        if published := announcement(row["round"]):
            row["published_on"] = datetime.combine(published.day, time(), UTC)
            row["published_source"] = published.source
        row["rule_changes"] = " ".join(rule.change for rule in rule_changes() if rule.since == row["round"]) or None
    return pl.DataFrame(rows, infer_schema_length=None)


def benchmarks(results: pl.DataFrame) -> pl.DataFrame:
    newest = pl.col("benchmark_family", "accuracy_tier", "reference_tokens_per_sample").sort_by("round_order").last()
    rows = results.group_by("benchmark").agg(newest, **extent()).to_dicts()
    for row in rows:
        facts = benchmark_for(row["last_round"], row["benchmark"]).facts
        row |= {"introduced_in": facts.since, "retired_after": facts.until}
        if task := tasks().get(row["benchmark_family"]):
            changing = ", ".join(f"{name} from {since}" for since, name in facts.data_sets.items())
            row |= {"task": task.task, "reference_model": task.model, "data_set": changing or task.data_set}
    return pl.DataFrame(rows, infer_schema_length=None)


def accelerators(results: pl.DataFrame, systems: pl.DataFrame) -> pl.DataFrame:
    held = results.drop_nulls("accelerator").group_by("accelerator").agg(**extent())
    names = ("accelerator_vendor", "accelerator_model", "accelerator_form_factor", "accelerator_memory_gb")
    facts = systems.group_by("accelerator").agg(_agreed(name) for name in names)
    notes = pl.Series([identify_accelerator(name).caveat for name in held["accelerator"]], dtype=pl.String)
    described = held.with_columns(counting_note=notes).join(facts, on="accelerator", how="left", validate="1:1")
    return with_accelerator_names(described, results)


def with_accelerator_names(frame: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """Add `accelerator_short_name` and `accelerator_family`. Give all of a release's results: it is unique in them."""
    rows = [
        (name, short_name, identify_accelerator(name).family)
        for name, short_name in short_names(results["accelerator"].drop_nulls().unique()).items()
    ]
    columns = dict.fromkeys(("accelerator", "accelerator_short_name", "accelerator_family"), pl.String)
    names = pl.DataFrame(rows, schema=columns, orient="row")
    return frame.join(names, on="accelerator", how="left", validate="m:1", maintain_order="left")


def _agreed(name: str) -> pl.Expr:
    known = pl.col(name).drop_nulls()
    return pl.when(known.n_unique() == 1).then(known.first())


def organizations(results: pl.DataFrame) -> pl.DataFrame:
    held = results.group_by("organization").agg(submitters=joined_by_commas("submitter"), **extent())
    return held.with_columns(is_joint=MEMBERS.list.len() > 1, members=MEMBERS.list.join(","))
