"""Chapters 9 and 10 end with commands for a file of one's own."""

import re
import shlex
import subprocess
import sys

import pytest

from riskbook.resources import locate


@pytest.mark.parametrize(
    ("chapter", "shown"), [("09-discrimination", "within age bands"), ("10-calibration", "Expected")]
)
def test_the_commands_run_as_printed(chapter, shown, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "riskbook", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, stderr=subprocess.STDOUT, encoding="utf-8")

    text = locate("chapters", f"{chapter}.md").read_text(encoding="utf-8").replace("\\\n", "")
    simulate, judge = (shlex.split(line) for line in re.findall(r"^\$ riskbook (.*)", text, re.MULTILINE))
    run(*simulate, "--n", "4000")
    output = run(*judge)
    assert shown in output
    assert "not for clinical use" in output
