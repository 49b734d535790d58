import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.ensemble import RandomSurvivalForest
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.svm import FastSurvivalSVM

import riskbook

OUTCOME = {"time": "time", "event": "event", "horizon": 5}
TERMS = ["x", "z", "g"]


@pytest.fixture(scope="module")
def df(draw_cohort):
    return draw_cohort(1, 400, ties=False)


@pytest.mark.parametrize(
    ("estimator", "outcome"),
    [
        (CoxPHFitter(), OUTCOME),
        (CoxPHFitter(), OUTCOME | {"weights": "w"}),
        (CoxPHSurvivalAnalysis(), OUTCOME),
        (make_pipeline(StandardScaler(), CoxPHSurvivalAnalysis()), OUTCOME),
        (LogisticRegression(C=1e12, tol=1e-10), {"event": "event"}),
        (
            make_pipeline(StandardScaler(), LogisticRegression(C=1e12, tol=1e-10)),
            {"event": "event", "weights": "w"},
        ),
    ],
)
def test_an_estimator_of_the_same_model_matches_our_formula_fold_by_fold(df, estimator, outcome):
    result = riskbook.compare(
        df.assign(fold=df.index % 3),
        old="x + z + g",
        new=(estimator, TERMS),
        folds="fold",
        bootstrap=10,
        **outcome,
    )
    for measure in ("auc", "brier", "idi"):
        assert result.get(measure).estimate == pytest.approx(0, abs=2e-4)
    row = result.get("auc", "new")
    assert row.lower < row.estimate < row.apparent
    assert np.isnan(row.corrected)
    assert any("not refitted in the bootstrap" in note for note in result.notes)


def test_a_classifier_learns_risk_by_the_horizon_under_censoring(df):
    result = riskbook.validate(
        df, model=(LogisticRegression(), TERMS), folds=3, bootstrap=0, **OUTCOME | {"horizon": [3, 7]}
    )
    assert result.measures.query("measure == 'oe_ratio'").apparent.tolist() == pytest.approx([1, 1], abs=0.03)


def test_one_nearest_neighbour_on_noise_is_no_better_than_chance():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(
        {"event": rng.random(2000) < 0.3, "a": rng.normal(size=2000), "b": rng.normal(size=2000)}
    )
    result = riskbook.validate(
        noise, event="event", model=(KNeighborsClassifier(1), ["a", "b"]), bootstrap=10
    )
    row = result.get("auc")
    assert row.apparent == pytest.approx(1)
    assert row.estimate == pytest.approx(0.5, abs=0.035)
    assert row.lower < 0.5 < row.upper


def test_a_random_estimator_repeats_from_the_seed(df):
    model, options = (RandomSurvivalForest(5), TERMS), OUTCOME | {"folds": "z", "bootstrap": 0}
    first, second = (riskbook.validate(df, model=model, **options) for _ in range(2))
    assert first.to_dict() == second.to_dict()
    assert first.censoring == {5: "independent"}


def test_an_estimator_with_no_survival_curve_is_a_score(df):
    result = riskbook.validate(df, model=(FastSurvivalSVM(), TERMS), folds=3, bootstrap=0, **OUTCOME)
    assert set(result.measures.measure) == {"c_harrell", "c_uno", "auc"}
    assert result.get("auc").estimate > 0.65


@pytest.mark.parametrize(
    ("estimator", "options", "message"),
    [
        (KNeighborsClassifier(1), {}, "takes no sample_weight"),
        (LinearRegression(), {}, "gives no risks"),
        (
            CoxPHSurvivalAnalysis(),
            {"event": "cause", "event_code": 1, "competing_code": 2},
            "competing events",
        ),
        (CoxPHSurvivalAnalysis(), {"weights": "w"}, "takes no sample_weight"),
        (CoxPHFitter(), {"entry": "entry"}, "ignores delayed entry"),
    ],
)
def test_an_estimator_that_would_ignore_the_design_is_refused(df, estimator, options, message):
    with pytest.raises(ValueError, match=message):
        riskbook.validate(df, model=(estimator, TERMS), **OUTCOME | options)


def test_a_fitted_lifelines_model_that_ignores_entry_is_refused(df):
    fitter = CoxPHFitter().fit(df.iloc[::2], "time", "event", entry_col="entry", formula="x")
    with pytest.raises(ValueError, match="ignores delayed entry"):
        riskbook.validate(df.iloc[1::2], model=fitter, **OUTCOME)


@pytest.mark.parametrize("strata", ["g", ["g", "z"]])
def test_a_fitted_lifelines_model_gives_no_risk_past_the_end_of_a_stratum(df, strata):
    cut = (df.g == "b") & (df.time > 2)
    short = df.assign(time=df.time.mask(cut, 2), event=df.event.mask(cut, 0))
    fitter = CoxPHFitter().fit(short, "time", "event", formula="x", strata=strata)
    with pytest.raises(ValueError, match=r"stratum 'b'.* ends at 2"):
        riskbook.predict(df, fitter, horizon=5)
    assert riskbook.predict(df[df.g != "b"], fitter, horizon=5).risk.notna().all()


def test_a_fitted_lifelines_model_refuses_what_ours_would(df):
    fitter, elsewhere = CoxPHFitter().fit(df.iloc[::2], "time", "event", formula="x + g"), df.iloc[1::2]
    with pytest.raises(ValueError, match=r"g has a level .*'d'"):
        riskbook.validate(elsewhere.replace({"g": {"c": "d"}}), model=fitter, **OUTCOME)
    with pytest.raises(ValueError, match="'x' has text"):
        riskbook.validate(
            elsewhere.assign(x=elsewhere.x.astype(object).mask(elsewhere.index == 1, "<0.3")),
            model=fitter,
            **OUTCOME,
        )
    with pytest.raises(ValueError, match="extrapolate=True"):
        riskbook.validate(elsewhere.assign(x=elsewhere.x * 10 + 100), model=fitter, **OUTCOME)
