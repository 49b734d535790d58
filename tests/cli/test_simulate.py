from pathlib import Path

import pandas as pd
import pytest

import riskbook


@pytest.mark.parametrize("cohort", ["whs", "nhs", "cts"])
def test_the_file_holds_what_the_library_draws(cohort, command):
    out = Path("ma cohorte été.csv")
    assert command(f"simulate {cohort} --n 300 --seed 5 --out '{out}'")[0] == 0
    drawn, written = getattr(riskbook, f"simulate_{cohort}")(n=300, seed=5), pd.read_csv(out)
    assert list(written) == list(drawn)
    pd.testing.assert_frame_equal(written[["time", "event"]], drawn[["time", "event"]], check_dtype=False)
    assert list(Path().iterdir()) == [out]


def test_the_default_size_is_the_papers(command):
    command("simulate whs --out whs.csv")
    assert len(pd.read_csv("whs.csv")) == 24558


@pytest.mark.parametrize(("option", "value"), [("--n", 0), ("--n", 10**9), ("--seed", -1)])
def test_a_refusal_leaves_the_old_file(option, value, command):
    out = Path("whs.csv")
    out.write_text("earlier")
    status, _, errors = command(f"simulate whs {option} {value} --out {out}")
    assert (status, out.read_text()) == (2, "earlier")
    assert str(value) in errors
    assert "Traceback" not in errors


def test_a_missing_folder_is_refused(command):
    status, _, errors = command("simulate whs --n 10 --out absent/whs.csv")
    assert status == 2
    assert "no folder" in errors
