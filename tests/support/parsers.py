"""Every parser, with a sample that it reads. The property tests and the fuzzer share them."""

import json
from datetime import timedelta
from functools import partial

from inferledger.curate.parsing import accuracy_labels
from inferledger.demo.logs import Run, detail_log, llama_accuracy, power_log, summary_log, system_file
from inferledger.harness.accuracy_text import parse_accuracy
from inferledger.harness.compliance import parse_verification
from inferledger.harness.descriptions import parse_description
from inferledger.harness.endpoints import parse_accuracy_results, parse_audit, parse_result_summary
from inferledger.harness.loadgen_detail import parse_detail
from inferledger.harness.loadgen_summary import parse_summary
from inferledger.harness.official_table import parse_csv_table, parse_json_table
from inferledger.harness.power import Window, parse_power, to_time
from support.trees import OFFLINE, endpoints_accuracy, endpoints_summary

_RUN = Run("Server", 90, 290)
_BEGIN = to_time(power_log(1).split(",")[1]) + timedelta(seconds=3)

PARSERS = {
    "summary": (parse_summary, summary_log(_RUN)),
    "detail": (parse_detail, detail_log(_RUN)),
    "accuracy": (partial(parse_accuracy, labels=accuracy_labels()), llama_accuracy(290)),
    "description": (parse_description, system_file("Acme", "Widget", 8)),
    "endpoints_summary": (parse_result_summary, endpoints_summary()),
    "endpoints_accuracy": (parse_accuracy_results, endpoints_accuracy(81.5)),
    "endpoints_audit": (parse_audit, json.dumps({"test": "output_caching_test", "passed": True}, indent=1)),
    "verification": (parse_verification, "EOS check pass: True\nTEST PASS\n"),
    "json_table": (parse_json_table, json.dumps([{"Location": OFFLINE, "Result": 5.5}], indent=1)),
    "csv_table": (parse_csv_table, f"Location,Result,Units\n{OFFLINE},5.5,Tokens/s\n"),
    "power": (
        partial(parse_power, windows=[Window(_BEGIN, _BEGIN + timedelta(seconds=9), True)]),
        power_log(500)[:900],
    ),
}


def readings(parsed):
    return [*parsed.values.values(), *(reading for row in parsed.rows for reading in row.values())]


def check_is_storable(parsed, data):
    """What holds for any bytes at all: lines exist, and text can go into Parquet and a warehouse."""
    last_line = data.count(b"\n") + 1
    for reading in readings(parsed):
        assert 1 <= reading.line <= (reading.line_end or reading.line) <= last_line
        assert b"\0" not in (reading.key + reading.text).encode()
    for problem in parsed.problems:
        assert problem.line is None or 1 <= problem.line <= last_line
        assert b"\0" not in problem.message.encode()
