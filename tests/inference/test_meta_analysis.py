import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from riskbook.inference.meta_analysis import MetaAnalysis

RATIOS, ERRORS = (
    np.array([0.82, 0.95, 1.10, 1.31, 1.02, 0.74]),
    np.array([0.08, 0.06, 0.10, 0.09, 0.05, 0.12]),
)


def test_six_ratios_pool_as_in_metafor():
    analysis = MetaAnalysis(np.log(RATIOS), np.diag(ERRORS**2))
    tau, i2, *ends = analysis.random_effects()
    assert (round(analysis.q, 2), round(stats.chi2.sf(analysis.q, analysis.df), 5)) == (23.04, 0.00033)
    assert (round(tau, 4), round(i2, 3)) == (0.1716, 0.836)
    assert np.exp(ends).round(3).tolist() == [0.978, 0.794, 1.203, 0.577, 1.655]


@given(st.lists(st.floats(-2, 2), min_size=5, max_size=30), st.floats(0.01, 1))
def test_with_equal_errors_it_is_a_t_interval_and_tau_is_the_excess_variance(values, se):
    values = np.array(values)
    found = MetaAnalysis(values, se**2 * np.eye(len(values))).random_effects()
    assert found.tau**2 == pytest.approx(max(values.var(ddof=1) - se**2, 0), abs=1e-5)
    margin = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    assert (found.lower, found.upper) == pytest.approx(
        (values.mean() - margin, values.mean() + margin), abs=1e-9
    )
    assert found.prediction_lower <= found.lower <= found.upper <= found.prediction_upper


def test_an_error_that_every_group_shares_is_no_difference_between_them():
    own = np.diag(ERRORS**2)
    apart, together = MetaAnalysis(np.log(RATIOS), own), MetaAnalysis(np.log(RATIOS), own + 0.04)
    assert together.q == pytest.approx(apart.q)
    assert together.random_effects().tau == pytest.approx(apart.random_effects().tau, abs=1e-5)
    assert together.random_effects().upper > apart.random_effects().upper
