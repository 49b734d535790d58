import json

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, WeibullAFTFitter
from numpy.testing import assert_allclose

import riskbook
from riskbook.evaluation.curves import Curves

OUTCOME = {"time": "time", "event": "event", "horizon": 5}
FORMULAS, COLUMNS = {"old": "x", "new": "x + z"}, {"old_risk": "old", "new_risk": "new"}
DESIGNS = {
    "plain": OUTCOME,
    "competing": OUTCOME | {"event": "cause", "event_code": 1, "competing_code": 2},
    "weighted": OUTCOME | {"weights": "w"},
    "delayed": OUTCOME | {"entry": "entry"},
    "stratified": OUTCOME | {"strata": "g"},
    "binary": {"event": "event"},
    "all at once": OUTCOME
    | {
        "event": "cause",
        "event_code": 1,
        "competing_code": 2,
        "weights": "w",
        "entry": "entry",
        "strata": "g",
    },
}


def compare(df, models=FORMULAS, outcome=OUTCOME, **options):
    return riskbook.compare(df, **{"cuts": [0.3, 0.5], "bootstrap": 0} | models | outcome | options)


@pytest.fixture(scope="module")
def df(draw_cohort):
    return draw_cohort(1, 600, ties=False)


@pytest.mark.filterwarnings("error", "ignore::riskbook.InputWarning")
@pytest.mark.parametrize("design", DESIGNS)
def test_every_design_gives_intervals_corrections_and_strict_json(df, design):
    result = compare(df, outcome=DESIGNS[design], bootstrap=30)
    rows = result.measures
    performance = rows[rows.df.isna() & ~rows.measure.isin(["r2", "bic"])]
    assert performance.corrected.notna().all()
    assert performance[~performance.measure.str.endswith("_paper")].eval("lower <= estimate <= upper").all()
    assert rows[rows.p.notna()].measure.str.contains("chisq|_paper|^hl$|^rc$").all()
    document = json.loads(json.dumps(result.to_dict(curves=True), allow_nan=False))
    assert np.sum(document["table"]["persons"]) == (
        600 - (df.entry >= 5).sum() if "entry" in DESIGNS[design] else 600
    )
    assert set(document["curves"]) == set(Curves.NAMES)


def test_a_seed_gives_the_same_result_with_any_number_of_jobs(df):
    one, two, other = (
        compare(df, bootstrap=20, jobs=jobs, seed=seed) for jobs, seed in ((1, 3), (2, 3), (2, 4))
    )
    assert one.to_dict() == two.to_dict()
    assert one.get("nri").se != other.get("nri").se


def test_choosing_measures_changes_none_of_them(df):
    chosen, everything = compare(df, bootstrap=5, measures=["nri"]), compare(df, bootstrap=5)
    assert set(chosen.measures.measure) == {"nri", "r2", "bic", "lr_chisq"}
    assert chosen.get("nri").equals(everything.get("nri"))
    assert "NRI" in chosen._repr_html_()


def test_formulas_without_a_bootstrap_give_no_interval_but_columns_keep_analytic_ones(df):
    assert compare(df).measures.lower.isna().all()
    with_interval = compare(df, COLUMNS).measures.dropna(subset="lower").measure
    assert set(with_interval) == {
        "c_harrell",
        "c_uno",
        "auc",
        "brier",
        "oe_ratio",
        "calibration_intercept",
        "calibration_slope",
        "sensitivity",
        "specificity",
        "ppv",
        "npv",
        "nri_paper",
        "idi_paper",
    }


def test_a_replicate_is_the_analysis_of_the_resampled_rows(df):
    in_resample, in_cohort = [], []
    for number in range(3):
        rng = np.random.default_rng(np.random.SeedSequence((5, 0), spawn_key=(number,)))
        resample = compare(rows := df.iloc[rng.integers(600, size=600)], folds=0)
        in_resample.append(resample.get("idi").estimate)
        risks = {
            name: riskbook.fit_cox(rows, f, time="time", event="event").predict_risk(df, 5)
            for name, f in FORMULAS.items()
        }
        in_cohort.append(
            compare(df, {"old_risk": risks["old"], "new_risk": risks["new"]}).get("idi").estimate
        )
    row = compare(df, bootstrap=3, seed=5).get("idi")
    close = row.se / 200  # a replicate's fit stops one iteration early
    assert row.se == pytest.approx(np.std(in_resample, ddof=1), abs=close)
    assert row.corrected == pytest.approx(row.apparent - np.mean(in_resample) + np.mean(in_cohort), abs=close)


