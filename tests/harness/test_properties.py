import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.parsers import PARSERS, check_is_storable, readings

quick = settings(max_examples=120, derandomize=True, deadline=None, database=None)
each_parser = pytest.mark.parametrize("name", PARSERS)
FRAGMENTS = [
    b"\n",
    b"\r",
    b"\0",
    b'"',
    b"\\",
    b"{",
    b"[",
    b",",
    b":",
    b"\xff\xfe",
    b"nan",
    b"-",
    b"e9",
    b"\\u0000",
    b" ",
]
edits = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(FRAGMENTS) | st.binary(max_size=4)), max_size=6
)


def edited(sample, changes):
    data = sample.encode()
    for where, removed, inserted in changes:
        position = int(where * len(data))
        data = data[:position] + inserted + data[position + removed :]
    return data


@each_parser
@quick
@given(data=st.binary(max_size=300))
def test_parsers_never_raise_on_any_bytes(name, data):
    check_is_storable(PARSERS[name][0](data), data)


@each_parser
@quick
@given(changes=edits)
def test_parsers_never_raise_on_a_damaged_file(name, changes):
    parse, sample = PARSERS[name]
    data = edited(sample, changes)
    check_is_storable(parse(data), data)


@pytest.mark.parametrize("name", sorted(PARSERS.keys() - {"power"}))
@quick
@given(changes=edits)
def test_line_numbers_point_at_the_value(name, changes):
    parse, sample = PARSERS[name]
    data = edited(sample, changes)
    lines = data.replace(b"\0", b"").split(b"\n")
    for reading in readings(parse(data)):
        place = b"\n".join(lines[reading.line - 1 : reading.line_end or reading.line])
        if reading.number is not None and b"\\" not in place and not (name == "csv_table" and b'"' in place):
            assert reading.text.encode() in place or not reading.text.isascii()


@each_parser
def test_the_samples_are_read(name):
    parse, sample = PARSERS[name]
    parsed = parse(sample.encode())
    assert readings(parsed)
    assert not parsed.problems


@pytest.mark.parametrize("name", sorted(PARSERS.keys() - {"power"}))
def test_a_file_cut_anywhere_never_gives_another_number(name):
    parse, sample = PARSERS[name]
    whole = {(reading.key, reading.line): reading.number for reading in readings(parse(sample.encode()))}
    for length in range(0, len(sample), 1 + len(sample) // 700):
        for value_name, reading in parse(sample[:length].encode()).values.items():
            assert "unfinished" in value_name or reading.number == whole[reading.key, reading.line]
