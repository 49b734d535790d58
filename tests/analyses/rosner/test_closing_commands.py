"""Chapters 9 and 10 end with commands for a file of one's own."""

import re

import pytest

from riskbook.resources import locate


@pytest.mark.parametrize(
    ("chapter", "shown"), [("09-discrimination", "within age bands"), ("10-calibration", "Expected")]
)
def test_the_commands_run_as_printed(chapter, shown, command):
    text = locate("chapters", f"{chapter}.md").read_text(encoding="utf-8").replace("\\\n", "")
    simulate, evaluate = re.findall(r"^\$ riskbook (.*)", text, re.MULTILINE)
    assert command(f"{simulate} --n 4000")[0] == 0
    status, output, _ = command(evaluate)
    assert status == 0
    assert shown in output
    assert "not for clinical use" in output
