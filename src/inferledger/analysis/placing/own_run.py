"""Reading a user's run as a build would: its logs are laid out as a result directory, in memory, and curated."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from inferledger.analysis.placing.logs import Kind, Log, RunLogs, other_tools_output
from inferledger.catalog.benchmarks import Benchmark
from inferledger.catalog.rounds import round_rules
from inferledger.catalog.submission_rules import pattern_scenario
from inferledger.curate.draft import Departure
from inferledger.curate.findings import Findings
from inferledger.curate.layout import find_layout, scenario_named
from inferledger.curate.parsing import parse_round
from inferledger.curate.result import draft_result
from inferledger.curate.values import results_and_lineage
from inferledger.errors import UsageError
from inferledger.harness.loadgen_detail import FIRST_ERROR
from inferledger.schema import FINDINGS
from inferledger.schema.ids import ResultDir
from inferledger.sources import Blob, blob_id

_PLACES: dict[Kind, str] = {
    "detail": "performance/run_1/mlperf_log_detail.txt",
    "summary": "performance/run_1/mlperf_log_summary.txt",
    "endpoints": "performance/result_summary.json",
}
_LIMIT_KEYS = {
    "ttft": "requested_server_ttft_latency",
    "tpot": "requested_server_tpot_latency",
    "end_to_end": "effective_target_latency_ns",
}


class UnplaceableError(UsageError):
    """One run can't be placed. The message gives the cause, as the end of a sentence."""


class OwnRun(NamedTuple):
    logs: RunLogs
    row: dict[str, Any]
    """As in ``results``, less what a system file or an accuracy run would give."""
    benchmark: Benchmark
    is_closed: bool
    scored_log: Log
    why_invalid: str | None
    departures: list[Departure]
    oddities: list[str]
    """What a build would have noticed in the logs."""


def require_timed_run(logs: RunLogs) -> None:
    for log in logs.files:
        if problem := log.several_runs:
            raise UnplaceableError(f"{log.path.name}: {problem.message}; give each run a file of its own")
    if not any(log.is_of_its_kind for log in logs.files) and (cause := other_tools_output(logs.files[0].data)):
        raise UnplaceableError(cause)
    mode = logs.text("effective_test_mode") or logs.text("requested_test_mode")
    if mode.startswith("accuracy"):
        raise UnplaceableError("it is an accuracy run, which measures no speed; give the performance run's logs")
    if any(log.parsed.values.keys() - {FIRST_ERROR} for log in logs.files):
        return
    for log in logs.files:
        for problem in log.parsed.problems:
            raise UnplaceableError(f"it is cut short or damaged: {problem.message}")
    if not any(log.data.strip() for log in logs.files):
        raise UnplaceableError("the log is empty; the run may have been stopped before it ended")
    raise UnplaceableError("it has no figures, so it is of an accuracy run or is cut short")


def logged_scenario(logs: RunLogs, benchmark: Benchmark) -> str:
    """Both harnesses log Interactive as Server, so its limits or its folder's name have to tell."""
    scenario = scenario_named(logs.text("effective_scenario") or logs.text("requested_scenario"))
    scenario = scenario or pattern_scenario(logs.text("run_config.load_pattern.type"))
    concurrency = logs.number("run_config.load_pattern.target_concurrency")
    if scenario is None and concurrency == 1:
        return "SingleStream"
    folders = [name for part in logs.path.absolute().parts[-5:] if (name := scenario_named(part))]
    if scenario is None and not folders:
        if concurrency:
            raise UnplaceableError(
                f"it ran at a fixed concurrency of {concurrency:,g}, which is no scenario's load; "
                "give --scenario to see where its figure would stand all the same"
            )
        raise UnplaceableError("the log doesn't name its scenario, and may be cut short; if not, give --scenario")
    if scenario != "Server":
        return scenario or folders[-1]
    for name, bounds in benchmark.facts.limits_ms.items():
        if all(logs.number(_LIMIT_KEYS[metric]) == bound * 1e6 for metric, bound in bounds.items()):
            return name
    return "Interactive" if folders[-1:] == ["Interactive"] else "Server"


def read_run(logs: RunLogs, round_name: str, division: str, model: str, scenario: str) -> OwnRun:
    directory = ResultDir(division, "own", "results", "own", model, scenario)
    by_path = {f"{directory}/{_PLACES[log.kind]}": log for log in logs.files}
    blob_ids = {path: blob_id(log.data) for path, log in by_path.items()}
    contents = {blob_ids[path]: log.data for path, log in by_path.items()}

    def read(wanted: Collection[str]) -> Iterator[Blob]:
        return (Blob(blob, len(contents[blob]), contents[blob], None) for blob in wanted)

    layout, findings = find_layout(round_name, by_path), Findings(round_name)
    files = parse_round(round_name, layout, blob_ids, read)
    draft = draft_result(round_name, round_rules(round_name), layout.results[0], files, findings)
    found = [dict(zip(FINDINGS.column_names, row, strict=True)) for row in findings.rows.values()]
    if draft is None:
        cause = next(finding["message"] for finding in found if finding["code"] == "result_unreadable")
        raise UnplaceableError(_with_advice(str(cause), logs, model))
    row = results_and_lineage(round_name, [draft])[0].row(0, named=True)
    said_elsewhere = {"run_invalid", "summary_used", *(departure.code for departure in draft.departures)}
    oddities = [
        f"{by_path[str(finding['path'])].path.name}: {finding['message']}."
        for finding in found
        if finding["path"] in by_path and finding["code"] not in said_elsewhere
    ]
    why_invalid = next((str(finding["message"]) for finding in found if finding["code"] == "run_invalid"), None)
    scored_log = by_path[row["source_path"]]
    run = OwnRun(logs, row, draft.benchmark, draft.is_closed, scored_log, why_invalid, draft.departures, oddities)
    _require_whole(run)
    return run


def _with_advice(cause: str, logs: RunLogs, model: str) -> str:
    has_ended = logs.setting("result_99.00_percentile_latency_ns") and not any(
        log.parsed.problems for log in logs.files
    )
    if "tokens_per_sec" in cause and has_ended:
        return (
            f"{model} is scored in tokens/s, and the log counts no tokens; "
            "check --benchmark, or run LoadGen with use_token_latencies"
        )
    return cause


def _require_whole(run: OwnRun) -> None:
    """The score stands early in a log, so one that is cut may still have it."""
    log = run.scored_log
    for problem in log.parsed.problems:
        if problem.code == "log_truncated" and len(run.logs.files) == 1:
            raise UnplaceableError(f"it is cut short: {problem.message}")
    if log.kind == "summary" and "effective_samples_per_query" not in log.parsed.values:
        raise UnplaceableError("the summary is cut short: it ends before the test's parameters")
    if log.kind == "detail" and run.logs.setting("result_99.00_percentile_latency_ns") is None:
        raise UnplaceableError("the log is cut short: it ends before the run's latencies")
