import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter

from riskbook.analyses.cook_ridker import baseline, follow_up, hazard_ratios


@pytest.fixture
def five(study):
    return study.cohort.head(5).assign(
        time=[2.0, 3, 8, 9, 10],
        event=[1, 0, 1, 1, 0],
        age=[50.0, 46, 60, 70, 48],
        smoker=[1, 0, 0, 0, 0],
        diabetes=0,
    )


def test_follow_up_by_hand(five):
    assert follow_up(five, 8).loc["cohort"].to_dict() == pytest.approx(
        {
            "women": 5,
            "events": 3,
            "mean_follow_up_years": 6.4,
            "cases_8y": 2,  # the event at 8 counts, and the one at 9 makes a control
            "censored_before_8y": 1,
        }
    )


def test_baseline_by_hand(five):
    table = baseline(five)
    assert table.loc["Age, years", "Event"] == "60 (55–65)"
    assert table.loc["Current smoker"].tolist() == ["20.0%", "0.0%", "33.3%"]
    assert table.loc["HbA1c if diabetic, %", "All"] == "–"


def test_hazard_ratios_agree_with_lifelines(study, terms):
    theirs = CoxPHFitter().fit(terms, "time", "event").summary.loc["age"]
    ours = hazard_ratios(study.result.fits["full"], pd.Series({"age": 10})).loc["age"]
    expected = np.exp(10 * theirs[["coef", "coef lower 95%", "coef upper 95%"]].astype(float))
    assert ours.tolist() == pytest.approx([*expected, np.exp(10 * 0.0799)], rel=1e-3)