def test_the_same_terms_in_another_order_move_nobody(df):
    result = compare(df, {"old": "x + z + u", "new": "u + z + x"}, bootstrap=5)
    differences = result.measures.query("model == 'difference'")
    assert (differences.estimate == 0).all()
    assert differences.p.isna().all()
    assert any("identical" in note for note in result.notes)


def test_likelihood_ratio_is_given_only_for_nested_models(df):
    small, large = (CoxPHFitter().fit(df, "time", "event", formula=f).log_likelihood_ for f in ("x", "x + g"))
    row = compare(df, {"old": "x", "new": "g + x"}).get("lr_chisq")
    assert (row.estimate, row.df) == (pytest.approx(2 * (large - small), abs=1e-5), 2)
    assert "lr_chisq" not in set(compare(df, {"old": "x", "new": "z"}).measures.measure)


def test_with_weights_the_test_is_the_robust_wald_test(df):
    result = compare(df, weights="w")
    model = result.fits["new"]
    assert result.get("wald_chisq").estimate == pytest.approx((model.coef["z"] / model.se["z"]) ** 2)


def test_imputations_are_analysed_one_by_one_and_pooled(df):
    rng = np.random.default_rng(0)
    copies = [df.assign(m=m, new=(df.new + rng.normal(0, 0.1, 600)).clip(0.01, 0.99)) for m in (1, 2, 3)]
    original = df.assign(m=0, new=df.new.mask(df.index < 50))
    pooled = compare(pd.concat([original, *copies]), COLUMNS, imputation="m")
    each = pd.DataFrame([compare(copy, COLUMNS).get("auc") for copy in copies])
    assert pooled.n == pytest.approx(pooled.table.persons.sum()) == 600
    assert pooled.get("auc").estimate == pytest.approx(each.estimate.mean())
    assert pooled.get("auc").se ** 2 == pytest.approx((each.se**2).mean() + 4 / 3 * each.estimate.var())


def test_imputations_share_the_replicates_without_changing_the_error(df):
    options = OUTCOME | {"risk": "new", "bootstrap": 600, "measures": ["scaled_brier"]}
    stacked = pd.concat([df.assign(m=m) for m in range(1, 7)])
    alone, pooled = riskbook.validate(df, **options), riskbook.validate(stacked, imputation="m", **options)
    assert pooled.get("scaled_brier").se == pytest.approx(alone.get("scaled_brier").se, rel=0.15)


def test_a_model_fitted_to_imputations_averages_risks(df):
    copies = [df.assign(m=m, x=df.x * m) for m in (1, 2)]
    fit = {"formula": "x + z", "time": "time", "event": "event"}
    risks = [riskbook.fit(copy, **fit).predict_risk(df, 5) for copy in copies]
    assert_allclose(
        riskbook.fit(pd.concat(copies), **fit, imputation="m").predict_risk(df, 5), np.mean(risks, axis=0)
    )


@pytest.mark.parametrize("strata", [None, "g"])
def test_a_lifelines_cox_model_gives_the_result_of_our_own(df, draw_cohort, strata):
    elsewhere = draw_cohort(2, 300).assign(x=lambda rows: rows.x.mask(rows.index < 7))
    theirs = CoxPHFitter().fit(df, "time", "event", formula="x + np.exp(z)", strata=strata)
    ours = riskbook.fit_cox(df, "x + exp(z)", time="time", event="event", strata=strata)
    found, expected = (riskbook.validate(elsewhere, model=m, **OUTCOME, bootstrap=0) for m in (theirs, ours))
    assert found.n == 293
    for measure in ("brier", "oe_ratio", "calibration_slope"):
        assert found.get(measure).estimate == pytest.approx(expected.get(measure).estimate, abs=1e-4)


