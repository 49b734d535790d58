"""A fixed model as the offset of a formula."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit

import riskbook

pytestmark = pytest.mark.filterwarnings("ignore::riskbook.InputWarning")
COX = {"time": "time", "event": "event"}
TEN_YEARS = {**COX, "horizon": 10, "bootstrap": 0}
MARKER = "offset(pce) + log(crp)"


@pytest.fixture(scope="module")
def df():
    cohort = riskbook.simulate_cvd(2000).dropna()
    return cohort.assign(p=riskbook.predict(cohort, "pce").risk)


def test_it_recovers_the_simulated_effects_with_predictors_imputed():
    cohort = riskbook.simulate_cvd(20_000, seed=2)
    cohort["sbp"] = cohort.sbp.mask(cohort.index % 4 == 0)
    model = riskbook.fit(cohort, MARKER + " + sex", impute=3, **COX)
    assert model.n == len(cohort)
    assert (abs(model.coef - [0.3, np.log(0.9 / 0.6)]) < 3 * model.se).all()
    assert len({equation.event.centre[-1] for equation in model.equations}) == 3  # each has its own offset


@pytest.mark.parametrize(("link", "outcome"), [("cloglog", COX), ("logit", {"event": "event"})])
def test_it_is_the_link_of_the_models_risk(df, link, outcome):
    direct = riskbook.fit(df, MARKER, **outcome)
    by_column = riskbook.fit(df, f"offset({link}(p)) + log(crp)", **outcome)
    assert_allclose([*direct.coef, direct.loglik], [*by_column.coef, by_column.loglik])
    horizon = 8 if "time" in outcome else None
    assert_allclose(direct.predict_risk(df, horizon), by_column.predict_risk(df, horizon))


def test_the_marker_is_tested_by_likelihood_ratio_at_any_horizon(df):
    small, large = (riskbook.fit(df, formula, **COX) for formula in ("offset(pce)", MARKER))
    for models in ({"old": "offset(pce)", "new": MARKER}, {"each_term": MARKER}):
        test = riskbook.compare(df, **models, **TEN_YEARS | {"horizon": 7}).get("lr_chisq", "difference")
        assert_allclose([test.estimate, test.df], [2 * (large.loglik - small.loglik), 1])


def test_each_folds_imputations_give_the_offset(df):
    gappy = df.assign(sbp=df.sbp.mask(df.index % 3 == 0))
    result = riskbook.compare(gappy, old="pce", new="offset(pce)", impute=2, folds=4, **TEN_YEARS)
    # Both rank by one score, so they differ by the ranks across folds alone.
    assert result.resampling.imputed_in_folds
    assert abs(result.get("auc", "difference").estimate) < 1e-3


def test_a_marker_gets_no_credit_for_deaths_that_the_score_foretells():
    cohort, rng = riskbook.simulate_cvd(6000, seed=3), np.random.default_rng(1)
    hazard = -np.log1p(-riskbook.predict(cohort, "pce").risk) / 10
    onset, death = rng.exponential(1 / hazard), rng.exponential(1 / (0.2 * hazard**0.7))
    cohort["time"] = np.minimum(np.minimum(onset, death), 11)
    cohort["event"] = np.select([cohort.time == onset, cohort.time == death], [1, 2])
    cohort["marker"] = cohort.age + rng.normal(0, 5, len(cohort))
    options = {**TEN_YEARS, "competing_code": 2, "folds": 3}
    for design, measure in (({}, "lr_chisq"), ({"weights": "w"}, "wald_chisq")):
        weighted = cohort.assign(w=1 + cohort.index % 2)
        result = riskbook.compare(weighted, each_term="offset(pce) + marker", **options, **design)
        assert result.get(measure, "difference").df == 2
        assert result.get(measure, "difference").p > 0.01
    assert result.fits["full"].equations[0].competing.coef[-1] == pytest.approx(0.7, abs=0.15)


def test_the_saved_model_needs_no_other_file_and_keeps_the_equations_checks(df, tmp_path):
    equation, saved = tmp_path / "men.yml", tmp_path / "model.json"
    equation.write_text(
        'link: logit\nranges: {tc: [70, 500]}\ngroups: [{where: sex == "male", score: tc/100 - 4}]'
    )
    model = riskbook.fit(df, f'offset("{equation.as_posix()}") + log(crp)', event="event")
    riskbook.save_model(model, saved)
    equation.unlink()
    assert model.n == (df.sex == "male").sum()
    by_hand = (df.tc / 100 - 4 + model.coef["Intercept"] + model.coef["log(crp)"] * np.log(df.crp)).where(
        df.sex == "male"
    )
    assert_allclose(logit(riskbook.predict(df, saved).risk), by_hand)
    with pytest.raises(ValueError, match="tc runs from"):
        riskbook.predict(df.assign(tc=df.tc / 38.67), saved)
    saved.write_text(json.dumps({k: v for k, v in json.loads(saved.read_text()).items() if k != "offset"}))
    with pytest.raises(ValueError, match="damaged"):
        riskbook.load_model(saved)


def test_a_saved_cox_model_gives_its_linear_predictor_but_not_to_its_own_people(df, tmp_path):
    first, others = df[:900], df[900:]
    riskbook.save_model(base := riskbook.fit(first, "age + smoker", **COX), path := tmp_path / "base.json")
    formula = f'offset("{path.as_posix()}") + log(crp)'
    by_hand = others.assign(lp=others[["age", "smoker"]] @ base.coef)
    assert_allclose(
        riskbook.fit(others, formula, **COX).coef, riskbook.fit(by_hand, "offset(lp) + log(crp)", **COX).coef
    )
    assert any("these very people" in note for note in riskbook.fit(first, formula, **COX).notes)


def test_the_checks_of_a_fixed_model_apply(df):
    with pytest.raises(ValueError, match="tc runs from"):
        riskbook.fit(df, "offset(score2-low)", **COX)
    with pytest.raises(ValueError, match="tc runs from"):
        riskbook.validate(df.assign(tc=df.tc / 38.67), model=MARKER, **TEN_YEARS)
    assert riskbook.fit(df, "offset(framingham)", **COX).n == (df.age < 75).sum()
    assert riskbook.fit(df, "offset(framingham)", extrapolate=True, **COX).n == len(df)


def test_a_column_with_a_models_name(df):
    named = df.assign(pce=df.age / 20)
    with pytest.raises(ValueError, match="could mean the column 'pce', or the model"):
        riskbook.fit(named, MARKER, **COX)
    assert riskbook.fit(named, 'offset("pce")', **COX).loglik == riskbook.fit(df, "offset(pce)", **COX).loglik
    column = riskbook.fit(named, "offset(I(pce))", **COX)
    assert riskbook.fit(named.drop(columns="race"), "offset(pce)", **COX).loglik == column.loglik


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("offset(pce) + offset(framingham)", "one model as its offset"),
        ('offset("age")', "A column takes no quotes"),
        ('offset("absent.yml")', "cannot be read"),
        ("offset(pce):age", "interaction"),
    ],
)
def test_what_cannot_be_an_offset_is_refused(df, formula, message):
    with pytest.raises(ValueError, match=message):
        riskbook.fit(df, formula, **COX)
