"""What a student may call directly checks its input."""

import inspect

import numpy as np
import pandas as pd
import pytest

import riskbook
from riskbook import InputError, Outcome, measures

TIME, EVENT = [1, 2, 3, 4, 6, 7], [1, 0, 1, 1, 0, 1]
RISK = np.array([0.6, 0.2, 0.5, 0.1, 0.3, 0.05])
GOOD = {"risk": RISK, "old": RISK[::-1], "new": RISK, "cuts": [0.25], "threshold": 0.2}
GOOD |= {"thresholds": [0.1, 0.2], "at": [0.2, 0.4]}
OF_SCORES = {"auc", "c_harrell", "c_uno", "roc_curve", "sensitivity", "specificity", "ppv", "npv", "nri_free"}


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"event": np.add(EVENT, 1)}, "2s and no 0"),
        ({"event": [np.nan, *EVENT[1:]]}, "event at position 0.*missing"),
        ({"event": pd.array([None, *EVENT[1:]], "boolean")}, "missing"),
        ({"event": [0.5, *EVENT[1:]]}, "0.5, must be 0"),
        ({"event": [257, *EVENT[1:]]}, "257, must be 0"),
        ({"event": ["dead"] * 6}, "must hold numbers"),
        ({"event": EVENT[1:]}, "6 people"),
        ({"time": [-1, *TIME[1:]]}, "-1, cannot be negative"),
        ({"time": pd.to_timedelta(TIME, "D")}, "must hold numbers"),
        ({"time": [TIME]}, "shape"),
        ({"time": [], "event": []}, "shape"),
        ({"entry": [2, 0, 0, 0, 0, 0]}, "after the end"),
        ({"entry": [0]}, "6 people"),
        ({"weight": [1, -1, 1, 1, 1, 1]}, "negative"),
        ({"weight": [1, 1]}, "6 people"),
        ({"horizon": np.nan}, "positive"),
    ],
)
def test_an_impossible_outcome_is_refused(change, problem):
    with pytest.raises(InputError, match=problem):
        Outcome(**{"time": TIME, "event": EVENT, "horizon": 5} | change)


def test_an_outcomes_methods_check_their_input():
    outcome = Outcome(TIME, EVENT, horizon=5)
    for call in (
        lambda: Outcome.binary([0, 1, 2]),
        lambda: outcome.at(-1),
        lambda: outcome.resampled([1, 1]),
        lambda: outcome.resampled(np.ones((2, 3))),
        lambda: outcome.resampled([-1] * 6),
        lambda: outcome.observed_risks(np.zeros(3), 1),
        lambda: outcome.observed_risks(np.arange(6), 2),
    ):
        with pytest.raises(InputError):
            call()


def test_no_measure_reaches_past_the_end_of_follow_up():
    with pytest.raises(ValueError, match="end of follow-up, 7"):
        measures.oe_ratio(Outcome(TIME, [*EVENT[:-1], 0], horizon=12), RISK)


def test_competing_events_with_no_censoring_can_be_vouched_for():
    cause = [1, 2, 1, 2, 1, 2]
    assert Outcome(TIME, cause, horizon=5, competing=True).observed_risk == pytest.approx(1 / 3)
    df = pd.DataFrame({"t": TIME, "e": cause, "p": RISK})
    codes = {"event_code": 1, "competing_code": 2}
    result = riskbook.validate(df, time="t", event="e", horizon=5, risk="p", bootstrap=0, **codes)
    assert result.participants.observed_risk == pytest.approx(1 / 3)


@pytest.mark.parametrize("name", measures.__all__)
def test_every_measure_checks_every_argument(name):
    function, outcome = getattr(measures, name), Outcome(TIME, EVENT, horizon=5)
    good = {key: GOOD[key] for key in inspect.signature(function).parameters if key in GOOD}
    risks = [RISK[:2], np.tile(RISK, 2), RISK[:, None], 0.5, np.r_[np.nan, RISK[1:]], np.r_[np.inf, RISK[1:]]]
    bad = dict.fromkeys(["risk", "old", "new"], risks if name in OF_SCORES else [*risks, 100 * RISK, -RISK])
    bad |= {"cuts": [[0.3, 0.1], [5, 10]], "threshold": [np.nan, [0.1, 0.2]], "thresholds": [[0.2, 0.1], [5]]}
    for key in good.keys() & bad.keys():
        for value in bad[key]:
            with pytest.raises(InputError, match=key):
                function(outcome, *(good | {key: value}).values())
    with pytest.raises(InputError, match="Outcome first"):
        function(EVENT, **good)
