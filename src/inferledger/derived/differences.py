"""What may differ between the two runs of a fair pair, and has to be said beside their ratio.

Each function takes two rows of ``results`` that have been through ``with_conditions``. None means that the files
don't settle it.
"""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import polars as pl

from inferledger.catalog.processors import processors_differ
from inferledger.catalog.round_history import RuleChange, rule_changes
from inferledger.rounds import round_number

Row = Mapping[str, Any]

_READ = (
    *("result_id", "round", "benchmark_family", "scenario", "harness"),
    *("host_processor", "hardware_key", "precision", "software", "caveats"),
)
_DIFFERENCES = {
    "host_changed": pl.Boolean,
    "hardware_changed": pl.Boolean,
    "precision_changed": pl.Boolean,
    "software_changed": pl.Boolean,
    "rule_changes": pl.String,
    "caveats": pl.String,
}


def hosts_differ(one: Row, other: Row) -> bool | None:
    """Whether the host processors are different parts, however each is spelled."""
    return processors_differ(one["host_processor"], other["host_processor"])


def machines_differ(one: Row, other: Row) -> bool | None:
    if one["hardware_key"] is None or other["hardware_key"] is None:
        return None
    return bool(one["hardware_key"] != other["hardware_key"])


def precisions_differ(one: Row, other: Row) -> bool | None:
    """`fp16+int8` against `int8` proves nothing: one submitter lists every type, and another only the main one."""
    first, second = (set(re.findall(r"\w+", row["precision"] or "")) for row in (one, other))
    if not first or not second or first < second or second < first:
        return None
    return first != second


def software_differs(one: Row, other: Row) -> bool | None:
    """Case and spacing aside."""
    if one["software"] is None or other["software"] is None:
        return None
    return len({"".join(row["software"].lower().split()) for row in (one, other)}) > 1


def rule_changes_between(one: Row, other: Row) -> list[str]:
    """The rules that changed between the two rounds and bear on these results, each as a sentence."""
    earlier, later = sorted((one, other), key=lambda row: round_number(row["round"]))
    return [
        rule.change
        for rule in _rules_changed(earlier["round"], later["round"])
        if rule.applies_to(later["benchmark_family"], later["scenario"], later["harness"])
    ]


@cache
def _rules_changed(after: str, until: str) -> list[RuleChange]:
    return [rule for rule in rule_changes() if round_number(after) < round_number(rule.since) <= round_number(until)]


def caveats_of_either(one: Row, other: Row) -> str | None:
    codes = {code for row in (one, other) if row["caveats"] for code in row["caveats"].split(",")}
    return ",".join(sorted(codes)) or None


def with_differences(pairs: pl.DataFrame, other: str) -> pl.DataFrame:
    """For rows that also hold another result's columns, named ``<other>_*``. ``caveats`` becomes that of both."""
    own = pairs.select(_READ).iter_rows(named=True)
    others = pairs.select(**{name: f"{other}_{name}" for name in _READ}).iter_rows(named=True)
    described = pl.DataFrame([_describe(*pair) for pair in zip(own, others, strict=True)], _DIFFERENCES)
    return pairs.with_columns(described.get_columns())


def _describe(one: Row, other: Row) -> Row:
    if other["result_id"] is None:
        return {"caveats": one["caveats"]}
    return {
        "host_changed": hosts_differ(one, other),
        "hardware_changed": machines_differ(one, other),
        "precision_changed": precisions_differ(one, other),
        "software_changed": software_differs(one, other),
        "rule_changes": " ".join(rule_changes_between(one, other)) or None,
        "caveats": caveats_of_either(one, other),
    }
