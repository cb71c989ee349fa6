"""The tables' suites for a user's own Great Expectations, and Data Docs of a release."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import great_expectations as gx
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.expectations.metadata_types import FailureSeverity

from inferledger.release.dataset import Release
from inferledger.schema import ALL_TABLES, TABLES, Table
from inferledger_expectations.curves import CURVE_DOMAIN_RULES
from inferledger_expectations.domain import DOMAIN_RULES
from inferledger_expectations.structure import structure_rule


def suite_files(release: Release | None) -> dict[str, bytes]:
    """``<table>.json`` for each table. Rules that only warn are left out, so that a sound release passes whole."""
    return {
        f"{table.name}.json": json.dumps(_suite(table, with_warnings=False).to_json_dict(), indent=2).encode() + b"\n"
        for table in _tables_of(release)
    }


def data_docs(release: Release) -> dict[str, bytes]:
    """The files of a site that shows each table's suite, and its outcome on the whole release."""
    with tempfile.TemporaryDirectory(prefix="inferledger-data-docs-") as site:
        context = gx.get_context(mode="ephemeral")
        context.variables.progress_bars = ProgressBarsConfig(globally=False)
        site_config = {
            "class_name": "SiteBuilder",
            "show_how_to_buttons": False,
            "store_backend": {"class_name": "TupleFilesystemStoreBackend", "base_directory": site},
            "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
        }
        context.add_data_docs_site("release", site_config)  # type: ignore[arg-type]
        source = context.data_sources.add_pandas("inferledger")
        for table in _tables_of(release):
            batch = source.add_dataframe_asset(table.name).add_batch_definition_whole_dataframe(release.id)
            suite = context.suites.add(_suite(table, with_warnings=True))
            validation = context.validation_definitions.add(
                gx.ValidationDefinition(name=table.name, data=batch, suite=suite)
            )
            rows = release.scan_stored(table.name).collect().to_pandas(use_pyarrow_extension_array=True)
            validation.run(batch_parameters={"dataframe": rows}, run_id=gx.RunIdentifier(run_name=release.id))
        context.build_data_docs(site_names=["release"])
        files = (path for path in sorted(Path(site).rglob("*")) if path.is_file())
        return {path.relative_to(site).as_posix(): path.read_bytes() for path in files}


def _tables_of(release: Release | None) -> list[Table]:
    """The declared tables and columns that the release's files hold, since the suites are run on those files."""
    if release is None:
        return list(TABLES.values())
    tables = []
    for table in ALL_TABLES.values():
        if table.name in release.stored_names:
            held = release.scan_stored(table.name).collect_schema().names()
            columns = tuple(table.column(name) for name in held if name in table.column_names)
            tables.append(replace(table, columns=columns))
    return tables


def _suite(table: Table, *, with_warnings: bool) -> gx.ExpectationSuite:
    domain_rules = (rule for rule in (*DOMAIN_RULES, *CURVE_DOMAIN_RULES) if rule.table.name == table.name)
    rules = [structure_rule(table), *domain_rules]
    expectations = [
        expectation.copy(
            update={
                "severity": FailureSeverity.CRITICAL if rule.blocking else FailureSeverity.WARNING,
                "meta": {"rule": rule.name, "failure": failure},
            }
        )
        for rule in rules
        if rule.blocking or with_warnings
        for failure, expectation in (*rule.published.items(), *rule.exported.items())
    ]
    return gx.ExpectationSuite(table.name, expectations=expectations)
