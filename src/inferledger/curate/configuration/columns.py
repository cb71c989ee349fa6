"""Putting a run's configuration into its draft. Where it contradicts what the submitter declared, it wins."""

import re
from collections.abc import Sequence

from inferledger.catalog.configurations import evidence_against, forms
from inferledger.catalog.model_variants import change_named_in
from inferledger.catalog.precision import narrower_type_in, precision
from inferledger.curate.configuration.meaning import MODEL, Stated, weights_precision
from inferledger.curate.configuration.reading import Reader
from inferledger.curate.configuration.tie import Tie, find_tie
from inferledger.curate.configuration_paths import ConfigurationFiles, benchmark_folder
from inferledger.curate.draft import Derivation, Draft, Input, SharedPart
from inferledger.curate.measurements import declared_weight_types
from inferledger.curate.parsed_round import ParsedRound
from inferledger.curate.result import add_lane
from inferledger.harness.records import to_number
from inferledger.harness.settings import Setting, Settings
from inferledger.schema import configuration

_ENGINE_COLUMNS = ("engine", "engine_version")


def add_configurations(drafts: Sequence[Draft], files: ParsedRound) -> list[tuple[Draft, Settings]]:
    """For drafts that their systems have described. It returns each with all the settings of its run."""
    reader = Reader(files)
    return [(draft, _add_configuration(draft, reader)) for draft in drafts]


def _add_configuration(draft: Draft, reader: Reader) -> Settings:
    if links := draft.files.layout.links.get(draft.paths.directory):
        _add_path(draft, "instructions_path", links.instructions)
        _add_path(draft, "code_path", links.code)
        if links.code and (evidence := evidence_against(draft.result_id, "precision")):
            _withdraw_precision(draft, evidence, links.code)
    files = draft.files.layout.configurations.get(draft.paths.directory)
    if files is None:
        return {}
    tie = find_tie(draft, files, reader)
    if tie:
        _add_tie(draft, tie)
    if tie and tie.settings:
        _add_settings(draft, tie.described)
        _settle_engine(draft, tie.described.get("engine"))
        _settle_precision(draft, tie.described.get("precision"))
        _settle_model(draft, tie.described.get(MODEL))
    else:
        _doubt_precision(draft, files, reader)
    for path, problem in reader.problems(files):
        draft.find(problem.code, problem.message, path, problem.line)
    return tie.settings if tie else {}


def _input(name: str, setting: Setting, note: str | None = None, *, is_number: bool = False) -> Input:
    number = to_number(str(setting.value)) if is_number else None
    if is_number and number != to_number(setting.text):
        note = "worked out from the text"
    return Input("file", name, number, setting.text, setting.path, setting.line, setting.line_end, setting.key, note)


def _set(draft: Draft, column: str, stated: Stated, note: str | None = None) -> None:
    is_number = type(stated.value) is int
    draft.traces[column] = Derivation([_input(stated.name, stated.setting, note, is_number=is_number)])
    if not is_number:
        draft.cells[column] = stated.value


def _add_path(draft: Draft, column: str, path: str | None) -> None:
    if path:
        draft.cells[column] = path
        draft.traces[column] = Derivation(
            [Input("column", "result_dir", None, note="found in the tree by the names in")]
        )


def _add_tie(draft: Draft, tie: Tie) -> None:
    if tie.evidence is None:
        inputs = [Input("column", "system_id", None, note="the file is for a system with the name in")]
    elif tie.match == "readme":
        inputs = [_input(*tie.evidence)]
        _add_path(draft, "code_path", benchmark_folder(tie.path, draft.benchmark.family))
    else:
        inputs = [_input(*tie.evidence, is_number=True), *draft.traces["target_samples_per_second"].inputs]
    draft.cells |= {"configuration_path": tie.path, "configuration_match": tie.match}
    draft.traces |= dict.fromkeys(("configuration_path", "configuration_match"), Derivation(inputs))


