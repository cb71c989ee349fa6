import re
import shlex
from pathlib import Path

from support.cli import run
from support.forgery import copy_of

PAGE = Path(__file__).parents[2] / "docs" / "audit.md"
COMMAND = re.compile(r'^\$ ((?:[^"\n]|"[^"]*")+)\n((?:[^$`\n].*\n)*)', re.MULTILINE)


def test_each_command_of_the_walk_through_prints_what_the_page_shows(demo_dataset, tmp_path, monkeypatch):
    copy_of(demo_dataset, tmp_path / "demo-dataset")
    monkeypatch.chdir(tmp_path)
    steps = COMMAND.findall(PAGE.read_text())
    assert len(steps) == PAGE.read_text().count("\n$ ") > 0
    for command, shown in steps:
        program, *arguments = shlex.split(command)
        if program == "export":
            monkeypatch.setenv(*arguments[0].split("="))
            continue
        printed = run(*arguments).stdout
        assert [line for line in shown.splitlines() if line not in printed] == [], printed
    assert printed.count("mlperf_log_detail.txt") == 2