def test_parametric_lifelines_models_are_taken_too(df):
    old, new = (
        WeibullAFTFitter().fit(df[["time", "event", *x]], "time", "event") for x in (["x"], ["x", "z"])
    )
    with pytest.warns(UserWarning, match="apparent performance"):
        result = compare(df, {"old": old, "new": new}, allow="apparent")
    mean_risk = 1 - new.predict_survival_function(df, times=[5]).mean(axis=None)
    assert result.get("oe_ratio").estimate == pytest.approx(result.participants.observed_risk / mean_risk)
    with pytest.raises(ValueError, match="these very people"):
        compare(df, {"old": old, "new": new})


def test_curves_agree_with_the_measures(df):
    result = riskbook.validate(df, risk="new", **OUTCOME, bootstrap=50)
    roc, decision, smooth = result.curves.roc, result.curves.decision, result.curves.calibration
    area = np.trapezoid(roc.sensitivity, roc.false_positive_rate)
    assert area == pytest.approx(result.get("auc").estimate, abs=0.003)
    everyone, observed = decision.query("model == 'treat all'"), result.participants.observed_risk
    assert_allclose(everyone.net_benefit, (observed - everyone.threshold) / (1 - everyone.threshold))
    assert smooth.eval("lower < observed < upper").all()
    assert "table" not in result.to_dict()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"horizn": 5}, "Did you mean 'horizon'"),
        ({"old_risk": "old"}, "either as old= or as old_risk="),
        ({"each_term": "x + z"}, "one of three ways"),
        ({"reference": "older"}, "reference='older' is none of the models"),
        ({"horizon": [3, 3]}, "no value twice"),
        ({"horizon": None}, "Give horizon="),
        ({"folds": 1}, "holds nobody out"),
        ({"by": "x"}, "by='x' makes 600 groups"),
        ({"old": "risk(old)", "horizon": [3, 5]}, "one for each, in order"),
        ({"old": "risk(u)"}, r"score\(u\)"),
        ({"label": ["evnt=death"]}, "Did you mean 'event'"),
        ({"cluster": "g"}, "makes 3 clusters"),
        ({"old": None, "old_risk": [0.1, 0.2]}, "600 risks"),
        ({"old": CoxPHFitter(), "new": CoxPHFitter()}, "unfitted CoxPHFitter"),
        ({"bootstrap": -1}, "bootstrap= must be"),
        ({"seed": 1.5}, "seed= must be"),
        ({"thresholds": [5]}, "thresholds=5 has a value outside"),
        ({"measures": ["aux"]}, "'aux', which is not one of"),
        ({"cuts": []}, "cuts="),
    ],
)
def test_bad_options_are_refused(df, options, message):
    with pytest.raises(ValueError, match=message):
        compare(df, **options)


def test_the_interval_of_a_calibration_index_near_zero_stays_near_zero():
    rng = np.random.default_rng(3)
    risk = rng.uniform(0.05, 0.5, 2000)
    df = pd.DataFrame({"risk": risk, "event": rng.random(2000) < risk})
    ici = riskbook.validate(df, event="event", risk="risk", bootstrap=50, measures=["ici"]).get("ici")
    assert ici["upper"] == pytest.approx(ici["estimate"] + 1.96 * ici["se"], rel=1e-3)
    assert ici["lower"] == pytest.approx(max(ici["estimate"] - 1.96 * ici["se"], 0), abs=1e-5)


def test_a_likely_mistake_is_the_first_note():
    df = riskbook.load_example("flchain").assign(risk=0.001)
    notes = riskbook.validate(df, time="futime", event="death", horizon=10, risk="risk", bootstrap=0).notes
    warned = [note.startswith("Warning: ") for note in notes]
    assert warned == sorted(warned, reverse=True)
    assert any(note.startswith("Warning: The horizon, 10, is very early") for note in notes)
