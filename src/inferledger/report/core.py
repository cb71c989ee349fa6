"""The block that every view needs: a short row for each result and system, and the tables that name things."""

import polars as pl

from inferledger.analysis.caveats import NOT_VERIFIED, TOKEN_BASES, release_caveats
from inferledger.analysis.official import unofficial_rounds
from inferledger.analysis.runs import read_results
from inferledger.analysis.scope import newest_round
from inferledger.audit.evidence.claim import DERIVED_COLUMNS
from inferledger.catalog.findings import caveat_wording, finding_kinds
from inferledger.curate.hardware_key import chassis_of
from inferledger.curate.links import permalink
from inferledger.curate.parsed_round import Origin
from inferledger.derived.lanes import model_and_tier
from inferledger.release.dataset import Release
from inferledger.release.local_facts import publishable
from inferledger.report.blocks import Block
from inferledger.report.colours import with_colours
from inferledger.report.curves import listed_curves
from inferledger.report.standings import contenders, with_standings
from inferledger.rounds import round_number
from inferledger.schema import RESULTS, SYSTEMS, Column, label_of

RESULTS_PER_BLOCK = 250
SYSTEMS_PER_BLOCK = 100
"""The rest of their rows, in the blocks of details.py."""

RESULT_COLUMNS = """
    result_dir system_row round division benchmark benchmark_family accuracy_tier scenario lane_id
    model_and_tier workload availability accelerator accelerator_count per_accelerator_note precision power_mode score
    score_unit higher_is_better derived_from_scenario samples_per_second samples_per_second_per_accelerator
    tokens_per_second_per_accelerator token_basis length_ratio latency_p99_ms ttft_p99_ms tpot_p99_ms latency_limit_ms
    ttft_limit_ms tpot_limit_ms power_watts joules_per_sample public_id official_status is_valid accuracy_value
    accuracy_metric meets_accuracy_target caveats source_path source_line is_by_score has_one_accelerator
    available_place available_rank available_left_out any_place any_rank any_left_out
""".split()  # noqa: SIM905
SYSTEM_COLUMNS = """
    system_key round division organization system_id system_name suite availability accelerator accelerator_count
    host_processor software power_mode hardware_key
""".split()  # noqa: SIM905
_SCALING = ("samples_efficiency", "tokens_efficiency", "software_changed", "host_changed")
_PROGRESS = (
    *("score_change", "samples_change", "rule_changes"),
    *("software_changed", "precision_changed", "host_changed", "hardware_changed"),
)


def numbered_systems(release: Release) -> pl.DataFrame:
    """The page refers to a system by its ``system_row``."""
    return release.table("systems", SYSTEMS.column_names).sort("system_key").with_row_index("system_row")


def numbered_results(release: Release, systems: pl.DataFrame) -> pl.DataFrame:
    """With all that the page adds to a result. It refers to one by its ``result_row``."""
    results = with_standings(read_results(release).sort("result_id").with_row_index("result_row"))
    run = ("round", "lane_id", "run_id")
    lengths = release.table("rankings").select("result_id", "length_ratio")
    lengths = lengths.join(results.select("result_id", *run), on="result_id", validate="1:1").drop("result_id")
    naming = ("division", "benchmark", "benchmark_family", "accuracy_tier", "model", "model_variant")
    return (
        results.join(systems.select("system_key", "system_row"), on="system_key", how="left", validate="m:1")
        .join(lengths, on=run, how="left", validate="m:1")
        .join(_model_names(results.select(naming)), on=naming, how="left", validate="m:1", nulls_equal=True)
        .with_columns(source_path=within_result("source_path"))
        .sort("result_row")
    )


def within_result(path: str) -> pl.Expr:
    """A path below its row's ``result_dir`` starts with "./", so that most rows share one of a few paths."""
    is_below = pl.col(path).str.starts_with(pl.col("result_dir") + "/")
    return pl.when(is_below).then("." + pl.col(path).str.strip_prefix(pl.col("result_dir"))).otherwise(path).alias(path)


