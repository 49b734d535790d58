"""Expected values are those of `cox.zph`, in R's survival 3.5."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import riskbook

FORMULA, OUTCOME = "age + size + log(nodes) + log1p(pgr)", {"time": "rfstime", "event": "status"}


@pytest.fixture(scope="module")
def gbsg():
    df = riskbook.load_example("gbsg")
    return df.assign(t=np.ceil(df.rfstime / 100), entry=lambda df: np.floor(df.t * (df.pid % 7) / 14))


def test_by_term_in_a_fit_and_overall_in_a_comparison(gbsg):
    tests = riskbook.fit(gbsg, FORMULA, **OUTCOME).proportional_hazards
    assert tests.loc[["age", "GLOBAL"], ["chisq", "df"]].round(2).to_numpy().tolist() == [
        [11.28, 1],
        [17.33, 4],
    ]
    result = riskbook.compare(gbsg, old="age", new=FORMULA, horizon=1826, bootstrap=0, folds=0, **OUTCOME)
    row = result.get("ph_chisq", "new")
    assert (row.estimate, row.df, row.p) == pytest.approx(tuple(tests.loc["GLOBAL"]))


@pytest.mark.parametrize(
    ("formula", "options", "expected"),
    [
        (
            "age + C(grade) + log(nodes)",
            {"strata": "meno", "entry": "entry"},
            [1.518845, 8.97798, 0.820877, 10.79617],
        ),
        ("age + log(nodes)", {"ties": "breslow"}, [8.532763, 2.077299, 10.625165]),
    ],
)
def test_ties_strata_and_delayed_entry(gbsg, formula, options, expected):
    model = riskbook.fit(gbsg, formula, time="t", event="status", **options)
    assert model.proportional_hazards.chisq.tolist() == pytest.approx(expected, abs=1e-4)


def test_the_command_prints_it_and_the_file_keeps_it(gbsg, command):
    gbsg.to_csv("gbsg.csv", index=False)
    status, out, _ = command(f"fit gbsg.csv --time rfstime --event status --formula '{FORMULA}' --out m.json")
    assert status == 0 and "11.28" in out and "17.33" in out
    assert riskbook.load_model("m.json").proportional_hazards.chisq.round(2)["age"] == 11.28


def test_a_term_that_rests_on_a_few_people_has_no_shared_test(gbsg):
    df = gbsg.assign(rare=gbsg.index.isin(gbsg.index[gbsg.status == 1][:3]).astype(int))
    model = riskbook.fit(df, "age + rare", **OUTCOME)
    assert list(model.proportional_hazards.index) == ["age", "rare", "GLOBAL"]
    assert list(model.shareable.proportional_hazards.index) == ["age", "GLOBAL"]
    assert riskbook.fit(df, "rare", **OUTCOME).shareable.proportional_hazards is None


def test_there_is_none_without_time_or_with_one_time_of_events(gbsg):
    assert riskbook.fit(gbsg, "age", event="status").proportional_hazards is None
    assert riskbook.fit(gbsg.assign(rfstime=2 - gbsg.status), "age", **OUTCOME).proportional_hazards is None


def test_a_robust_test_holds_its_size_in_a_case_cohort_sample_and_sees_a_drift():
    def p_value(seed, drift):
        rng = np.random.default_rng(seed)
        x = rng.integers(2, size=3000)
        time = (rng.exponential(1, 3000) / (0.06 * np.exp(0.7 * x))) ** (1 / (1 + drift * x))
        df = pd.DataFrame({"x": x, "time": time.clip(0, 2), "event": time < 2, "w": np.where(time < 2, 1, 8)})
        sample = df[rng.random(3000) < 1 / df.w]
        return riskbook.fit(sample, "x", time="time", event="event", weights="w").proportional_hazards.p["x"]

    assert stats.kstest([p_value(seed, 0) for seed in range(100)], "uniform").pvalue > 0.01
    assert p_value(0, 1) < 1e-4


def test_repeated_rows_in_a_cluster_and_the_scale_of_weights_change_nothing(gbsg):
    def statistic(df, **options):
        return riskbook.fit(df, FORMULA, ties="breslow", **OUTCOME, **options).proportional_hazards.chisq

    once = statistic(gbsg, cluster="pid")
    pd.testing.assert_series_equal(statistic(pd.concat([gbsg] * 2), cluster="pid"), once, rtol=1e-3)
    pd.testing.assert_series_equal(statistic(gbsg.assign(w=1e4), cluster="pid", weights="w"), once, rtol=1e-3)
