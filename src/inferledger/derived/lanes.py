"""Each lane in words: the model that ran, its tier, and what is measured."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from inferledger.catalog.benchmarks import benchmark_for
from inferledger.catalog.tasks import tasks
from inferledger.derived.dimensions import extent, joined_by_commas
from inferledger.rounds import round_number
from inferledger.schema.dimensions import LANES
from inferledger.schema.frames import empty

Row = Mapping[str, Any]

_MEASURES = {
    "throughput": "{unit}",
    "scheduled_rate": "scheduled {unit}",
    "completed_rate": "completed {unit}",
    "streams": "streams",
}
"""By statistic. Every other statistic is a latency."""


def lanes(results: pl.DataFrame) -> pl.DataFrame:
    described = ("division", "benchmark", "benchmark_family", "model", "model_variant", "scenario")
    scored = ("score_unit", "score_statistic", "higher_is_better")
    newest = pl.col(*described, *scored).sort_by("round_order", "result_id").last()
    held = results.group_by("lane_id").agg(newest, accuracy_tiers=joined_by_commas("accuracy_tier"), **extent())
    rows = held.to_dicts()
    if not rows:
        return empty(LANES)
    for row in rows:
        task = tasks().get(row["benchmark_family"])
        row |= {"task": task.task if task else None, "model_name": model_name(row), "title": _title(row)}
    told_apart = pl.format("{}, filed as {}", "title", "model")
    title = pl.when(pl.col("title").is_duplicated()).then(told_apart).otherwise("title")
    return pl.DataFrame(rows, infer_schema_length=None).with_columns(title=title)


def model_name(result: Row) -> str:
    """The model that a row of ``results`` ran, as far as its files show."""
    if variant := result.get("model_variant"):
        return str(variant)
    if not _is_filed_as_the_reference(result):
        return str(result["model"]).strip()
    task = tasks().get(result["benchmark_family"])
    return task.model if task else str(result["benchmark_family"])


def model_and_tier(result: Row) -> str:
    """For a row of ``results``, as in `Llama 2 70B (99.9% tier)`. Another model than the reference names its task."""
    return _with_remarks(result, result["accuracy_tier"])


def ran_the_reference(result: Row) -> bool:
    """As far as the files of a row of ``results`` show."""
    return not result.get("model_variant") and _is_filed_as_the_reference(result)


def _is_filed_as_the_reference(result: Row) -> bool:
    task = tasks().get(result["benchmark_family"])
    names = (result["benchmark"], result["benchmark_family"], *(task.directories if task else ()))
    return result["division"].lower() != "open" or result["model"].strip().lower() in map(str.lower, names)


def _with_remarks(result: Row, tiers: str | None) -> str:
    """``tiers`` are joined by commas."""
    remarks = []
    if not ran_the_reference(result):
        remarks.append(f"{result['benchmark_family']} task")
    if tiers:
        percentages = [f"{tier}%" for tier in tiers.split(",")]
        remarks.append(f"{' and '.join(percentages)} {'tiers' if len(percentages) > 1 else 'tier'}")
    return f"{model_name(result)} ({', '.join(remarks)})" if remarks else model_name(result)


def _title(lane: Row) -> str:
    statistic, unit = lane["score_statistic"], lane["score_unit"]
    if statistic in _MEASURES:
        measure = _MEASURES[statistic].format(unit=unit)
    elif statistic.endswith("_estimate"):
        measure = f"estimated {statistic.removesuffix('_estimate')} latency in {unit}"
    else:
        measure = f"{statistic} latency in {unit}"
    work = _with_remarks(lane, lane["accuracy_tiers"])
    if data_set := _former_data_set(lane):
        work += f" on {data_set}"
    return f"{work}, {lane['scenario']}, {lane['division']} division, {measure}"


def _former_data_set(lane: Row) -> str | None:
    """The lane's data set, if its benchmark has since moved to another."""
    data_sets = benchmark_for(lane["last_round"], lane["benchmark"]).facts.data_sets
    so_far = [name for since, name in data_sets.items() if round_number(since) <= round_number(lane["last_round"])]
    return so_far[-1] if 0 < len(so_far) < len(data_sets) else None
