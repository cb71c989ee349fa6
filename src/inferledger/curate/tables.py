"""A round's tables."""

import polars as pl

from inferledger import schema
from inferledger.catalog.corrections import corrections
from inferledger.catalog.rounds import round_rules, rules_round
from inferledger.curate.caveats import with_caveats
from inferledger.curate.concurrency import with_concurrent_samples
from inferledger.curate.configuration.columns import add_configurations
from inferledger.curate.declarations import DeclaringFile, configured_settings, declarations
from inferledger.curate.doubts import report_doubtful_models, report_length_mismatches, report_rate_outliers
from inferledger.curate.draft import Draft
from inferledger.curate.findings import Findings
from inferledger.curate.links import permalink
from inferledger.curate.official import OfficialTable
from inferledger.curate.parsed_round import Origin, ParsedRound
from inferledger.curate.result import draft_result
from inferledger.curate.source_files import source_files
from inferledger.curate.system_doubts import report_disagreeing_files, report_idle_accelerators, report_rival_counts
from inferledger.curate.systems import System
from inferledger.curate.values import refuse_other_columns, results_and_lineage
from inferledger.schema.frames import conform, from_rows, polars_schema
from inferledger.schema.ids import SystemKey


def curate_round(origin: Origin, files: ParsedRound) -> dict[str, pl.DataFrame]:
    """Each of ``schema.ROUND_TABLES``, as it will be published."""
    # Sorting copies a table. By then the drafts are gone, and each unsorted table goes as soon as it is copied.
    frames = _unsorted_tables(origin, files)
    return {table.name: conform(table, frames.pop(table.name)) for table in schema.ROUND_TABLES}


def _unsorted_tables(origin: Origin, files: ParsedRound) -> dict[str, pl.DataFrame]:
    findings = Findings(origin.round)
    official = OfficialTable(files, findings)
    drafts, systems = _drafts(origin.round, files, findings)
    settings = add_configurations(drafts, files)
    for draft in drafts:
        official.add_public_id(draft)
    results, lineage = results_and_lineage(origin.round, drafts)
    results = official.with_status(_with_primary_rows(_with_links(results, origin)))
    report_length_mismatches(results, [draft.result_id for draft in drafts if draft.times_another_data_set], findings)
    report_rate_outliers(results, findings)
    as_reference = [draft.result_id for draft in drafts if draft.is_filed_as_reference]
    report_doubtful_models(results, as_reference, findings)
    report_rival_counts(results, systems, findings)
    report_idle_accelerators(results, findings)
    report_disagreeing_files(systems, findings)
    _report_round(origin.round, files, systems, findings)
    found = from_rows(schema.FINDINGS, list(findings.rows.values()))
    declaring: list[DeclaringFile] = [(system.path, key, None) for key, system in systems.items() if system.path]
    declaring += [
        (path, str(draft.cells["system_key"]), draft.result_id) for draft in drafts for path in draft.paths.measurements
    ]
    system_rows = [system.row for system in systems.values()]
    refuse_other_columns(set().union(*system_rows), schema.SYSTEMS.column_names)

    frames = {
        "results": with_caveats(results, found),
        "declarations": pl.concat(
            [declarations(origin.round, files, declaring), configured_settings(origin.round, settings)], how="diagonal"
        ),
        "lineage": lineage,
        "systems": pl.DataFrame(system_rows, schema=polars_schema(schema.SYSTEMS)),
        "source_files": source_files(origin, files, files.blob_ids),
        "findings": found,
    }
    for table in (schema.LATENCIES, schema.ACCURACY, schema.COMPLIANCE):
        rows = [row for draft in drafts for row in draft.rows[table.name]]
        frame = from_rows(table, rows, [name for name in table.column_names if name != "round"])
        frames[table.name] = frame.with_columns(round=pl.lit(origin.round))
    frames["results"], inputs = with_concurrent_samples(frames["results"], frames["latencies"])
    concurrency_lineage = (rows.with_columns(round=pl.lit(origin.round)) for rows in inputs)
    frames["lineage"] = pl.concat([lineage, *concurrency_lineage], how="diagonal")
    return frames


def _drafts(round_name: str, files: ParsedRound, findings: Findings) -> tuple[list[Draft], dict[str, System]]:
    rules = round_rules(round_name)
    drafts: list[Draft] = []
    systems: dict[str, System] = {}
    for paths in files.layout.results:
        if draft := draft_result(round_name, rules, paths, files, findings):
            key = str(draft.directory.system_key(round_name))
            if key not in systems:
                systems[key] = System(key, paths.system, files.file(paths.system), findings)
            systems[key].describe(draft)
            drafts.append(draft)
    return drafts, systems


def _with_links(results: pl.DataFrame, origin: Origin) -> pl.DataFrame:
    links = [permalink(origin, path, line) for path, line in results.select("source_path", "source_line").rows()]
    return results.with_columns(
        source_commit=pl.lit(origin.commit, pl.String), source_url=pl.Series(links, dtype=pl.String)
    )


def _with_primary_rows(results: pl.DataFrame) -> pl.DataFrame:
    strictest_first = results.sort(
        pl.col("accuracy_tier").cast(pl.Float64), "result_dir", descending=[True, False], nulls_last=True
    )
    return strictest_first.with_columns(is_primary=pl.struct("run_id", "lane_id").is_first_distinct())


def _report_round(round_name: str, files: ParsedRound, systems: dict[str, System], findings: Findings) -> None:
    if rules_round(round_name) != round_name:
        findings.add("round_unknown", f"{round_name} is not in the catalog, and is scored as {rules_round(round_name)}")
    for path in files.layout.stray_logs:
        findings.add("stray_log", "this log is no part of a result, and is not read", path=path)
    for path in files.layout.unused_systems:
        findings.add("system_without_results", "no result uses this system file", path=path)
    for mapping in {result.model_mapping for result in files.layout.results}:
        for problem in files.file(mapping).problems:
            findings.add(problem.code, problem.message, path=mapping, line=problem.line)
    present = {SystemKey.parse(key.lower()) for key in systems}
    # A source without the submitter altogether is a part of a round, and contradicts nothing.
    submitters = {(key.division, key.submitter) for key in present}
    for entry in corrections(round_name):
        corrected = SystemKey.parse(entry.system.lower())
        if corrected not in present and (corrected.division, corrected.submitter) in submitters:
            message = "the catalog has a correction for this system, which has no results"
            findings.add("correction_stale", message, system_key=entry.system, path=SystemKey.parse(entry.system).file)
