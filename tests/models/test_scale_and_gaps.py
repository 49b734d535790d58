"""`scale()` and `is.na()` in formulas and conditions."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import riskbook
from riskbook.formula.design import Design
from riskbook.formula.parser import parse

COX = {"time": "time", "event": "event"}
FIVE = {**COX, "horizon": 5, "bootstrap": 0}


@pytest.fixture
def df(draw_cohort):
    cohort = draw_cohort(1, 600)
    return cohort.assign(crp=np.exp(2 + 3 * cohort.x))


def standard(values):
    return (values - values.mean()) / values.std()


def test_it_is_the_column_standardised_by_hand_and_new_people_get_the_same_scale(df, tmp_path):
    model = riskbook.fit(df, "scale(log(crp))*g + I(scale(u)^2)", event="z")
    by_hand = df.assign(a=standard(np.log(df.crp)), b=standard(df.u))
    plain = riskbook.fit(by_hand, "a*g + I(b^2)", event="z")
    assert_allclose(model.summary, plain.summary, rtol=1e-6)
    riskbook.save_model(model, tmp_path / "model.json")
    assert_allclose(riskbook.predict(df[:3], tmp_path / "model.json").risk, plain.predict_risk(by_hand[:3]))


@given(st.floats(-1e3, 1e3), st.floats(0.01, 100))
def test_the_unit_of_a_column_does_not_matter(shift, stretch):
    x = np.arange(20.0) ** 2
    frames = [pd.DataFrame({"x": values}) for values in (x, shift + stretch * x)]
    formula = parse("scale(exp(scale(x))) + cut(scale(x), 0)")
    first, second = (Design.learn(formula, frame).matrix(frame) for frame in frames)
    assert_allclose(first, second, atol=1e-8)
    assert_allclose([first[:, 0].mean(), first[:, 0].std(ddof=1)], [0, 1], atol=1e-12)


def test_under_sampling_weights_it_is_per_sd_of_the_population(df):
    weighted = df.assign(w=np.where(df.x > 0, 1, 4))
    scaled, plain = (
        riskbook.fit(weighted, term, weights="w", **COX).coef.item() for term in ("scale(x)", "x")
    )
    assert scaled / plain == pytest.approx(df.x.repeat(weighted.w).std(), rel=1e-3)


def test_it_changes_no_result_under_imputation_and_folds(df):
    gappy = df.assign(x=df.x.mask(df.index % 5 == 0))
    scaled, plain = (
        riskbook.compare(gappy, each_term=formula, impute=2, folds=3, **FIVE).measures.estimate
        for formula in ("scale(x) + u", "x + u")
    )
    assert_allclose(scaled, plain, atol=1e-6)


def test_a_mean_that_would_tell_one_persons_value_is_refused(df):
    with pytest.raises(ValueError, match="the same in everyone, or in all but a few"):
        riskbook.fit(df.assign(dose=np.where(df.index == 7, 12.5, 0)), "x + scale(dose)", **COX)


@pytest.mark.parametrize("option", [{"where": "scale(x) > 0"}, {"by": "cut(scale(x), 0)"}])
def test_it_is_refused_where_nothing_is_fitted(df, option):
    with pytest.raises(ValueError, match=r"scale\(\) learns a mean"):
        riskbook.validate(df, model="x", **option, **FIVE)


def test_a_formula_that_allows_for_gaps_loses_no_row(df, tmp_path):
    gappy = df.assign(crp=df.crp.mask(df.index % 3 == 0))
    formula = "is.na(crp) + ifelse(is.na(crp), 0, log(crp))"
    model = riskbook.fit(gappy, formula, event="z", impute=2)
    by_hand = gappy.assign(gap=gappy.crp.isna(), value=np.log(gappy.crp).fillna(0))
    plain = riskbook.fit(by_hand, "gap + value", event="z")
    assert_allclose(model.summary, plain.summary)
    riskbook.save_model(model, tmp_path / "model.json")
    assert_allclose(riskbook.predict(gappy, tmp_path / "model.json").risk, plain.predict_risk(by_hand))
    with pytest.raises(ValueError, match="crp"):
        riskbook.fit(gappy, "I(is.na(crp) + crp)", **COX)


@pytest.mark.parametrize(
    "values", [[1.5, np.nan], ["a", ""], ["1.5", "NA"], pd.to_datetime(["2020-01-01", None])]
)
def test_a_condition_finds_the_gaps_in_any_kind_of_column(df, values):
    gappy = df.assign(v=pd.Series(values).take(1 * (df.index % 3 == 0)).to_numpy())
    assert riskbook.fit(gappy, "x", where="!is.na(v)", **COX).n == 400


def test_a_column_of_risks_may_fall_back_on_another(df):
    gappy = df.assign(first=df.new.mask(df.index % 3 == 0))
    either = riskbook.validate(gappy, model="risk(ifelse(is.na(first), old, first))", **FIVE)
    assert either.measures.equals(riskbook.validate(df, risk=gappy["first"].fillna(df.old), **FIVE).measures)


def test_a_declared_code_is_a_gap_and_an_undeclared_one_is_refused(df):
    coded = df.assign(u=df.u.mask(df.index % 3 == 0, 999))
    assert riskbook.fit(coded, "x", where="!is.na(u)", missing="u=999", **COX).n == 400
    with pytest.raises(ValueError, match="looks like a code for a missing value"):
        riskbook.fit(coded, "x", where="!is.na(u)", **COX)
