import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import KaplanMeierFitter
from numpy.testing import assert_allclose

from riskbook.outcome import Outcome

seeds = st.integers(0, 10_000)


def test_person_censored_at_an_event_time_is_still_at_risk():
    # t=2: 5 at risk, 1 event                          S = 4/5
    # t=4: 4 at risk (the censored one too), 1 event   S = 4/5 * 3/4
    # t=7: 2 at risk, 1 event                          S = 3/5 * 1/2
    time, event = [7, 4, 2, 9, 4], [1, 0, 1, 0, 1]
    risks = [Outcome(time, event, horizon=t).observed_risk for t in (1, 2, 4, 7, 9)]
    assert_allclose(risks, [0, 1 / 5, 2 / 5, 7 / 10, 7 / 10])


def test_events_leave_the_censoring_risk_set_before_tied_censorings():
    # At t=4 the event leaves first, so 1 of 3 is censored: G falls to 2/3.
    outcome = Outcome([7, 4, 2, 9, 4], [1, 0, 1, 0, 1], horizon=8)
    assert_allclose(outcome.censoring_weight, [3 / 2, 0, 1, 3 / 2, 1])


def test_competing_event_removes_people_without_adding_risk():
    # t=1: event, 1/4.  t=2: competing, S = 1/2.  t=3: event among 2, adds 1/2 * 1/2.
    outcome = Outcome([1, 2, 3, 4], [1, 2, 1, 0], horizon=3.5)
    assert outcome.observed_risk == pytest.approx(1 / 2)
    assert outcome.control.tolist() == [False, True, False, True]


def test_times_that_differ_by_rounding_are_tied():
    assert Outcome([0.1 + 0.2, 0.3, 1], [1, 0, 0], horizon=1).observed_risk == pytest.approx(1 / 3)
    assert Outcome([0.1 + 0.2, 1], [1, 0], horizon=0.3).case.tolist() == [True, False]
    assert Outcome([0.1, 0.3], [1, 0], horizon=0.1 + 0.2).control.tolist() == [False, True]


def test_group_whose_follow_up_ends_early_is_flagged_unless_all_had_the_event():
    outcome = Outcome([1, 3, 1, 2, 9], [1, 0, 1, 1, 0], horizon=5)
    groups = outcome.observed_risks(np.array([0, 0, 1, 1, 2]), 4)
    assert_allclose(groups.risk, [1 / 2, 1, 0, np.nan])
    assert groups.carried.tolist() == [True, False, False, False]


@pytest.mark.filterwarnings("ignore:It looks like your weights")
@given(seeds)
def test_observed_risk_is_lifelines_kaplan_meier_with_weights_and_delayed_entry(draw_cohort, seed):
    df = draw_cohort(seed)
    expected = 1 - KaplanMeierFitter().fit(df.time, df.event, entry=df.entry, weights=df.w).predict(5)
    outcome = Outcome(df.time, df.event, horizon=5, entry=df.entry, weight=df.w)
    assert outcome.observed_risk == pytest.approx(expected)


@given(seeds, st.sampled_from(["event", "cause"]))
def test_censoring_weighted_share_of_cases_is_the_observed_risk(draw_cohort, seed, column):
    df = draw_cohort(seed)
    outcome = Outcome(df.time, df[column], horizon=5, weight=df.w)
    weights = outcome.mass * outcome.censoring_weight
    assert weights.sum() == pytest.approx(df.w.sum())
    assert weights[outcome.case].sum() / weights.sum() == pytest.approx(outcome.observed_risk)
