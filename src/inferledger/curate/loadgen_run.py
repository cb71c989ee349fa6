"""Scoring a LoadGen result, and taking its rates."""

from msgspec.structs import replace

from inferledger.catalog.rounds import RoundRules, ScoreRule, derived_rule, formula_inputs, score_rule
from inferledger.curate.departures import Latencies, TimedRun, report_departures, target_percentile
from inferledger.curate.draft import Derivation, Draft, UnreadableResultError
from inferledger.curate.invalid_runs import early_stopping_said, why_invalid
from inferledger.curate.latencies import add_loadgen_latencies
from inferledger.curate.layout import RunFiles, scenario_named
from inferledger.curate.power import add_power
from inferledger.curate.run_log import RunLog, as_logged, set_score
from inferledger.curate.run_settings import add_loadgen_settings
from inferledger.harness.records import Reading

_SAMPLE_RATES = {"Offline": "result_samples_per_second", "Server": "result_completed_samples_per_sec"}
_COUNTED_TOKENS = {"Offline": "result_tokens_per_second", "Server": "result_completed_tokens_per_second"}
_CONSTANT_TOKENS = {
    "Offline": "result_inferred_tokens_per_second",
    "Server": "result_inferred_completed_tokens_per_second",
}
_SAMPLE_COUNTS = {
    "Offline": "generated_samples_per_query",
    "Server": "result_query_count",
    "SingleStream": "result_query_count",
    "MultiStream": "result_query_count * effective_samples_per_query",
}
_ASSUMED_TOKEN_SCORES = {"Offline": "tokens", "Server": "completed_tokens"}
_CROSS_CHECKED = (*_SAMPLE_RATES.values(), *_COUNTED_TOKENS.values(), "result_mean_latency_ns")
_SUMMARY_ROUNDING = 0.00501


def add_loadgen_run(draft: Draft, rules: RoundRules) -> None:
    runs = [(files, _open_log(draft, files)) for files in draft.paths.runs]
    logged = _logged_scenario(runs[0][1])
    is_derived = logged != as_logged(draft.scenario)
    rule = _rule(draft, rules, runs[0][1], logged, is_derived=is_derived)
    scores = [_score(log, rule) for _, log in runs]
    lowest = min(range(len(runs)), key=lambda index: scores[index].inputs[0].input_value or 0)
    files, log = runs[lowest]
    score = scores[0] if len(runs) == 1 else _lowest_of(scores, lowest)
    # A derived score comes from an estimate whose percentile is fixed.
    score_percentile = None if is_derived else rule.percentile
    if score_percentile and (percentile := target_percentile(log)):
        rule = replace(rule, statistic=f"p{percentile:g}_estimate")
    set_score(draft, rule, score, logged if is_derived else None)

    log_path = files.summary or files.detail or ""
    draft.cells |= {"harness": "loadgen", "run_id": draft.files.blob_ids[log_path]}
    if rules.reads_detail_log and score.inputs[0].path == files.summary:
        cause = "doesn't hold the score" if files.detail else "is absent"
        draft.find("summary_used", f"the detail log {cause}, so the summary serves", files.summary)
    if "/run_" not in log_path[len(draft.paths.directory) :].lower():
        draft.find("unusual_layout", "the log is not in a run_1 directory", log_path)

    _add_validity(draft, [log for _, log in runs])
    add_loadgen_settings(draft, log)
    draft.trace_count("sample_count", log.derivation(_SAMPLE_COUNTS[logged]))
    latencies: Latencies = {}
    if not is_derived:
        _add_rates(draft, log, logged)
        latencies = add_loadgen_latencies(draft, log, logged)
    elif draft.scenario == "Offline":
        draft.traces["samples_per_second"] = score
    add_power(draft, log, rules, rule)
    run = TimedRun(
        draft.round, draft.benchmark, draft.is_closed, draft.scenario, logged, log, latencies, score_percentile
    )
    report_departures(draft, run)


def _score(log: RunLog, rule: ScoreRule) -> Derivation:
    """LoadGen logs an estimate of 0, or none, for a run with too few queries, and says so beside it."""
    estimates = [name for name in formula_inputs(rule.formula) if name.startswith("early_stopping")]
    if estimates and not log.number(estimates[0]) and (said := early_stopping_said(log)):
        where = log.get("early_stopping_result") or log.get("result_validity")
        message = f"the run has no latency estimate. {said.rstrip('.')}"
        raise UnreadableResultError(message, where.path if where else None, where.line if where else None)
    return log.score(rule.formula)


