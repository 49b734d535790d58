import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from riskbook.inference.intervals import Z, interval
from riskbook.inference.pooling import pool, pool_chi_squares
from riskbook.inference.resampling import bootstrap, cross_validate


def test_rubins_rules_by_hand():
    # Within 0.04; between 0.01, times 4/3; df = 2 * (1 + 0.04 / 0.01333)² = 32.
    pooled = pool([0.4, 0.5, 0.6], [0.2, 0.2, 0.2])
    assert_allclose([pooled.estimate, pooled.se, pooled.df], [0.5, math.sqrt(0.04 + 0.04 / 3), 32])
    assert (pooled.lower, pooled.upper) == pytest.approx(stats.t.interval(0.95, 32, 0.5, pooled.se))


def test_chi_squares_pool_by_hand():
    # Roots 2, 3, 4: r = 4/3.  D2 = (29/3 / 2 - 2 * 4/3) / (7/3) = 13/14, on 2 and 2 * (7/4)² / 2 df.
    assert pool_chi_squares([4, 9, 16], 2) == pytest.approx(stats.f.sf(13 / 14, 2, 49 / 16))
    assert pool_chi_squares([5, 5], 2) == pytest.approx(stats.chi2.sf(5, 2))


def test_bootstrap_recovers_the_error_of_a_mean_with_any_number_of_threads():
    x = np.random.default_rng(0).normal(size=200)
    one, three = (bootstrap(lambda counts: counts @ x / 200, 200, 2000, 7, jobs) for jobs in (1, 3))
    assert one == three
    assert np.std(one) == pytest.approx(x.std() / math.sqrt(200), rel=0.05)


def test_leave_one_out_mean():
    x = np.array([1.0, 2, 6])
    assert_allclose(
        cross_validate(lambda counts: np.full(3, counts @ x / counts.sum()), 3, 3, 1), [4, 3.5, 1.5]
    )


def test_intervals_are_symmetric_on_the_scale_of_their_range():
    assert interval(2, 0.5, 0, math.inf) == pytest.approx(2 * np.exp([-Z / 4, Z / 4]))
    assert interval(0.9, 0.09, 0, 1) == pytest.approx(stats.logistic.cdf(math.log(9) + np.array([-Z, Z])))
    assert interval(0.5, 0.1, -math.inf, 1) == pytest.approx(1 - 0.5 * np.exp([Z / 5, -Z / 5]))
    assert interval(1, 1, -math.inf, math.inf) == pytest.approx([1 - Z, 1 + Z])


@given(st.floats(0, 1), st.floats(0, 100))
def test_an_interval_holds_its_estimate_and_stays_in_range(estimate, se):
    lower, upper = interval(estimate, se, 0, 1)
    assert 0 <= lower <= estimate + 1e-12 <= upper + 2e-12 <= 1 + 2e-12
