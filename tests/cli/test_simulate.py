import subprocess
import sys

import pandas as pd
import pytest

import riskbook


def simulate(*arguments):
    command = [sys.executable, "-m", "riskbook", "simulate", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("cohort", ["whs", "nhs", "cts"])
def test_the_file_holds_what_the_library_draws(cohort, tmp_path):
    out = tmp_path / "ma cohorte été.csv"
    assert simulate(cohort, "--n", 300, "--seed", 5, "--out", out).returncode == 0
    drawn, written = getattr(riskbook, f"simulate_{cohort}")(n=300, seed=5), pd.read_csv(out)
    assert list(written) == list(drawn)
    pd.testing.assert_frame_equal(written[["time", "event"]], drawn[["time", "event"]], check_dtype=False)
    assert list(tmp_path.iterdir()) == [out]


def test_the_default_size_is_the_papers(tmp_path):
    simulate("whs", "--out", tmp_path / "whs.csv")
    assert len(pd.read_csv(tmp_path / "whs.csv")) == 24558


@pytest.mark.parametrize(("option", "value"), [("--n", 0), ("--n", 10**9), ("--seed", -1)])
def test_a_refusal_leaves_the_old_file(option, value, tmp_path):
    out = tmp_path / "whs.csv"
    out.write_text("earlier")
    result = simulate("whs", option, value, "--out", out)
    assert (result.returncode, out.read_text()) == (2, "earlier")
    assert str(value) in result.stderr
    assert "Traceback" not in result.stderr


def test_a_missing_folder_is_refused(tmp_path):
    result = simulate("whs", "--n", 10, "--out", tmp_path / "absent" / "whs.csv")
    assert result.returncode == 2
    assert "no folder" in result.stderr
