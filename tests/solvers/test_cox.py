import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import CoxPHFitter
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from statsmodels.duration.hazard_regression import PHReg

from riskbook.measures.calibration import calibration_slope
from riskbook.outcome import Outcome
from riskbook.solvers.cox import CoxSolution
from riskbook.solvers.newton import Unfittable


def solve(df, names, *, counts=None, strata=False, efron=True, **design):
    outcome = Outcome(df.time, df.event, **design)
    outcome = outcome if counts is None else outcome.resampled(counts)
    steps = outcome.timeline.steps(stratum=df.g.factorize()[0] if strata else None)
    return CoxSolution(df[names], outcome, steps, names, efron=efron)


def test_three_people_by_hand():
    # Failures at x = 0, then x = 1 against x = 0: L = 1/(2 + r) * r/(1 + r), greatest at r = √2.
    outcome = Outcome([1, 2, 3], [1, 1, 0])
    fit = CoxSolution([[0], [1], [0]], outcome, outcome.timeline.steps(), ["x"])
    assert fit.coef[0] == pytest.approx(np.log(2) / 2)
    assert fit.null_loglik == pytest.approx(-np.log(6))


@pytest.mark.parametrize("strata", [False, True])
def test_efron_agrees_with_lifelines(draw_cohort, strata):
    df = draw_cohort(1)
    fitter = CoxPHFitter().fit(df, "time", "event", formula="x + z", strata=["g"] if strata else None)
    fit = solve(df, ["x", "z"], strata=strata)
    assert_allclose(fit.coef, fitter.params_, atol=1e-4)
    assert_allclose(fit.se, fitter.standard_errors_, rtol=1e-4)
    assert fit.loglik == pytest.approx(fitter.log_likelihood_)


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_delayed_entry_with_strata_agrees_with_statsmodels(draw_cohort, ties):
    df = draw_cohort(2, 300)
    # statsmodels puts people at risk from their entry time inclusive, so they enter a little later there.
    peer = PHReg(
        df.time, df[["x", "z"]], df.event.values, df.entry.values + 0.5, df.g.values, ties=ties
    ).fit()
    fit = solve(df, ["x", "z"], strata=True, efron=ties == "efron", entry=df.entry)
    assert_allclose(fit.coef, peer.params, atol=1e-7)
    assert_allclose(fit.se, peer.bse, rtol=1e-6)


@given(st.integers(0, 10_000))
def test_counts_equal_repeated_rows(draw_cohort, seed):
    df = draw_cohort(seed)
    counts = np.random.default_rng(seed).integers(0, 4, len(df))
    rows = df.loc[df.index.repeat(counts)]
    counted = solve(df, ["x", "z"], counts=counts, weight=df.w, entry=df.entry)
    repeated = solve(rows, ["x", "z"], weight=rows.w, entry=rows.entry)
    assert_allclose(counted.coef, repeated.coef, atol=1e-7)
    assert_allclose(counted.se, repeated.se, rtol=1e-6)


def test_influence_is_the_derivative_by_each_weight(draw_cohort):
    df = draw_cohort(3, 60, ties=False)
    fit = solve(df, ["x", "z"], weight=df.w, strata=True)
    nudged = [solve(df, ["x", "z"], weight=df.w * (1 + 1e-4 * row), strata=True).coef for row in np.eye(60)]
    assert_allclose(fit.influence(), (nudged - fit.coef) / 1e-4, atol=2e-4)


def test_subdistribution_slope_maximises_fine_and_grays_likelihood(draw_cohort):
    df = draw_cohort(4, 200, ties=False)
    outcome = Outcome(df.time, df.cause, horizon=6)
    time, score, g = df.time.to_numpy(), np.log(-np.log1p(-df.new.to_numpy())), outcome.uncensored

    def loss(b):
        stays = [
            np.where(time >= time[i], 1, (df.cause == 2) * g[i] / g) for i in np.flatnonzero(outcome.case)
        ]
        return np.log(stays @ np.exp(b * score)).sum() - b * score[outcome.case].sum()

    assert calibration_slope(outcome, df.new).estimate == pytest.approx(minimize_scalar(loss).x, abs=1e-6)


@pytest.mark.parametrize(("scale", "shift"), [(1e8, 0), (1e-8, 0), (1, 1e7)])
def test_scale_and_origin_do_not_matter(draw_cohort, scale, shift):
    df = draw_cohort(5)
    moved = solve(df.assign(x=df.x * scale + shift), ["x", "z"])
    assert_allclose(moved.coef * [scale, 1], solve(df, ["x", "z"]).coef, rtol=1e-6)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (lambda df: 0.1, "bad is constant"),
        (lambda df: 2 * df.x - df.z + 3, "bad is collinear with x, z:"),
        (lambda df: (df.event == 0) & (df.index % 7 == 0) & (df.time > 2), "of bad grows without limit"),
        (lambda df: -df.time, "of bad grows without limit"),
    ],
)
def test_term_with_no_estimate_is_refused_by_name(draw_cohort, bad, message):
    with pytest.raises(Unfittable, match=message):
        solve(draw_cohort(6, ties=False).assign(bad=bad), ["x", "z", "bad"])


def test_term_constant_within_strata_is_refused(draw_cohort):
    with pytest.raises(Unfittable, match="bad is constant"):
        solve(draw_cohort(6).assign(bad=lambda df: df.g == "a"), ["x", "bad"], strata=True)


def test_rare_exposure_with_a_huge_effect_is_not_mistaken_for_separation():
    rng = np.random.default_rng(0)
    x = (np.arange(50_000) < 60).astype(float)
    time = rng.exponential(100 * np.exp(-7 * x))
    outcome = Outcome(np.minimum(time, 1), time < 1)
    fit = CoxSolution(x[:, None], outcome, outcome.timeline.steps(), ["x"])
    assert abs(fit.coef[0] - 7) < 3 * fit.se[0] < 1
