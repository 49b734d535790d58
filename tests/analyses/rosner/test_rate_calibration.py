import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from riskbook import InputError
from riskbook.analyses.papers.published import printed
from riskbook.analyses.rosner.calibration import Calibration, PooledCalibration, seer_table
from riskbook.analyses.rosner.description import BANDS
from riskbook.analyses.rosner.truth import Truth
from riskbook.models.life_history import split_years


@pytest.fixture(scope="module")
def truth():
    """A large cohort's person-years, their true log rates, and its population's true rates by age."""
    cts = Truth("cts", 120_000, seed=1)
    return cts.years, np.log(cts.rate), cts.population_rates()


def z_by_decile(calibration):
    return (calibration.deciles["observed"] - calibration.deciles["expected"]) / calibration.deciles[
        "expected"
    ] ** 0.5


def test_three_women_by_hand():
    # Relative risks 1, 2 and 4; the last two are cases, so F = (1/2 + 1/4) / 2 and the baseline is 0.08 F = 0.03.
    years = split_years(np.full(3, 50.0), np.array([2, 1.5, 0.5]), np.array([0, 1, 1.0]))
    rates = pd.DataFrame({"age_from": [50], "age_to": [54], "rate_per_100000": [8000]})
    log_rate, hazard = np.log([1, 1, 2, 2, 4]), np.array([0.06, 0.09, 0.06])
    assert_allclose(Calibration(years, log_rate, rates).expected, hazard)
    as_printed = Calibration(years, log_rate, rates, as_printed=True)
    assert_allclose(as_printed.expected, 1 - np.exp(-hazard))
    assert_allclose(
        [as_printed.alpha.estimate, as_printed.alpha.se], [np.log(2 / sum(as_printed.expected)), 0.5**0.5]
    )


def test_a_true_model_is_calibrated_overall_in_slope_and_in_every_decile(truth):
    calibration = Calibration(*truth)
    assert abs(calibration.alpha.estimate) < 3 * calibration.alpha.se < 0.05
    assert abs(calibration.slope.estimate - 1) < 3 * calibration.slope.se < 0.12
    assert np.abs(z_by_decile(calibration)).max() < 3.3
    assert PooledCalibration([calibration]).deciles["ratio"].between(0.85, 1.15).all()


def test_exaggerated_relative_risks_are_caught(truth):
    years, log_rate, rates = truth
    result = PooledCalibration([Calibration(years, 2 * log_rate, rates)] * 2)
    assert result.slope["upper"] < 0.7
    assert max(result.slope["p"], result.hosmer_lemeshow["p"]) < 1e-6


def test_wrong_population_rates_move_alpha_and_leave_the_slope(truth):
    years, log_rate, rates = truth
    right = Calibration(*truth)
    wrong = Calibration(years, log_rate, rates.assign(rate_per_100000=1.2 * rates["rate_per_100000"]))
    assert_allclose(wrong.alpha.estimate, right.alpha.estimate - np.log(1.2))
    assert_allclose(wrong.slope.estimate, right.slope.estimate, rtol=1e-6)
    assert wrong.alpha.p < 1e-6


def test_the_printed_steps_fault_a_true_model(truth):
    right, as_printed = Calibration(*truth), Calibration(*truth, as_printed=True)
    assert 0.025 < as_printed.alpha.estimate - right.alpha.estimate < 0.05
    assert as_printed.hosmer_lemeshow.p < 1e-6 < 0.01 < right.hosmer_lemeshow.p


def test_alphas_standard_error_allows_for_the_estimated_baseline():
    rng = np.random.default_rng(1)
    log_rate, age = rng.normal(0, 0.8, 4000), np.full(4000, 60.0)
    rate = 0.05 * np.exp(log_rate)
    rates = pd.DataFrame({"age_from": [60], "age_to": [60], "rate_per_100000": [1e5 * rate.mean()]})
    runs = []
    for _ in range(500):
        time = rng.exponential(1 / rate)
        years = split_years(age, np.minimum(time, 1), time < 1)
        alpha, naive = (Calibration(years, log_rate, rates, as_printed=flag).alpha for flag in (False, True))
        runs.append((alpha.estimate, alpha.se, naive.se))
    estimates, se, naive_se = np.transpose(runs)
    assert se.mean() == pytest.approx(estimates.std(), rel=0.1)
    assert naive_se.mean() < 0.85 * estimates.std()


def test_the_papers_rates_alone_give_its_ratio():
    table = printed("rosner-2013")["Appendix 1"].astype(float)
    cases, rate = (table[name][list(BANDS)].to_numpy() for name in ("cts_cases", "cts_rate_per_100000"))
    assert cases.sum() / (cases / rate @ seer_table()["rate_per_100000"]) == pytest.approx(0.964, abs=5e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rates: rates[1:], "cover every age from 47"),
        (lambda rates: rates.drop(index=3), "age_from is 65"),
        (lambda rates: rates.assign(rate_per_100000=0.004), "per woman-year"),
        (lambda rates: rates.drop(columns="age_to"), "no column 'age_to'"),
    ],
)
def test_a_faulty_table_of_rates_is_refused(truth, change, message):
    years, log_rate, rates = truth
    with pytest.raises(InputError, match=message):
        Calibration(years, log_rate, change(rates))
