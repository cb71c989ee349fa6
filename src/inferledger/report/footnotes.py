"""The footnotes for quoting a result or a leaderboard. A result's is that of its evidence pack."""

import polars as pl

from inferledger.analysis.caveats import NOT_VERIFIED
from inferledger.analysis.official import unofficial_rounds
from inferledger.audit.evidence import claim
from inferledger.release.dataset import Release
from inferledger.report.blocks import Block
from inferledger.report.standings import AMONG

_MLPERF = "MLPerf® "
_UNOFFICIAL = "Unofficial results, not verified by MLCommons: "
_AVAILABILITY = {"available": "Available", "preview": "Preview", "rdi": "RDI"}
_SPELLED_OUT = pl.col("availability").replace(_AVAILABILITY)


def result_footnotes(release: Release, results: pl.DataFrame) -> pl.Series:
    manifest, unofficial = release.manifest, unofficial_rounds(release)
    footnotes = []
    for result in results.with_columns(_SPELLED_OUT).iter_rows(named=True):
        entry, day = manifest.rounds[result["round"]], manifest.created_at[:10]
        footnote = claim.footnote(result, result["model_and_tier"], entry, day, synthetic=manifest.synthetic)
        if result["round"] in unofficial:
            footnote = footnote.replace(_MLPERF, _UNOFFICIAL, 1)
        cautions = [*claim.cautions(result), *claim.further_cautions(result)]
        footnotes.append(" ".join([footnote, *(caution for caution in cautions if caution not in footnote)]))
    return pl.Series("footnote", footnotes, dtype=pl.String)


def footnotes_block(release: Release, results: pl.DataFrame) -> Block:
    """One for each round's lane and each of ``AMONG``. It is of the ranked runs, or of all results if none is."""
    lane = ("round", "lane_id")
    quoted = []
    for among in AMONG:
        is_ranked = pl.col(f"{among}_place").is_not_null()
        quoted.append(results.filter(is_ranked | ~is_ranked.any().over(lane)).with_columns(among=pl.lit(among)))
    lanes = (
        pl.concat(quoted)
        .group_by("among", *lane, "division", "scenario")
        .agg(
            suites=_listed(pl.col("suite").str.split(",").explode().str.to_titlecase()),
            models=_listed(pl.col("model_and_tier")),
            availabilities=_listed(_SPELLED_OUT.fill_null("unclassified")),
            derived_from=_listed(pl.col("derived_from_scenario")),
            has_doubts=pl.col("caveats").is_not_null().any(),
        )
        .sort(*lane, "among")
    )
    unofficial = unofficial_rounds(release)
    footnotes = [_of_lane(release, row, is_official=row["round"] not in unofficial) for row in lanes.to_dicts()]
    return {"lanes": lanes.select("among", *lane, footnote=pl.Series(footnotes, dtype=pl.String))}


def _listed(names: pl.Expr) -> pl.Expr:
    return names.drop_nulls().unique().sort().str.join(" and ")


def _of_lane(release: Release, lane: dict[str, str], *, is_official: bool) -> str:
    suites = f"Inference {lane['round']} {lane['suites']}".strip()
    sentences = [
        f"{suites}, {lane['division']} division, {lane['models']}, {lane['scenario']} scenario: "
        f"{lane['availabilities']} systems."
    ]
    if lane["derived_from"]:
        sentences.append(f"Some scores are derived from a {lane['derived_from']} run.")
    if lane["has_doubts"]:
        sentences.append("Some results are in doubt.")
    what = " ".join(sentences)
    if release.manifest.synthetic:
        return f"Synthetic data, made up for a demonstration, and not to be quoted. {what}"
    entry = release.manifest.rounds[lane["round"]]
    return (
        f"{_MLPERF if is_official else _UNOFFICIAL}{what} Retrieved from {entry.web_url or entry.repository} on "
        f"{release.manifest.created_at[:10]}; each result's page gives its id. {NOT_VERIFIED}"
    )
