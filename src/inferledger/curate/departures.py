"""Where one timed run departs from what the rules fix. Only the run's own log and the catalog are read."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from inferledger.catalog.benchmarks import Benchmark
from inferledger.catalog.rounds import round_rules
from inferledger.catalog.submission_rules import RunRules, round_of_seeds, run_rules
from inferledger.curate.draft import Departure, Draft, Input
from inferledger.curate.run_log import RunLog
from inferledger.harness.loadgen_detail import FIRST_ERROR

Latencies = Mapping[tuple[str, str], Input]
"""A run's measured latencies and its own limits, in nanoseconds, by metric and statistic."""

_ON = ("1", "true")
_OFF = ("0", "false")
_EQUAL_ISSUE = "effective_sample_concatenate_permutation"
_SEED_KEYS = {
    "effective_qsl_rng_seed": "qsl",
    "effective_sample_index_rng_seed": "sample_index",
    "effective_schedule_rng_seed": "schedule",
    "run_config.dataloader_random_seed": "sample_index",
    "run_config.scheduler_random_seed": "schedule",
}
LATENCY_NAMES = {"ttft": "TTFT", "tpot": "TPOT", "end_to_end": "latency"}
"""What people call each metric. In lower case, it starts the metric's columns and settings."""


class TimedRun(NamedTuple):
    round: str
    benchmark: Benchmark
    is_closed: bool
    scenario: str
    """The one that the run is filed under."""
    logged_scenario: str
    log: RunLog
    latencies: Latencies
    score_percentile: float | None = None
    """The percentile that the rules score, where the score is LoadGen's estimate of one."""


def departures(run: TimedRun) -> list[Departure]:
    """A setting that the log doesn't record is no departure."""
    rules = run_rules(run.round, run.benchmark.family, run.logged_scenario, is_closed=run.is_closed)
    return [
        *_logged_error(run),
        *_duration(run.log, rules),
        *_sample_counts(run.log, rules),
        *_loadgen_load(run.log, rules),
        *_endpoints_load(run, rules),
        *_percentile(run),
        *_latency_bounds(run),
        *_own_limits(run),
        *_equal_issue(run, rules),
        *_seeds(run, rules),
    ]


def report_departures(draft: Draft, run: TimedRun) -> None:
    draft.departures = departures(run)
    for departure in draft.departures:
        path, line = (departure.source.path, departure.source.line) if departure.source else (None, None)
        draft.find(departure.code, departure.message, path or draft.traces["score"].inputs[0].path, line)


def target_percentile(log: RunLog) -> float | None:
    """In percent."""
    fraction = log.number("effective_target_latency_percentile")
    return round(fraction * 100, 6) if fraction and 0 < fraction < 1 else None


def _logged_error(run: TimedRun) -> Iterator[Departure]:
    if round_rules(run.round).rejects_logged_errors and (error := run.log.get(FIRST_ERROR)):
        said = f"{error.log_key}: {error.raw_text}" if error.raw_text else str(error.log_key)
        yield Departure("loadgen_error", "errors", said[:200], None, f"LoadGen logged an error ({said:.200})", error)


def _duration(log: RunLog, rules: RunRules) -> Iterator[Departure]:
    """LoadGen logs the least that a run was set to last, and the endpoints harness how long it did."""
    if not (least_ms := rules.min_duration_ms):
        return
    asked = f"where the rules ask {least_ms / 1000:,g} s"
    set_ms = log.number("effective_min_duration_ms")
    if set_ms is not None and 0 <= set_ms < least_ms and _time_for_min_queries_ms(log) < least_ms:
        message = f"the minimum duration is {set_ms / 1000:,g} s, {asked}"
        yield Departure(
            "run_too_short", "min_duration_ms", set_ms, least_ms, message, log.get("effective_min_duration_ms")
        )
    if 0 < (lasted_ms := (log.number("duration_ns") or 0) / 1e6) < least_ms:
        message = f"the run lasted {lasted_ms / 1000:,g} s, {asked}"
        yield Departure("run_seems_short", "duration_ms", lasted_ms, least_ms, message, log.get("duration_ns"))


