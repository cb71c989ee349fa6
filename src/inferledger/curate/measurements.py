"""What a result's measurement files declare: its weights, what was done to them, and their types."""

from collections.abc import Callable

from inferledger.catalog.model_variants import change_named_in, change_stated_in, other_model_in
from inferledger.catalog.precision import known_precision, narrower_type_in, precision
from inferledger.catalog.spellings import is_placeholder, is_retrained
from inferledger.curate.draft import Derivation, Draft, Input, file_input
from inferledger.harness.records import Reading

_Files = list[tuple[str, dict[str, Reading]]]
_FIELDS_ON_WEIGHTS = ("starting_weights_filename", "weight_transformations", "retraining")


def _as_declared(text: str) -> str | None:
    return None if is_placeholder(text) else text


def _transformations(text: str) -> str | None:
    """Here "none" is an answer."""
    return text if text.lower() == "none" else _as_declared(text)


_COLUMNS: dict[str, tuple[str, Callable[[str], object]]] = {
    "weights": ("starting_weights_filename", _as_declared),
    "weight_transformations": ("weight_transformations", _transformations),
    "input_precision": ("input_data_types", known_precision),
    "is_retrained": ("retraining", is_retrained),
}


def add_measurements(draft: Draft) -> None:
    """A column stays null where two files disagree on it."""
    files = [(path, draft.read(path)) for path in draft.paths.measurements]
    for column, (field, read) in _COLUMNS.items():
        declared = _declared(files, field)
        values = {read(each.raw_text or "") for each in declared}
        if len(values) == 1 and (value := values.pop()) is not None:
            draft.cells[column] = value
            draft.traces[column] = Derivation(declared[:1])
    _add_precision(draft, declared_weight_types(draft))


def declared_weight_types(draft: Draft) -> list[Input]:
    return _declared([(path, draft.files.file(path).values) for path in draft.paths.measurements], "weight_data_types")


def _declared(files: _Files, field: str) -> list[Input]:
    return [file_input(field, path, values[field]) for path, values in files if field in values and values[field].text]


def _add_precision(draft: Draft, declared: list[Input]) -> None:
    if not declared:
        return
    first = declared[0]
    draft.cells["declared_precision"] = first.raw_text
    names = {precision(value.raw_text) for value in declared}
    if len(names) > 1:
        message = "the measurement files say " + " and ".join(sorted({str(value.raw_text) for value in declared}))
        draft.find("precision_conflict", message, first.path, first.line)
    elif name := names.pop():
        if contradiction := _narrower_weights(draft, name):
            message = f"weight_data_types is {first.raw_text}, but {contradiction}"
            draft.find("precision_conflict", message, first.path, first.line)
        else:
            draft.cells["precision"] = name
            draft.traces["precision"] = Derivation([first])


def _narrower_weights(draft: Draft, declared: str) -> str | None:
    """Where the result says that its weights have a narrower type than it declares."""
    texts = {
        "starting_weights_filename": draft.cells.get("weights"),
        "weight_transformations": draft.cells.get("weight_transformations"),
        "the model's directory": draft.directory.model,
    }
    for place, text in texts.items():
        if narrower := narrower_type_in(str(text or ""), declared):
            return f"{place} names {narrower} weights"
    return None


def add_model_variant(draft: Draft, system_id: str, model: str) -> None:
    """For an open result. A directory with a name of its own already says what ran, whatever it started from."""
    weights, transformations = (str(draft.cells.get(name, "")) for name in ("weights", "weight_transformations"))
    family, is_filed_as_reference = draft.benchmark.family, draft.is_filed_as_reference
    if is_filed_as_reference and (other := other_model_in(weights, family)):
        variant, evidence = other, draft.traces["weights"]
    elif (change := change_named_in(system_id)) and change.lower() not in model.lower():
        variant = f"{family if is_filed_as_reference else model.strip()} {change}"
        evidence = Derivation([Input("column", "system_id", None)])
    elif is_filed_as_reference and (change := change_named_in(transformations)):
        variant, evidence = f"{family} with {change.lower()}", draft.traces["weight_transformations"]
    else:
        return
    draft.cells["model_variant"] = variant
    draft.traces["model_variant"] = evidence


def report_change_in_notes(draft: Draft) -> None:
    """For an open result. Prose gives a variant no name, and a system's notes may be of another of its benchmarks."""
    if not draft.is_filed_as_reference or draft.cells.get("model_variant") or draft.cells.get("is_retrained"):
        return
    for path in (*draft.paths.measurements, draft.paths.system):
        for field, reading in draft.files.file(path).values.items():
            is_of_weights = field in _FIELDS_ON_WEIGHTS
            if not is_of_weights and not field.endswith("notes"):
                continue
            if words := change_stated_in(reading.text or "", is_of_weights=is_of_weights):
                message = f"it is filed under the reference model's name, but {field} says {words!r}"
                draft.find("model_doubtful", message, path, reading.line)
                return
