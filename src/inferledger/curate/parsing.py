"""Handing each distinct blob of a round to the parser for its role."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import partial

from inferledger import limits
from inferledger.catalog.accuracy import metrics
from inferledger.catalog.rounds import round_rules
from inferledger.curate.layout import Layout, Role
from inferledger.curate.parsed_round import Content, ParsedRound
from inferledger.curate.power import power_windows
from inferledger.harness.accuracy_text import Label, Labels, parse_accuracy
from inferledger.harness.compliance import parse_verification
from inferledger.harness.curve_files import parse_nested_json, parse_nested_yaml
from inferledger.harness.descriptions import parse_description
from inferledger.harness.endpoints import parse_accuracy_results, parse_audit, parse_result_summary
from inferledger.harness.loadgen_detail import parse_detail
from inferledger.harness.loadgen_free_text import parse_free_text_detail
from inferledger.harness.loadgen_summary import parse_summary
from inferledger.harness.official_table import parse_csv_table, parse_json_table
from inferledger.harness.power import Window, parse_power
from inferledger.harness.records import Parsed
from inferledger.harness.settings import keep_text
from inferledger.harness.text import refused
from inferledger.sources import Blob

BlobReader = Callable[[Collection[str]], Iterable[Blob]]
_ParsersByBlob = dict[str, dict[Role, Callable[[bytes], Parsed]]]


def accuracy_labels() -> Labels:
    return Labels(Label(name, label.text, label.context) for name, m in metrics().items() for label in m.labels)


def _parsers() -> dict[Role, Callable[[bytes], Parsed]]:
    return {
        "summary_log": parse_summary,
        "detail_log": parse_detail,
        "free_text_log": parse_free_text_detail,
        "endpoints_summary": parse_result_summary,
        "accuracy": partial(parse_accuracy, labels=accuracy_labels()),
        "endpoints_accuracy": parse_accuracy_results,
        "endpoints_audit": parse_audit,
        "power_clock": partial(parse_description, names=frozenset({"timezone"})),
        "compliance": parse_verification,
        "system": parse_description,
        "measurements": parse_description,
        "model_mapping": parse_description,
        "official_json": parse_json_table,
        "official_csv": parse_csv_table,
        "configuration": keep_text,
        "instructions": keep_text,
        "curve_point": parse_nested_yaml,
        "curve_summary": parse_result_summary,
        "curve_system": parse_nested_json,
        "curve_accuracy": parse_nested_json,
        "curve_power": parse_nested_json,
        "curve_older_format": partial(parse_description, names=frozenset()),
    }


def parse_layout(layout: Layout, blob_ids: dict[str, str], read: BlobReader) -> ParsedRound:
    """Every file that can be parsed by itself, which is all but a round's power readings."""
    files = ParsedRound(layout, blob_ids)
    parsers = _parsers()
    wanted: _ParsersByBlob = defaultdict(dict)
    for path, role in layout.roles.items():
        if role != "power_readings":
            wanted[blob_ids[path]][role] = parsers[role]
    _parse_blobs(files, wanted, read)
    return files


def parse_round(round_name: str, layout: Layout, blob_ids: dict[str, str], read: BlobReader) -> ParsedRound:
    """Power readings come last, because the logs say which stretch of them to sum."""
    files = parse_layout(layout, blob_ids, read)
    rules = round_rules(round_name)
    windows: dict[str, set[Window]] = defaultdict(set)
    for result in layout.results:
        if result.power_readings:
            windows[blob_ids[result.power_readings]].update(power_windows(result, files, rules))
    wanted: _ParsersByBlob
    wanted = {blob: {"power_readings": partial(parse_power, windows=sorted(each))} for blob, each in windows.items()}
    _parse_blobs(files, wanted, read)
    return files


def _parse_blobs(files: ParsedRound, wanted: _ParsersByBlob, read: BlobReader) -> None:
    for blob in read(wanted.keys()):
        if blob.data is not None:
            files.contents[blob.id] = Content(hashlib.sha256(blob.data).hexdigest(), blob.size)
        for role, parse in wanted[blob.id].items():
            files.parsed.setdefault(role, {})[blob.id] = _parse(blob, role, parse)


def _most_bytes(role: Role) -> int:
    if role in ("detail_log", "free_text_log", "power_readings"):
        return limits.MAX_FILE_BYTES
    if role in ("configuration", "instructions", "curve_point"):
        return limits.MAX_CONFIGURATION_BYTES
    return limits.MAX_TABLE_BYTES if role in ("official_json", "official_csv") else limits.MAX_SMALL_FILE_BYTES


def _parse(blob: Blob, role: Role, parse: Callable[[bytes], Parsed]) -> Parsed:
    most = _most_bytes(role)
    if blob.size > most:
        return refused("limit_exceeded", f"the file has {blob.size:,} bytes; the limit is {most:,}")
    if blob.data is None:
        return refused("file_unavailable", "the source lists the file but doesn't hold its content")
    return parse(blob.data)
