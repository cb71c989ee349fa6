"""The checks of the Endpoints tables. What MLCommons' rules fix is judged in curation, and gives findings."""

from dataclasses import replace

import great_expectations.expectations as gxe
import polars as pl

from inferledger.release.gate import rows_digest
from inferledger.release.validation import Verdict
from inferledger.schema.curves import CURVE_FILES, CURVE_POINTS, CURVE_TABLES, TRACED_POINT_COLUMNS
from inferledger.schema.frames import Tables
from inferledger_expectations.rule import Rule, Subject, is_true
from inferledger_expectations.run import run_rules
from inferledger_expectations.structure import structure_rule

_POSITIVE = ("concurrency", "tokens_per_second", "tokens_per_second_per_user", "provisioned_kw")
_PERCENTAGES = ("accuracy_percent", "inline_accuracy_percent")
_REFERENCES = (
    ("curve_points", "curve_id", "curves"),
    ("curves", "curve_id", "curve_points"),
    ("curve_lineage", "point_dir", "curve_points"),
    ("curve_lineage", "path", "curve_files"),
)


def _numbers(tables: Tables) -> pl.DataFrame:
    numbers = tables["curve_points"].unpivot(TRACED_POINT_COLUMNS, index="point_dir", variable_name="column_name")
    traced = tables["curve_lineage"].select("point_dir", "column_name", is_traced=True).unique()
    return (
        numbers.drop_nulls("value")
        .join(traced, on=["point_dir", "column_name"], how="left", validate="m:1")
        .with_columns(is_finite=pl.col("value").is_finite(), has_lineage=pl.col("is_traced").is_not_null())
    )


def _references(tables: Tables) -> pl.DataFrame:
    return pl.concat(
        tables[table]
        .select(named=pl.col(column).drop_nulls().unique(maintain_order=True))
        .with_columns(table=pl.lit(table), resolves=pl.col("named").is_in(tables[target][column].implode()))
        for table, column, target in _REFERENCES
    )


def _point_fates(tables: Tables) -> pl.DataFrame:
    errors = tables["curve_findings"].filter(severity="error")
    accounted = pl.concat([tables["curve_points"]["point_dir"], errors["point_dir"]])
    unread_curves = errors.filter(code="curve_format_unread")["curve_id"]
    files = tables["curve_files"].filter(pl.col("file_role").is_in(["curve_point", "curve_summary"]))
    point_dir = pl.col("path").str.replace("/[^/]*$", "")
    curve_id = point_dir.str.replace("/[^/]*$", "")
    is_accounted = point_dir.is_in(accounted.implode()) | curve_id.is_in(unread_curves.implode())
    return files.select("path", is_accounted=is_accounted)


_NUMBERS = Subject("curve_numbers", _numbers, ("point_dir", "column_name"))

_HAS_FILES = Rule(
    "endpoints_has_files",
    "The source holds at least one file of a curve, in any format. Once Endpoints is published, this only warns.",
    CURVE_FILES,
    published={
        "the source holds no curve; check that it holds <submitter>/<result id>/results/": (
            gxe.ExpectTableRowCountToBeBetween(min_value=1)
        )
    },
)

CURVE_DOMAIN_RULES = (
    _HAS_FILES,
    Rule(
        "curve_values_in_range",
        "Concurrency, rates and power are positive, accuracy is a percentage, and every number is finite.",
        CURVE_POINTS,
        published={
            f"{name} is out of range": gxe.ExpectColumnValuesToBeBetween(
                column=name, min_value=0, strict_min=name in _POSITIVE, max_value=None if name in _POSITIVE else 100.001
            )
            for name in (*_POSITIVE, *_PERCENTAGES)
        },
        subject=_NUMBERS,
        measured={"a number is NaN or infinite": is_true("is_finite")},
    ),
    Rule(
        "curve_values_have_lineage",
        "Each number in `curve_points` has lineage.",
        CURVE_POINTS,
        subject=_NUMBERS,
        measured={"a number has no lineage": is_true("has_lineage")},
    ),
    Rule(
        "curve_references_resolve",
        "Each curve has points, and each curve, point and file that a row names is in its own table.",
        CURVE_POINTS,
        subject=Subject("curve_references", _references, ("table", "named")),
        measured={"a row names something that its table lacks": is_true("resolves")},
    ),
    Rule(
        "points_accounted_for",
        "Each point whose files were read is a row or a finding.",
        CURVE_POINTS,
        subject=Subject("point_fates", _point_fates, ("path",)),
        measured={"a point is neither a row nor a finding": is_true("is_accounted")},
    ),
)

CURVE_RULES = (*map(structure_rule, CURVE_TABLES), *CURVE_DOMAIN_RULES)


def validate_curves(tables: Tables, *, is_published: bool = False) -> Verdict:
    """A new source with no curve is the wrong one. Whether a published one may lose its last is for the gate to say."""
    rules = [replace(rule, blocking=not is_published) if rule is _HAS_FILES else rule for rule in CURVE_RULES]
    return Verdict(rows_digest(tables), run_rules(rules, tables))
