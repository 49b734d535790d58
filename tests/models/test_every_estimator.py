"""Each estimator that scikit-survival and lifelines export is read as its own predictions say, or is refused."""

import copy
import importlib
import inspect
import pkgutil

import lifelines
import numpy as np
import pandas as pd
import pytest
import sksurv
from sklearn import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sksurv.linear_model import CoxPHSurvivalAnalysis, IPCRidge
from sksurv.meta import MeanEstimator
from sksurv.metrics import concordance_index_censored
from sksurv.svm import FastSurvivalSVM
from sksurv.util import Surv

import riskbook

pytestmark = pytest.mark.filterwarnings("ignore")

COLUMNS = ["x", "z"]
HORIZON = 4
APPARENT = {"time": "time", "event": "event", "horizon": HORIZON, "folds": 0, "bootstrap": 0}
APPARENT |= {"measures": ["auc", "oe_ratio", "brier"], "censoring": "independent"}


def exported(*modules):
    members = (pair for module in modules for pair in inspect.getmembers(module, inspect.isclass))
    return {
        name: kind
        for name, kind in members
        if hasattr(kind, "fit") and name[0] != "_" and kind.__module__.startswith(("sksurv", "lifelines"))
    }


SKSURV = exported(
    *(
        importlib.import_module(f"sksurv.{each.name}")
        for each in pkgutil.iter_modules(sksurv.__path__)
        if each.name != "testing"
    )
)
LIFELINES = exported(lifelines)


def own_score(estimator, x, y, **_):
    return estimator.score(x, y)


COXES = [("a", CoxPHSurvivalAnalysis()), ("b", CoxPHSurvivalAnalysis(alpha=50))]
TIMES = [("a", IPCRidge()), ("b", FastSurvivalSVM(rank_ratio=0, fit_intercept=True, random_state=0))]
SELECTION = {"scorer": own_score, "n_estimators": 2, "min_score": 0.1, "cv": KFold(2)}
FEW, BOOSTING = {"n_estimators": 5}, [{"loss": loss} for loss in ("coxph", "squared", "ipcwls")]
SETTINGS = {
    "ComponentwiseGradientBoostingSurvivalAnalysis": BOOSTING,
    "GradientBoostingSurvivalAnalysis": [FEW | loss for loss in BOOSTING],
    "RandomSurvivalForest": [FEW, FEW | {"low_memory": True}],
    "ExtraSurvivalTrees": [FEW, FEW | {"low_memory": True}],
    "SurvivalTree": [{}, {"low_memory": True}],
    "CoxnetSurvivalAnalysis": [{}, {"fit_baseline_model": True}],
    "FastSurvivalSVM": [{}, {"rank_ratio": 0}, {"rank_ratio": 0.5}],
    "FastKernelSurvivalSVM": [{}, {"rank_ratio": 0}],
    "HingeLossSurvivalSVM": [{"pairs": "nearest"}],
    "Stacking": [
        {"meta_estimator": CoxPHSurvivalAnalysis(alpha=1), "base_estimators": TIMES},
        {"meta_estimator": MeanEstimator(), "base_estimators": COXES},
    ],
    "EnsembleSelection": [{"base_estimators": COXES, **SELECTION}],
    "EnsembleSelectionRegressor": [{"base_estimators": TIMES, **SELECTION}],
    "as_concordance_index_ipcw_scorer": [{"estimator": CoxPHSurvivalAnalysis()}, {"estimator": IPCRidge()}],
    "as_cumulative_dynamic_auc_scorer": [{"estimator": CoxPHSurvivalAnalysis(), "times": [2]}],
    "as_integrated_brier_score_scorer": [{"estimator": CoxPHSurvivalAnalysis(), "times": [2, 3]}],
    "CoxPHFitter": [
        {},
        {"strata": "z"},
        {"baseline_estimation_method": "spline", "n_baseline_knots": 2},
        {"baseline_estimation_method": "piecewise", "breakpoints": [3]},
    ],
    "CRCSplineFitter": [{"n_baseline_knots": 2}],
    "GeneralizedGammaRegressionFitter": [{"penalizer": 0.01}],
    "PiecewiseExponentialRegressionFitter": [{"breakpoints": [3]}],
    "PiecewiseExponentialFitter": [{"breakpoints": [3]}],
    "MixtureCureFitter": [{"base_fitter": lifelines.ExponentialFitter()}],
    "SplineFitter": [{"knot_locations": [1, 3, 6]}],
}
NO_REGRESSION = {"CoxTimeVaryingFitter", "ClinicalKernelTransform", "OneHotEncoder", "MeanEstimator"}
NO_REGRESSION |= {"SurvivalFunctionEstimator", "CensoringDistributionEstimator"}
NO_REGRESSION |= {n for n, kind in LIFELINES.items() if issubclass(kind, lifelines.fitters.UnivariateFitter)}


def cases(names):
    return [(name, settings) for name in sorted(names) for settings in SETTINGS.get(name, [{}])]