def _model_names(namings: pl.DataFrame) -> pl.DataFrame:
    distinct = namings.unique()
    names = [model_and_tier(row) for row in distinct.iter_rows(named=True)]
    return distinct.with_columns(model_and_tier=pl.Series(names, dtype=pl.String))


def core_block(release: Release, results: pl.DataFrame, systems: pl.DataFrame) -> Block:
    manifest = release.manifest
    columns = (*SYSTEMS.columns, *RESULTS.columns)
    return {
        "release": {
            "id": release.id,
            "parent": manifest.parent,
            "published": manifest.created_at[:10],
            "synthetic": manifest.synthetic,
            "checks": manifest.checks,
        },
        "default_round": newest_round(release, results, {})[0] if results.height else None,
        "rounds": _rounds(release, results),
        "lanes": release.table("lanes"),
        "accelerators": with_colours(release.table("accelerators"), results),
        "systems": systems.select(*SYSTEM_COLUMNS, chassis=_chassis(systems)),
        "results": results.select(RESULT_COLUMNS),
        "curves": listed_curves(release),
        "contenders": contenders(results),
        "scaling": _pairs(release.table("scaling").filter("base_is_smallest"), results, _SCALING),
        "progress": _pairs(release.table("progress"), results, _PROGRESS),
        "column_notes": {column.name: _note(column) for column in columns},
        "caveat_words": caveat_wording(),
        "finding_meanings": {code: kind.meaning for code, kind in finding_kinds().items()},
        "not_verified": NOT_VERIFIED,
        "token_bases": TOKEN_BASES,
        "results_per_block": RESULTS_PER_BLOCK,
        "systems_per_block": SYSTEMS_PER_BLOCK,
    }


def _chassis(systems: pl.DataFrame) -> pl.Series:
    return pl.Series([chassis_of(system) for system in systems.iter_rows(named=True)], dtype=pl.String)


def _note(column: Column) -> dict[str, object]:
    is_derived = column.name in DERIVED_COLUMNS and bool(column.unit)
    return {
        "label": label_of(column.name),
        "description": column.description,
        "unit": column.unit,
        "is_derived": is_derived,
    }


def _rounds(release: Release, results: pl.DataFrame) -> list[dict[str, object]]:
    """Oldest first, with those that failed and have no results."""
    held = release.table("rounds")
    facts = {row["round"]: row for row in held.select("round", "published_on", "rule_changes").iter_rows(named=True)}
    run_counts = dict(results.group_by("round").agg(pl.col("run_id").n_unique()).rows())
    unofficial, said_everywhere = unofficial_rounds(release), set(release_caveats(release, []))
    rounds: list[dict[str, object]] = []
    for name in sorted(release.manifest.rounds, key=round_number):
        entry = release.manifest.rounds[name]
        web_url = entry.web_url if (entry.web_url or "").lower().startswith(("https://", "http://")) else None
        rounds.append(
            {
                "round": name,
                **facts.get(name, {}),
                "run_count": run_counts.get(name, 0),
                "is_official": name not in unofficial,
                "notes": [note for note in release_caveats(release, [name]) if note not in said_everywhere],
                "status": entry.status,
                "error": publishable(entry).error,
                "repository": web_url or entry.repository,
                "commit": entry.commit,
                "permalink_base": permalink(Origin(name, entry.repository or "", entry.commit, web_url), ""),
            }
        )
    return rounds


def _pairs(pairs: pl.DataFrame, results: pl.DataFrame, columns: tuple[str, ...]) -> pl.DataFrame:
    rows = results.select("result_id", "result_row")
    base_rows = rows.select(base_result_id="result_id", base_row="result_row")
    numbered = pairs.join(rows, on="result_id", validate="m:1").join(base_rows, on="base_result_id", validate="m:1")
    return numbered.select("result_row", "base_row", *columns).sort("result_row", "base_row")
