import json
import shlex
import subprocess
import sys

import pandas as pd
import pytest

from riskbook.analyses.papers.published import published
from riskbook.analyses.papers.scoring import read_cohorts
from riskbook.analyses.scorecard.scoring import PAPERS

PAPER = "cook-ridker-2009"


def scorecard(*options):
    command = [sys.executable, "-m", "riskbook", "scorecard", *options]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.slow
def test_json_has_a_row_for_every_value_but_the_inputs():
    rows = pd.DataFrame(json.loads(scorecard("--json").stdout))
    expected = pd.concat(map(published, PAPERS)).query("role != 'input'").reset_index(drop=True)
    assert list(rows) == [*expected, "reproduced", "lower", "upper", "inside"]
    pd.testing.assert_frame_equal(rows[list(expected)], expected)
    assert rows.notna().all(axis=None) and rows["inside"].dtype == bool


@pytest.mark.slow
def test_new_cohorts_are_the_first_of_the_stored_ones(tmp_path):
    done = scorecard("--cohorts=3", f"--paper={PAPER}", f"--save={tmp_path}", "--no-cache")
    assert "range of 3 synthetic cohorts" in done.stdout and "too narrow" in done.stderr
    pd.testing.assert_frame_equal(read_cohorts(PAPER, tmp_path), read_cohorts(PAPER).iloc[:, :3], rtol=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--cohorts=1"], "--cohorts"),
        (["--jobs=2"], "Add --cohorts"),
        (["--cohorts=2", "--save=no such folder"], "Create it first"),
    ],
)
def test_options_that_cannot_work_are_refused(options, message, command):
    status, output, errors = command(shlex.join(["scorecard", *options]))
    assert (status, output) == (2, "")
    assert message in errors
