"""A result in words: the claim, what puts it in doubt, and its footnote."""

from inferledger.audit.evidence.qualifiers import OFFICIAL_STATUSES, UNVERIFIED, Row, system_label
from inferledger.audit.lineage.trace import shown
from inferledger.catalog.findings import caveats_in_words
from inferledger.curate import concurrency
from inferledger.derived.lanes import model_and_tier, ran_the_reference
from inferledger.release.manifest import RoundEntry
from inferledger.schema import RESULTS

DERIVED_COLUMNS = {column.name for column in RESULTS.columns if column.formula} | {concurrency.COLUMN}
"""Those of ``results`` that are worked out here. One has no declared formula, since it also reads ``latencies``."""

_AMONG_THE_CAUTIONS = ("run_invalid", "accuracy_bound_missed", "official_score_differs", "not_in_official_table")
"""The caveats that ``cautions`` has a sentence for."""


def what_ran(result: Row) -> str:
    """The benchmark's name, unless that would pass another model off as the benchmark's own."""
    return str(result["benchmark"]) if ran_the_reference(result) else model_and_tier(result)


def headline(result: Row, subject: str) -> str:
    return f"{shown(result['score'], result['score_unit'])} on {subject}, {result['scenario']}"


def cautions(result: Row) -> list[str]:
    """What a reader must know before quoting the score."""
    reasons = {
        "The harness did not accept the run as valid.": result["is_valid"] is False,
        "The run misses the accuracy target.": result["meets_accuracy_target"] is False,
        "In the open division the model may differ from the benchmark's.": result["division"] == "open",
        f"No {result['scenario']} run was made: the score is derived from a {result['derived_from_scenario']} run.": (
            result["derived_from_scenario"] is not None
        ),
        OFFICIAL_STATUSES.get(result["official_status"], ""): result["official_status"] in ("differs", "absent"),
    }
    return [text for text, applies in reasons.items() if applies]


def further_cautions(result: Row) -> list[str]:
    """The result's other caveats, and its power mode."""
    codes = [code for code in (result["caveats"] or "").split(",") if code not in _AMONG_THE_CAUTIONS]
    sentences = [f"In doubt: {words}." for words in caveats_in_words(",".join(codes))]
    if result["power_mode"]:
        sentences.append(
            f"The accelerators did not run at their usual rating: the power mode is {result['power_mode']}."
        )
    return sentences


def footnote(result: Row, subject: str, entry: RoundEntry, retrieved: str, *, synthetic: bool) -> str:
    suite = " and ".join(part.capitalize() for part in (result["suite"] or "").split(","))
    what = (
        f"Inference {result['round']} {suite}".strip()
        + f", {result['division']} division, {subject}, {result['scenario']} scenario: "
        f"{result['submitter']}, {system_label(result)}, {result['availability'] or 'availability not stated'}."
    )
    if synthetic:
        return f"Synthetic data, made up for a demonstration, and not to be quoted. {what}"
    commit = f" at commit {entry.commit[:12]}" if entry.commit else ""
    return (
        f"MLPerf® {what} Retrieved from {entry.web_url or entry.repository}{commit} on {retrieved}; "
        f"result id {result['public_id'] or result['result_id']}. {OFFICIAL_STATUSES.get(result['official_status'])} "
        f"Per-accelerator, per-sample and other derived figures are {UNVERIFIED}. "
        "MLPerf is a trademark of MLCommons Association; see mlcommons.org."
    )
