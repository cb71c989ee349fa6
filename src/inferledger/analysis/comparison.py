"""One result against another."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from inferledger.analysis.caveats import TOKEN_BASES, release_caveats
from inferledger.analysis.contrast import contrast
from inferledger.analysis.lookup import find_result
from inferledger.analysis.names import accelerators_called
from inferledger.analysis.notebook import Columns, html_answer
from inferledger.analysis.qualifiers import Differences, with_system_qualifiers
from inferledger.analysis.runs import read_results
from inferledger.analysis.selection import values_of
from inferledger.analysis.wording import change_in_percent, four_digits
from inferledger.derived.differences import Row
from inferledger.errors import UsageError
from inferledger.release.dataset import Release
from inferledger.schema import RESULTS, label_of
from inferledger.schema.ids import Lane


@dataclass(frozen=True)
class Comparison:
    a: dict[str, Any]
    b: dict[str, Any]
    """The two rows of ``results``."""
    comparable: bool
    ratios: dict[str, float | None]
    """A over B, for each figure. None where either lacks the figure, or the two don't count it alike."""
    token_gap: dict[str, float] | None
    """``tokens_per_second`` is ``throughput`` (samples/s) times ``generation_length``. Each is A over B.

    None where the two have no ratio in tokens.
    """
    differences: Differences
    """Each qualifier that differs, with its ``a`` and ``b``."""
    notes: list[str]

    @property
    def headline(self) -> str:
        if not self.comparable:
            return "A and B are of different lanes, so their ratios don't say which is faster."
        doubt = ", but a result is in doubt" if self.a["caveats"] or self.b["caveats"] else ""
        total, each = self.ratios["samples_per_second"], self.ratios["samples_per_second_per_accelerator"]
        if self.a["scenario"].endswith("Stream") or not total:
            score, what = self.ratios["score"], "score" if self.a["higher_is_better"] else "latency"
            return (
                f"A has {four_digits(score)} times B's {what}{doubt}." if score else "A and B have no ratio of scores."
            )
        if not each:
            return f"A has {four_digits(total)} times B's samples/s in total{doubt}."
        in_total = f"{four_digits(total)} times in total"
        return f"A has {four_digits(each)} times B's samples/s per accelerator, and {in_total}{doubt}."

    def figure_columns(self) -> Columns:
        """A row for each figure that either result has."""
        a, b = self.a, self.b
        names = [name for name in self.ratios if a[name] is not None or b[name] is not None]
        units = " against ".join(dict.fromkeys([a["score_unit"], b["score_unit"]]))
        direction = "" if a["higher_is_better"] or b["higher_is_better"] else " (lower is better)"
        ratios = [self.ratios[name] for name in names]
        return {
            "": [f"score, {units}{direction}" if name == "score" else _label(name) for name in names],
            "A": [a[name] for name in names],
            "B": [b[name] for name in names],
            "A / B": [ratio and float(f"{ratio:.4g}") for ratio in ratios],
            "A against B": [ratio and change_in_percent(ratio).rjust(11) for ratio in ratios],
        }

    def _repr_html_(self) -> str:
        differing: Columns = {
            "differs in": list(self.differences),
            **{side.upper(): [values[side] for values in self.differences.values()] for side in "ab"},
        }
        sides = (f"A: {self.a['result_id']}", f"B: {self.b['result_id']}")
        return html_answer(self.headline, *sides, self.figure_columns(), differing, notes=self.notes)


def _label(name: str) -> str:
    """In lower case, and with the unit unless the label starts with it."""
    label, unit = label_of(name), RESULTS.column(name).unit or ""
    label = label[0].lower() + label[1:]
    return label if label.startswith(unit) else f"{label}, {unit}"


