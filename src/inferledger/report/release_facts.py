"""The blocks that tell of the release itself: its checks, findings and changes."""

from dataclasses import dataclass, field

import polars as pl

from inferledger.analysis.curves.points import has_curves
from inferledger.release.dataset import Release
from inferledger.release.validation import RuleOutcome
from inferledger.report.blocks import Block
from inferledger.report.curves import curve_findings

MOST_CHANGES = 5_000
"""How many are listed. The counts are always whole."""


@dataclass
class _Rule:
    rule: str
    description: str
    blocking: bool
    rows_checked: int = 0
    unmet: dict[str, RuleOutcome] = field(default_factory=dict)
    """By round."""


def checks_block(release: Release) -> Block:
    """Each rule over all rounds, with the unmet ones first."""
    validation = release.validation()
    rules: dict[str, _Rule] = {}
    for where, report in (*validation.parts.items(), ("comparisons", validation.comparisons)):
        for outcome in report.rules:
            rule = rules.setdefault(outcome.rule, _Rule(outcome.rule, outcome.description, outcome.blocking))
            rule.rows_checked += outcome.rows_checked
            if not outcome.passed:
                rule.unmet[where] = outcome
    return {"rules": sorted(rules.values(), key=lambda rule: not rule.unmet)}


def findings_block(release: Release, results: pl.DataFrame, systems: pl.DataFrame) -> Block:
    """Every finding, the gravest and then the newest first, with the result, system or curve that it is about."""
    of_result = results.select("result_id", "result_row", results_system="system_key")
    of_system = systems.select("system_key", "system_row", "organization")
    directory = pl.col("path").str.extract(r"^(?:closed|open|network)/([^/]+)")
    organizations = dict(systems.select("submitter", "organization").rows())
    gravity = pl.col("severity").replace_strict({"error": 2, "warning": 1}, default=0)
    findings = (
        release.table("findings")
        .join(of_result, on="result_id", how="left", validate="m:1")
        .with_columns(system_key=pl.coalesce("system_key", "results_system"))
        .join(of_system, on="system_key", how="left", validate="m:1")
        .with_columns(organization=pl.coalesce("organization", directory.replace(organizations)))
        .sort("code", "result_id", "path", "finding_id")
    )
    if has_curves(release):
        of_curves = curve_findings(release).sort("code", "curve_id", "concurrency", "finding_id")
        findings = pl.concat([findings, of_curves], how="diagonal")
    findings = findings.sort(gravity, "round", descending=True, maintain_order=True)
    return {"findings": findings.drop("finding_id", "system_key", "results_system")}


def changes_block(release: Release, results: pl.DataFrame) -> Block:
    """Those of ``results`` come first. Among the rows listed, changed values and removals come before additions."""
    changes = release.table("changes")
    kind = ("round", "table_name", "change_type", "cause")
    results_first = pl.col("table_name") != "results"
    order = (results_first, pl.col("change_type") == "added", "table_name", "row_key")
    listed = changes.sort(*order, "column_name").head(MOST_CHANGES)
    rows = results.select("result_row", row_key="result_id")
    listed = listed.join(rows, on="row_key", how="left", validate="m:1", maintain_order="left")
    return {
        "count": changes.height,
        "kinds": changes.group_by(kind).len().sort(results_first, *kind),
        "listed": listed.with_columns(pl.when(change_type="changed").then(pl.col("old_value", "new_value"))),
    }
