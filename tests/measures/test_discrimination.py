import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines.utils import concordance_index
from numpy.testing import assert_allclose

import riskbook
from riskbook.measures.accuracy import brier
from riskbook.measures.discrimination import auc, c_harrell, c_uno, roc_curve
from riskbook.outcome import Outcome

seeds = st.integers(0, 10_000)


def all_pairs(df, status, entry, g=None, horizon=np.inf):
    """Concordance from the n × n table of pairs."""
    t, r, w = df.time.to_numpy(), df.new.to_numpy(), df.w.to_numpy()
    g = np.ones(len(t)) if g is None else g
    outlasts = (t > t[:, None]) | ((t == t[:, None]) & (status != 1))
    comparator = np.where(outlasts, (entry < t[:, None]) / g[:, None], (status == 2) / g)
    pairs = ((status == 1) * (t <= horizon) * w / g)[:, None] * comparator * w
    return (pairs * (1 + np.sign(r[:, None] - r)) / 2).sum() / pairs.sum()


def test_every_kind_of_tie_by_hand():
    # The events at t=1 are no pair. Against the other three: 0.9 wins 3; 0.5 ties, loses and wins: 1.5.
    # The event at t=2 (0.7) beats the last: 1. The person censored at t=1 outlasts both first events.
    c = riskbook.concordance([1, 1, 1, 2, 3], [1, 1, 0, 1, 0], [0.9, 0.5, 0.5, 0.7, 0.1])
    assert c.estimate == pytest.approx(5.5 / 7)


def test_agrees_with_lifelines_on_a_tree_of_several_tiers(draw_cohort):
    df = draw_cohort(0, 6000, ties=False)
    expected = concordance_index(df.time, -df.new, df.event)
    assert riskbook.concordance(df.time, df.event, df.new).estimate == pytest.approx(expected, abs=1e-12)


@given(seeds, st.sampled_from(["event", "cause"]))
def test_concordances_equal_the_table_of_all_pairs(draw_cohort, seed, column):
    df = draw_cohort(seed)
    outcome, status = Outcome(df.time, df[column], horizon=5, weight=df.w), df[column].to_numpy()
    assert c_harrell(outcome, df.new).estimate == pytest.approx(all_pairs(df, status, -1))
    assert c_uno(outcome, df.new).estimate == pytest.approx(all_pairs(df, status, -1, outcome.uncensored, 5))


@given(seeds)
def test_nobody_is_a_comparator_before_entering(draw_cohort, seed):
    df = draw_cohort(seed)
    outcome = Outcome(df.time, df.event, weight=df.w, entry=df.entry)
    assert c_harrell(outcome, df.new).estimate == pytest.approx(
        all_pairs(df, df.event.values, df.entry.values)
    )


@pytest.mark.parametrize(
    ("measure", "column", "delayed"),
    [
        (c_harrell, "event", False),
        (c_harrell, "event", True),
        (c_harrell, "cause", False),
        (auc, "event", False),
        (auc, "cause", False),
        (brier, "event", False),
        (brier, "cause", False),
    ],
)
def test_influence_is_the_derivative_by_each_weight(draw_cohort, measure, column, delayed):
    df = draw_cohort(1, 80)

    def at(weight):
        entry = df.entry if delayed else None
        return measure(Outcome(df.time, df[column], horizon=5, weight=weight, entry=entry), df.new)

    nudged = np.array([at(df.w * (1 + 1e-6 * row)).estimate for row in np.eye(80)])
    assert_allclose(at(df.w).influence, (nudged - at(df.w).estimate) / 1e-6, atol=1e-7)


def test_binary_auc_has_delongs_error(draw_cohort):
    df = draw_cohort(2, 60)
    wins = (1 + np.sign(df.new[df.event == 1].values[:, None] - df.new[df.event == 0].values)) / 2
    variance = sum(wins.mean(axis=1 - axis).var(ddof=1) / wins.shape[axis] for axis in (0, 1))
    found = auc(Outcome.binary(df.event), df.new)
    assert_allclose([found.estimate, found.se], [wins.mean(), np.sqrt(variance)])


@given(seeds)
def test_area_under_the_roc_curve_is_the_auc(draw_cohort, seed):
    df = draw_cohort(seed)
    outcome = Outcome(df.time, df.cause, horizon=5)
    false, true = roc_curve(outcome, df.new)
    assert np.trapezoid(true, false) == pytest.approx(auc(outcome, df.new).estimate)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2], [1, 0], [0.1]), "risk has shape"),
        (([1, 2], [1, 0], [0.1, np.nan]), "risk has missing values"),
        (([1, 2], [1, 2], [0.1, 0.2]), "event"),
        (([1, 2], [0, 1], [0.1, 0.2]), "no case can be compared"),
    ],
)
def test_bad_arrays_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        riskbook.concordance(*arguments)
