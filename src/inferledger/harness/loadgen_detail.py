"""LoadGen's ``mlperf_log_detail.txt`` from v1.0 on: one ``:::MLLOG`` JSON record a line."""

import re
import sys
from functools import lru_cache

import msgspec

from inferledger import limits
from inferledger.harness.json_lines import Node, read_json
from inferledger.harness.records import Parsed, Problem, Reading, record, to_number
from inferledger.harness.text import decode, parser, too_many_problems

_MARKER = b":::MLLOG "
_ANY_MARKER = re.compile(rb":::MLLOG\b", re.IGNORECASE)
_KEY = re.compile(rb'"key"\s*:\s*"([^"]{1,100})"', re.IGNORECASE)
_NOT_FINITE = re.compile(rb'(?<="value": )-?(?:nan|inf)[\w()]*', re.IGNORECASE)
"""As C++ prints them, which is not JSON."""
_LONGEST_RECORD = 1500
"""Only lists of sample ids, file hashes and messages are longer. They are most of the bytes."""
_OUTCOME = re.compile(r"(?:result|early_stopping_latency)_[\w.]+(?<!_met)(?<!_queries)")
_SETTINGS = frozenset(
    {
        "loadgen_version",
        "test_datetime",
        "effective_scenario",
        "effective_test_mode",
        "effective_target_qps",
        "effective_min_duration_ms",
        "effective_performance_issue_same",
        "effective_performance_issue_unique",
        "effective_performance_sample_count",
        "effective_min_query_count",
        "effective_qsl_rng_seed",
        "effective_sample_index_rng_seed",
        "effective_schedule_rng_seed",
        "effective_sample_concatenate_permutation",
        "effective_target_latency_percentile",
        "early_stopping_met",
        "early_stopping_result",
        "early_stopping_ttft_result",
        "early_stopping_tpot_result",
        "result_perf_constraints_met",
        "requested_test_mode",
        "result_min_duration_met",
        "result_min_queries_met",
        "effective_samples_per_query",
        "effective_target_latency_ns",
        "requested_scenario",
        "requested_server_ttft_latency",
        "requested_server_tpot_latency",
        "generated_query_count",
        "generated_samples_per_query",
        "power_begin",
        "power_end",
    }
)


FIRST_ERROR = "first_error"
"""The name of the first error that a log reports, whatever its key."""
SEVERAL_RUNS = "log_of_several_runs"
"""The code of the problem of a file in which one run follows another."""
_ONCE_IN_A_RUN = ("test_datetime", "result_validity")


class _Metadata(msgspec.Struct, frozen=True, gc=False):
    is_error: bool = False


class _Record(msgspec.Struct, gc=False):
    key: str
    value: msgspec.Raw
    metadata: _Metadata = _Metadata()


_decode_record = msgspec.json.Decoder(_Record).decode


@lru_cache(maxsize=1024)
def _wanted_name(key: str) -> str | None:
    name = key.strip().lower()
    return name if _OUTCOME.fullmatch(name) or name in _SETTINGS else None


@parser
def parse_detail(data: bytes) -> Parsed:
    """The results, and the settings needed to read them. A broken record costs only itself."""
    values: dict[str, Reading] = {}
    problems: list[Problem] = []
    find, size = data.find, len(data)
    end, line = -1, 0
    while (start := end + 1) < size:
        line += 1
        if (end := find(b"\n", start)) < 0:
            end = size
        if end - start > _LONGEST_RECORD and _is_bulk(data, start, end):
            continue
        try:
            if not data.startswith(_MARKER, start):
                raise ValueError
            entry = _decode_record(data[start + len(_MARKER) : end])
            if entry.metadata.is_error:
                values.setdefault(FIRST_ERROR, Reading(entry.key, str(entry.value, "utf-8").strip('" '), line))
            if not (name := _wanted_name(entry.key)):
                continue
            text = str(entry.value, "utf-8").strip('" ')
            record_of_run(values, problems, name, Reading(sys.intern(entry.key.strip()), text, line, to_number(text)))
        except (ValueError, RecursionError, msgspec.DecodeError):
            _read_irregular(data[start:end], line, values, problems, is_last=end == size)
            if len(problems) > limits.MAX_PROBLEMS:
                return too_many_problems(line)
    return as_one_run(values, problems)


def record_of_run(values: dict[str, Reading], problems: list[Problem], name: str, reading: Reading) -> None:
    """Keep a value, and notice where it shows that another run follows the first."""
    if name in _ONCE_IN_A_RUN and name in values:
        message = f"the file holds more than one run ({reading.key} is on lines {values[name].line} and {reading.line})"
        problems.append(Problem(SEVERAL_RUNS, message, reading.line))
    record(values, problems, name, reading)


def as_one_run(values: dict[str, Reading], problems: list[Problem]) -> Parsed:
    """A file of several runs gives no value, since one run's settings would pass for another's."""
    several = [problem for problem in problems if problem.code == SEVERAL_RUNS]
    return Parsed(problems=several[:1]) if several else Parsed(values, problems)


def _is_bulk(data: bytes, start: int, end: int) -> bool:
    """Whether a long line is one whole record that we have no use for, judged by its ends."""
    key = _KEY.search(data, start, start + 130)
    return (
        key is not None
        and not _wanted_name(decode(key[1]))
        and data[end - 20 : end].rstrip().endswith(b"}}")
        and (key[1].startswith((b"loaded_qsl_set", b"loadgen_file_sha1")) or data.find(b"\\", start, end) < 0)
    )


def _read_irregular(
    text: bytes, line: int, values: dict[str, Reading], problems: list[Problem], *, is_last: bool
) -> None:
    """Records behind console text, in another letter case, holding NaN, or broken."""
    for part in _ANY_MARKER.split(text, maxsplit=50)[1:]:
        node, trouble = read_json(_NOT_FINITE.sub(rb'"\g<0>"', part))
        members = node.members if node else {}
        key = members["key"].reading() if "key" in members else None
        if key is None or "value" not in members:
            named = _KEY.search(part[:130])
            what = f"the {decode(named[1])} record" if named else "a record"
            if is_last:
                problems.append(Problem("log_truncated", f"the log ends in the middle of {what}", line))
            else:
                cause = trouble[0].message.replace("of the file", "of the line") if trouble else "no key and value"
                problems.append(Problem("log_record_invalid", f"{what} is skipped ({cause})", line))
        elif (name := _wanted_name(key.text)) and (reading := members["value"].reading(key.text)):
            record_of_run(values, problems, name, msgspec.structs.replace(reading, line=line))
        elif _is_error(members) and (reading := members["value"].reading(key.text)):
            values.setdefault(FIRST_ERROR, msgspec.structs.replace(reading, line=line))


def _is_error(members: dict[str, Node]) -> bool:
    flag = members["metadata"].members.get("is_error") if "metadata" in members else None
    return flag is not None and str(flag.content).lower() == "true"