@pytest.fixture(scope="module")
def df(draw_cohort):
    return draw_cohort(1, 150, ties=False)


def assert_same(df, model, column, values, **options):
    found = riskbook.validate(df, model=model, **APPARENT | options).measures
    expected = riskbook.validate(df.assign(own=values), model=f"{column}(own)", **APPARENT | options).measures
    assert found.measure.tolist() == expected.measure.tolist()
    np.testing.assert_allclose(found.estimate, expected.estimate, atol=1e-3)


@pytest.mark.parametrize(("name", "settings"), cases(SKSURV.keys() - NO_REGRESSION))
def test_an_estimator_of_scikit_survival(df, name, settings):
    # Random draws depend on the order of the rows, and boosting's ipcwls takes no time under 1.
    df = df.sort_values("time").assign(time=df.time + 1)
    estimator = SKSURV[name](**settings)
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=0)
    x, y = df[COLUMNS].astype(float), Surv.from_dataframe("event", "time", df)
    fitted = clone(estimator).fit(x, y)
    try:
        column, own = "risk", [1 - curve(HORIZON) for curve in fitted.predict_survival_function(x)]
    except (AttributeError, ValueError, NotImplementedError):
        column, own = "score", fitted.predict(x)
        c = concordance_index_censored(y["event"], y["time"], own)[0]
        assert abs(c - 0.5) > 0.05
        own = own if c > 0.5 else -own  # every one of them finds the signal
    assert_same(df, (estimator, COLUMNS), column, own)


def own_risks(fitter, df, horizon=HORIZON):
    smooth = not isinstance(fitter, lifelines.AalenAdditiveFitter)
    smooth &= getattr(fitter, "baseline_estimation_method", "") != "breslow"
    curves = fitter.predict_survival_function(df[COLUMNS], times=[horizon] if smooth else None)
    return (1 - curves.loc[:horizon].iloc[-1][df.index]).clip(lower=0)


@pytest.mark.parametrize(("name", "settings"), cases(LIFELINES.keys() - NO_REGRESSION))
def test_a_regression_of_lifelines_unfitted_and_fitted(df, draw_cohort, name, settings):
    unfitted, elsewhere = LIFELINES[name](**settings), draw_cohort(2, 150, ties=False)
    spline = {"regressors": {"beta_": "x + z", "gamma0_": "1", "gamma1_": "1"}}
    options = spline if name == "CRCSplineFitter" else {}
    fitted = copy.deepcopy(unfitted).fit(df[["time", "event", *COLUMNS]], "time", "event", **options)
    assert_same(df, (unfitted, COLUMNS), "risk", own_risks(fitted, df))
    assert_same(elsewhere, fitted, "risk", own_risks(fitted, elsewhere))


@pytest.mark.parametrize(("name", "settings"), cases(NO_REGRESSION))
def test_what_is_no_regression_is_refused(df, name, settings):
    estimator = (SKSURV | LIFELINES)[name](**settings)
    for model in ((estimator, COLUMNS), estimator):
        with pytest.raises(riskbook.InputError, match=name):
            riskbook.validate(df, model=model, **APPARENT)


def test_what_is_not_understood_is_refused(df):
    intervals = df[COLUMNS].assign(low=df.time, high=df.time + 1)
    for model, problem in [
        ((SKSURV["Stacking"](MeanEstimator(), [COXES[0], TIMES[1]]), COLUMNS), "opposite ways"),
        ((StackingClassifier([("a", scaled(LogisticRegression()))]), COLUMNS), "cannot pass weights"),
        ((IPCRidge, COLUMNS), "not its class"),
        (lifelines.WeibullAFTFitter().fit_interval_censoring(intervals, "low", "high"), "right-censored"),
        ((VotingClassifier([("a", KNeighborsClassifier())], voting="soft"), COLUMNS), "KNeighbors"),
    ]:
        with pytest.raises(riskbook.InputError, match=problem):
            riskbook.validate(df, model=model, **APPARENT)


def scaled(estimator):
    return make_pipeline(StandardScaler(), estimator)


def searched(estimator, **grid):
    return GridSearchCV(estimator, grid, cv=2)


@pytest.mark.parametrize(
    ("wrapped", "plain"),
    [
        (searched(IPCRidge(), alpha=[1.0]), IPCRidge()),
        (scaled(searched(IPCRidge(), alpha=[1.0])), scaled(IPCRidge())),
        (searched(FastSurvivalSVM(), rank_ratio=[0.0]), FastSurvivalSVM(rank_ratio=0)),
        (searched(scaled(CoxPHSurvivalAnalysis())), CoxPHSurvivalAnalysis()),
        (scaled(searched(CoxPHSurvivalAnalysis(), alpha=[0])), CoxPHSurvivalAnalysis()),
        (searched(LogisticRegression(), C=[1e9]), LogisticRegression(C=1e9)),
        (searched(scaled(LogisticRegression(C=1e9))), LogisticRegression(C=1e9)),
        (VotingClassifier([("a", GaussianNB()), ("b", GaussianNB())], voting="soft"), GaussianNB()),
        (
            VotingClassifier([("a", scaled(LogisticRegression(C=1e9)))], voting="soft"),
            LogisticRegression(C=1e9),
        ),
    ],
)
def test_a_wrapper_gives_the_result_of_what_it_wraps(df, wrapped, plain):
    found, expected = (riskbook.validate(df, model=(m, COLUMNS), **APPARENT) for m in (wrapped, plain))
    np.testing.assert_allclose(found.measures.estimate, expected.measures.estimate, atol=1e-3)
    assert found.get("auc").estimate > 0.55


