import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

from riskbook import InputError
from riskbook.models.rates.baseline import carry, population_baseline
from riskbook.models.rates.forecast import Forecast
from riskbook.models.rates.registry import Rates
from riskbook.outcome.person_time import PersonTime


def rates(*rows, **options):
    table = pd.DataFrame(rows, columns=["age_from", "age_to", "rate_per_100000"])
    return Rates.from_table(table, "r.csv", **options)


def test_risk_and_expected_count_by_hand():
    # From 58 to 63 at twice the baseline: two years at 0.02 and three at 0.06, with deaths at 0.04 from 60.
    forecast = Forecast(rates((60, None, 3000), (50, 59, 1000)), np.log([[2.0]]))
    time, deaths = PersonTime.of([58], 5), rates((0, 59, 0), (60, 99, 4000), deaths=True)
    assert_allclose(forecast.expected(time), 0.22)
    assert_allclose(forecast.risk(time), 1 - np.exp(-0.22))
    assert_allclose(forecast.risk(time, deaths), 1 - np.exp(-0.04) + np.exp(-0.04) * 0.6 * (1 - np.exp(-0.3)))


def test_risk_solves_the_differential_equation_when_the_score_changes_each_year():
    baseline, deaths = (
        rates((50, 52, 900), (53, 59, 4000)),
        rates((50, 54, 2000), (55, 59, 9000), deaths=True),
    )
    score = np.array([[0.3, -1, 0.8, 0, 1.2, 0.5]])

    def change(t, state):
        own, other = (each.rate[each.band(51.4 + t)] for each in (baseline, deaths))
        own *= np.exp(score[0, int(t)])
        return [-state[0] * (own + other), state[0] * own]

    exact = solve_ivp(change, (0.5, 5.7), [1, 0], rtol=1e-10, atol=1e-12, max_step=0.1).y[1, -1]
    assert_allclose(
        Forecast(baseline, score).risk(PersonTime.of([51.4], 5.7, entry=0.5), deaths), exact, rtol=1e-6
    )


@given(st.integers(0, 1000), st.floats(0, 1))
def test_the_population_has_the_registrys_risk_on_average(seed, spread):
    # If the mean were over everyone, and not those still free of the event, the risk would be up to 10% too low.
    registry, score = (
        rates((40, 49, 300), (50, 79, 600)),
        np.random.default_rng(seed).normal(3, spread, (200, 1)),
    )
    risk = Forecast(population_baseline(registry, score), score).risk(PersonTime.of(np.full(200, 40), 35))
    assert risk.mean() == pytest.approx(1 - np.exp(-10 * 0.003 - 25 * 0.006), rel=0.01)


def test_case_mix_by_hand_with_a_band_that_has_no_case_and_one_that_nobody_reaches():
    time = PersonTime.of([50, 50, 50, 60, 60], [1, 1, 1, 1, 0.5], [1, 1, 0, 0, 0])
    registry = rates((50, 59, 100), (60, 69, 100), (70, 79, 100))
    forecast = carry(registry, np.log([[1.0], [2], [5], [2], [8]]), time)
    assert_allclose(forecast.baseline.rate / 0.001, [(1 + 1 / 2) / 2, 1.5 / (2 + 4), 1.5 / (2 + 4)])
    share = 0.75 * 8 / (0.75 * 8 + 1.5)  # of the expected cases, in the first band
    assert_allclose(forecast.mix_influence(forecast.integral(time)), [share / 6, -share / 6, 0, 0, 0])


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([(50, 55, 100), (55, 60, 200)], {}, "50-55 and 55-60 overlap"),
        ([(50, 54, 100), (50, 54, 80)], {}, "overlap"),
        ([(50, 54, 0.002), (55, 59, 0.003)], {}, "0.003, which looks like the wrong unit"),
        ([(50, 54, 250_000)], {}, "250000, but must be from 0 to 100,000"),
        ([(50, 54, None)], {}, "no rates"),
        ([(54, 50, 100)], {}, "age_to is 50"),
        ([(50, 54, 3.6), (55, 59, 5.8)], {"deaths": True}, "at age 50 is 3.6.*per 1,000"),
        ([], {}, "no rates"),
    ],
)
def test_bad_rates_are_refused_by_name(rows, options, message):
    with pytest.raises(InputError, match=f"(?s)In r.csv.*{message}"):
        rates(*rows, **options)


def test_a_gap_matters_only_if_someone_is_followed_through_it():
    gapped = rates((40, 49, 100), (55, 59, 200))
    gapped.require(PersonTime.of([40, 55], [10, 5]), "")
    for age, years, missed in (
        (48, 3, "age 50,"),
        (48, 10, "ages 50 to 54"),
        (38, 3, "ages 38 to 39"),
        (59, 1.1, "60"),
    ):
        with pytest.raises(InputError, match=f"r.csv for .*{missed}"):
            gapped.require(PersonTime.of([age], years), "")