def _time_for_min_queries_ms(log: RunLog) -> float:
    """A Server run also goes on until it has its minimum of queries, which may take longer than its minimum time."""
    rate = log.number("result_scheduled_samples_per_sec")
    return 1000 * (log.number("effective_min_query_count") or 0) / rate if rate else 0


def _sample_counts(log: RunLog, rules: RunRules) -> Iterator[Departure]:
    # In submission mode LoadGen generates an accuracy query too, so the first of these has no one number.
    names = ["generated_samples_per_query", "effective_samples_per_query", "n_samples_issued", "n_samples_completed"]
    if log.number("effective_samples_per_query") == 1:  # The setting's default, which says nothing of what ran.
        names.remove("effective_samples_per_query")
    ran = next((log.get(name) for name in names if log.number(name)), None)
    drawn_from = log.get("effective_performance_sample_count")
    set_queries = log.get("effective_min_query_count")
    for setting, count, least, what in (
        ("sample_count", ran, rules.min_samples, "the run has {:,.0f} samples"),
        ("performance_sample_count", drawn_from, rules.min_distinct_samples, "it drew from {:,.0f} different samples"),
        ("min_query_count", set_queries, rules.min_queries, "the run was set to at least {:,.0f} queries"),
    ):
        if least and count and count.input_value and 0 < count.input_value < least:
            message = f"{what.format(count.input_value)}, where the rules ask {least:,}"
            yield Departure("too_few_samples", setting, count.input_value, least, message, count)


def _loadgen_load(log: RunLog, rules: RunRules) -> Iterator[Departure]:
    if (mode := log.get("effective_test_mode")) and log.text("effective_test_mode").startswith("find"):
        message = "the run searched for its peak rate, where the rules ask for one steady rate"
        yield Departure("load_differs", "test_mode", mode.raw_text, "PerformanceOnly", message, mode)
    for setting, message in (
        ("performance_issue_same", "the run issued one sample again and again, which a cache can answer"),
        ("performance_issue_unique", "the run issued each sample only once, as a compliance test does"),
    ):
        if log.text(f"effective_{setting}") in _ON:
            yield Departure("load_differs", setting, True, False, message, log.get(f"effective_{setting}"))
    size, asked = log.number("effective_samples_per_query"), rules.samples_per_query
    if asked and size and size != asked:
        message = f"a query has {size:,g} samples, where the rules ask {asked}"
        yield Departure(
            "load_differs", "samples_per_query", size, asked, message, log.get("effective_samples_per_query")
        )


def _endpoints_load(run: TimedRun, rules: RunRules) -> Iterator[Departure]:
    pattern = run.log.text("run_config.load_pattern.type")
    concurrency = run.log.number("run_config.load_pattern.target_concurrency")
    if rules.load_pattern:
        asked, differs = f"the {rules.load_pattern} pattern", pattern not in ("", rules.load_pattern)
    else:
        asked, differs = "one query at a time", concurrency not in (None, 1)
    if differs:
        how = f"at a fixed concurrency of {concurrency:,g}" if concurrency else f"with the pattern {pattern!r:.40}"
        message = f"it ran {how}, where {run.scenario} has {asked}"
        source = run.log.get("run_config.load_pattern.type")
        yield Departure("load_differs", "load_pattern", pattern, rules.load_pattern, message, source)


def _percentile(run: TimedRun) -> Iterator[Departure]:
    """In Server the percentile decides whether LoadGen calls the run valid, and the open division has no bound."""
    is_bound = run.logged_scenario == "Server" and run.is_closed
    asked = run.benchmark.facts.limit_percentile if is_bound else run.score_percentile
    if asked and (found := target_percentile(run.log)) and not math.isclose(found, asked):
        message = f"the run was set to the p{found:g} latency, where the rules fix p{asked:g}"
        source = run.log.get("effective_target_latency_percentile")
        yield Departure("percentile_differs", "latency_percentile", found, asked, message, source)


