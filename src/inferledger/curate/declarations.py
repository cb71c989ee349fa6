"""Every field of the system files, measurement files and configurations, as declared."""

from collections.abc import Sequence

import polars as pl

from inferledger import limits
from inferledger.curate.draft import Draft
from inferledger.curate.parsed_round import ParsedRound
from inferledger.harness.settings import Settings
from inferledger.schema import DECLARATIONS
from inferledger.schema.frames import from_rows

DeclaringFile = tuple[str, str, str | None]
"""A file's path, its ``system_key``, and its ``result_id`` if it is a measurement file."""


def declarations(round_name: str, files: ParsedRound, declaring: Sequence[DeclaringFile]) -> pl.DataFrame:
    """Thousands of measurement files have the same content, so each content is listed once and joined to its paths."""
    owners = from_rows(DECLARATIONS, declaring, ["path", "system_key", "result_id"])
    owners = owners.sort("result_id").unique(["path", "system_key"], keep="first")
    one_path_by_blob = {files.blob_ids[path]: path for path in owners["path"]}
    rows = [
        (example_path, field, reading.text, reading.line)
        for example_path in one_path_by_blob.values()
        for field, reading in files.file(example_path).values.items()
    ]
    fields = from_rows(DECLARATIONS, rows, ["path", "field", "declared_value", "line"])
    example_paths = pl.Series([one_path_by_blob[files.blob_ids[path]] for path in owners["path"]], dtype=pl.String)
    owners = owners.with_columns(example_path=example_paths, round=pl.lit(round_name))
    return owners.join(fields, left_on="example_path", right_on="path", validate="m:m")


def configured_settings(round_name: str, settings_of_runs: Sequence[tuple[Draft, Settings]]) -> pl.DataFrame:
    """One file can configure several results of a system, so a field begins with the result's model and scenario."""
    rows = []
    for draft, settings in settings_of_runs:
        run = f"{draft.directory.model}/{draft.directory.scenario}"
        for name, setting in settings.items():
            text = setting.value if isinstance(setting.value, str) else setting.text
            if len(name) + len(text) <= limits.MAX_VALUE_CHARACTERS:
                rows.append(
                    (setting.path, f"{run}:{name}", text, setting.line, draft.cells["system_key"], draft.result_id)
                )
    frame = from_rows(DECLARATIONS, rows, ["path", "field", "declared_value", "line", "system_key", "result_id"])
    return frame.with_columns(round=pl.lit(round_name))
