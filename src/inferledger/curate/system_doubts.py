"""Doubts about a system that come from setting it beside the round's other systems."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import polars as pl

from inferledger.catalog.benchmarks import benchmark_for
from inferledger.catalog.processors import processor_key
from inferledger.catalog.spellings import plain
from inferledger.curate.findings import Findings
from inferledger.curate.systems import System

_RIVAL_COUNT = "another count fits"
_LEAST_GAIN_FROM_SEVERAL = 1.3
"""Offline over SingleStream. Real systems of two accelerators reach 1.7 or more, and those that used one 1.1."""
FROM_OTHER_RESULTS = (
    pl.col("code").is_in(["rate_outlier", "model_doubtful", "system_files_disagree"])
    | ((pl.col("code") == "accelerator_count_doubtful") & pl.col("message").str.starts_with(_RIVAL_COUNT))
).fill_null(False)
"""The findings that one result's own files can't give."""

_COUNT_BEFORE = r"(?<![a-z\d.])(\d{1,4}) ?x[ _]?(?:[a-z]+[ _]){0,3}"
_COUNT_AFTER = r"[a-z\d_-]{0,30}?x(\d{1,4})(?![a-z\d.])"
_ANY_COUNT = re.compile(r"(?<![a-z\d.])(\d{1,3}) ?x(?!eon|avier|ilinx)|x(\d{1,3})(?![a-z\d.])")
_ONLY_SOME_USED = re.compile(r"(\d+) ?x? (?:gpus?|accelerators?) (?:is |are |was |were )?used")


class _Rival(NamedTuple):
    """Another count than the one that a system has, and what speaks for it."""

    total: int
    reason: str


def report_rival_counts(results: pl.DataFrame, systems: Mapping[str, System], findings: Findings) -> None:
    """Names are often wrong, so a rival count is dropped where other systems' rates fit the declared one better."""
    rated = results.filter("is_valid", pl.col("samples_per_second_per_accelerator").is_not_null())
    named = {key: _counts_in_name(system) for key, system in systems.items() if _has_declared_count(system)}
    confirmed = {key for key, totals in named.items() if totals & _own_counts(systems[key])}
    # Of two twins, one whose name bears its count out is spared, unless the other's does too.
    rivals = {
        key: rival
        for key, twin_key, rival in _twins(rated)
        if key in named and twin_key in named and (key not in confirmed or twin_key in confirmed)
    }
    for key, totals in named.items():
        if totals and key not in confirmed:
            rivals[key] = _Rival(max(totals), f"system_name is {systems[key].row['system_name']!r}")
    contradicted = {key: rival for key in named.keys() - confirmed if (rival := _closed_twins_count(key, systems))}
    rivals |= contradicted
    ratios = _rates_against_peers(rated, rivals.keys())
    for key, rival in rivals.items():
        system, ratio = systems[key], ratios.get(key)
        total = system.counts[None].total or 0
        if key not in contradicted and ratio and abs(math.log(ratio)) < abs(math.log(ratio * total / rival.total)):
            continue
        message = f"{_RIVAL_COUNT}: {rival.total}, where {total} is declared, because {rival.reason}"
        if ratio:
            message += f". Its rate per accelerator is {ratio:.2f} times that of other systems"
        per_node = system.fields.declared("accelerators_per_node")
        line = per_node.line if per_node else None
        findings.add("accelerator_count_doubtful", message, system_key=key, path=system.path, line=line)


def _closed_twins_count(key: str, systems: Mapping[str, System]) -> _Rival | None:
    """Where the system's own name and its closed twin agree on another count, no rate can clear the declared one."""
    system = systems[key]
    name = str(system.row["system_name"] or "")
    stated = _any_counts(name) | _any_counts(system.identity.system_id)
    if system.identity.division == "closed" or _any_counts(system.identity.system_id) & _own_counts(system):
        return None
    for twin in systems.values():
        is_closed = (twin.identity.division, twin.identity.submitter) == ("closed", system.identity.submitter)
        is_namesake = twin.identity.system_id == system.identity.system_id or twin.row["system_name"] == name
        total = twin.counts[None].total
        is_rival = total in stated - _own_counts(system) and twin.row["accelerator"] == system.row["accelerator"]
        if is_closed and is_namesake and is_rival and total:
            return _Rival(total, f"its name and the closed system {twin.identity.system_id} both say so")
    return None


def _any_counts(name: str) -> set[int]:
    """Every "2x" and "x2" in a name, whatever it counts."""
    return {int(before or after) for before, after in _ANY_COUNT.findall(plain(name))}


