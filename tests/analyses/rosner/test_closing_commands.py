"""Chapter 10 ends with commands for a file of one's own."""

import re

from riskbook.resources import locate


def test_the_commands_run_as_printed(command):
    text = locate("chapters", "10-calibration.md").read_text(encoding="utf-8").replace("\\\n", "")
    simulate, evaluate = re.findall(r"^\$ riskbook (.*)", text, re.MULTILINE)
    assert command(f"{simulate} --n 4000")[0] == 0
    status, output, _ = command(evaluate)
    assert status == 0
    assert "within age bands" in output
    assert "Expected" in output
    assert "not for clinical use" in output
