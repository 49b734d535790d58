import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special

from riskbook.errors import Undefined
from riskbook.measures.stratified import Strata, binormal_covariance


def test_two_strata_by_hand():
    # First: cases 3, 2 against controls 1, 2: 3.5 of 4 pairs. Placements 1, 3/4 and 1, 3/4: variance 1/32.
    # Second: cases 9, 7, 5 against controls 6, 8: 3 of 6. Placements 1, 1/2, 0 and 2/3, 1/3: 1/12 + 1/36.
    case = np.array([1, 1, 0, 0, 1, 1, 1, 0, 0, 1.0])
    stratum = np.array([0, 0, 0, 0, 1, 1, 1, 1, 1, -1])
    c = Strata(case, stratum).c(np.array([3, 2, 1, 2, 9, 7, 5, 6, 8, 0.0]))
    assert_allclose([c.estimate, c.se**2], [0.4 * 7 / 8 + 0.6 / 2, 0.16 / 32 + 0.36 / 9])


@given(st.integers(0, 1000))
def test_shifting_a_stratum_changes_nothing_and_reversing_gives_the_complement(seed):
    rng = np.random.default_rng(seed)
    case, stratum, score = np.arange(90) % 2.0, np.arange(90) // 30, rng.integers(0, 8, 90) * 1.0
    strata = Strata(case, stratum)
    assert_allclose(strata.c(score + 100 * stratum).estimate, 1 - strata.c(-score).estimate)


def test_thin_strata_are_merged_and_too_few_cases_refused():
    case, score = np.array([1, 0, 0, 1, 0, 0, 1, 0.0]), np.array([5, 1, 6, 2, 3, 0, 7, 4.0])
    merged = Strata(case, np.array([0, 0, 0, 1, 1, 1, 2, 2])).c(score)
    assert merged.estimate == pytest.approx(11 / 15)
    with pytest.raises(Undefined):
        Strata(case[:3], np.zeros(3, int))


def test_repeating_a_persons_rows_does_not_shrink_the_error():
    rng = np.random.default_rng(1)
    case, score = np.arange(400) % 2.0, rng.normal(size=400)
    once = Strata(case, np.zeros(400, int)).c(score)
    thrice = Strata(np.tile(case, 3), np.zeros(1200, int), np.tile(np.arange(400), 3)).c(np.tile(score, 3))
    assert thrice.se == pytest.approx(once.se, rel=0.005)


def test_with_no_discrimination_the_binormal_variance_is_wilcoxons():
    assert binormal_covariance(0.5, 0.5, 60, 300, 1, 1) == pytest.approx((60 + 300 + 1) / (12 * 60 * 300))


def test_both_variances_of_a_difference_match_its_spread_over_samples():
    rng = np.random.default_rng(1)
    case = np.r_[np.ones(60), np.zeros(300)]
    strata, rho = Strata(case, np.zeros(360, int)), np.where(case, 0.7, 0.4)
    runs = []
    for _ in range(600):
        z, other = rng.normal(size=(2, 360))
        first = z + case * np.sqrt(2) * special.ndtri(0.60)
        second = rho * z + np.sqrt(1 - rho**2) * other + case * np.sqrt(2) * special.ndtri(0.55)
        difference = strata.c(first) - strata.c(second)
        runs.append(
            (difference.estimate, difference.se**2, [1, -1] @ strata.rosner_glynn(first, second) @ [1, -1])
        )
    estimates, delong, rosner_glynn = np.transpose(runs)
    assert_allclose(np.sqrt([delong.mean(), rosner_glynn.mean()]), estimates.std(), rtol=0.08)
    assert_allclose(np.sqrt(rosner_glynn.mean()), np.sqrt(delong.mean()), rtol=0.03)
