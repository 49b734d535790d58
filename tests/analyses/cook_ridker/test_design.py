import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from riskbook.analyses.cook_ridker import at_paper_settings, enough_cases, extrapolate, usable_cuts, without


def test_a_formula_can_leave_a_predictor_out():
    assert without("hba1c") == "age + smoker + log(sbp) + log(hdl) + log(tc) + log(hscrp) + parental_mi"


@settings(derandomize=True)
@given(st.floats(0, 0.9), st.floats(2, 10), st.floats(2, 10))
def test_extrapolation_can_be_undone(risk, start, end):
    assert extrapolate(extrapolate(risk, start, end), end, start) == pytest.approx(risk, abs=1e-9)


def test_ten_year_cuts_at_eight_years():
    assert extrapolate([0.05, 0.1, 0.2], 10, 8) == pytest.approx([0.040204, 0.080834, 0.163488], abs=5e-7)


def test_only_the_papers_settings_are_comparable():
    assert at_paper_settings(24558, 8, 10, [0.05, 0.1, 0.2])
    assert not at_paper_settings(24558, 8, 10, [0.05, 0.2])
    assert not at_paper_settings(24558, 8, 8)
    assert not at_paper_settings(24558, 5)
    assert not at_paper_settings(6000, 8)


def test_only_events_by_the_horizon_count_towards_enough():
    cohort = pd.DataFrame({"time": [1] * 19 + [2, 1], "event": [1] * 20 + [0]})
    cohort[["diabetes", "smoker", "parental_mi"]] = 1
    enough, reason = enough_cases(cohort, 1)
    assert not enough and "19 of the 20 cases" in reason
    assert enough_cases(cohort, 2)[0]

    enough, reason = enough_cases(cohort.assign(smoker=[0] * 16 + [1] * 5), 2)
    assert not enough and "4 of the 5 events" in reason


@pytest.mark.parametrize(("cuts", "usable"), [([0.05, 0.9], True), ([0.5, 0.99], False), ([1e-20], False)])
def test_a_cut_must_survive_its_conversion(cuts, usable):
    assert usable_cuts(extrapolate(cuts, 1, 10))[0] is usable
