import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import riskbook
from riskbook.analyses.cook_ridker import whs
from riskbook.analyses.cook_ridker.protocol import CUTS, FORMULA, PAPER
from riskbook.analyses.cook_ridker.reproduction import TUNED, tuned_values
from riskbook.analyses.cook_ridker.study import run_study
from riskbook.analyses.papers.published import KEY, decimals, published

COLUMNS = "age sbp smoker diabetes hba1c tc hdl hscrp parental_mi time event".split()  # noqa: SIM905


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(1, 2000), st.integers(0, 2**32))
def test_any_cohort_is_complete_in_range_and_repeatable(n, seed):
    cohort = riskbook.simulate_whs(n, seed)
    assert (list(cohort), len(cohort)) == (COLUMNS, n)
    assert (cohort[["hba1c", "tc", "hdl", "hscrp", "time"]] > 0).all(axis=None)
    assert cohort[["smoker", "diabetes", "parental_mi", "event"]].isin([0, 1]).all(axis=None)
    assert cohort["age"].min() >= 45
    assert cohort["sbp"].isin(range(105, 186, 10)).all()
    pd.testing.assert_frame_equal(cohort, riskbook.simulate_whs(n, seed))


def test_seeds_differ():
    assert not riskbook.simulate_whs(50, 1).equals(riskbook.simulate_whs(50, 2))


@pytest.mark.parametrize("options", [{"n": 0}, {"n": 2.5}, {"n": 10**8}, {"seed": -1}, {"seed": "1"}])
def test_impossible_options_are_refused(options):
    with pytest.raises(riskbook.InputError, match="Give a whole number"):
        riskbook.simulate_whs(**options)


def test_a_cox_fit_recovers_the_generating_coefficients():
    model = riskbook.fit_cox(riskbook.simulate_whs(400_000), FORMULA, time="time", event="event")
    z = (model.coef.to_numpy() - whs.true_coefficients(whs.recipe()).to_numpy()) / model.se
    assert np.abs(z).max() < 3.5


@pytest.mark.slow
def test_the_tuned_values_lie_in_the_range_of_the_cohorts():
    targets = published(PAPER).query("role == 'tune'").set_index(KEY)["value"]
    studies = (run_study(riskbook.simulate_whs(seed=seed), CUTS, TUNED) for seed in range(80))
    values = pd.concat(map(tuned_values, studies), axis=1)
    lower, upper = values.loc[targets.index].quantile([0.025, 0.975], axis=1).to_numpy()
    rounding = 0.5 * 10.0 ** -targets.map(decimals)
    assert targets.astype(float).between(lower - rounding, upper + rounding).mean() >= 0.95
