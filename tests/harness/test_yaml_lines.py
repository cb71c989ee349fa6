import pytest
from hypothesis import given
from hypothesis import strategies as st

from inferledger import limits
from inferledger.harness.yaml_lines import read_yaml


def scalars(text):
    node, problems = read_yaml(text.encode())
    assert not problems
    return {name: (value.text, value.line) for name, value in node.scalars().items()}


def test_each_value_has_its_spelling_and_line():
    text = "# a title\nEngine:\n  batch: 64  # tuned\n\n  dtype: 'fp8'\n  off: null\n  word: 'null'\nrate: 1.50\n"
    assert scalars(text) == {
        "engine.batch": ("64", 3),
        "engine.dtype": ("fp8", 5),
        "engine.word": ("null", 7),
        "rate": ("1.50", 8),
    }


@pytest.mark.parametrize(("line_end", "line"), [("\n", 2), ("\r\n", 2), ("\r", 1), ("\u2028", 1)])
def test_lines_are_counted_as_git_counts_them(line_end, line):
    assert scalars(f"a: 1{line_end}b: 2")["b"] == ("2", line)


def test_an_alias_and_a_merged_key_lead_to_the_line_that_sets_them():
    values = scalars("base: &base\n  tp: &two 2\n  pp: 1\nrun:\n  pp: 4\n  <<: *base\n  ep: *two\n")
    assert [values[f"run.{name}"] for name in ("tp", "pp", "ep")] == [("2", 2), ("4", 5), ("2", 2)]


def test_a_tag_makes_no_object_and_no_value():
    assert scalars("a: !!python/name:math.pi ''\nb: !ENV BATCH\nc: !!str 3\n") == {"c": ("3", 3)}


def test_the_later_of_two_values_is_used_and_reported():
    node, problems = read_yaml(b"a: 1\na: 2\n")
    assert node.members["a"].content == "2"
    assert [(problem.code, problem.line) for problem in problems] == [("value_repeated", 2)]


NESTED_ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
DEEP_ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(80))


@pytest.mark.parametrize(
    ("text", "code", "cause"),
    [
        pytest.param("a: [1, 2\nb: 3\n", "yaml_invalid", "not valid YAML", id="open list"),
        pytest.param("a: \x01", "yaml_invalid", "a character", id="control character"),
        pytest.param("", "yaml_invalid", "no YAML mapping", id="empty"),
        pytest.param("a: 1\n---\na: 2\n", "yaml_invalid", "more than one", id="two documents"),
        pytest.param("a: &a [*a]", "yaml_invalid", "no finished anchor", id="circle"),
        pytest.param("a: " + "[" * 500, "limit_exceeded", "levels deep", id="deep"),
        pytest.param(DEEP_ALIASES, "limit_exceeded", "levels deep", id="deep by aliases"),
        pytest.param(NESTED_ALIASES, "limit_exceeded", "aliases written out", id="wide by aliases"),
        pytest.param("#" * (limits.MAX_CONFIGURATION_BYTES + 1), "limit_exceeded", "bytes", id="large"),
    ],
)
def test_a_file_that_is_refused_says_why(text, code, cause):
    node, (problem,) = read_yaml(text.encode())
    assert node is None
    assert problem.code == code
    assert cause in problem.message


PIECES = [
    "a",
    "b: ",
    "- ",
    "\n",
    "  ",
    "&x ",
    "*x",
    "<<: ",
    "[",
    "]",
    "{",
    "}",
    ",",
    "? ",
    "|\n",
    '"\\0"',
    "!t ",
    "---",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=30).map("".join))
def test_any_text_gives_values_on_its_lines_or_a_problem(text):
    node, problems = read_yaml(text.encode())
    assert node or problems
    for value in node.scalars().values() if node else ():
        assert 1 <= value.line <= (value.line_end or value.line) <= text.count("\n") + 1
        assert "\0" not in value.text
