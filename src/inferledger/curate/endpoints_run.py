"""Scoring a result of the endpoints harness, and taking its rates."""

import math

from inferledger.catalog.rounds import ScoreRule, score_rule
from inferledger.catalog.submission_rules import pattern_scenario
from inferledger.curate.departures import TimedRun, report_departures
from inferledger.curate.draft import Derivation, Draft, UnreadableResultError
from inferledger.curate.latencies import add_endpoints_latencies
from inferledger.curate.run_log import RunLog, as_logged, set_score
from inferledger.curate.run_settings import add_target_rate

_WINDOW = "legacy_loadgen_window_duration_ns"
_TOKENS = "output_sequence_lengths.total"
_COUNTED = {"qps": "n_samples_completed", "tps": f'"{_TOKENS}"'}
_MEAN_LATENCY = ScoreRule('"latency.avg" / 1e6', "ms", "mean")


def add_endpoints_run(draft: Draft) -> None:
    path = draft.paths.endpoints_summary or ""
    log = RunLog(draft, [(path, draft.read(path))])
    logged = _logged_scenario(draft, log)
    is_derived = logged != as_logged(draft.scenario)
    if is_derived and (draft.scenario, logged) != ("Offline", "SingleStream"):
        pattern = log.get("run_config.load_pattern.type")
        message = f"the load pattern is that of {logged}, from which no {draft.scenario} score can be derived"
        raise UnreadableResultError(message, path, pattern.line if pattern else None)

    is_rate = draft.scenario not in ("SingleStream", "MultiStream")
    samples, tokens = _rate_formula(draft, log, "qps"), _rate_formula(draft, log, "tps")
    has_tokens = log.number("tps" if "tps" in log else _TOKENS) != 0 and ("tps" in log or _TOKENS in log)
    rule = _rate_rule(draft, logged, samples, tokens, has_tokens=has_tokens) if is_rate else _MEAN_LATENCY
    set_score(draft, rule, log.score(rule.formula), logged if is_derived else None)
    draft.cells |= {"harness": "endpoints", "run_id": draft.files.blob_ids[path]}

    _add_validity(draft, log)
    add_target_rate(draft, log, "run_config.load_pattern.target_qps")
    draft.trace_count("sample_count", log.derivation("n_samples_completed"))
    if is_rate:
        log.trace("samples_per_second", samples)
    if has_tokens:
        draft.cells["token_basis"] = draft.benchmark.facts.token_basis
        if is_rate:
            log.trace("tokens_per_second", tokens)
        else:
            log.trace("measured_tokens_per_sample", '"output_sequence_lengths.avg"')
    latencies = {} if is_derived else add_endpoints_latencies(draft, log)
    run = TimedRun(draft.round, draft.benchmark, draft.is_closed, draft.scenario, logged, log, latencies)
    report_departures(draft, run)


def _logged_scenario(draft: Draft, log: RunLog) -> str:
    """What the load pattern shows, or else the directory's word."""
    if scenario := pattern_scenario(log.text("run_config.load_pattern.type")):
        return scenario
    if log.number("run_config.load_pattern.target_concurrency") == 1:
        return "SingleStream"
    return as_logged(draft.scenario)


def _rate_formula(draft: Draft, log: RunLog, name: str) -> str:
    """The stated rate, or the harness's own rule for it where the file states none."""
    counted, span = _COUNTED[name], _WINDOW if log.number(_WINDOW) else "duration_ns"
    left_out = 1 if (name, span) == ("qps", _WINDOW) else 0
    count, nanoseconds = log.number(counted.strip('"')), log.number(span)
    if (stated := log.get(name)) is None:
        if left_out and (count or 0) <= left_out:
            return name
        return f"({counted} - {left_out}) / ({span} / 1e9)" if left_out else f"{counted} / ({span} / 1e9)"
    if count and stated.input_value and nanoseconds:
        expected = (count - left_out) * 1e9 / nanoseconds
        if not math.isclose(expected, stated.input_value, rel_tol=1e-4):
            message = f"{name} is {stated.raw_text}, but the counts and duration give {expected:.6g}"
            draft.find("rate_inconsistent", message, stated.path, stated.line)
    return name


def _rate_rule(draft: Draft, logged: str, samples: str, tokens: str, *, has_tokens: bool) -> ScoreRule:
    statistic = "throughput" if draft.scenario == "Offline" else "completed_rate"
    named = draft.benchmark.scores.get(logged)
    if score_rule(named).unit == "tokens/s" if named else has_tokens and not draft.benchmark.known:
        return ScoreRule(tokens, "tokens/s", statistic)
    return ScoreRule(samples, "samples/s" if draft.scenario == "Offline" else "queries/s", statistic)


def _add_validity(draft: Draft, log: RunLog) -> None:
    """The harness gives no verdict, so a run counts as valid if it completed and no sample failed."""
    signs = [value for name in ("complete", "state", "n_samples_failed") if (value := log.get(name))]
    bad = [
        sign for sign in signs if sign.input_value != 0 and (sign.raw_text or "").lower() not in ("true", "complete")
    ]
    if signs:
        draft.cells["is_valid"] = not bad
        draft.traces["is_valid"] = Derivation(signs)
    if bad:
        message = ", ".join(f"{sign.log_key} is {(sign.raw_text or '')[:40]}" for sign in bad)
        draft.find("run_invalid", message, bad[0].path, bad[0].line)
