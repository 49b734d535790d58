import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from lifelines import CoxPHFitter
from numpy.testing import assert_allclose

import riskbook
from riskbook.models.fitted.incidence import cumulative_incidence
from riskbook.outcome import Outcome

COX = {"time": "time", "event": "event"}
CAUSES = {"time": "time", "event": "cause", "event_code": 1, "competing_code": 2}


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


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_with_no_predictors_incidence_is_aalen_johansen_in_each_stratum(draw_cohort, ties):
    df = draw_cohort(2, 400)
    outcome = {"time": "time", "event": "cause", "event_code": 1, "competing_code": 2}
    risk = riskbook.fit_cox(df, "1", **outcome, strata="g", ties=ties).predict_risk(df, 5)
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


@pytest.mark.filterwarnings("ignore::riskbook.errors.InputWarning")
def test_tied_competing_events_by_hand():
    df = pd.DataFrame({"time": [1] * 6 + [2] * 4, "cause": [1] * 4 + [2] * 2 + [0] * 4})
    assert_allclose(riskbook.fit(df, "1", **CAUSES).predict_risk(df, 1.5), 0.4)


@pytest.mark.parametrize("design", [{}, {"weights": "w"}, {"entry": "entry"}])
def test_the_null_model_of_tied_competing_events_has_an_oe_of_1(draw_cohort, design):
    df = draw_cohort(2, 400).assign(
        p=lambda df: riskbook.fit(df, "1", **CAUSES, **design).predict_risk(df, 5)
    )
    result = riskbook.validate(df, risk="p", horizon=5, bootstrap=0, **CAUSES, **design)
    assert result.get("oe_ratio").estimate == pytest.approx(1)


def test_the_competing_cause_has_the_summary_of_its_own_cox_model(draw_cohort):
    df = draw_cohort(2, 400)
    alone = riskbook.fit(df.assign(event=df.cause == 2), "x + u", **COX)
    model = riskbook.fit(df, "x + u", **CAUSES)
    pd.testing.assert_frame_equal(model.competing, alone.summary)
    assert model.competing_events == alone.events


def test_an_offset_agrees_with_statsmodels(draw_cohort, tmp_path):
    df = draw_cohort(4, 400).assign(lp=lambda df: 30 + 0.7 * df.x)
    cox = sm.PHReg(df.time, df[["z"]], df.event, offset=df.lp - 30, ties="efron").fit()
    model = riskbook.fit(df, "offset(lp) + z", **COX)
    assert_allclose([*model.coef, *model.se], [*cox.params, *cox.bse], rtol=1e-4)
    logistic = sm.GLM(df.event, sm.add_constant(df.z), sm.families.Binomial(), offset=df.lp - 30).fit()
    riskbook.save_model(riskbook.fit(df, "offset(lp) + z", event="event"), tmp_path / "model.json")
    assert_allclose(
        riskbook.load_model(tmp_path / "model.json").predict_risk(df), logistic.fittedvalues, rtol=1e-5
    )


def test_an_offset_at_the_fitted_coefficient_gives_the_same_risks(draw_cohort, tmp_path):
    df = draw_cohort(4, 400)
    full = riskbook.fit(df, "x + z", **COX)
    model = riskbook.fit(df, f"z + offset({full.coef['x']}*(x + 9))", **COX)
    assert_allclose(model.predict_risk(df, 5), full.predict_risk(df, 5), rtol=1e-5)
    riskbook.save_model(model, tmp_path / "model.json")
    assert_allclose(
        riskbook.predict(df, tmp_path / "model.json", horizon=5).risk, full.predict_risk(df, 5), atol=1e-3
    )


@pytest.mark.parametrize(
    ("redundant", "plain", "design"),
    [
        ("z + stage", "stage", COX),  # the stage tells z
        ("z + stage", "stage", {"event": "event"}),
        ("g:C(z)", "g*C(z)", COX),
        ("x + rcs(x)", "rcs(x)", COX),
        ("stage", 'I(stage == "1b") + I(stage == "0b")', COX | {"strata": "z"}),
        ("C(z)*part", "z + part + I(z & part == 'b')", COX),  # an empty cell
    ],
)
def test_a_redundant_column_is_dropped(draw_cohort, tmp_path, redundant, plain, design):
    df = draw_cohort(5, 400).assign(part=lambda df: df.g.mask((df.g == "c") & (df.z == 1), "a"))
    df["stage"] = df.z.astype(str) + np.where(df.u > 0, "a", "b")
    horizon, model = 5 if "time" in design else None, riskbook.fit(df, redundant, **design)
    expected = riskbook.fit(df, plain, **design)
    assert (len(model.coef), model.loglik) == (len(expected.coef), pytest.approx(expected.loglik))
    riskbook.save_model(model, tmp_path / "model.json")
    loaded = riskbook.load_model(tmp_path / "model.json")
    assert_allclose(loaded.predict_risk(df, horizon), expected.predict_risk(df, horizon), atol=0.003)


def test_a_dropped_column_is_named_and_a_term_that_adds_nothing_is_refused(draw_cohort):
    df = draw_cohort(5, 400).assign(stage=lambda df: df.z.astype(str) + np.where(df.u > 0, "a", "b"))
    result = riskbook.compare(df, old="z", new="z + stage", horizon=5, cuts=[0.3], bootstrap=0, **COX)
    assert result.get("lr_chisq").df == 2
    assert any("dropped: stage[1b]" in note for note in result.notes)
    for formula in ("stage + z", "rcs(x) + x", "g + C(g)"):
        with pytest.raises(ValueError, match="collinear"):
            riskbook.fit(df, formula, **COX)


@pytest.mark.parametrize(
    ("level", "change", "design", "message"),
    [
        ("a", 0, COX, "Nobody with level 'a' of g has the event"),
        ("c", 0, COX, "Nobody with level 'c' of g has the event"),
        ("a", 1, {"event": "event"}, "Everyone with level 'a' of g has the event"),
        ("a", 1, CAUSES, "Nobody with level 'a' of g has the competing event"),
    ],
)
def test_a_level_without_events_is_named_with_advice_that_works(draw_cohort, level, change, design, message):
    df = draw_cohort(6, 400)
    df.loc[df.g == level, ["event", "cause"]] = change
    with pytest.raises(ValueError, match=message) as refusal:
        riskbook.fit(df, "x + g", **design)
    merged = str(refusal.value).partition("as in ")[2].partition(", or leave")[0]
    assert len(riskbook.fit(df, f"x + {merged}", **design).se.dropna()) >= 2


def test_pooled_coefficients_have_barnard_and_rubins_degrees_of_freedom(draw_cohort):
    df = draw_cohort(7)
    stacked = pd.concat([df.assign(m=m) for m in (1, 2, 3)], ignore_index=True)
    complete = df.event.sum() - 2  # with imputations that agree, only the small-sample factor is left
    expected = complete * (complete + 1) / (complete + 3)
    assert_allclose(riskbook.fit(stacked, "x + z", imputation="m", **COX).df, expected)
