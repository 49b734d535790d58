import numpy as np
import pytest
from numpy.testing import assert_allclose

from riskbook.measures.calibration import calibration_curve, calibration_slope, ici, oe_ratio
from riskbook.measures.goodness_of_fit import calibration_groups, hl, hl_paper
from riskbook.outcome import Outcome


def truth(rng, n, censoring=0.5, competing=False):
    """A cohort and its true risks by time 1. Competing events follow Fine and Gray's mixture."""
    risk = -np.expm1(-0.2 * np.exp(rng.normal(0, 0.7, n)))
    time = rng.exponential(size=n) / -np.log1p(-risk)
    status = np.ones(n, int)
    if competing:
        other = (time > 1) & (rng.random(n) < 0.4)
        time[other], status[other] = rng.random(other.sum()), 2
    lost = rng.exponential(1 / censoring, n)
    return Outcome(np.minimum(time, lost), status * (time < lost), horizon=1), risk


@pytest.mark.parametrize("competing", [False, True])
def test_true_risks_are_calibrated_and_stretched_ones_are_caught(competing):
    outcome, risk = truth(np.random.default_rng(1), 100_000, competing=competing)
    assert oe_ratio(outcome, risk).estimate == pytest.approx(1, abs=0.025)
    assert calibration_slope(outcome, risk).estimate == pytest.approx(1, abs=0.04)
    assert ici(outcome, risk).estimate < 0.005

    stretched = -np.expm1(-4 * np.log1p(-risk) ** 2).clip(max=1 - 1e-12)
    assert calibration_slope(outcome, stretched).estimate == pytest.approx(0.5, abs=0.02)
    assert ici(outcome, stretched).estimate == pytest.approx(np.abs(stretched - risk).mean(), abs=0.005)
    at = np.array([0.05, 0.2, 0.5])
    assert_allclose(
        calibration_curve(outcome, stretched, at), -np.expm1(-np.sqrt(-np.log1p(-at) / 4)), atol=0.01
    )


def test_hosmer_lemeshow_by_hand():
    # Three groups of 10 with risks 0.1, 0.5, 0.8 and 2, 5, 6 events: 1/0.9 + 0 + 4/1.6.
    event = np.concatenate([np.arange(10) < events for events in (2, 5, 6)])
    found = hl_paper(Outcome.binary(event), np.repeat([0.1, 0.5, 0.8], 10))
    assert (found.estimate, found.df) == (pytest.approx(1 / 0.9 + 4 / 1.6), 1)


def test_a_risk_on_a_decile_goes_to_the_group_above():
    groups = calibration_groups(Outcome.binary(np.arange(11) % 2), np.arange(1, 12) / 20)
    assert groups.people.tolist() == [1] * 9 + [2]


@pytest.mark.slow
def test_hl_holds_its_size_under_heavy_censoring_where_the_papers_does_not():
    rng = np.random.default_rng(2)
    cohorts = [truth(rng, 3000, censoring=1.2) for _ in range(600)]
    assert 0.025 < np.mean([hl(*cohort).p < 0.05 for cohort in cohorts]) < 0.08  # 0.05 ± 3 Monte Carlo errors
    assert np.mean([hl_paper(*cohort).p < 0.05 for cohort in cohorts]) > 0.3
