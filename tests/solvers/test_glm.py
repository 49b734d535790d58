import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from riskbook.solvers.glm import fit_logistic, fit_poisson
from riskbook.solvers.newton import Unfittable


def test_two_by_two_table_gives_the_odds_ratio_and_woolfs_error():
    fit = fit_logistic([[0], [0], [1], [1]], [0, 1, 0, 1], ["x"], count=[40, 10, 20, 30])
    assert_allclose(fit.coef, np.log([10 / 40, 6]))
    assert fit.se[1] == pytest.approx(np.sqrt(1 / 40 + 1 / 10 + 1 / 20 + 1 / 30))


def test_poisson_agrees_with_statsmodels(draw_cohort):
    df = draw_cohort(1, 700)
    x = df[["x", "z", "u"]] + [100, 0, 0]
    peer = sm.GLM(df.event, sm.add_constant(x), sm.families.Poisson(), offset=np.log(df.time)).fit()
    fit = fit_poisson(x, df.event, list(x), offset=np.log(df.time))
    assert_allclose(fit.coef, peer.params, rtol=1e-6)
    assert_allclose(fit.se, peer.bse, rtol=1e-5)
    assert_allclose([fit.loglik, fit.null_loglik], [peer.llf, peer.llnull])


@pytest.mark.parametrize("scale", [1, 1e6, 1e-6])
def test_sampling_weights_bring_the_sandwich_whatever_their_scale(draw_cohort, scale):
    df = draw_cohort(2, 400)
    model = sm.GLM(df.event, sm.add_constant(df[["x", "z"]]), sm.families.Binomial(), var_weights=df.w)
    peer = model.fit(cov_type="HC0")
    fit = fit_logistic(df[["x", "z"]], df.event, ["x", "z"], weight=df.w * scale)
    assert_allclose(fit.coef, peer.params, rtol=1e-6)
    assert_allclose(fit.se, peer.bse, rtol=1e-5)


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([1, 2, 3, 4], [0, 0, 1, 1], "of x grows without limit"),
        ([0, 0, 0, 1], [0, 1, 1, 0], "of x grows without limit"),
        ([0.1, 0.1, 0.1], [0, 1, 1], "x is constant"),
        ([1, 2, 3], [0, 0, 0], "Nobody has the event"),
        ([1, 2, 3], [1, 1, 1], "Everyone has the event"),
    ],
)
def test_model_with_no_estimate_is_refused(x, y, message):
    with pytest.raises(Unfittable, match=message):
        fit_logistic(np.c_[x], y, ["x"])