def _add_settings(draft: Draft, described: dict[str, Stated]) -> None:
    for column in configuration.SETTINGS:
        if column.name in described:
            _set(draft, column.name, described[column.name])
    # On several nodes, the engines are often started by scripts, which can part the workers without a word here.
    nodes = draft.shared.traces.get("node_count")
    is_one_node = nodes is not None and nodes.inputs[0].input_value == 1
    if "is_disaggregated" not in described and "engine" in described and "batch_size" in described and is_one_node:
        note = "the configuration has one kind of worker, on one node"
        _set(draft, "is_disaggregated", described["batch_size"]._replace(value=False), note)


def _settle_engine(draft: Draft, configured: Stated | None) -> None:
    declared = draft.cells.get("engine")
    if configured is None or configured.value == declared:
        return
    if declared:
        _report_overruled(
            draft, f"the system's file names {declared}, but {configured.value} is configured", configured
        )
    traces = {column: trace for column, trace in draft.shared.traces.items() if column not in _ENGINE_COLUMNS}
    draft.shared = SharedPart(draft.shared.cells, traces)
    draft.cells["engine_version"] = None
    _set(draft, "engine", configured)


def _settle_precision(draft: Draft, configured: Stated | None) -> None:
    declared_text = draft.cells.get("declared_precision")
    declared = precision(str(declared_text or ""))
    if configured is None or (draft.cells.get("precision") and _is_among(str(configured.value), declared)):
        return
    weights = str(draft.cells.get("weights", ""))
    if narrower_type_in(weights, str(configured.value)):
        return
    if declared and not _is_among(str(configured.value), declared):
        message = f"weight_data_types is {declared_text}, but {configured.value} is configured"
        _report_overruled(draft, message, configured)
    draft.cells["precision"] = configured.value
    inputs = [_input(configured.name, configured.setting), *declared_weight_types(draft)[:1]]
    draft.traces["precision"] = Derivation(inputs)


def _is_among(configured: str, declared: str | None) -> bool:
    """A configuration says ``fp4`` for what a declaration may call ``nvfp4`` or ``mxfp4``."""
    return any(part.endswith(configured) or configured.endswith(part) for part in re.findall(r"\w+", declared or ""))


def _doubt_precision(draft: Draft, files: ConfigurationFiles, reader: Reader) -> None:
    """The harness writes one declaration whatever ran, so an untied run's is no better than the tied runs'."""
    declared = draft.cells.get("precision")
    is_marked = re.search(forms().layout.harness_mark, draft.directory.system_id.lower())
    if not declared or not (is_marked or draft.cells.get("configuration_path")):
        return
    first = None
    for candidate in reader.candidates(files):
        configured = weights_precision(candidate.settings, draft.benchmark.family)
        if configured and _is_among(str(configured.value), str(declared)):
            return
        first = first or configured
    if first:
        reason = f"no configuration of the benchmark has that, and this one has {first.value}"
        _withdraw_precision(draft, reason, first.setting.path, first.setting.line)


def _withdraw_precision(draft: Draft, reason: str, path: str, line: int | None = None) -> None:
    if declared := draft.cells.pop("precision", None):
        del draft.traces["precision"]
        draft.find("precision_doubtful", f"weight_data_types is {declared}, but {reason}", path, line)


def _settle_model(draft: Draft, weights: Stated | None) -> None:
    """A directory with a name of its own already says what ran."""
    if weights is None or not draft.is_filed_as_reference or draft.cells.get("model_variant"):
        return
    change = next((folder for folder in str(weights.value).split("/") if change_named_in(folder)), None)
    if change is None:
        return
    message = f"it is filed under the reference model's name, but the configured weights are {change}"
    if draft.cells["division"] == "open":
        _report_overruled(draft, message, weights)
        _set(draft, "model_variant", weights._replace(value=f"{draft.benchmark.family} {change}"))
        add_lane(draft)
    else:
        draft.find("model_doubtful", message, weights.setting.path, weights.setting.line)


def _report_overruled(draft: Draft, message: str, configured: Stated) -> None:
    draft.find("declaration_overruled", message, configured.setting.path, configured.setting.line)