def _open_log(draft: Draft, files: RunFiles) -> RunLog:
    """The detail log has more digits. The summary fills its gaps, unless it is of another run."""
    detail, summary = draft.read(files.detail), draft.read(files.summary)
    free_text = [(files.free_text, draft.read(files.free_text))] if files.free_text else []
    for name in _CROSS_CHECKED:
        if name in detail and name in summary and _disagree(detail[name], summary[name]):
            message = f"{name} is {detail[name].text[:40]} in the detail log and {summary[name].text[:40]} here"
            draft.find("logs_disagree", message, files.summary, summary[name].line)
            return RunLog(draft, [(files.detail, detail)])
    return RunLog(draft, [(files.detail, detail), (files.summary, summary), *free_text])


def _disagree(detail: Reading, summary: Reading) -> bool:
    if detail.number is None or summary.number is None:
        return False
    return abs(detail.number - summary.number) > _SUMMARY_ROUNDING + 1e-5 * abs(detail.number)


def _logged_scenario(log: RunLog) -> str:
    value = log.get("effective_scenario") or log.get("requested_scenario")
    if value is None:
        raise log.lacks("scenario")
    scenario = scenario_named(value.raw_text or "")
    if scenario is None:
        raise UnreadableResultError(f"the logged scenario {value.raw_text!r:.40} is unknown", value.path, value.line)
    return as_logged(scenario)


def _rule(draft: Draft, rules: RoundRules, log: RunLog, logged: str, *, is_derived: bool) -> ScoreRule:
    if is_derived:
        if rule := derived_rule(draft.scenario, logged):
            return rule
        where = log.get("effective_scenario")
        message = f"the log's scenario is {logged}, from which no {draft.scenario} score can be derived"
        raise UnreadableResultError(message, where.path if where else None, where.line if where else None)
    if logged in draft.benchmark.scores:
        return score_rule(draft.benchmark.scores[logged])
    if not draft.benchmark.known and _COUNTED_TOKENS.get(logged, "") in log:
        return score_rule(_ASSUMED_TOKEN_SCORES[logged])
    if logged == "SingleStream" and "result_first_token_mean_latency_ns" in log:
        return score_rule("p90")  # With token latencies, LoadGen's early-stopping estimate is of the TTFT.
    return score_rule(rules.scores[logged])


def _lowest_of(scores: list[Derivation], lowest: int) -> Derivation:
    order = [lowest, *(index for index in range(len(scores)) if index != lowest)]
    inputs = [scores[index].inputs[0]._replace(input_name=f"run_{index + 1}") for index in order]
    return Derivation(inputs, "LEAST({})".format(", ".join(f"run_{index + 1}" for index in range(len(scores)))))


def _add_validity(draft: Draft, logs: list[RunLog]) -> None:
    verdicts = [verdict for log in logs if (verdict := log.get("result_validity"))]
    texts = [(verdict.raw_text or "").upper() for verdict in verdicts]
    if "INVALID" in texts:
        verdict = verdicts[texts.index("INVALID")]
        invalid_log = next(log for log in logs if log.text("result_validity") == "invalid")
        draft.find("run_invalid", why_invalid(invalid_log), verdict.path, verdict.line)
    elif texts != ["VALID"] * len(logs):
        score_path = draft.traces["score"].inputs[0].path
        draft.find("value_unusable", "the log doesn't say whether the run is VALID", score_path)
        return
    draft.cells["is_valid"] = "INVALID" not in texts
    draft.traces["is_valid"] = Derivation(verdicts)


def _add_rates(draft: Draft, log: RunLog, logged: str) -> None:
    if logged not in _SAMPLE_RATES:
        return
    log.trace("samples_per_second", _SAMPLE_RATES[logged])
    basis = draft.benchmark.facts.token_basis
    choices: list[tuple[str, str]] = [(_COUNTED_TOKENS[logged], "counted" if basis == "constant" else basis)]
    choices.insert(0 if basis == "constant" else 1, (_CONSTANT_TOKENS[logged], "constant"))
    for name, name_basis in choices:
        if name in log:
            log.trace("tokens_per_second", name)
            draft.cells["token_basis"] = name_basis if "tokens_per_second" in draft.traces else None
            return
