"""The tutorial and the page on the Python API, run as they are written."""

import re
import shlex
from pathlib import Path

import pytest

from support.cli import run
from support.forgery import copy_of

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    assert found
    return "".join(found)


@pytest.mark.slow
def test_the_tutorial_prints_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for step in re.split(r"^\$ ", blocks("tutorial.md", "console"), flags=re.MULTILINE)[1:]:
        command, *shown = step.splitlines()
        program, *arguments = shlex.split(command)
        if program == "export":
            monkeypatch.setenv(*arguments[0].split("="))
            continue
        printed = run(*arguments).output
        assert [line for line in shown if line not in printed] == [], printed
    exec(blocks("tutorial.md", "python"), {})


def test_the_examples_of_the_python_api_hold(demo_dataset, tmp_path, monkeypatch):
    copy_of(demo_dataset, tmp_path / "demo-dataset")
    monkeypatch.chdir(tmp_path)
    exec(blocks("python.md", "python"), {})
    assert (tmp_path / "report.html").exists()
