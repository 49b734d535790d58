import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lifelines import CoxPHFitter

from riskbook.errors import InputError
from riskbook.inference.imputation import impute
from riskbook.outcome import Outcome


def cohort(n, seed=0):
    rng = np.random.default_rng(seed)
    age = rng.normal(size=n)
    x = 0.5 * age + rng.normal(size=n)
    onset, end = rng.exponential(size=n) / (0.05 * np.exp(0.5 * x + 0.5 * age)), rng.uniform(4, 12, n)
    return pd.DataFrame({"x": x, "age": age, "time": np.minimum(onset, end), "event": onset < end}), rng


def filled(df, names, imputations=1, seed=1, stratum=None, **design):
    outcome = Outcome(df["time"], df["event"], **design)
    return impute(df, dict.fromkeys(names, False), outcome, stratum, imputations, seed)


def test_imputation_recovers_the_coefficients_that_complete_rows_miss():
    full, rng = cohort(12_000)
    df = full.assign(x=full.x.mask(rng.random(len(full)) < np.where(full.event & (full.age > 0), 0.7, 0.2)))

    def coef(rows):
        return CoxPHFitter().fit(rows, "time", "event").params_

    assert np.mean([coef(copy) for copy in filled(df, ["x", "age"], 3)], axis=0) == pytest.approx(
        coef(full), abs=0.03
    )
    assert coef(df.dropna())["age"] < coef(full)["age"] - 0.1


def test_a_seed_repeats_and_imputations_differ():
    df, rng = cohort(200)
    df["x"] = df.x.mask(rng.random(200) < 0.3)
    first, second = filled(df, ["x", "age"], 2)
    assert first.equals(filled(df, ["x", "age"])[0])
    assert not first.equals(second) and not first.equals(filled(df, ["x", "age"], seed=2)[0])
    assert df.x.isna().any()


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(40, 150), st.integers(0, 1000), st.floats(0.01, 0.4))
def test_awkward_columns_are_filled_with_their_own_values(n, seed, share):
    df, rng = cohort(n, seed)
    df = df.assign(
        skewed=np.exp(5 * df.x),
        twice=2 * df.x,
        constant=7,
        rare=1.0 * (np.arange(n) < 2),
        answer=np.where(df.event, "yes", "no"),
        grade=pd.Categorical(rng.choice(list("abcd"), n, p=[0.6, 0.3, 0.08, 0.02]), list("dcbae")),
        nodes=pd.array(rng.poisson(1, n), "Int64"),
    ).set_axis(rng.integers(9, size=n))
    names = df.columns.drop(["time", "event"])
    for name in names.drop("age"):
        df[name] = df[name].mask(rng.random(n) < share)
    (copy,) = filled(
        df, names, stratum=rng.integers(3, size=n), entry=df.time * rng.random(n), weight=rng.uniform(1, 9, n)
    )
    assert copy.dtypes.equals(df.dtypes) and copy.index.equals(df.index)
    assert copy.mask(df.isna().to_numpy()).astype(df.dtypes).equals(df)
    assert all(copy[name].isin(df[name].dropna()).all() for name in names)


def test_a_column_and_a_function_of_it_that_are_missing_together_follow_the_outcome():
    full, rng = cohort(6000)
    x = full.x.mask(rng.random(6000) < 0.5)
    (copy,) = filled(full.assign(x=x, inches=x / 2.54), ["inches", "x", "age"])
    gaps = copy[x.isna()]
    assert gaps.x.corr(gaps.inches) > 0.999
    assert gaps.x.corr(gaps.event) == pytest.approx(full.x.corr(full.event), abs=0.06)


def test_a_middle_level_keeps_its_place():
    df, rng = cohort(4000)
    band = pd.cut(df.age, [-9, -0.5, 0.5, 9], labels=["young", "middle", "old"]).astype(str)
    (copy,) = filled(df.assign(band=band.mask(rng.random(4000) < 0.4)), ["band", "age"])
    assert (copy.band == band).mean() > 0.97


def test_people_who_look_alike_draw_on_all_of_their_kind():
    rng = np.random.default_rng(0)
    event = np.arange(2000) % 2
    df = pd.DataFrame({"x": np.where(rng.random(2000) < 0.5, np.nan, event + rng.random(2000))})
    (copy,) = impute(df, {"x": False}, Outcome.binary(event), None, 1, 1)
    assert (copy.x // 1 == event).all()
    assert copy.x[df.x.isna()].nunique() > 400


def test_strata_and_competing_events_inform_the_draws():
    df, rng = cohort(3000)
    stratum, df["event"] = rng.integers(2, size=3000), rng.integers(3, size=3000)
    x = 10.0 * stratum + 5 * (df.event == 2) + rng.random(3000)
    (copy,) = filled(df.assign(x=x.mask(rng.random(3000) < 0.3)), ["x"], stratum=stratum)
    assert ((copy.x - x).abs() < 1).mean() > 0.99


def test_too_few_values_are_refused():
    df, _ = cohort(50)
    with pytest.raises(InputError, match="'x' has a value in only 9 of 50 rows"):
        filled(df.assign(x=df.x[:9]), ["x", "age"])
