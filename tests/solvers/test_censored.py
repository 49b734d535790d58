import numpy as np
import pandas as pd
from lifelines import LogNormalAFTFitter
from numpy.testing import assert_allclose

from riskbook.solvers.censored import fit_censored_normal

rng = np.random.default_rng(1)
X = rng.normal(size=(400, 2))
Y = 1 + X @ [0.5, -0.2] + 0.6 * rng.normal(size=400)


def test_with_nothing_censored_it_is_least_squares():
    coef, _ = fit_censored_normal(X, Y, np.zeros(400, bool), ["a", "b"])
    expected, squares, *_ = np.linalg.lstsq(np.column_stack([np.ones(400), X]), Y)
    assert_allclose(coef, [*expected, np.log(squares[0] / 400) / 2], rtol=1e-6)


def test_it_matches_the_log_normal_model_of_lifelines():
    seen, censored = np.minimum(Y, 1.2), Y > 1.2
    coef, covariance = fit_censored_normal(X, seen, censored, ["a", "b"])
    data = pd.DataFrame(X, columns=["a", "b"]).assign(time=np.exp(seen), event=~censored)
    theirs = LogNormalAFTFitter().fit(data, "time", "event").summary
    theirs = theirs.loc[[("mu_", "Intercept"), ("mu_", "a"), ("mu_", "b"), ("sigma_", "Intercept")]]
    assert_allclose(coef, theirs["coef"], atol=1e-4)
    assert_allclose(np.sqrt(covariance.diagonal()), theirs["se(coef)"], rtol=1e-3)
