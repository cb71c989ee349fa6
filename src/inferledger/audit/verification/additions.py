"""What today's code says beyond an older version, and which is therefore no difference.

A forger can claim any version, so only what leaves every stored value under test belongs here.
"""

import polars as pl

from inferledger.audit.verification.outcome import Verification
from inferledger.audit.verification.published import Published
from inferledger.catalog.findings import caveat_wording
from inferledger.curate.caveats import with_caveats
from inferledger.schema import DECLARATIONS, FINDINGS, LINEAGE, SOURCE_FILES, Table
from inferledger.schema.frames import Tables

_OF_A_SHORT_RUN = ("run_too_short", "too_few_samples")


def without_short_demo_runs(published: Published, recomputed: Tables) -> dict[str, pl.DataFrame]:
    """For a synthetic release only. Older demos wrote runs of one minute, and nobody may quote their figures."""
    is_older = _is_older(published)
    findings = recomputed[FINDINGS.name].remove(is_older & pl.col("code").is_in(_OF_A_SHORT_RUN))
    return {**recomputed, FINDINGS.name: findings, "results": with_caveats(recomputed["results"], findings)}


def without_later_additions(
    published: Published, table: Table, stored: pl.DataFrame, recomputed: pl.DataFrame, verification: Verification
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The stored and the recomputed rows that are to be compared."""
    is_older = _is_older(published)
    if table is FINDINGS:
        return _without_unshared_remarks(stored, recomputed, is_older, verification)
    if table is LINEAGE:
        # A number that has no lineage at all is a mismatch of its own.
        recomputed = _only_known(recomputed, stored, ["result_id", "column_name"], is_older)
    elif table is SOURCE_FILES:
        # What a file that was not read gives to a stored column is still compared there.
        recomputed = _only_known(recomputed, stored, ["round", "path"], is_older)
    elif table is DECLARATIONS:
        recomputed = _only_known(recomputed, published.tables[SOURCE_FILES.name], ["round", "path"], is_older)
    return stored, recomputed


def _is_older(published: Published) -> pl.Expr:
    return pl.col("round").is_in([name for name in published.rounds if published.other_version(name)])


def _only_known(rows: pl.DataFrame, known: pl.DataFrame, on: list[str], is_older: pl.Expr) -> pl.DataFrame:
    of_older_rounds = rows.filter(is_older).join(known, on=on, how="semi", maintain_order="left")
    return pl.concat([rows.remove(is_older), of_older_rounds])


def _without_unshared_remarks(
    stored: pl.DataFrame, recomputed: pl.DataFrame, is_older: pl.Expr, verification: Verification
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A finding that is no caveat puts no figure in doubt, and versions add, drop and reword them."""
    is_remark = is_older & ~pl.col("code").is_in(list(caveat_wording()))
    compared = []
    for rows, other, whose in (
        (stored, recomputed, "that are stored, and that today's code doesn't give"),
        (recomputed, stored, "that today's code adds"),
    ):
        is_unshared = is_remark & ~pl.col("finding_id").is_in(other["finding_id"].implode())
        if counts := rows.filter(is_unshared).group_by("code").len().sort("code").rows():
            listed = ", ".join(f"{count:,} {code}" for code, count in counts)
            verification.not_covered.append(f"Findings that are no caveat, {whose}: {listed}.")
        compared.append(rows.remove(is_unshared))
    return compared[0], compared[1]
