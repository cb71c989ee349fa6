import pytest

from inferledger import limits
from inferledger.demo.logs import Run, detail_log, summary_log
from inferledger.harness.loadgen_detail import parse_detail
from inferledger.harness.loadgen_summary import parse_summary

REST = '"time_ms": 1.0, "metadata": {"is_error": false}}\n'


def mllog(key, value):
    return f':::MLLOG {{"key": "{key}", "value": {value}, {REST}'


def numbers(parsed):
    return {name: reading.number for name, reading in parsed.values.items()}


def problems(parsed):
    return [(problem.code, problem.line) for problem in parsed.problems]


@pytest.mark.parametrize("scenario", ["Offline", "Server", "SingleStream", "MultiStream"])
def test_summary_values_take_the_detail_logs_names(scenario):
    run = Run(scenario, 123.456, 290)
    summary, detail = parse_summary(summary_log(run).encode()), parse_detail(detail_log(run).encode())
    assert len(summary.values) > 10
    assert numbers(summary).items() <= numbers(detail).items()


def test_scientific_notation():
    parsed = parse_summary(b"Tokens per second: 1.04211e+06\n")
    assert parsed.values["result_tokens_per_second"].number == 1042110


def test_old_multistream_summary_keeps_queries_and_samples_apart():
    text = (
        "50.00 percentile : 1\n"
        'Per-query latency:  "target_ns" : 5\n99.00 percentile latency (ns) : 40\n'
        "Per-sample latency:\n99.00 percentile latency (ns) : 30\n"
    )
    assert numbers(parse_summary(text.encode())) == {
        "result_99.00_percentile_per_query_latency_ns": 40,
        "result_99.00_percentile_latency_ns": 30,
    }


def test_a_bare_cr_starts_no_new_line():
    parsed = parse_summary(b"10%\r50%\r100%\nbar\rSamples per second: 5\n")
    assert parsed.values["result_samples_per_second"].line == 2


def test_a_file_with_only_cr_line_ends_is_one_line():
    parsed = parse_summary(b"Scenario : Offline\rSamples per second: 5\r")
    assert [(value.text, value.line) for value in parsed.values.values()] == [("Offline", 1), ("5", 1)]


def test_a_summary_cut_within_a_number_gives_no_number():
    parsed = parse_summary(b"Scenario : Offline\nSamples per second: 12")
    assert "result_samples_per_second" not in parsed.values
    assert problems(parsed) == [("log_truncated", 2)]


@pytest.mark.parametrize("text", ["nan", "-nan", "inf", "1,5", "1_000", "12 apples", "1e999", "\u0661\u0662", ""])
def test_what_is_not_plainly_a_number_is_not_one(text):
    assert numbers(parse_summary(f"Samples per second: {text}\n".encode())) == {"result_samples_per_second": None}


def test_a_record_split_by_a_newline_costs_only_itself():
    text = mllog("result_a", 1) + mllog("generic_message", '"first\nsecond"') + mllog("result_b", 2)
    parsed = parse_detail(text.encode())
    assert {name: (value.number, value.line) for name, value in parsed.values.items()} == {
        "result_a": (1, 1),
        "result_b": (2, 4),
    }
    assert problems(parsed) == [("log_record_invalid", 2)]


@pytest.mark.parametrize("padding", [0, 3000])
def test_a_record_with_windows_backslashes_costs_only_itself(padding):
    text = mllog("loadgen_git_status_message", '"C:\\Users\\me' + " " * padding + '"') + mllog("result_b", 2)
    parsed = parse_detail(text.encode())
    assert numbers(parsed) == {"result_b": 2}
    assert problems(parsed) == [("log_record_invalid", 1)]


def test_a_detail_log_cut_within_a_record_gives_no_number():
    parsed = parse_detail((mllog("result_a", 1) + mllog("result_b", 123456))[: -len(REST) - 4].encode())
    assert numbers(parsed) == {"result_a": 1}
    assert problems(parsed) == [("log_truncated", 2)]


@pytest.mark.parametrize("value", ["nan", "NaN", "-nan", "inf"])
def test_nan_in_a_record_is_kept_as_text(value):
    reading = parse_detail(mllog("result_a", value).encode()).values["result_a"]
    assert (reading.text, reading.number) == (value, None)


def test_two_runs_in_one_log_give_no_number():
    parsed = parse_detail((mllog("result_a", 1) + mllog("result_a", 2)).encode())
    assert numbers(parsed) == {"result_a": None}
    assert problems(parsed) == [("value_repeated", 2)]


def test_a_list_of_tens_of_megabytes_is_stepped_over():
    text = mllog("loaded_qsl_set", "[" + "123456," * 5_000_000 + "1]") + mllog("result_a", 1)
    parsed = parse_detail(text.encode())
    assert (parsed.values["result_a"].line, parsed.problems) == (2, [])


def test_a_line_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 200)
    parsed = parse_detail((mllog("result_a", 1) * 3 + "x" * 201 + "\n").encode())
    assert (parsed.values, problems(parsed)) == ({}, [("limit_exceeded", 4)])


def test_a_log_of_nothing_but_broken_records_gives_few_problems():
    parsed = parse_detail(b":::MLLOG {oops\n" * 500)
    assert len(parsed.problems) == 21
    assert "480 more" in parsed.problems[-1].message
