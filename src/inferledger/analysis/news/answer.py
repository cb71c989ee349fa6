"""The news of one round, and the sections in which every format shows it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import polars as pl

from inferledger.analysis.caveats import Background, release_caveats
from inferledger.analysis.news.firsts import (
    first_accelerators,
    first_benchmarks,
    first_organizations,
    product_of,
    vague_forerunner,
)
from inferledger.analysis.news.gains import Gain, gain_columns, like_for_like
from inferledger.analysis.news.previews import Preview, preview_columns, previews
from inferledger.analysis.news.records import Record, record_columns, records
from inferledger.analysis.notebook import Columns, html_answer
from inferledger.analysis.official import unofficial_rounds
from inferledger.analysis.scope import newest_round, passed_over, rounds_of
from inferledger.analysis.selection import Selection, refuse_several
from inferledger.analysis.wording import change_in_percent, counted
from inferledger.catalog.rounds import known_rounds
from inferledger.derived.fairness import IS_SOUND
from inferledger.release.dataset import Release
from inferledger.rounds import round_number

_RESULT_COLUMNS = (
    *("result_id", "round", "division", "availability", "is_valid", "official_status"),
    *("accelerator", "organization", "benchmark", "benchmark_family"),
)
_LARGEST_GAINS = 10
_METHOD = Background(
    "Records and gains count closed, Available and valid runs, and first appearances count every division and "
    "availability. A lane's first round sets no record. The files can't prove that software caused a gain."
)


class Section(NamedTuple):
    title: str
    sentences: list[str]
    table: Columns
    result_ids: Sequence[str] = ()
    """The run that each row of the table rests on, where its rows are runs."""


@dataclass(frozen=True)
class News:
    round: str
    headline: str
    accelerators: list[str]
    organizations: list[str]
    """These two are in no earlier round of the dataset. They may be in one of ``missing_rounds``."""
    benchmarks: list[str]
    """The families that begin with this round, by the catalog."""
    accelerator_labels: dict[str, str]
    """Each of ``accelerators`` by its short name, with any remark, such as that it is a Preview."""
    records: list[Record]
    gains: list[Gain]
    """Every like-for-like pair that became faster, the largest gain first."""
    pair_count: int
    median_ratio: float | None
    """Of all the like-for-like pairs, those that became slower too."""
    previews: list[Preview]
    earlier_rounds: list[str]
    """The official rounds that this one was set against."""
    missing_rounds: list[str]
    """The earlier rounds that the dataset lacks, or holds only as a private tree."""
    notes: list[str]

    def sections(self, *, every_gain: bool = False) -> list[Section]:
        """What there is to say under the headline."""
        sections = [
            Section("First appearances", list(self._firsts()), {}),
            self._records("total", "Records in total, among Available systems"),
            self._records("per_accelerator", "Records in samples/s per accelerator, among Available systems"),
            self._gains(self.gains if every_gain else self.gains[:_LARGEST_GAINS]),
        ]
        if self.previews:
            how = "No file links a Preview system to its return: the match is by organization, accelerator and count."
            sections.append(Section("Preview systems", [how], preview_columns(self.previews)))
        return sections if self.earlier_rounds else sections[:1]

    def _firsts(self) -> Iterator[str]:
        yield f"New benchmarks: {', '.join(self.benchmarks) or 'none'}."
        if self.missing_rounds and not self.earlier_rounds:
            yield "Which accelerators and organizations are new is not known, since the dataset has no earlier round."
            return
        for what, names in (("accelerators", self.accelerator_labels.values()), ("organizations", self.organizations)):
            label = f"{what.capitalize()} first seen in this dataset" if self.missing_rounds else f"New {what}"
            yield f"{label}: {', '.join(names) or 'none'}."
        if self.missing_rounds and (self.accelerators or self.organizations):
            yield f"These may not be new to MLPerf: the dataset lacks {', '.join(self.missing_rounds)}."

    def _records(self, kind: str, title: str) -> Section:
        some = [record for record in self.records if record.kind == kind]
        sentences = [] if some else ["No lane's best run beats those of the earlier rounds."]
        if any(record.missing_rounds for record in some):
            sentences.append("A lane with * may have a better run in a round that the dataset lacks.")
        return Section(title, sentences, record_columns(some), [record.result_id for record in some])

    def _gains(self, shown: Sequence[Gain]) -> Section:
        title = "Largest like-for-like gains"
        if self.median_ratio is None:
            return Section(title, ["No organization ran a lane again on as many of the same accelerator."], {})
        sentences = [
            "A pair is one organization's best runs of a lane in two rounds, on as many of the same accelerator.",
            f"{len(self.gains):,} of {counted(self.pair_count, 'pair')} became faster, and the median change is "
            f"{change_in_percent(self.median_ratio)}. Speed is samples/s, or the score if that is a latency.",
        ]
        return Section(title, sentences, gain_columns(shown), [gain.result_id for gain in shown])

    def _repr_html_(self) -> str:
        parts: list[str | Columns] = []
        for section in self.sections():
            parts += [" ".join([f"{section.title}.", *section.sentences]), section.table]
        return html_answer(self.headline, *parts, notes=self.notes)


def news(release: Release, *, round: str | None = None) -> News:
    """What a round brought, against the official rounds before it. The default is the newest official round."""
    selection: Selection = {} if round is None else {"round": round}
    refuse_several(selection, "round", because="news is of one round")
    results = release.table("results", _RESULT_COLUMNS)
    (name,) = newest_round(release, results, selection)
    unofficial = unofficial_rounds(release)
    earlier = [each for each in _before(name, rounds_of(results)) if each not in unofficial]
    missing = [each for each in _before(name, known_rounds()) if each not in earlier]
    is_now, is_before = pl.col("round") == name, pl.col("round").is_in(earlier)

    now, before = results.filter(is_now, IS_SOUND), results.filter(is_before)
    # With no earlier round to look in, every name would be a first.
    can_tell = bool(earlier) or not missing
    accelerators = first_accelerators(now, before) if can_tell else []
    organizations = first_organizations(now, before) if can_tell else []
    benchmarks = first_benchmarks(now, before, name)

    official_names = results.select("result_id", official_benchmark="benchmark")
    runs = release.table("leaderboard").join(official_names, on="result_id", validate="1:1")
    new_records = records(runs.filter(is_now | is_before), name, missing)
    pairs = like_for_like(release.table("progress"), runs.filter(is_now), runs.filter(is_before))
    gains = [pair for pair in pairs if pair.ratio > 1]
    short_names = dict(release.table("accelerators", ["accelerator", "accelerator_short_name"]).rows())

    notes = [*release_caveats(release, [name]), *passed_over(release, selection, [name])]
    notes += _rule_changes(gains)
    return News(
        round=name,
        headline=_headline(name, benchmarks, accelerators, new_records, earlier, missing),
        accelerators=accelerators,
        organizations=organizations,
        benchmarks=benchmarks,
        accelerator_labels={each: _label(each, short_names, now, before) for each in accelerators},
        records=new_records,
        gains=gains,
        pair_count=len(pairs),
        median_ratio=median(pair.ratio for pair in pairs) if pairs else None,
        previews=previews(release.table("preview_followups").filter(is_before), name, short_names),
        earlier_rounds=earlier,
        missing_rounds=missing,
        notes=[*notes, *_on_missing(missing), _METHOD],
    )


def _before(name: str, rounds: Sequence[str]) -> list[str]:
    return [each for each in rounds if round_number(each) < round_number(name)]


def _label(product: str, short_names: Mapping[str, str], now: pl.DataFrame, before: pl.DataFrame) -> str:
    forerunner = vague_forerunner(product, before)
    remarks = "; ".join(filter(None, [_standing(product, now), forerunner and f"perhaps the earlier {forerunner}"]))
    return short_names.get(product, product) + (f" ({remarks})" if remarks else "")


def _standing(product: str, now: pl.DataFrame) -> str | None:
    """What keeps a new accelerator out of the records, and perhaps out of the shops."""
    filings = now.select("accelerator", "division", "availability").drop_nulls("accelerator").unique().rows()
    own = {(division, availability) for name, division, availability in filings if product_of(name) == product}
    closed = {availability for division, availability in own if division == "closed"}
    if "available" in closed:
        return None
    if not closed:
        return "not in the closed division"
    return "Preview" if "preview" in closed else "not Available"


def _rule_changes(gains: Sequence[Gain]) -> list[str]:
    changes = dict.fromkeys(gain.rule_changes for gain in gains if gain.rule_changes)
    return [Background(f"Rules changed between the runs of some gains. {sentences}") for sentences in changes]


def _on_missing(missing: Sequence[str]) -> list[str]:
    if not missing:
        return []
    return [f"The dataset lacks {', '.join(missing)}. Build them to settle what is new and what is a record."]


def _headline(
    name: str,
    benchmarks: Sequence[str],
    accelerators: Sequence[str],
    new_records: Sequence[Record],
    earlier: Sequence[str],
    missing: Sequence[str],
) -> str:
    brought = f"{name} brought {counted(len(benchmarks), 'new benchmark')}"
    if not earlier:
        return f"{brought}, and the dataset has no earlier round to set it against."
    lanes = counted(len({record.lane_id for record in new_records}), "lane")
    if not missing:
        return f"{brought}, {counted(len(accelerators), 'new accelerator')} and records in {lanes}."
    lacked = ", ".join(missing) if len(missing) == 1 else f"{len(missing)} earlier rounds, the last being {missing[-1]}"
    return f"{brought}, and records in {lanes} of this dataset, which lacks {lacked}."
