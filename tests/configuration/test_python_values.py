from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inferledger import limits
from inferledger.harness.python_values import RefusedError, flattened, read_module, syntax_tree
from support import configured as made
from support.trees import curate, findings


def values(text):
    return flattened(read_module(syntax_tree(text), text, "a.py", lambda name: None, ()).members)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x = (1_000 + 24) * 2 // 4 - 0.5", 511.5),
        ("x = 1 / 0", None),
        ("x = 9 ** 9 ** 9", None),
        ("x = 'a' * 1000", None),
        ("x = len('abc')", None),
        ("x = 1\nif fast:\n    x = 2", None),
        ("x = 1\nx += 1", None),
        ("x = 1\nx, y = 2, 3", None),
        ("x = {**unknown, 'a': 1}", None),
    ],
)
def test_arithmetic_is_followed_and_anything_else_is_unknown(text, value):
    assert values(text)["x"].value == value


@pytest.mark.parametrize(("line_end", "line"), [("\n", 2), ("\r\n", 2), ("\r", 1)])
def test_a_value_that_is_passed_on_keeps_the_line_that_set_it(line_end, line):
    setting = values(line_end.join(["# é", "SIZE = 64", "x = {'batch': SIZE}"]))["x.batch"]
    assert (setting.key, setting.text, setting.line) == ("SIZE", "64", line)


def test_a_key_that_its_line_does_not_spell_is_not_claimed_to_stand_there():
    assert values("x = {'b\\x61tch': 1}")["x.batch"].key == ""


def test_nothing_is_run(tmp_path):
    assert values(f"x = open({str(tmp_path / 'made')!r}, 'w')")["x"].value is None
    assert not list(tmp_path.iterdir())


DOUBLING = "a = {'x': 1}\n" + "a = {'l': a, 'r': a}\n" * 50
PAST_A_LIMIT = {
    "size": "#" * (limits.MAX_CONFIGURATION_BYTES + 1),
    "nesting": "x = " + "{'a': " * 70 + "1" + "}" * 70,
    "a long sum": "x = " + "1+" * 20_000 + "1",
    "arithmetic": "x = 99\n" + "x = x * x\n" * 40,
    "doubling lists": "x = ['a']\n" + "x = [x, x]\n" * 50,
    "doubling copies": DOUBLING + "b = copy.deepcopy(a)",
    "doubling dicts": DOUBLING + "EXPORTS = a",
    "a circle": "EXPORTS = {}\nEXPORTS['a'] = EXPORTS",
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_past_a_limit_there_is_a_finding_and_the_result_stays(name):
    tables = curate(made.served() | {made.EXPORTS: PAST_A_LIMIT[name]})
    assert [row["path"] for row in findings(tables, "limit_exceeded")] == [made.EXPORTS]
    assert tables["results"]["batch_size"].to_list() == [None]


def test_a_class_that_holds_too_much_is_a_finding_too():
    tables = curate(made.served() | made.classes("    a = {}\n    a['a'] = a\n"))
    assert len(findings(tables, "limit_exceeded")) == 1
    assert tables["results"]["batch_size"].to_list() == [None]


FORMS = ["{{'k': {}, f.x: {}}}", "({} * {})", "({} / {})", "({} | {})", "[{}, {}]", "({})[{}]", "({}).update({})"]
FORMS += ["{{**{}, **{}}}", "copy.deepcopy({}, *{})", "({} if a else {})", "({}).a + dict({})"]
ATOMS = st.sampled_from(["a", "b", "A", "A.a", "0", "1e308", "True", "None", "'k'", "'\\0\\ud800'", "b''", "9" * 400])
EXPRESSIONS = st.recursive(
    ATOMS, lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner), max_leaves=6
)
STATEMENTS = st.builds(
    str.format,
    st.sampled_from(["a = {}", "b = {}", "a['k'] = {}", "{}", "class A({}): a = b", "@f({})\nclass A(A): pass"]),
    EXPRESSIONS,
)


@given(st.lists(STATEMENTS | st.text(max_size=3), max_size=6).map("\n".join))
def test_any_program_gives_values_on_its_lines_or_is_refused(text):
    with suppress(RefusedError):
        for setting in values(text).values():
            assert setting.text in "\n".join(text.split("\n")[setting.line - 1 : setting.line_end])
            assert "\0" not in str(setting.value)
            assert str(setting.value).encode()
