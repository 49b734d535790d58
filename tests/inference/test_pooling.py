import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from riskbook.inference.pooling import pool, pool_chi_squares


def test_rubins_rules_by_hand():
    # Within 0.04; between 0.01, times 4/3; df = 2 * (1 + 0.04 / 0.01333)² = 32.
    pooled = pool([0.4, 0.5, 0.6], [0.2, 0.2, 0.2])
    assert_allclose([pooled.estimate, pooled.se, pooled.df], [0.5, math.sqrt(0.04 + 0.04 / 3), 32])
    assert (pooled.lower, pooled.upper) == pytest.approx(stats.t.interval(0.95, 32, 0.5, pooled.se))


def test_barnard_and_rubins_degrees_of_freedom_by_hand():
    # A quarter of the variance is between imputations, so 17 complete df become 18/20 * 17 * 3/4.
    assert pool([0.4, 0.5, 0.6], [0.2] * 3, 17).df == pytest.approx(1 / (1 / 32 + 1 / 11.475))
    assert pool([0.5, 0.5], [0.2] * 2, 17).df == pytest.approx(15.3)
    assert pool([0.5, 0.5], [0.2] * 2).df == math.inf


def test_one_imputation_is_returned_as_it_is():
    pooled = pool([[0.5, 1.0]], [[0.25, 1.0]], 17)
    assert_allclose(pooled.p, 2 * stats.norm.sf([2, 1]))


def test_chi_squares_pool_by_hand():
    # Roots 2, 3, 4: r = 4/3.  D2 = (29/3 / 2 - 2 * 4/3) / (7/3) = 13/14, on 2 and 2 * (7/4)² / 2 df.
    assert pool_chi_squares([4, 9, 16], 2).p == pytest.approx(stats.f.sf(13 / 14, 2, 49 / 16))
    assert pool_chi_squares([5, 5], 2) == pytest.approx((5, 2, stats.chi2.sf(5, 2)))


@given(st.lists(st.floats(-1e-9, 1e5), min_size=1, max_size=20), st.integers(1, 30))
def test_a_pooled_statistic_gives_its_own_p_value(statistics, df):
    pooled = pool_chi_squares(statistics, df)
    assert math.isfinite(pooled.statistic)
    assert stats.chi2.sf(pooled.statistic, pooled.df) == pytest.approx(pooled.p, rel=1e-6, abs=1e-300)
