import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from riskbook import InputError, validate
from riskbook.analyses.papers import printed
from riskbook.analyses.rosner import LogIncidence, RosnerColditz, Truth, calibrate_as_printed, woman
from riskbook.analyses.rosner.description import BANDS
from riskbook.models.life_history import read_histories
from riskbook.models.rates.registry import seer_table


def three_women(rates):
    """Relative risks of 1, 2 and 4, followed for 2, 1.5 and 0.5 years from 60. The last two are cases.

    There are 20 of each, since a result has no deciles of fewer than 50 people.
    """
    coef = 0 * LogIncidence.from_table().coef
    coef[["bbd", "family_history"]] = np.log([2, 4])
    women = pd.concat([woman(), woman(bbd=1), woman(family_history=1)])
    women = women.assign(time=[2, 1.5, 0.5], event=[0, 1, 1])
    women = pd.concat([women] * 20).assign(id=range(60))
    return calibrate_as_printed(women, LogIncidence(coef), [read_histories(women)], rates)


def test_three_women_by_hand():
    # F = (1/2 + 1/4) / 2, so the baseline is 0.2 F = 0.075. Each kind of woman has a tenth to itself.
    result = three_women(pd.DataFrame({"age_from": [60], "age_to": [64], "rate_per_100000": [20_000]}))
    expected = 20 * (1 - np.exp(-np.array([0.15, 0.225, 0.15])))
    assert_allclose(result.deciles["expected"], expected)
    assert_allclose([result.alpha["estimate"], result.alpha["se"]], [np.log(40 / sum(expected)), 40**-0.5])


def test_rates_that_miss_a_followed_age_are_refused():
    with pytest.raises(InputError, match="age 61"):
        three_women(pd.DataFrame({"age_from": [50], "age_to": [60], "rate_per_100000": [400]}))


def test_the_printed_steps_fault_a_true_model_and_the_engine_does_not():
    truth = Truth("nhs", 100_000, seed=1)
    rates = truth.population_rates()
    model, wanted = RosnerColditz(truth.model, rates), ["calibration_intercept", "calibration_slope", "hl"]
    right = validate(truth.women, time="time", event="event", model=model, measures=wanted)
    alpha, slope, hl = map(right.get, wanted)
    assert abs(alpha.estimate) < 3 * alpha.se < 0.06
    assert abs(slope.estimate - 1) < 3 * slope.se < 0.12
    wrong = calibrate_as_printed(truth.women, truth.model, [truth.histories], rates)
    assert 0.02 < wrong.alpha["estimate"] - alpha.estimate < 0.04
    assert wrong.hl.p < 1e-6 < 0.01 < hl.p


def test_the_papers_rates_alone_give_its_ratio():
    table = printed("rosner-2013")["Appendix 1"].astype(float)
    cases, rate = (table[name][list(BANDS)].to_numpy() for name in ("cts_cases", "cts_rate_per_100000"))
    assert cases.sum() / (cases / rate @ seer_table()["rate_per_100000"]) == pytest.approx(0.964, abs=5e-4)
