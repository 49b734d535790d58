import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from riskbook.errors import Undefined
from riskbook.measures.person_years import (
    AgeBands,
    c_age,
    calibration_intercept,
    calibration_slope,
    deciles,
    poisson_chi_square,
)
from riskbook.outcome.person_time import PersonTime


def followed(seed, n=300, weighted=False):
    rng = np.random.default_rng(seed)
    weight = rng.uniform(1, 4, n) if weighted else None
    time = PersonTime.of(rng.uniform(50, 62, n), rng.uniform(0, 4, n), rng.random(n) < 0.3, weight=weight)
    return time, rng.normal(size=(n, 4)).round(1) + 0.5 * time.case[:, None]


def test_a_window_takes_its_share_of_time_and_only_its_own_cases():
    # Ages 58.5 to 61.5 with an event; 57 to exactly 60 with an event; an event at entry, aged 60.
    time = PersonTime.of([58.5, 57, 60], [3, 3, 0], 1)
    younger, older = time.within(ages=(-np.inf, 60)), time.within(ages=(60, np.inf))
    assert (list(younger.rows), list(younger.exposure), list(younger.case)) == (
        [0, 1],
        [1.5, 3],
        [False, True],
    )
    assert (list(older.rows), list(older.exposure), list(older.case)) == ([0, 2], [1.5, 0], [True, True])
    years = older.years()
    assert (list(years.year), list(years.age), list(years.case)) == (
        [1, 2, 0],
        [60, 60, 60],
        [False, True, True],
    )


@given(st.integers(0, 1000), st.floats(50, 66), st.floats(0.1, 4))
def test_windows_lose_no_time_and_no_case(seed, age, year):
    time, _ = followed(seed)
    parts = [
        time.within(ages, period)
        for ages in ((-np.inf, age), (age, np.inf))
        for period in ((-np.inf, year), (year, np.inf))
    ]
    assert sum(part.case.sum() for part in parts) == time.case.sum()
    assert sum(part.exposure.sum() for part in parts) == pytest.approx(time.exposure.sum())


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
@pytest.mark.parametrize("weighted", [False, True])
def test_intercept_and_slope_are_those_of_poisson_regressions(weighted):
    time, score = followed(1, weighted=weighted)
    expected = 0.1 * np.exp(score) * (time.stop[:, None] - np.arange(4)).clip(0, 1)
    person, year, _, case = time.years()
    s, e = score[person, year], expected[person, year]
    robust = (
        {"cov_type": "cluster", "cov_kwds": {"groups": person, "use_correction": False}} if weighted else {}
    )
    ours = calibration_intercept(time, expected.sum(axis=1)), calibration_slope(time, expected, score)
    for found, x, exposure in zip(
        ours, (np.ones(len(s)), sm.add_constant(s)), (e, e / np.exp(s)), strict=True
    ):
        model = sm.GLM(case * 1.0, x, sm.families.Poisson(), exposure=exposure, var_weights=time.mass[person])
        theirs = model.fit(tol=1e-12, **robust)
        assert_allclose([found.estimate, found.se], [theirs.params[-1], theirs.bse[-1]], rtol=1e-5)


def test_a_constant_score_has_no_slope():
    time, _ = followed(1)
    with pytest.raises(Undefined, match="alike"):
        calibration_slope(time, time.exposure[:, None], np.full((len(time), 1), 0.3))


@given(st.integers(0, 1000), st.booleans(), st.booleans())
def test_c_counts_the_pairs_of_years_in_a_band(seed, weighted, grouped):
    time, score = followed(seed, weighted=weighted)
    time = time.within(ages=(50, 65))
    within = np.arange(len(time)) % 2 * grouped
    person, year, age, case = time.years()
    years = pd.DataFrame({"s": score[time.rows[person], year], "w": time.mass[person], "case": case})
    total = 0.0
    for _, band in years.groupby([age // 5, within[person]]):
        cases, others = band[band["case"]], band[~band["case"]]
        assert len(cases) >= 2  # so no band is merged
        total += (
            cases["w"]
            @ (np.sign(np.subtract.outer(cases["s"].values, others["s"].values)) + 1)
            / 2
            @ (others["w"] / others["w"].sum())
        )
    found = c_age(time, lambda rows, year, age: score[rows, year], AgeBands(time, within))
    assert found.estimate == pytest.approx(total / years["w"][case].sum())


def test_weighted_c_has_the_infinitesimal_jackknifes_error():
    rng = np.random.default_rng(1)
    age, stop, event, score = (
        np.full(40, 50),
        rng.uniform(0, 4, 40),
        rng.random(40) < 0.4,
        rng.normal(size=40),
    )

    def c(weight):
        time = PersonTime.of(age, stop, event, weight=weight)
        return c_age(time, lambda rows, *_: score[rows], AgeBands(time))

    weight = rng.uniform(1, 3, 40)
    moved = [(c(weight * (1 + 1e-6 * one)).estimate - c(weight).estimate) / 1e-6 for one in np.eye(40)]
    assert_allclose(c(weight).influence, moved, atol=1e-6)


def test_deciles_and_their_chi_square_by_hand():
    time = PersonTime.of(np.full(20, 50), 2, np.arange(20) >= 17)
    table = deciles(time, np.full(20, 0.5), np.arange(20.0))
    assert table.to_dict("list") == {
        "person_years": [4] * 10,
        "observed": [0] * 8 + [1, 2],
        "expected": [1] * 10,
    }
    assert (poisson_chi_square(table).estimate, poisson_chi_square(table).df) == (9, 10)
    assert list(deciles(time, np.ones(20), np.arange(20.0) // 15)["person_years"]) == [30, 10]  # ties merge
