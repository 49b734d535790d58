import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import CoxPHFitter
from numpy.testing import assert_allclose

import riskbook
from riskbook.models.incidence import cumulative_incidence
from riskbook.outcome import Outcome


@given(st.integers(0, 10_000), st.sampled_from([0, 1, 2, 40, 700]))
def test_incidence_series_equals_the_literal_sum(seed, steps):
    rng = np.random.default_rng(seed)
    a, b = np.exp(rng.normal(0, 2.5, (2, 300)))
    own, other = rng.exponential(0.5 / max(steps, 1), (2, steps)) * rng.integers(0, 2, (2, steps))
    survival, expected = np.ones(300), np.zeros(300)
    for d1, d2 in zip(own, other, strict=True):
        load = np.maximum(a * d1 + b * d2, 1)
        expected += survival * a * d1 / load
        survival *= 1 - (a * d1 + b * d2) / load
    assert_allclose(cumulative_incidence(a, b, own, other), expected, atol=1e-7)


def test_stratified_risks_agree_with_lifelines(draw_cohort):
    df = draw_cohort(1, 400, ties=False)
    horizon = df.time[df.time < 5].max()  # lifelines interpolates between observed times
    fitter = CoxPHFitter().fit(df, "time", "event", formula="x + z", strata=["g"])
    expected = 1 - fitter.predict_survival_function(df).ffill().loc[horizon].sort_index()
    model = riskbook.fit_cox(df, "x + z", time="time", event="event", strata="g")
    assert_allclose(model.predict_risk(df, horizon), expected, atol=1e-4)


def test_with_no_predictors_incidence_is_aalen_johansen_in_each_stratum(draw_cohort):
    df = draw_cohort(2, 400)
    outcome = {"time": "time", "event": "cause", "event_code": 1, "competing_code": 2}
    risk = riskbook.fit_cox(df, "1", **outcome, strata="g", ties="breslow").predict_risk(df, 5)
    for _, rows in df.groupby("g"):
        assert_allclose(risk[rows.index], Outcome(rows.time, rows.cause, horizon=5).observed_risk)


def test_prediction_keeps_the_index_and_leaves_gaps_empty(draw_cohort):
    df = draw_cohort(3)
    model = riskbook.fit_cox(df, "rcs(x) + g", time="time", event="event")
    few = df.iloc[[9, 4, 7]].assign(x=lambda rows: rows.x.mask(rows.index == 4))
    risk = model.predict_risk(few, 5)
    assert risk.index.tolist() == [9, 4, 7]
    assert_allclose(risk, model.predict_risk(df, 5)[[9, 4, 7]] * [1, np.nan, 1])


@pytest.mark.parametrize("horizon", [None, 0, 1000])
def test_no_risk_is_predicted_outside_follow_up(draw_cohort, horizon):
    df = draw_cohort(3)
    with pytest.raises(ValueError, match="needs a horizon"):
        riskbook.fit_cox(df, "x", time="time", event="event").predict_risk(df, horizon)


def test_a_formula_may_not_use_the_outcome(draw_cohort):
    with pytest.raises(ValueError, match="'time', which is part of the outcome"):
        riskbook.fit_cox(draw_cohort(3), "x + log(time)", time="time", event="event")
