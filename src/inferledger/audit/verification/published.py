"""The rows under audit, from a release or a pack. Nothing about them is taken for granted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from inferledger.audit.verification.outcome import Discrepancy, Kind, Verification, in_row
from inferledger.audit.verification.result_files import files_of
from inferledger.audit.verification.versions import commit_that_made, first_columns
from inferledger.build.versions import is_outdated
from inferledger.release.changes import row_key
from inferledger.release.manifest import Manifest, RoundEntry
from inferledger.rounds import ENDPOINTS, is_round
from inferledger.schema import ROUND_TABLES, Table
from inferledger.schema.frames import Tables, empty, polars_schema, with_declared_columns
from inferledger.schema.ids import ResultId


@dataclass(frozen=True)
class Published:
    manifest: Manifest
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    """In today's columns and types, with unique keys."""
    absent_columns: dict[str, set[str]] = field(default_factory=dict)
    result_ids: Sequence[str] | None = None
    """Set where the rows are those of some results only."""

    @property
    def rounds(self) -> dict[str, RoundEntry]:
        """Those that should have rows here."""
        entries = self.manifest.rounds.items()
        built = {name: entry for name, entry in entries if entry.inputs_digest and is_round(name)}
        return {name: entry for name, entry in built.items() if self.result_dirs(name) != []}

    @property
    def parts(self) -> dict[str, RoundEntry]:
        """With Endpoints, if it should have rows here."""
        entry = self.manifest.endpoints
        return self.rounds | ({ENDPOINTS: entry} if entry and entry.inputs_digest and self.result_ids is None else {})

    def result_dirs(self, round_name: str) -> list[str] | None:
        if self.result_ids is None:
            return None
        return _directories_by_round(self.result_ids).get(round_name, [])

    def rows(self, table: str, round_name: str) -> pl.DataFrame:
        return self.tables[table].filter(pl.col("round") == round_name)

    def other_version(self, round_name: str | None = None) -> str | None:
        """What made the round, or else any round, if that was not today's code and catalog."""
        entry = self.manifest.parts.get(round_name or "")
        for each in [entry] if entry else self.parts.values():
            if is_outdated(each):
                commit = commit_that_made(each)
                hashes = f"code {each.code_version} and catalog {each.catalog_version}"
                return f"made by commit {commit[:7]}" if commit else f"made by {hashes}"
        return None

    def made_by(self) -> dict[str, str | None]:
        return {name: commit_that_made(entry) for name, entry in self.parts.items()}

    def kind_of_difference(self, round_name: str | None = None) -> Kind:
        return "differs" if self.other_version(round_name) else "mismatch"

    def narrowed(self, result_ids: Sequence[str]) -> "Published":
        return replace(self, tables=rows_of(self.tables, result_ids), result_ids=result_ids)


def _directories_by_round(result_ids: Sequence[str]) -> dict[str, list[str]]:
    directories: dict[str, list[str]] = {}
    for result in map(ResultId.parse, result_ids):
        directories.setdefault(result.round, []).append(result.result_dir)
    return directories


def rows_of(tables: Tables, result_ids: Sequence[str]) -> dict[str, pl.DataFrame]:
    """What the round tables say of these results, of their systems, and of the files that they are read from."""
    of_result = pl.col("result_id").is_in(list(result_ids))
    own = ("results", "latencies", "accuracy", "compliance", "lineage")
    rows = {name: tables[name].filter(of_result) for name in own}
    of_system = pl.col("system_key").is_in(rows["results"]["system_key"].drop_nulls().to_list())
    rows["systems"] = tables["systems"].filter(of_system)
    rows["findings"] = tables["findings"].filter(of_result | of_system)
    of_system_file = of_system & pl.col("result_id").is_null()
    rows["declarations"] = tables["declarations"].filter(of_result | of_system_file)
    places = pl.concat(rows[name].select("round", path="path" if name == "lineage" else "source_path") for name in own)
    files = [tables["source_files"].clear()]
    for round_name, directories in sorted(_directories_by_round(result_ids).items()):
        listed = tables["source_files"].filter(pl.col("round") == round_name)
        named = places.filter(round=round_name)["path"].drop_nulls().unique()
        wanted = {*files_of(round_name, listed["path"].drop_nulls(), directories), *named}
        files.append(listed.filter(pl.col("path").is_in(list(wanted))))
    rows["source_files"] = pl.concat(files)
    return {table.name: rows[table.name] for table in ROUND_TABLES}


def admit(
    manifest: Manifest, declared: Sequence[Table], frames: Mapping[str, pl.DataFrame], verification: Verification
) -> Published:
    """Bring the frames into today's shape, and report where they lack it."""
    published = Published(manifest)
    kind = published.kind_of_difference()
    for name in sorted(frames.keys() - {table.name for table in declared}):
        verification.add(Discrepancy(kind, "today's code has no such table, and can't check it", table=name))
    for table in declared:
        frame, schema = frames.get(table.name, pl.DataFrame()), polars_schema(table)
        absent = published.absent_columns[table.name] = schema.keys() - frame.columns
        if absent:
            what = f"{table.name} has no {', '.join(sorted(absent))}" if frame.width else f"{table.name} is absent"
            if kind == "mismatch" or absent & first_columns(table.name):
                verification.add(Discrepancy("mismatch", what, table=table.name))
            else:
                verification.not_covered.append(f"{what}: it was made by other code.")
        for name, dtype in frame.schema.items():
            if name not in schema:
                verification.add(Discrepancy(kind, "today's code has no such column", table=table.name, column=name))
            elif dtype != schema[name]:
                verification.add(
                    Discrepancy(kind, f"its type is {dtype}, not {schema[name]}", table=table.name, column=name)
                )
                cast = pl.lit(None) if dtype.is_nested() or schema[name] == pl.Boolean else pl.col(name)
                frame = frame.with_columns(cast.cast(schema[name], strict=False).alias(name))
        frame = with_declared_columns(table, frame) if frame.width else empty(table)
        published.tables[table.name] = _without_duplicates(table, frame, verification)
    return published


def _without_duplicates(table: Table, frame: pl.DataFrame, verification: Verification) -> pl.DataFrame:
    is_first = frame.select(row_key(table).is_first_distinct()).to_series()
    verification.add_each(frame.filter(~is_first), lambda row: in_row(table, row, None, "another row has the same key"))
    return frame.filter(is_first)
