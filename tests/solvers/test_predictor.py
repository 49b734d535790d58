import numpy as np

from riskbook.solvers.predictor import exponentiate


def test_exponentials_match_numpy_to_rounding():
    rng = np.random.default_rng(1)
    x = np.r_[
        rng.uniform(-708, 709, 50_000), rng.normal(size=50_000) * 10.0 ** rng.integers(-300, 2, 50_000), 0
    ]
    np.testing.assert_allclose(exponentiate(x.copy(), 0), np.exp(x), rtol=5e-16)
    np.testing.assert_allclose(exponentiate(x.copy(), 1), np.expm1(x), rtol=1e-15)


def test_exponentials_at_the_extremes():
    x = np.tile([-np.inf, -1e300, -800, 710, 1e300, np.inf, np.nan], 9)
    for less in (0, 1):
        expected = np.tile([0, 0, 0, np.inf, np.inf, np.inf, np.nan], 9) - less
        np.testing.assert_array_equal(exponentiate(x.copy(), less), expected)