def fixed_bounds(benchmark: Benchmark, scenario: str) -> dict[str, float]:
    """The closed division's latency bounds in milliseconds, by metric. Where there are none, a log's own serve."""
    return {str(metric): bound for metric, bound in benchmark.facts.limits_ms.get(scenario, {}).items()}


def _latency_bounds(run: TimedRun) -> Iterator[Departure]:
    """The checker tests the early-stopping estimate where a file has one."""
    if not run.is_closed:
        return
    fixed = fixed_bounds(run.benchmark, run.scenario)
    logged = {metric: _milliseconds(value) for (metric, kind), value in run.latencies.items() if kind == "limit"}
    tail = f"p{run.benchmark.facts.limit_percentile}"
    for metric, bound in (fixed or logged).items():
        estimate = run.latencies.get((metric, f"{tail}_estimate"))
        measured = estimate or run.latencies.get((metric, tail))
        name = LATENCY_NAMES[metric]
        setting = f"{name.lower()}_{tail}_ms"
        # Every run has a latency, but only a system that reports its first token has the other two.
        if measured is None and fixed and metric != "end_to_end":
            message = f"the {tail} {name} was not measured, and has a bound of {bound:,g} ms"
            yield Departure("latency_not_measured", setting, None, bound, message, None)
        elif measured and (milliseconds := _milliseconds(measured)) > bound:
            what = f"the early-stopping estimate of the {tail} {name}" if estimate else f"the {tail} {name}"
            message = f"{what} is {milliseconds:,.2f} ms, over the bound of {bound:,g} ms"
            yield Departure("latency_bound_missed", setting, milliseconds, bound, message, measured)


def _own_limits(run: TimedRun) -> Iterator[Departure]:
    """LoadGen's verdict is on the limits that it was given, so with others it says nothing of the rules'."""
    bounds = fixed_bounds(run.benchmark, run.scenario) if run.is_closed else {}
    for metric, bound in bounds.items():
        limit = run.latencies.get((metric, "limit"))
        if limit and not math.isclose(own := _milliseconds(limit), bound):
            name = LATENCY_NAMES[metric]
            message = f"the {name} limit was set to {own:,.10g} ms, where the rules fix {bound:,g} ms"
            yield Departure("setting_differs", f"{name.lower()}_limit_ms", own, bound, message, limit)


def _equal_issue(run: TimedRun, rules: RunRules) -> Iterator[Departure]:
    """A run that ends within its first pass over the data set has left samples out, whatever it was set to."""
    if not rules.asks_equal_issue:
        return
    log, least = run.log, rules.min_distinct_samples
    if log.text(_EQUAL_ISSUE) in _OFF:
        message = "equal-issue mode was off, where the rules ask that every sample is issued equally often"
        yield Departure("setting_differs", "equal_issue", False, True, message, log.get(_EQUAL_ISSUE))
    issued = log.get("result_query_count" if _EQUAL_ISSUE in log else "n_samples_issued")
    if run.logged_scenario != "Offline" and least and issued and 0 < (count := issued.input_value or 0) < least:
        message = f"the run has {count:,.0f} queries, too few to issue each of the benchmark's {least:,} samples"
        yield Departure("setting_differs", "query_count", count, least, message, issued)


def _seeds(run: TimedRun, rules: RunRules) -> Iterator[Departure]:
    """Seeds are compared as text, since a float doesn't hold all of their digits."""
    logged = {name: value for key, name in _SEED_KEYS.items() if (value := run.log.get(key))}
    found = {name: text for name, value in logged.items() if (text := value.raw_text or "").isdigit()}
    wrong = [name for name, seed in found.items() if seed != rules.seeds.get(name, seed)]
    if not wrong:
        return
    if other_round := round_of_seeds(found):
        message = f"the random seeds are those of {other_round}, not of {run.round}"
    else:
        first = logged[wrong[0]]
        message = f"the random seeds are not those of {run.round}: {first.log_key} is {first.raw_text:.20}"
    yield Departure("setting_differs", "seeds", found, rules.seeds, message, logged[wrong[0]])


def _milliseconds(latency: Input) -> float:
    return (latency.input_value or 0) / 1e6