def test_a_stack_of_classifiers_gets_the_censoring_weights(draw_cohort):
    model = (scaled(StackingClassifier([("a", LogisticRegression())], cv=3)), COLUMNS)
    result = riskbook.validate(draw_cohort(1, 2000, ties=False), model=model, **APPARENT | {"horizon": 8})
    assert result.get("oe_ratio").estimate == pytest.approx(1, abs=0.02)


def test_a_search_that_may_lose_the_curves_is_a_score_and_says_so(df):
    search = searched(SKSURV["GradientBoostingSurvivalAnalysis"](**FEW), loss=["coxph", "squared"])
    result = riskbook.validate(df, model=(search, COLUMNS), **APPARENT)
    assert result.measures.measure.tolist() == ["auc"]
    assert any("only its discrimination" in note for note in result.notes)


@pytest.fixture
def untidy(df):
    smoker = np.where(df.z == 1, "yes", "no")
    return df.assign(x=df.x.mask(df.index % 7 == 0), g=df.g.mask(df.index % 9 == 0), smoker=smoker)


def preparing(*imputed):
    encoder = OneHotEncoder(), make_column_selector(dtype_exclude="number")
    return make_column_transformer((SimpleImputer(), list(imputed)), encoder, remainder="passthrough")


@pytest.mark.parametrize("search", [False, True])
def test_a_pipeline_gets_its_gaps_and_factors_as_they_are(untidy, search):
    names, pipeline = ["x", "g", "smoker"], make_pipeline(preparing("x"), LogisticRegression())
    own = clone(pipeline).fit(untidy[names], untidy.event).predict_proba(untidy[names])[:, 1]
    model = (searched(pipeline) if search else pipeline, names)
    assert_same(untidy, model, "risk", own, time=None, horizon=None)


def test_only_the_gaps_that_an_estimator_handles_are_kept(untidy):
    def analysed(estimator, names, df=untidy, **options):
        return riskbook.validate(df, model=(estimator, names), **APPARENT | options)

    partly = make_pipeline(preparing("x"), CoxPHSurvivalAnalysis(alpha=1))
    assert analysed(partly, ["x", "u"], untidy.assign(u=untidy.u.mask(untidy.index < 10))).n == 140
    assert analysed(partly, ["x"], untidy.fillna({"x": -99}), missing={"x": -99}).n == 150
    assert analysed(HistGradientBoostingClassifier(max_iter=3), ["x", "g"]).n == 150
    assert analysed(LogisticRegression(), ["x"]).n == untidy.x.count()
    assert analysed(partly, ["x"], impute=2).participants.imputed == {"x": untidy.x.isna().sum()}
    encoded = make_pipeline(SKSURV["OneHotEncoder"](), SimpleImputer(), CoxPHSurvivalAnalysis())
    assert analysed(encoded, ["x", "g", "smoker"]).n == 150
    with pytest.raises(ValueError, match="code for a missing value"):
        analysed(partly, ["x"], untidy.assign(x=untidy.x.mask(untidy.index == 1, 999)))


@pytest.mark.parametrize(
    "estimator",
    [
        lifelines.WeibullAFTFitter(),
        lifelines.CoxPHFitter(),
        lifelines.CoxPHFitter("spline", n_baseline_knots=3),
        lifelines.CoxPHFitter("piecewise", breakpoints=[4]),
        CoxPHSurvivalAnalysis(),
        LogisticRegression(),
    ],
)
def test_from_a_landmark_a_true_model_is_calibrated(estimator):
    rng = np.random.default_rng(1)
    x = rng.normal(size=2000)
    time = 6 * rng.weibull(1.3, 2000) * np.exp(-0.5 * x)
    df = pd.DataFrame({"x": x, "time": time.clip(max=10), "event": time < 10})
    result = riskbook.validate(df, model=(estimator, ["x"]), landmark=2, **APPARENT)
    assert result.get("oe_ratio").estimate == pytest.approx(1, abs=0.06)


def test_from_a_landmark_a_fitted_model_is_conditional(df, draw_cohort):
    fitted = lifelines.WeibullAFTFitter().fit(df[["time", "event", *COLUMNS]], "time", "event")
    here = draw_cohort(2, 150, ties=False)
    own = 1 - (1 - own_risks(fitted, here)) / (1 - own_risks(fitted, here, 2))
    assert_same(here, fitted, "risk", own, landmark=2)
