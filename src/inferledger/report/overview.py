"""What the page says of the release as a whole: coverage, validation, findings and changes."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from inferledger.catalog.findings import finding_kinds
from inferledger.release.dataset import Release
from inferledger.release.declared import declared
from inferledger.release.report import RuleOutcome

MOST_LISTED = 200
"""Of one kind of finding, and of changes. The counts are always whole."""

_SEVERITY = pl.col("severity").replace_strict({"error": 0, "warning": 1}, default=2)


@dataclass
class _Rule:
    description: str
    blocking: bool
    rows_checked: int = 0
    unmet: dict[str, RuleOutcome] = field(default_factory=dict)
    """By round."""


def overview(release: Release, results: pl.DataFrame) -> dict[str, object]:
    counts = results.group_by("benchmark_family", "round").len().sort("benchmark_family")
    benchmarks: dict[str, dict[str, int]] = {}
    for benchmark, round_name, count in counts.rows():
        benchmarks.setdefault(benchmark, {})[round_name] = count
    return {
        "result_count": results.height,
        "coverage": _coverage(results),
        "benchmarks": benchmarks,
        "rules": _rules(release),
        "findings": _findings(declared(release, "findings")),
        **_changes(declared(release, "changes")),
    }


def _coverage(results: pl.DataFrame) -> dict[str, dict[str, Any]]:
    status = pl.col("official_status")
    rounds = results.group_by("round").agg(
        results=pl.len(),
        runs=pl.col("run_id").n_unique(),
        systems=pl.col("system_key").n_unique(),
        organizations=pl.col("organization").n_unique(),
        **{name: (status == name).sum() for name in ("matches", "differs", "absent", "no_table")},
    )
    return {row["round"]: row for row in rounds.to_dicts()}


def _rules(release: Release) -> dict[str, _Rule]:
    """Each rule over all rounds, with the unmet ones first."""
    validation = release.validation()
    rules: dict[str, _Rule] = {}
    for where, report in (*validation.rounds.items(), ("comparisons", validation.comparisons)):
        for outcome in report.rules:
            rule = rules.setdefault(outcome.rule, _Rule(outcome.description, outcome.blocking))
            rule.rows_checked += outcome.rows_checked
            if not outcome.passed:
                rule.unmet[where] = outcome
    return dict(sorted(rules.items(), key=lambda item: not item[1].unmet))


def _findings(findings: pl.DataFrame) -> list[dict[str, object]]:
    kinds = finding_kinds()
    ordered = findings.sort(_SEVERITY, "code", "round", "result_id", "path", "finding_id")
    return [
        {
            "code": code,
            "severity": severity,
            "meaning": kinds[code].meaning if code in kinds else "",
            "count": rows.height,
            "rows": rows.head(MOST_LISTED).to_dicts(),
        }
        for (code, severity), rows in ordered.group_by("code", "severity", maintain_order=True)
    ]


def _changes(changes: pl.DataFrame) -> dict[str, object]:
    """Of the rows listed, those of ``results`` come first, and among them changed values and removals."""
    kind = ("round", "table_name", "change_type", "cause")
    order = (pl.col("table_name") != "results", pl.col("change_type") == "added", "table_name", "row_key")
    return {
        "change_count": changes.height,
        "change_kinds": changes.group_by(kind).len().sort(kind).rows(),
        "changes": changes.sort(*order, "column_name").head(MOST_LISTED).to_dicts(),
    }