def compare(release: Release, first: str, second: str, *, force: bool = False) -> Comparison:
    """Two results, each named by its id, an upstream URL, or words that match only it. Ratios are first over second.

    Results of different lanes raise ``UsageError``, unless forced.
    """
    results = read_results(release)
    ids = _find_both(release, first, second, values_of(results, "accelerator"))
    rows = with_system_qualifiers(results.filter(pl.col("result_id").is_in(ids)), release.table("systems"))
    a, b, ratios, differences, pair_notes = contrast(*(rows.filter(result_id=result_id) for result_id in ids))
    reasons = "; ".join(_why_not_comparable(a, b))
    if reasons and not force:
        raise UsageError(
            f"These results can't be compared: {reasons}.\n  A is in {a['lane_id']}\n  B is in {b['lane_id']}\n"
            "Choose two of one lane, or add --force to see the figures anyway."
        )
    parts = {
        "tokens_per_second": ratios["tokens_per_second"],
        "throughput": ratios["samples_per_second"],
        "generation_length": ratios["measured_tokens_per_sample"],
    }
    gap = {name: ratio for name, ratio in parts.items() if ratio is not None}
    notes = [f"Forced: this is not a fair comparison, because {reasons}."] if reasons else []
    notes += [*pair_notes, *_notes("A", a), *_notes("B", b)]
    notes += [note for basis, note in TOKEN_BASES.items() if basis in (a["token_basis"], b["token_basis"])]
    return Comparison(
        a={name: a[name] for name in RESULTS.column_names},
        b={name: b[name] for name in RESULTS.column_names},
        comparable=not reasons,
        ratios=ratios,
        token_gap=gap if len(gap) == len(parts) else None,
        differences=differences,
        notes=[*notes, *release_caveats(release, [a["round"], b["round"]])],
    )


def _find_both(release: Release, first: str, second: str, accelerators: list[str]) -> list[str]:
    try:
        return [find_result(release, text) for text in (first, second)]
    except UsageError:
        if not all(accelerators_called(text, accelerators) and "/" not in text for text in (first, second)):
            raise
        raise UsageError(
            f"{first!r} and {second!r} name accelerators, and `compare` takes two results. "
            f"Try: inferledger versus {shlex.join([first, second])}"
        ) from None


def _why_not_comparable(a: Row, b: Row) -> Iterator[str]:
    def differ(what: str, *names: str) -> str:
        one, other = (" ".join(str(row[name] or row["model"]) for name in names) for row in (a, b))
        return f"the {what} differ ({one} against {other})"

    lane_a, lane_b = Lane.parse(a["lane_id"]), Lane.parse(b["lane_id"])
    if a["division"] != b["division"]:
        yield differ("divisions", "division")
    is_one_family = a["benchmark_family"] == b["benchmark_family"]
    if is_one_family and a["workload"] != b["workload"]:
        yield differ("data sets", "workload")
    elif lane_a.benchmark != lane_b.benchmark:
        yield differ("accuracy tiers, which score differently," if is_one_family else "benchmarks", "benchmark")
    if a["scenario"] != b["scenario"]:
        yield differ("scenarios", "scenario")
    elif (lane_a.unit, lane_a.statistic) != (lane_b.unit, lane_b.statistic):
        yield differ("definitions of the score", "score_statistic", "score_unit")
    if a["division"] == b["division"] and lane_a.model != lane_b.model:
        yield differ("models", "model" if a["model_variant"] == b["model_variant"] else "model_variant")


def _notes(label: str, row: Row) -> Iterator[str]:
    if not row["is_valid"]:
        yield f"{label} is not a valid run."
    if row["official_status"] in ("absent", "differs"):
        yield f"{label} {'is absent' if row['official_status'] == 'absent' else 'differs'} from the official table."
    if row["availability"] != "available":
        yield f"{label} was not submitted as Available: it is {row['availability'] or 'of unknown availability'}."
    if row["per_accelerator_note"] and row["samples_per_second"]:
        yield f"{label} has no figures per accelerator: {row['per_accelerator_note']}."
