import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from riskbook.models.extrapolation import extrapolate
from riskbook.models.reynolds import formula, reynolds_risk
from riskbook.resources import locate

WOMAN = {"age": 60, "sbp": 135, "tc": 220, "hdl": 45, "hscrp": 4, "smoker": 0, "parental_mi": 0}


def test_all_published_examples_to_the_printed_digit():
    women = pd.read_csv(locate("data", "reynolds", "examples.csv"))
    women = women.assign(age=50, sbp=155, tc=240, hdl=35, smoker=1, diabetes=0, hba1c=float("nan"))
    assert (100 * reynolds_risk(women)).round(1).tolist() == women["risk_pct"].tolist()


@pytest.mark.parametrize(("diabetes", "risk"), [(1, 0.1066), (0, 0.0404)])
def test_hba1c_counts_only_with_diabetes(diabetes, risk):
    # From the paper's printed formula, whose coefficients have fewer digits.
    assert reynolds_risk({**WOMAN, "diabetes": diabetes, "hba1c": 7.5}) == pytest.approx(risk, rel=0.01)


def test_a_formula_can_leave_a_predictor_out():
    assert formula("hba1c") == "age + smoker + log(sbp) + log(hdl) + log(tc) + log(hscrp) + parental_mi"


def test_doubling_the_horizon_squares_survival():
    assert extrapolate(0.1, 4, 8) == pytest.approx(1 - 0.9**2)


@settings(derandomize=True)
@given(st.floats(0, 0.9), st.floats(2, 10), st.floats(2, 10))
def test_extrapolation_can_be_undone(risk, start, end):
    assert extrapolate(extrapolate(risk, start, end), end, start) == pytest.approx(risk, abs=1e-9)
