import pytest

import inferledger
from inferledger.demo.logs import Run
from inferledger.errors import UsageError
from support import trees


class _Release:
    """One round's tables, without a dataset around them."""

    def __init__(self, tables):
        self.stored_names = list(tables)
        self.scan = lambda name: tables[name].lazy()


@pytest.fixture(scope="module")
def release():
    run = Run("Server", 8000, 311.25, latency_ms=2500, ttft_ms=2.5, tpot_ms=0.25, watts=10_400)
    return _Release(trees.curate(trees.result(trees.SERVER, run)))


@pytest.mark.parametrize(
    ("quoted", "column"),
    [
        ("2.5 million tokens/s", "score"),
        ("2.5M", "score"),
        ("2.49 Million Tokens per Second", "score"),
        ("2.5Mtok/s", "score"),
        ("311k tokens/s per GPU", "tokens_per_second_per_accelerator"),
        ("8 thousand queries/sec", "samples_per_second"),
        ("2.5 ms", "ttft_p99_ms"),
        ("2.5 seconds", "latency_p99_ms"),
        ("250 \N{MICRO SIGN}s", "tpot_p99_ms"),
        ("10.4 kW", "power_watts"),
        ("44.52%", "accuracy_value"),
        (2490000, "score"),
    ],
)
def test_magnitudes_and_units_count(release, quoted, column):
    assert inferledger.find_value(release, quoted)["column_name"][0] == column


@pytest.mark.parametrize("quoted", ["2.5 tokens/s", "2.5 million samples/s", "2.49M tokens/s per GPU"])
def test_the_same_digits_in_another_unit_are_no_match(release, quoted):
    assert inferledger.find_value(release, quoted).is_empty()


@pytest.mark.parametrize(
    ("quoted", "message"),
    [
        ("1.3x", "versus A B --claim"),
        ("30% faster", "versus A B --claim"),
        ("2.5 zillion tokens/s", "not understood"),
        ("2.5M tokens/hour", "not understood"),
        ("2,5 million", "not understood"),
        ("fast", "not a number"),
    ],
)
def test_what_is_not_understood_is_refused(release, quoted, message):
    with pytest.raises(UsageError, match=message):
        inferledger.find_value(release, quoted)


def test_a_run_is_listed_once_whatever_its_filings_and_columns():
    run, strict = Run("Server", 8000, 311.25), trees.SERVER.replace("-99/", "-99.9/")
    release = _Release(trees.curate(trees.result(trees.SERVER, run) | trees.result(strict, run)))
    (match,) = inferledger.find_value(release, "2.49M tokens/s").to_dicts()
    assert (match["result_id"], match["column_name"]) == (f"v6.0/{strict}", "score")
    assert (match["other_result_ids"], match["other_columns"]) == ([f"v6.0/{trees.SERVER}"], ["tokens_per_second"])
