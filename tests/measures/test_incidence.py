import numpy as np
import statsmodels.api as sm
from numpy.testing import assert_allclose

from riskbook.measures.incidence import case_mix, log_rate_ratio, poisson_alpha, poisson_hosmer_lemeshow


def test_the_rate_ratio_of_doll_and_hills_doctors():
    # Coronary deaths of smokers and non-smokers by age; the textbook result is 1.42 (1.15 to 1.76).
    smokers = np.array([32, 104, 206, 186, 102]), np.array([52407, 43248, 28612, 12663, 5317.0])
    others = np.array([2, 12, 28, 28, 31]), np.array([18790, 10673, 5710, 2585, 1462.0])
    ratio = log_rate_ratio(*smokers, *others)
    assert_allclose(
        np.exp(ratio.estimate + np.array([0, -1.96, 1.96]) * ratio.se), [1.42, 1.15, 1.76], atol=0.005
    )


def test_case_mix_by_hand_with_a_band_that_has_no_case():
    band, case = np.array([0, 0, 0, 1, 1]), np.array([1, 1, 0, 0, 0.0])
    mix = case_mix(band, case, np.array([1, 1, 1, 1, 0.5]), np.array([1, 2, 5, 2, 8.0]))
    assert_allclose(mix.factor, [(1 + 1 / 2) / 2, 1.5 / (2 + 4)])
    assert_allclose(mix.relative_variance, [(0.25**2 / 2) / 0.75**2, 0])


def test_alpha_is_the_poisson_regressions_intercept():
    observed, expected = np.array([3, 0, 9, 14.0]), np.array([2, 1.5, 10, 16])
    theirs = sm.GLM(observed, np.ones(4), sm.families.Poisson(), exposure=expected).fit(tol=1e-12)
    alpha = poisson_alpha(observed, expected)
    assert_allclose([alpha.estimate, alpha.se], [theirs.params[0], theirs.bse[0]], rtol=1e-6)
    assert_allclose(poisson_hosmer_lemeshow(observed, expected).estimate, 0.5 + 1.5 + 0.1 + 0.25)
