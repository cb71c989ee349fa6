"""A result's accuracy metrics against its round's bounds."""

from inferledger.catalog.accuracy import metric
from inferledger.curate.draft import Derivation, Draft, Input, file_input
from inferledger.harness.accuracy_text import unfinished
from inferledger.harness.records import Reading

_LENGTH = "TOKENS_PER_SAMPLE"
_SAMPLES = "samples"


def add_accuracy(draft: Draft) -> None:
    benchmark = draft.benchmark
    names = list(dict.fromkeys([*benchmark.facts.metrics, *benchmark.bounds]))
    path = draft.paths.endpoints_accuracy or draft.paths.accuracy
    if draft.paths.endpoints_accuracy:
        readings = _endpoints_readings(draft.read(path), names)
    else:
        readings = _text_readings(draft, names)
    values = {
        name: value
        for name in dict.fromkeys([*names, _LENGTH, _SAMPLES])
        if name in readings
        if draft.usable(value := file_input(name, path, readings[name]), may_be_zero=name not in (_LENGTH, _SAMPLES))
    }

    verdicts = [_add_metric(draft, name, values[name], name == names[0]) for name in names if name in values]
    missing = [name for name in benchmark.bounds if name not in values]
    if path is None:
        draft.find("accuracy_missing", "the result has no accuracy file")
    elif missing:
        draft.find("accuracy_missing", f"the file gives no {', '.join(missing)}", path)
    if False in verdicts or (benchmark.bounds and not missing):
        draft.cells["meets_accuracy_target"] = False not in verdicts

    if length := values.get(_LENGTH):
        draft.traces["tokens_per_sample"] = Derivation([length])
    if scored := values.get(_SAMPLES):
        draft.trace_count("accuracy_sample_count", Derivation([scored]))
        if (scored.input_value or 0) < (full := _data_set_size(draft) or 0):
            message = f"the accuracy run scored {scored.raw_text} samples of {full}"
            draft.find("accuracy_few_samples", message, path, scored.line)


def _data_set_size(draft: Draft) -> int | None:
    facts = draft.benchmark.facts
    return facts.accuracy_samples_in.get(draft.scenario, facts.accuracy_samples)


def _text_readings(draft: Draft, names: list[str]) -> dict[str, Reading]:
    """Many files end in ``total=50000`` with no newline. That count is whole if it is the data set's size."""
    last = draft.files.file(draft.paths.accuracy).values.get(unfinished(_SAMPLES))
    if last and last.number == _data_set_size(draft):
        return {_SAMPLES: last} | draft.read(draft.paths.accuracy, {*names, _LENGTH})
    return draft.read(draft.paths.accuracy, {*names, _LENGTH, _SAMPLES})


def _endpoints_readings(entry: dict[str, Reading], names: list[str]) -> dict[str, Reading]:
    """``score`` is the headline metric, or an object of metrics under the names that accuracy.txt uses."""
    found = {
        name: entry[key]
        for name in names
        for label in metric(name).labels
        if (key := f"score.{label.text.lower()}") in entry
    }
    wanted = {_LENGTH: "output_sequence_lengths.avg", _SAMPLES: "total_samples"} | dict.fromkeys(names[:1], "score")
    return {name: entry[key] for name, key in wanted.items() if key in entry} | found


def _add_metric(draft: Draft, name: str, value: Input, is_headline: bool) -> bool | None:
    number = value.input_value or 0.0
    is_fraction = bool(draft.paths.endpoints_accuracy) and metric(name).percent and number <= 1
    if is_fraction:
        number *= 100
    if is_headline:
        draft.cells["accuracy_metric"] = name
        draft.traces["accuracy_value"] = Derivation([value], f'"{name}" * 100' if is_fraction else None)
    low = high = meets = None
    if bound := draft.benchmark.bounds.get(name):
        low, high = bound.only.get(draft.scenario, bound.at_least), bound.at_most
        meets = low <= number and (high is None or number <= high)
        if not meets and draft.is_closed:
            side = f"under {low}" if number < low else f"over {high}"
            draft.find("accuracy_bound_missed", f"{name} is {number:.10g}, {side}", value.path, value.line)
    row = (draft.result_id, name, number, low, high, meets, value.log_key, value.raw_text, value.path, value.line)
    draft.rows["accuracy"].append(row)
    return meets