def report_idle_accelerators(results: pl.DataFrame, findings: Findings) -> None:
    """A system of several that is hardly faster on a batch than on one query at a time has used one of them."""
    same_model = ["system_key", "benchmark", "model"]
    several = results.filter(pl.col("accelerator_count") > 1, pl.col("per_accelerator_note").is_null())
    is_offline, is_single = pl.col("scenario") == "Offline", pl.col("scenario") == "SingleStream"
    rates = (
        several.filter("is_valid")
        .group_by(same_model)
        .agg(
            batch=pl.col("samples_per_second").filter(is_offline).max(),
            one_at_a_time=1000 / pl.col("score").filter(is_single & (pl.col("score_unit") == "ms")).min(),
        )
    )
    idle = rates.filter(pl.col("batch") < pl.col("one_at_a_time") * _LEAST_GAIN_FROM_SEVERAL)
    doubted = several.drop_nulls("samples_per_second_per_accelerator").join(idle, on=same_model, validate="m:1")
    for row in doubted.iter_rows(named=True):
        benchmark = benchmark_for(row["round"], row["benchmark"])
        if benchmark.known and not benchmark.facts.splits_samples:
            message = (
                f"{_RIVAL_COUNT}: 1, where {row['accelerator_count']} is declared, because Offline gives "
                f"{row['batch']:.4g} samples/s, and one query at a time gives {row['one_at_a_time']:.4g}"
            )
            findings.add("accelerator_count_doubtful", message, result_id=row["result_id"], path=row["source_path"])


def _has_declared_count(system: System) -> bool:
    """Whether it has whole accelerators of one kind, and neither a correction nor a note settles their number."""
    total = system.counts[None].total
    notes = plain(f"{system.row['hardware_notes']} {system.row['software_notes']}")
    is_settled = total != system.declared.total or str(total) in _ONLY_SOME_USED.findall(notes)
    return system.accelerator.kind == "single" and bool(total) and not is_settled


def _own_counts(system: System) -> set[int]:
    """A name may give the total, or the count of one node."""
    total, nodes = system.counts[None].total or 0, int(str(system.row["node_count"] or 1))
    return {total, total // nodes}


def _counts_in_name(system: System) -> set[int]:
    """The numbers that stand beside the accelerator's model, as in "4x NVIDIA H100" and "H100-SXM-80GBx4"."""
    words = plain(system.accelerator.model or system.accelerator.name or "").split()
    model = "[ _-]?".join(map(re.escape, words))
    name = plain(str(system.row["system_name"] or ""))
    numbers = re.findall(_COUNT_BEFORE + model, name) or re.findall(model + _COUNT_AFTER, name)
    return set(map(int, numbers)) - {0}


def _twins(rated: pl.DataFrame) -> Iterator[tuple[str, str, _Rival]]:
    """One submitter's systems with different counts and the very same Offline rate. A Server rate is chosen."""
    same = ["submitter", "accelerator", "benchmark_family", "samples_per_second"]
    offline = rated.filter(pl.col("derived_from_scenario").is_null(), scenario="Offline")
    runs = offline.select(*same, "system_key", "system_id", "accelerator_count")
    pairs = runs.join(runs, on=same, suffix="_twin", validate="m:m")
    pairs = pairs.filter(pl.col("accelerator_count") != pl.col("accelerator_count_twin"))
    for row in pairs.sort(pl.all()).iter_rows(named=True):
        reason = f"its {row['benchmark_family']} Offline rate is that of {row['system_id_twin']} to the digit"
        yield row["system_key"], row["system_key_twin"], _Rival(row["accelerator_count_twin"], reason)


def _rates_against_peers(rated: pl.DataFrame, suspects: Collection[str]) -> dict[str, float]:
    """Each suspect's typical rate per accelerator, over that of the systems under no suspicion in its lanes."""
    rate, peers = pl.col("samples_per_second_per_accelerator"), ["lane_id", "accelerator"]
    is_suspect = pl.col("system_key").is_in(list(suspects))
    medians = rated.filter(~is_suspect).group_by(peers).agg(median=rate.median())
    compared = rated.filter(is_suspect).join(medians, on=peers, validate="m:1")
    return dict(compared.group_by("system_key").agg((rate / pl.col("median")).median()).rows())


def report_disagreeing_files(systems: Mapping[str, System], findings: Findings) -> None:
    """The closed division's files get the closer review, so the doubt falls on the other division's."""
    for key, system in systems.items():
        closed = systems.get(str(system.identity._replace(division="closed")))
        if closed is system or closed is None:
            continue
        names = [each.row["system_name"] for each in (system, closed)]
        hosts = [processor_key(str(each.row["host_processor"] or "")) for each in (system, closed)]
        if all(names) and all(hosts) and names[0] != names[1] and hosts[0] != hosts[1]:
            message = f"this file describes {names[0]!r}, and the closed one of the same id {names[1]!r}"
            findings.add("system_files_disagree", message, system_key=key, path=system.path)
