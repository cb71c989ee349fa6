"""What a claim holds for: each qualifier of a result under its name, in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from inferledger.audit.lineage.trace import shown
from inferledger.derived.lanes import model_and_tier
from inferledger.schema import configuration, label_of

Row = Mapping[str, Any]

UNVERIFIED = "not verified by MLCommons"
NOT_STATED = "not stated"
OFFICIAL_STATUSES = {
    "matches": "The score is the one in the round's official table.",
    "differs": f"The round's official table gives another score, so this one is {UNVERIFIED}.",
    "absent": f"The round's official table doesn't list this result, so it counts as {UNVERIFIED}.",
    "no_table": "The repository has no official table, so the score is confirmed by the logs alone.",
}
_AVAILABILITY = {
    "available": "Available",
    "preview": "Preview: it could not yet be bought or rented",
    "rdi": "Research, development or internal: it is not offered to the public",
}
_TIES = {
    "target_rate": "the system's name, and the target rate that the log records too. A command line could still "
    "have overridden a setting",
    "readme": "the command in the result's README. The log can't confirm it",
    "name": "the system's name alone. It may be of another run, so none of its settings is used",
}
SCENARIO_MEANINGS = {
    "Offline": "all samples are sent at once, with no latency limit",
    "Server": "queries arrive at random, under a latency limit",
    "Interactive": "queries arrive at random, under a tighter latency limit than Server's",
    "SingleStream": "one query at a time",
    "MultiStream": "one query of several samples at a time",
}


def of_score(result: Row, accuracy: Sequence[Row]) -> dict[str, str]:
    model = f", run with the model {result['model_variant'] or result['model']}" if result["division"] == "open" else ""
    better = "higher" if result["higher_is_better"] else "lower"
    return {
        "Submitter": result["submitter"],
        "Round": result["round"],
        "Division": result["division"],
        "Availability": _AVAILABILITY.get(result["availability"], stated(result["declared_availability"])),
        "Benchmark": f"{result['benchmark']}{model}",
        "Accuracy target": _accuracy_target(result, accuracy),
        "Scenario": f"{result['scenario']}: {SCENARIO_MEANINGS.get(result['scenario'])}",
        "Score": f"{result['score_statistic']} in {result['score_unit']}; {better} is better".replace("_", " "),
        "Latency": _latency(result),
        "Declared precision": stated(result["declared_precision"]),
        "System": system_label(result),
        "Accelerator": result["accelerator"] or "none is named",
        "Accelerator count": f"{stated(result['accelerator_count'])} (nodes: {stated(result['node_count'])})",
        "Software": stated(result["software"]),
        "Generation length": _generation_length(result),
        "Public id": result["public_id"] or "none",
        "Official table": OFFICIAL_STATUSES.get(result["official_status"], NOT_STATED),
    }


def of_run(result: Row, *, configurations_were_read: bool) -> dict[str, str]:
    """What ran and how, beside what decides the score."""
    started = result["run_started_at"]
    unread = {"Batch size and parallelism": "not declared. They are only in the submitter's code, which is not read"}
    return {
        "Model": model_and_tier(result),
        "Weights": stated(result["weights"]),
        "Weight transformations": stated(result["weight_transformations"]),
        "Retrained": {True: "yes", False: "no", None: NOT_STATED}[result["is_retrained"]],
        "Input precision": stated(result["input_precision"]),
        "Engine": " ".join(filter(None, [result["engine"], result["engine_version"]])) or NOT_STATED,
        **({} if configurations_were_read else unread),
        "Started": f"{started:%Y-%m-%d %H:%M:%S} UTC, by the submitter's clock" if started else NOT_STATED,
        "Target load": stated(result["target_samples_per_second"], "samples/s"),
        "Minimum duration": stated(result["min_duration_ms"], "ms"),
        "LoadGen version": stated(result["loadgen_version"]),
    }


def of_configuration(result: Row) -> dict[str, str]:
    tie = {"Tied to the run by": _TIES.get(result["configuration_match"], "nothing: no configuration was found")}
    if result["configuration_match"] in (None, "name"):
        return tie
    settings = {label_of(column.name): stated(result[column.name]) for column in configuration.SETTINGS}
    return tie | {"Precision": stated(result["precision"])} | settings


def of_hardware(system: Row) -> dict[str, str]:
    """For a row of ``systems``."""
    return {
        "Power mode": system["power_mode"] or "no limit is stated",
        "Stated power of one accelerator": stated(system["accelerator_stated_watts"], "W"),
        "Interconnect": stated(system["accelerator_interconnect"]),
        "Link to the host": stated(system["host_interconnect"]),
        "Network": stated(system["host_networking"]),
        "Cooling": stated(system["cooling"]),
        "Host processor": stated(system["host_processor"]),
        "Host memory": stated(system["host_memory_gb"], "GB"),
    }


def stated(value: object, unit: str | None = None) -> str:
    return NOT_STATED if value is None else shown(value, unit)


def system_label(result: Row) -> str:
    name, system_id = result["system_name"], result["system_id"]
    return f"{name} ({system_id})" if name and name != system_id else str(system_id)


def _accuracy_target(result: Row, accuracy: Sequence[Row]) -> str:
    tier = f"{result['accuracy_tier']}% of the reference. " if result["accuracy_tier"] else ""
    bounds = [
        f"{row['metric']} at least {shown(row['at_least'])}"
        + (f" and at most {shown(row['at_most'])}" if row["at_most"] is not None else "")
        + f" (measured {shown(row['metric_value'])})"
        for row in accuracy
        if row["at_least"] is not None
    ]
    verdict = {True: "Met", False: "Missed", None: "Not established"}[result["meets_accuracy_target"]]
    return f"{tier}{verdict}" + (f": {'; '.join(bounds)}" if bounds else "")


def _latency(result: Row) -> str:
    parts = [
        f"p99 {label} {result[f'{name}_p99_ms']:,.1f} ms"
        + (f" (limit {shown(limit)} ms)" if (limit := result[f"{name}_limit_ms"]) else "")
        for name, label in (("ttft", "to first token"), ("tpot", "per output token"), ("latency", "end to end"))
        if result[f"{name}_p99_ms"] is not None
    ]
    return "; ".join(parts) or "not measured in this scenario"


def _generation_length(result: Row) -> str:
    lengths = {
        "measured_tokens_per_sample": "in the timed run",
        "tokens_per_sample": "in the accuracy run",
        "reference_tokens_per_sample": "for the reference",
    }
    parts = [f"{result[name]:,.2f} {where}" for name, where in lengths.items() if result[name] is not None]
    basis = {"constant": ". Tokens are a constant per sample", "harness_defined": ". Each harness defines its tokens"}
    return f"tokens per sample: {', '.join(parts)}{basis.get(result['token_basis'], '')}" if parts else "none is logged"
