"""What all answers share: typed numbers, the width, the closing line and the notebook's table."""

import click
import pytest

from inferledger.analysis.caveats import Background
from inferledger.analysis.notebook import html_answer
from inferledger_cli.answers.parts import print_closing, print_columns
from inferledger_cli.numbers import NUMBER, WholeNumber


@pytest.mark.parametrize(
    ("text", "number"), [("1,000", 1000), (" 1,234,567.5 ", 1234567.5), ("1.5", 1.5), ("1000", 1000), ("1e+06", 1e6)]
)
def test_a_number_may_be_typed_as_it_is_printed(text, number):
    assert NUMBER(text) == number


@pytest.mark.parametrize("kind", [NUMBER, WholeNumber(0)])
@pytest.mark.parametrize("text", ["1,5", "0,500", "1,50", "1,0000", "1.000,5", "1000,000", "4,8", ",5"])
def test_any_other_comma_is_ambiguous(kind, text):
    with pytest.raises(click.BadParameter, match="is ambiguous"):
        kind(text)


def test_a_whole_number_keeps_its_range():
    assert WholeNumber(1, 2000)("1,024") == 1024
    for text in ("2,001", "1.5", "many"):
        with pytest.raises(click.BadParameter):
            WholeNumber(1, 2000)(text)


def test_columns_that_do_not_fit_go_under_their_row(capsys):
    systems = ["s" * 70 + "_a", "s" * 70 + "_b"]
    print_columns({"#": [1, 2], "empty": [None, None], "system": systems, "note": ["word " * 40, None]})
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= 120
    assert lines[:2] == ["#  system", f"1  {systems[0]}"]
    assert " ".join(lines[2:-1]).split() == ["note:", *["word"] * 40]
    assert lines[-1] == f"2  {systems[1]}"


def closing(**choices):
    lines = []
    print_closing(["Mind this.", Background("By the way.")], lines.append, left_out={"not valid": 2}, **choices)
    return lines


def test_background_is_one_line_unless_asked_for():
    first, last = closing(verbose=False, kept=3)
    assert first == "Mind this."
    assert last.startswith("Left out 2 of 5 results. Derived figures are not verified by MLCommons.")
    assert closing(verbose=True, kept=3)[:4] == ["Left out 2 of 5 results:", "  2 not valid", first, "By the way."]


def test_an_empty_answer_says_why_unasked():
    assert "  2 not valid" in closing(verbose=False, kept=0)


def test_upstream_text_stays_text_in_a_notebook():
    html = html_answer("<i>", {"<i>": ["<i>", None], "rate": [1234.5, 2], "empty": [None, None]}, notes=["<i>"])
    assert "<i>" not in html
    assert html.count("&lt;i&gt;") == 4
    assert ">1,234.5</td>" in html
    assert "empty" not in html


def test_one_result_that_is_left_out_is_singular():
    lines = []
    for verbose in (False, True):
        print_closing([], lines.append, left_out={"not valid": 1}, verbose=verbose)
    assert lines[0].startswith("Left out 1 result. ") and lines[1] == "Left out 1 result:"
