import numpy as np
import pandas as pd
import pytest
from scipy import stats

from riskbook.analyses.pitfalls.monte_carlo import Claim, assert_claims, interval, repeat


def study(rng, mean=0.0):
    x = rng.normal(mean)
    return {"x": x, "positive": bool(x > 0)}


def test_more_runs_only_add_rows():
    pd.testing.assert_frame_equal(repeat(study, 5, 3), repeat(study, 9, 3).head(5))


@pytest.mark.parametrize("k", [0, 3, 20])
def test_a_share_has_the_exact_binomial_interval(k):
    expected = stats.binomtest(k, 20).proportion_ci(0.99)
    np.testing.assert_allclose(interval(pd.Series(np.arange(20) < k), 0.01), expected, atol=1e-9)


def test_a_mean_has_students_interval():
    x = repeat(study, 12, 1)["x"]
    np.testing.assert_allclose(interval(x), stats.ttest_1samp(x, 0).confidence_interval())


@pytest.mark.parametrize(
    ("bounds", "verdict"),
    [
        ({"above": 0}, "shown"),
        ({"above": 0, "below": 2}, "shown"),
        ({"above": 1}, "too few runs"),
        ({"below": 0}, "refuted"),
        ({"near": 1}, "consistent"),
        ({"near": 2}, "refuted"),
        ({"near": 2, "within": 1}, "consistent"),
    ],
)
def test_verdicts_on_a_mean_of_one(bounds, verdict):
    assert Claim("", repeat(study, 400, 1, mean=1)["x"], **bounds).verdict == verdict


def test_an_undefined_result_supports_nothing():
    assert Claim("", pd.Series([1.0, 1.1, np.nan]), above=0).verdict == "refuted"


def test_an_open_claim_fails_only_when_there_were_enough_runs():
    claim = Claim("It is positive", pd.Series([1.0, -0.5, 2.0]), above=0)
    assert assert_claims(claim, enough_runs=False)["Verdict"].item() == "too few runs"
    with pytest.raises(AssertionError, match=r"'It is positive'.*0\.8333.*0\.73"):
        assert_claims(claim, enough_runs=True)


def test_a_refuted_claim_always_fails():
    with pytest.raises(AssertionError):
        assert_claims(Claim("", repeat(study, 50, 1, mean=3)["x"], below=0), enough_runs=False)
