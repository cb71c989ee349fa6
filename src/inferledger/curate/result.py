"""One result directory, from its files to a draft of its row."""

import math
import re

from inferledger.catalog.benchmarks import benchmark_for
from inferledger.catalog.rounds import RoundRules
from inferledger.curate.accuracy import add_accuracy
from inferledger.curate.compliance import add_compliance
from inferledger.curate.draft import Derivation, Draft, Input, UnreadableResultError
from inferledger.curate.endpoints_run import add_endpoints_run
from inferledger.curate.findings import Findings
from inferledger.curate.layout import ResultFiles
from inferledger.curate.loadgen_run import add_loadgen_run
from inferledger.curate.measurements import add_measurements, add_model_variant, report_change_in_notes
from inferledger.curate.parsed_round import ParsedRound
from inferledger.schema.ids import Lane, ResultDir, ResultId

_SAME_TOKENIZER_GAP = 0.05


def draft_result(
    round_name: str, rules: RoundRules, paths: ResultFiles, files: ParsedRound, findings: Findings
) -> Draft | None:
    """None, with a finding, where the directory gives no score."""
    model = ResultDir.parse(paths.directory).model
    mapped = files.file(paths.model_mapping).values.get(model.strip().lower())
    benchmark = benchmark_for(round_name, model, mapped.text if mapped and mapped.text else None)
    draft = Draft(str(ResultId(round_name, paths.directory)), paths, benchmark, files, findings)
    try:
        _add_run(draft, rules)
    except UnreadableResultError as error:
        draft.find("result_unreadable", str(error), error.path, error.line)
        return None
    draft.cells |= {
        "result_id": draft.result_id,
        "result_dir": paths.directory,
        "model": model,
        "scenario": draft.scenario,
        "benchmark": benchmark.name,
        "benchmark_family": benchmark.family,
        "accuracy_tier": benchmark.tier,
    }
    if not benchmark.known:
        message = f"{model} is no known benchmark, so its score is assumed to be in {draft.cells['score_unit']}"
        draft.find("benchmark_unknown", message)
    if benchmark.reference_tokens:
        note = f"the reference length of {benchmark.family} in {round_name}"
        length = Input("catalog", "reference_tokens", benchmark.reference_tokens, note=note)
        draft.traces["reference_tokens_per_sample"] = Derivation([length])
    _settle_token_basis(draft)
    add_measurements(draft)
    if draft.directory.division.strip().lower() == "open":
        add_model_variant(draft, draft.directory.system_id, model)
        report_change_in_notes(draft)
    add_lane(draft)
    add_accuracy(draft)
    add_compliance(draft)
    return draft


def _add_run(draft: Draft, rules: RoundRules) -> None:
    if not draft.scenario:
        raise UnreadableResultError(f"{draft.directory.scenario} is no known scenario")
    if draft.paths.endpoints_summary:
        add_endpoints_run(draft)
    elif draft.paths.runs:
        add_loadgen_run(draft, rules)
    else:
        raise UnreadableResultError("the directory has no performance log")


def add_lane(draft: Draft) -> None:
    benchmark, model = draft.benchmark, draft.directory.model
    division = draft.directory.division.strip().lower()
    unit = str(draft.cells["score_unit"]).replace("/s", "_per_second")
    lane = Lane(division, benchmark.lane, draft.scenario, unit, str(draft.cells["score_statistic"]))
    if division == "open":
        name = model.strip().lower()
        if benchmark.facts.tiers_score_alike and benchmark.tier:
            name = benchmark.lane if name == benchmark.name else name.removesuffix(f"-{benchmark.tier}")
        variant = re.sub(r"[^\w.]+", "-", str(draft.cells.get("model_variant", "")).lower())
        lane = lane._replace(model=f"{name}+{variant.removeprefix(f'{name}-')}" if variant else name)
    draft.cells["lane_id"] = str(lane)


def _settle_token_basis(draft: Draft) -> None:
    """Where each harness chooses what a token is, the mean length shows which of them counted token ids."""
    expected = draft.benchmark.facts.token_ids_per_sample
    if expected and draft.cells.get("token_basis") == "harness_defined":
        rates = [draft.traces.get(column) for column in ("tokens_per_second", "samples_per_second")]
        tokens, samples = (rate.inputs[0].input_value if rate and not rate.formula else None for rate in rates)
        if tokens and samples and math.isclose(tokens / samples, expected, rel_tol=_SAME_TOKENIZER_GAP):
            draft.cells["token_basis"] = "counted"
