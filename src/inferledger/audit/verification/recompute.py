"""A release's rows, made again from the sources by today's code."""

from collections.abc import Collection, Iterator

import polars as pl

from inferledger.audit.verification.additions import without_later_additions, without_short_demo_runs
from inferledger.audit.verification.comparing import Row, TableCheck
from inferledger.audit.verification.consistency import input_place
from inferledger.audit.verification.origins import CopiedTree
from inferledger.audit.verification.outcome import Discrepancy, Verification
from inferledger.audit.verification.published import Published, rows_of
from inferledger.audit.verification.result_files import paths_around
from inferledger.build.snapshot import SelectedFiles, select_files
from inferledger.curate.caveats import with_caveats
from inferledger.curate.configuration_paths import Links
from inferledger.curate.parsed_round import Origin, ParsedRound
from inferledger.curate.parsing import parse_round
from inferledger.curate.system_doubts import FROM_OTHER_RESULTS
from inferledger.curate.tables import curate_round
from inferledger.errors import SourceError
from inferledger.harness.records import Reading
from inferledger.schema import FINDINGS, RESULTS, ROUND_TABLES, SYSTEMS, Table
from inferledger.schema.frames import Tables, empty
from inferledger.sources import Blob, Tree
from inferledger.sources.interface import ABSENT


def _forget_free_text_logs(selection: SelectedFiles) -> None:
    """They give only a run's start and LoadGen's version, so a release without those columns never read them."""
    for result in selection.layout.results:
        for run in result.runs:
            if run.free_text:
                del selection.layout.roles[run.free_text], selection.blob_ids[run.free_text]
                run.free_text = None


class Recomputation:
    """Rounds are compared all at once, so that a row whose ``round`` was altered is still found."""

    def __init__(self, published: Published, verification: Verification) -> None:
        self.published, self.verification = published, verification
        self._rounds: dict[str, Tables] = {}
        self._expected: Tables = {}
        self._system_files: dict[tuple[str, str], Collection[Reading]] = {}

    def add_round(self, round_name: str, tree: Tree) -> None:
        entry = self.published.rounds[round_name]
        files = self._parse(round_name, tree)
        self._rounds[round_name] = curate_round(
            Origin(round_name, entry.repository or "", entry.commit, entry.web_url), files
        )
        for path in filter(None, {result.system for result in files.layout.results}):
            self._system_files[round_name, path] = files.file(path).values.values()

    def _parse(self, round_name: str, tree: Tree) -> ParsedRound:
        entry, directories = self.published.rounds[round_name], self.published.result_dirs(round_name)
        among = None if directories is None else paths_around(tree.paths, directories)
        selection = select_files(round_name, tree, among)
        if "run_started_at" in self.published.absent_columns["results"]:
            _forget_free_text_logs(selection)
        layout, ids, absent = selection.layout, selection.blob_ids, set(selection.unavailable)
        listed = set(self.published.rows("source_files", round_name)["path"])
        # The files that the build could not get stay out, or the rows could not be the same.
        unread = {blob for path, blob in ids.items() if path not in listed} if entry.unavailable_files else set()
        if since := sorted(path for path, blob in ids.items() if blob in unread - absent):
            message = f"{len(since)} files that the build could not get are there now. Build the round again"
            self.verification.add(Discrepancy("unchecked", message, round_name, path=since[0]))
        if isinstance(tree, CopiedTree):
            self._check_listing(round_name, SelectedFiles(layout, ids, []))
            layout.links = self._links_as_published(round_name)
        elif lost := sorted(path for path, blob in ids.items() if blob in absent - unread):
            raise SourceError(f"the source lacks the content of {len(lost)} files, such as {lost[0]}")

        def read(wanted: Collection[str]) -> Iterator[Blob]:
            return (Blob(b.id, 0, None, ABSENT) if b.id in unread else b for b in tree.read(wanted))

        return parse_round(round_name, layout, ids, read)

    def _links_as_published(self, round_name: str) -> dict[str, Links]:
        """Copies are only of the files that were read, and so can't show where a README or a folder of code is."""
        rows = self.published.rows("results", round_name).select("result_dir", "instructions_path", "code_path").rows()
        links = {directory: Links(readme, code) for directory, readme, code in rows if readme or code}
        if links:
            self.verification.not_covered.append(
                f"Whether {round_name} has the READMEs and the code that its results link to: that takes --source."
            )
        return links

    def _check_listing(self, round_name: str, selection: SelectedFiles) -> None:
        """Copies can't show that a file was left out, but the manifest has a hash of the list of files."""
        entry = self.published.rounds[round_name]
        if self.published.result_ids is not None:
            return
        if entry.unavailable_files or self.published.other_version(round_name):
            self.verification.not_covered.append(f"Whether any file of {round_name} was left out: that takes --source.")
        elif selection.digest != entry.inputs_digest:
            message = "source_files and findings don't list the files that the manifest has a hash of. Try --source"
            self.verification.add(Discrepancy("unchecked", message, round_name))

    def compare(self) -> None:
        published = self.published
        expected = {
            table.name: pl.concat([empty(table), *(tables[table.name] for tables in self._rounds.values())])
            for table in ROUND_TABLES
        }
        if self.verification.synthetic:
            expected = without_short_demo_runs(published, expected)
        if published.result_ids is not None:
            expected = rows_of(expected, published.result_ids)
            from_others = published.tables["findings"].filter(FROM_OTHER_RESULTS)
            findings = pl.concat([expected["findings"].filter(~FROM_OTHER_RESULTS), from_others])
            expected["results"] = with_caveats(expected["results"], findings)
        self._expected = expected
        not_recomputed = pl.col("round").is_in(list(published.rounds.keys() - self._rounds.keys())).fill_null(False)
        check = TableCheck(published, self.verification, "the sources", self._place)
        for table in ROUND_TABLES:
            sides = [published.tables[table.name].filter(~not_recomputed), expected[table.name]]
            if published.result_ids is not None and table is FINDINGS:
                sides = [side.filter(~FROM_OTHER_RESULTS) for side in sides]
            actual, expected_rows = without_later_additions(published, table, sides[0], sides[1], self.verification)
            check.run(table, actual, expected_rows, () if published.result_ids is None else ("is_primary",))

    def _place(self, table: Table, row: Row, column: str) -> tuple[str | None, int | None] | None:
        if table not in (RESULTS, SYSTEMS):
            return None
        results, systems = (self._expected[n].filter(system_key=row["system_key"]) for n in ("results", "systems"))
        result_id = row["result_id"] if table is RESULTS else results["result_id"][0]
        place = input_place(self._expected["lineage"], result_id, column.removeprefix("declared_"))
        if place[0]:
            return place
        if column not in SYSTEMS.column_names or column.startswith("source_"):
            return row["source_path"], None
        path = systems["source_path"][0]
        readings = self._system_files.get((row["round"], path), ())
        return path, next((reading.line for reading in readings if reading.text == str(row[column])), None)
