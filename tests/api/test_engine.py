"""Several models, horizons and subgroups; estimates for new people; drop-out; nesting."""

import doctest
import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.utils import concordance_index

import riskbook
from riskbook.evaluation.scores import Key
from riskbook.inference.intervals import interval
from riskbook.measures.catalogue import MEASURES, Measure
from riskbook.measures.estimate import Estimate

OUTCOME = {"time": "time", "event": "event"}
NUMBERS = ["estimate", "se", "lower", "upper", "p", "df", "apparent", "corrected"]


@pytest.fixture(scope="module")
def df(draw_cohort):
    return draw_cohort(1, 600, ties=False).assign(early=lambda rows: 1 - (1 - rows.new) ** 0.6)


def keyed(result):
    rows = result.measures.fillna({"of": "", "against": "", "threshold": 0})
    return rows.set_index(list(Key._fields))[NUMBERS].sort_index()


def noise(seed, n, useless=1):
    rng = np.random.default_rng(seed)
    failure, end = rng.exponential(3, n), rng.uniform(0.5, 4, n)
    columns = {f"z{j}": rng.normal(size=n) for j in range(useless)}
    return pd.DataFrame({"time": np.minimum(failure, end), "event": failure <= end, **columns})


def dropping_out(seed, n, leaving):
    """True risks by time 1; `failure` is what would have been seen had nobody left."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n)
    hazard = 0.2 * np.exp(0.8 * x)
    failure, lost = rng.exponential(1 / hazard), rng.exponential(np.exp(-leaving * x) / 0.35)
    seen = {"time": np.minimum(failure, lost), "event": failure <= lost}
    return pd.DataFrame(seen | {"x": x, "p": -np.expm1(-hazard), "failure": failure, "always": True})


def test_one_call_equals_its_questions_asked_one_at_a_time(df):
    common = OUTCOME | {"cuts": [0.3, 0.5], "bootstrap": 8}
    columns = {3: "risk(early)", 5: "risk(new)"}
    models = {"small": "x", "large": "x + z + u", "given": "risk(early, new)"}
    together = keyed(riskbook.compare(df, models=models, horizon=[3, 5], by=["g", "z"], **common))
    apart = pd.concat(
        keyed(riskbook.compare(df, models={"small": "x", name: model}, horizon=horizon, by=by, **common))
        for horizon in (3, 5)
        for name, model in (("large", "x + z + u"), ("given", columns[horizon]))
        for by in ("g", "z")
    )
    assert set(together.index) == set(apart.index)
    pd.testing.assert_frame_equal(together.loc[apart.index], apart, rtol=1e-9)


def test_a_subgroup_of_fixed_risks_is_the_analysis_of_its_rows(df):
    options = OUTCOME | {"risk": "new", "horizon": 5, "bootstrap": 0}
    grouped = keyed(riskbook.validate(df, by="g", **options)).xs("g=b", level="group")
    alone = keyed(riskbook.validate(df[df.g == "b"], **options)).xs("all", level="group")
    pd.testing.assert_frame_equal(grouped, alone)


def test_subgroups_judge_the_model_that_was_fitted_to_everyone():
    df, formula = riskbook.load_example("flchain"), "age + log(kappa + lambda)"
    outcome = {"time": "futime", "event": "death"}
    options = {
        "horizon": 3652,
        "by": "sex",
        "bootstrap": 0,
        "censoring": "independent",
        "measures": ["oe_ratio"],
    }
    result = riskbook.validate(df, model=formula, **outcome, **options)
    risk = riskbook.fit_cox(df, formula, **outcome).predict_risk(df, 3652)
    for sex, rows in df.groupby("sex"):
        observed = 1 - KaplanMeierFitter().fit(rows.futime, rows.death).predict(3652)
        assert result.get("oe_ratio", group=f"sex={sex}").apparent == pytest.approx(
            observed / risk[rows.index].mean()
        )
    assert result.get("oe_ratio", group="sex=M").estimate == pytest.approx(1.13, abs=0.01)


def test_a_small_subgroup_says_so_and_the_rest_go_on(df):
    ward = np.where(df.index < 2, "Ward of two", np.where((df.index < 30) & (df.event == 0), "quiet", "busy"))
    rows = df.assign(ward=pd.Series(ward).mask(df.index > 589))
    result = riskbook.validate(rows, risk="new", horizon=5, by="ward", bootstrap=10, **OUTCOME)
    assert set(result.measures.group) == {"all", "ward=busy"}
    assert result.n == 600
    assert any("under 5 cases" in note and "ward: quiet" in note for note in result.notes)
    assert b"Ward of two" not in pickle.dumps(result)
    with pytest.raises(KeyError, match="because the subgroup has under 5 cases"):
        result.get("auc", group="ward=quiet")


def test_within_counts_only_pairs_from_one_group(df):
    result = riskbook.validate(df, risk="new", horizon=5, within="g", bootstrap=0, **OUTCOME)
    parts = [rows for _, rows in df.groupby("g")]
    pairs = [sum((rows.time > t).sum() for t in rows.time[rows.event == 1]) for rows in parts]
    each = [concordance_index(rows.time, -rows.new, rows.event) for rows in parts]
    assert result.get("c_harrell").estimate == pytest.approx(np.average(each, weights=pairs))
    banded = riskbook.validate(
        df.assign(s=df.z), model="score(s)", horizon=5, within="z", bootstrap=0, **OUTCOME
    )
    assert banded.measures.estimate.tolist() == pytest.approx([0.5] * 3)


def test_the_estimate_judges_risks_from_fits_that_left_each_fold_out(df):
    rows = df.assign(fold=df.index % 4)
    result = riskbook.validate(rows, model="x + z + u", horizon=5, folds="fold", bootstrap=0, **OUTCOME)
    held_out = pd.concat(
        riskbook.fit_cox(rows[rows.fold != k], "x + z + u", **OUTCOME).predict_risk(rows[rows.fold == k], 5)
        for k in range(4)
    )
    by_hand = riskbook.validate(
        rows, risk=held_out, horizon=5, bootstrap=0, **OUTCOME
    )  # matched by its index
    for measure in ("brier", "oe_ratio", "calibration_slope", "ici"):
        assert result.get(measure).estimate == pytest.approx(by_hand.get(measure).estimate, abs=1e-6)
    assert result.get("auc").estimate == pytest.approx(by_hand.get("auc").estimate, abs=0.005)
    apparent = riskbook.validate(rows, model="x + z + u", horizon=5, folds=0, bootstrap=0, **OUTCOME)
    assert apparent.apparent and not result.apparent
    assert apparent.get("auc").estimate == result.get("auc").apparent


def test_folds_do_not_break_the_ties_of_a_model_with_few_risks(df):
    row = riskbook.validate(df, model="z", horizon=5, bootstrap=0, **OUTCOME).get("auc")
    assert row.estimate == pytest.approx(row.apparent, abs=1e-9)


def test_useless_predictors_and_strata_show_no_gain_in_new_people():
    options = OUTCOME | {"horizon": 1, "bootstrap": 0, "measures": ["auc"]}
    formula = " + ".join(f"z{j}" for j in range(30))
    terms = [
        riskbook.validate(noise(seed, 600, 30), model=formula, **options).get("auc") for seed in range(8)
    ]
    strata = [
        riskbook.validate(
            noise(seed, 1000).assign(site=np.arange(1000) % 50), model="z0", strata="site", **options
        ).get("auc")
        for seed in range(8)
    ]
    for rows in map(pd.DataFrame, (terms, strata)):
        assert rows.apparent.mean() > 0.6
        assert rows.estimate.mean() == pytest.approx(0.5, abs=0.035)


def test_a_logistic_slope_is_not_one_by_construction():
    df = noise(1, 400, 10).assign(z0=lambda rows: rows.z0 + rows.event)
    model = " + ".join(f"z{j}" for j in range(10))
    row = riskbook.validate(df, event="event", model=model, bootstrap=20).get("calibration_slope")
    assert row.apparent == pytest.approx(1)
    assert row.lower < row.estimate < min(row.upper, 0.95)


def test_a_fold_may_hold_out_every_event_of_a_rare_level(df):
    rare = df.index.isin([*df.index[df.event == 0][:7], df.index[df.event == 1][0]])
    for outcome in (OUTCOME | {"horizon": 5}, {"event": "event"}):
        result = riskbook.compare(df.assign(rare=rare), old="x", new="x + rare", bootstrap=0, **outcome)
        assert abs(result.get("auc").estimate) < 0.02


@pytest.mark.parametrize("leaving", [1, -1])
def test_weights_follow_the_risk_when_drop_out_does(leaving):
    df, options = (
        dropping_out(2, 60_000, leaving),
        {"risk": "p", "horizon": 1, "bootstrap": 0, "thresholds": 0.2},
    )
    found = riskbook.validate(df, **OUTCOME, **options)
    truth = riskbook.validate(df.assign(always=df.failure < 9), time="failure", event="always", **options)
    plain = riskbook.validate(df, **OUTCOME, **options, censoring="independent")
    assert found.censoring == {1: "risk"}
    assert abs(plain.get("oe_ratio").estimate - 1) > 0.04
    close = {
        "oe_ratio": 0.02,
        "auc": 0.006,
        "c_uno": 0.006,
        "brier": 0.003,
        "net_benefit": 0.004,
        "sensitivity": 0.015,
    }
    for measure, tolerance in close.items():
        assert found.get(measure).estimate == pytest.approx(truth.get(measure).estimate, abs=tolerance), (
            measure
        )
    named = riskbook.validate(df, **OUTCOME, **options, censoring="x")
    assert named.get("oe_ratio").estimate == pytest.approx(found.get("oe_ratio").estimate)


def test_weights_stay_plain_when_drop_out_is_independent():
    df, options = dropping_out(3, 5000, 0), OUTCOME | {"risk": "p", "horizon": 1, "bootstrap": 0}
    found = riskbook.validate(df, **options)
    assert found.censoring == {1: "independent"}
    assert found.measures.equals(riskbook.validate(df, **options, censoring="independent").measures)


@pytest.mark.parametrize(
    ("old", "new", "df_"),
    [
        ("grade", "C(grade)", 1),
        ("AGE", "age + size", 1),
        ("I(age + size)", "age + size", 1),
        ("rcs(age, knots=3)", "age", 1),
    ],
)
def test_nesting_is_decided_by_what_a_model_can_express(old, new, df_):
    df, outcome = riskbook.load_example("gbsg"), {"time": "rfstime", "event": "status"}
    row = riskbook.compare(df, old=old, new=new, horizon=1826, bootstrap=0, folds=0, **outcome).get(
        "lr_chisq"
    )
    logliks = [riskbook.fit_cox(df, formula, **outcome).loglik for formula in (old, new)]
    assert (row.estimate, row.df) == (pytest.approx(2 * np.ptp(logliks)), df_)


def test_two_spellings_of_one_model_differ_in_nothing():
    df, outcome = riskbook.load_example("gbsg"), {"time": "rfstime", "event": "status", "horizon": 1826}
    result = riskbook.compare(df, old="C(grade)", new="C(grade, ref=2)", cuts=0.5, bootstrap=5, **outcome)
    assert (result.measures.query("model == 'difference'").estimate == 0).all()


def test_the_robust_test_does_not_depend_on_spelling(df):
    options = OUTCOME | {"horizon": 5, "weights": "w", "bootstrap": 0, "folds": 0}
    plain = riskbook.compare(df, old="I(x + u)", new="I(x + u) + u", **options).get("wald_chisq")
    respelt = riskbook.compare(df, old="I(x + u)", new="x + u", **options).get("wald_chisq")
    assert respelt.estimate == pytest.approx(plain.estimate, rel=1e-6)


def test_each_term_contrasts_the_full_model_with_each_smaller_one(df):
    result = riskbook.compare(df, each_term="x + z + g", horizon=5, cuts=0.4, bootstrap=0, **OUTCOME)
    fits = {
        f: CoxPHFitter().fit(df, "time", "event", formula=f).log_likelihood_ for f in ("x + z + g", "x + z")
    }
    row = result.get("lr_chisq", against="without g")
    assert (row.of, row.df, row.estimate) == (
        "full",
        2,
        pytest.approx(2 * np.ptp(list(fits.values())), abs=1e-5),
    )
    assert len(result.tables) == len(result.to_dict()["tables"]) == 3
    with pytest.raises(ValueError, match=r"3 rows .* against= \('without x'"):
        result.get("nri")


def test_columns_of_survival_scores_and_percentages_are_the_same_model(df):
    rows = df.assign(s=1 - df.new, points=df.new.rank(), pct=100 * df.new)
    models = ["p=risk(new)", "s=survival(s)", "points=score(points)", "pct=risk(pct/100)"]
    result = riskbook.compare(rows, models=models, horizon=5, bootstrap=0, **OUTCOME)
    assert result.measures.query("model == 'difference'").estimate.abs().max() < 1e-12
    assert set(result.measures.query("model == 'points'").measure) == {"c_harrell", "c_uno", "auc"}


def test_classification_and_intercept_of_a_hand_worked_cohort():
    df = pd.DataFrame({"event": [1, 1, 1, 0, 0, 0, 0, 0], "p": [0.8, 0.5, 0.2, 0.5, 0.6, 0.2, 0.2, 0.2]})
    result = riskbook.validate(df, event="event", risk="p", thresholds=0.5, bootstrap=0)
    found = [result.get(name).estimate for name in ("sensitivity", "specificity", "ppv", "npv")]
    assert found == pytest.approx([2 / 3, 3 / 5, 2 / 4, 3 / 4])
    assert result.get("net_benefit").treat_all == pytest.approx(3 / 8 - 5 / 8)
    assert result.get("benefit_over_all").estimate == pytest.approx(0 - (3 / 8 - 5 / 8))
    odds = df.p / (1 - df.p) * np.exp(result.get("calibration_intercept").estimate)
    assert (odds / (1 + odds)).mean() == pytest.approx(3 / 8)


def test_a_result_pickles_and_its_size_does_not_grow_with_the_rows():
    sizes = []
    for n in (2000, 20_000):
        df = dropping_out(1, n, 1)
        result = riskbook.compare(
            df, old="risk(p)", new="x", horizon=1, by="cut(x, 0)", cuts=0.2, bootstrap=3, **OUTCOME
        )
        stored = pickle.dumps(result)
        assert pickle.loads(stored).to_dict(curves=True) == result.to_dict(curves=True)
        assert not any(value.tobytes() in stored for value in df.p.to_numpy()[:300])
        sizes.append(len(stored) - len(pickle.dumps(result.fits)))  # a baseline gets finer as it gets surer
    assert sizes[1] < sizes[0] + 20_000


def test_a_warning_is_a_python_warning_at_the_callers_line(df):
    with pytest.warns(riskbook.InputWarning, match="higher values go with fewer events") as caught:
        riskbook.validate(df.assign(s=1 - df.new), risk="s", horizon=5, bootstrap=0, **OUTCOME)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "name", [name for name in riskbook.__all__ if name.islower() and name != "measures"] + ["Result"]
)
def test_each_public_function_has_a_typed_signature_and_an_example_that_holds(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public, runner = getattr(riskbook, name), doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for parameter in inspect.signature(public).parameters.values():
        assert parameter.kind != parameter.VAR_KEYWORD
        assert parameter.annotation is not parameter.empty
    for example in doctest.DocTestFinder().find(public, globs={"riskbook": riskbook}):
        runner.run(example)
    assert runner.tries and not runner.failures


def test_a_new_measure_needs_only_its_line(df, monkeypatch, tmp_path):
    def yates_slope(outcome, risk):
        cases, controls = outcome.shares
        return Estimate(np.vecdot(cases - controls, risk.values))

    monkeypatch.setitem(
        MEASURES, "yates_slope", Measure(yates_slope, "Yates slope", (-1, 1), difference=True)
    )
    result = riskbook.compare(df, old="x", new="x + z", horizon=5, bootstrap=10, **OUTCOME)
    (row,) = (
        r for r in result.to_dict()["measures"] if (r["measure"], r["model"]) == ("yates_slope", "difference")
    )
    assert [row[name] for name in ("estimate", "lower", "corrected")] == pytest.approx(
        result.get("idi")[["estimate", "lower", "corrected"]].tolist(), abs=1e-4
    )
    result.to_html(tmp_path / "report.html")
    assert "Yates slope" in result.full()
    assert "Yates slope" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_those_who_enter_after_the_horizon_are_in_no_count(df):
    late = df[df.time > 6].head(80).assign(entry=5.5, old=0.9, new=0.01)
    options = OUTCOME | {
        "entry": "entry",
        "id": "none",
        "horizon": 5,
        "cuts": 0.4,
        "bootstrap": 0,
        "old_risk": "old",
        "new_risk": "new",
    }
    early = df[df.entry < 5]
    alone, joined = (
        riskbook.compare(rows, **options) for rows in (early, pd.concat([early, late], ignore_index=True))
    )
    assert joined.table.persons.sum() == joined.groups[0].people == len(early)
    pd.testing.assert_frame_equal(joined.measures, alone.measures)


def test_a_files_words_for_the_outcome_and_the_groups_reach_the_report(df, tmp_path):
    words = {"event": "relapse", "z": "Menopausal status"}
    df.to_stata(tmp_path / "cohort.dta", variable_labels=words, value_labels={"z": {0: "before", 1: "after"}})
    result = riskbook.validate(
        riskbook.read_table(tmp_path / "cohort.dta"), risk="new", horizon=5, by="z", bootstrap=0, **OUTCOME
    )
    assert all(text in " ".join(repr(result).split()) for text in ("relapse", "“Menopausal status”"))
    assert "after" in result.full()


def test_intervals_stay_sensible_at_and_near_a_bound():
    df = pd.DataFrame({"event": [1] * 100 + [0] * 100, "p": np.linspace(0.995, 0.005, 200)})
    result = riskbook.validate(df, event="event", risk="p", thresholds=[0.3, 0.505], bootstrap=0)
    everyone, all_but_one = (result.get("sensitivity", threshold=t) for t in (0.3, 0.505))
    assert (everyone.estimate, everyone.lower) == pytest.approx(
        (1, 0.9638), abs=1e-4
    )  # Clopper and Pearson's
    assert (all_but_one.estimate, all_but_one.lower) == pytest.approx((0.99, 0.9455), abs=0.01)
    assert interval(0.993, 0.03, 0, 1)[0] > 0.85
