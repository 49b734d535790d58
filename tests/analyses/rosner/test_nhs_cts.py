import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskbook import InputError, simulate_cts, simulate_nhs
from riskbook.analyses.rosner.nhs_cts import FUTURE, mechanism, read_recipe
from riskbook.models.life_history import read_histories, read_person_years


@given(st.integers(1, 300), st.integers(0, 2**32 - 1))
def test_every_history_is_possible_and_use_is_seen_only_during_follow_up(n, seed):
    nhs = simulate_nhs(n, seed)
    assert len(read_histories(nhs).age) == n
    assert nhs["age"].between(47, 74).all()
    assert (nhs["menopause"] < nhs["age"]).all()
    assert (nhs["future_years"] <= np.minimum(nhs["time"], 12)).all()
    assert nhs["event"].eq(nhs["exit"] == "breast cancer").all()


def test_a_seed_gives_one_cohort_and_the_cts_has_baseline_data_only():
    assert simulate_cts(200, 4).equals(simulate_cts(200, 4))
    assert not simulate_cts(200, 4).equals(simulate_cts(200, 5))
    assert set(simulate_nhs(5)) - set(simulate_cts(5)) == set(FUTURE)


@pytest.mark.parametrize(
    ("simulate", "cases", "years"), [(simulate_nhs, 2026, 540_617), (simulate_cts, 1400, 288_111)]
)
def test_on_average_the_totals_are_the_papers(simulate, cases, years):
    cohorts = [simulate(seed=seed) for seed in range(8)]
    assert np.mean([cohort["event"].sum() for cohort in cohorts]) == pytest.approx(cases, rel=0.03)
    assert np.mean([cohort["time"].sum() for cohort in cohorts]) == pytest.approx(years, rel=0.002)


def test_cases_arise_at_the_stated_rate_in_every_year():
    truth = mechanism("cts")
    cohort = truth.simulate(120_000, seed=1)
    years = read_person_years(cohort)
    expected = np.bincount(years.year, years.exposure * truth.rate(read_histories(cohort), years))
    assert np.abs((np.bincount(years.year, years.case) - expected) / np.sqrt(expected)).max() < 3.5


def test_every_setting_has_a_standing():
    assert set(read_recipe()["standing"]) == {"published", "illustrative", "tuned"}


@pytest.mark.parametrize("arguments", [{"n": 0}, {"n": 2.5}, {"n": 10**9}, {"seed": -1}])
def test_impossible_arguments_are_refused(arguments):
    with pytest.raises(InputError, match=next(iter(arguments))):
        simulate_nhs(**arguments)
