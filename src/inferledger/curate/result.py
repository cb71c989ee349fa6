"""One result directory, from its files to a draft of its row."""

from inferledger.catalog.benchmarks import Benchmark, benchmark_for
from inferledger.catalog.precision import precision
from inferledger.catalog.rounds import RoundRules
from inferledger.curate.accuracy import add_accuracy
from inferledger.curate.compliance import add_compliance
from inferledger.curate.draft import Derivation, Draft, Input, UnreadableResultError, file_input
from inferledger.curate.endpoints_run import add_endpoints_run
from inferledger.curate.findings import Findings
from inferledger.curate.layout import ResultFiles
from inferledger.curate.loadgen_run import add_loadgen_run
from inferledger.curate.parsed_round import ParsedRound


def draft_result(
    round_name: str, rules: RoundRules, paths: ResultFiles, files: ParsedRound, findings: Findings
) -> Draft | None:
    """None, with a finding, where the directory gives no score."""
    division, _, _, _, model, _ = paths.directory.split("/")
    mapped = files.file(paths.model_mapping).values.get(model.strip().lower())
    benchmark = benchmark_for(round_name, model, mapped.text if mapped and mapped.text else None)
    draft = Draft(f"{round_name}/{paths.directory}", paths, benchmark, files, findings)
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
        "lane_id": _lane(draft, division.strip().lower(), benchmark, model),
    }
    if not benchmark.known:
        message = f"{model} is no known benchmark, so its score is assumed to be in {draft.cells['score_unit']}"
        draft.find("benchmark_unknown", message)
    if benchmark.reference_tokens:
        note = f"the reference length of {benchmark.family} in {round_name}"
        length = Input("catalog", "reference_tokens", benchmark.reference_tokens, note=note)
        draft.traces["reference_tokens_per_sample"] = Derivation([length])
    _add_precision(draft)
    add_accuracy(draft)
    add_compliance(draft)
    return draft


def _add_run(draft: Draft, rules: RoundRules) -> None:
    if not draft.scenario:
        raise UnreadableResultError(f"{draft.paths.directory.rpartition('/')[2]} is no known scenario")
    if draft.paths.endpoints_summary:
        add_endpoints_run(draft)
    elif draft.paths.runs:
        add_loadgen_run(draft, rules)
    else:
        raise UnreadableResultError("the directory has no performance log")


def _lane(draft: Draft, division: str, benchmark: Benchmark, model: str) -> str:
    unit = str(draft.cells["score_unit"]).replace("/s", "_per_second")
    lane = f"{division}/{benchmark.lane}/{draft.scenario}/{unit}/{draft.cells['score_statistic']}"
    return f"{lane}/{model.strip().lower()}" if division == "open" else lane


def _add_precision(draft: Draft) -> None:
    declared = [
        file_input("weight_data_types", path, reading)
        for path in draft.paths.measurements
        if (reading := draft.read(path).get("weight_data_types")) and reading.text
    ]
    if not declared:
        return
    draft.cells["declared_precision"] = declared[0].raw_text
    names = {precision(value.raw_text) for value in declared}
    if len(names) > 1:
        message = "the measurement files say " + " and ".join(sorted({str(value.raw_text) for value in declared}))
        draft.find("precision_conflict", message, declared[0].path, declared[0].line)
    elif name := names.pop():
        draft.cells["precision"] = name
        draft.traces["precision"] = Derivation(declared[:1])
