import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from riskbook.evaluation.characteristics import FEWEST, RARE, describe
from riskbook.io.options import OutcomeOptions

BINARY = OutcomeOptions(event="y")


def test_quartiles_and_counts_are_those_of_each_group():
    # x is 1 to 41, and the 21 odd values are the cases. Twelve more people, with x = 100, have no outcome.
    df = pd.DataFrame({"x": [*range(1, 42), *[100] * 12], "y": [*np.arange(1, 42) % 2, *[np.nan] * 12]})
    df["smoker"] = df["x"] > 21
    found = describe(df, BINARY, {"x": False, "smoker": False})
    table = found.table.set_index(["column", "level", "group"])

    assert found.sizes == {"analysed": 41, "cases": 21, "left out": 12}
    assert table.loc[("x", "", "analysed"), ["q1", "median", "q3"]].tolist() == [11, 21, 31]
    assert table.loc[("x", "", "left out"), "median"] == 100
    assert table.loc[("smoker", "True", "cases"), ["count", "share"]].tolist() == [10, 10 / 21]


def test_the_cases_are_those_with_the_event_by_the_horizon(draw_cohort):
    df = draw_cohort(1)
    found = describe(df, OutcomeOptions(event="event", time="time", horizon=5), {"x": False})
    cases = df.query("event == 1 and time <= 5")
    assert found.table.set_index("group").loc["cases", "median"] == cases["x"].median()


def test_declared_codes_and_a_repeated_index_do_not_enter_the_quartiles():
    df = pd.DataFrame({"x": [*range(1, 22), 999], "y": [0, 1] * 11}, index=[7] * 22)
    found = describe(df, OutcomeOptions(event="y", missing={"x": [999]}), {"x": False})
    medians = found.table.set_index("group")["median"]
    assert medians["analysed"] == 11
    assert np.isnan(medians["left out"])


def test_imputations_are_described_once(draw_cohort):
    df = pd.concat([draw_cohort(1).assign(copy=number) for number in (1, 2, 3)])
    assert (
        describe(df, OutcomeOptions(event="event", imputation="copy"), {"x": False}).sizes["analysed"] == 150
    )


@given(st.lists(st.integers(1, 30), min_size=2, max_size=6), st.integers(0, 1000))
def test_no_small_count_is_shown_or_left_to_subtraction(sizes, seed):
    level = np.repeat([f"level {i}" for i in range(len(sizes))], sizes)
    y = np.r_[0, 1, np.random.default_rng(seed).integers(0, 2, len(level) - 2)]
    found = describe(pd.DataFrame({"g": level, "y": y}), BINARY, {"g": True})

    rare = {f"level {i}" for i, size in enumerate(sizes) if size < FEWEST}
    assert found.rare == {"g": rare}
    assert not rare & set(found.table["level"])
    assert (RARE in set(found.table["level"])) == bool(rare)
    counts = found.table.pivot(index="level", columns="group", values="count")
    for shown in (counts["analysed"], counts["cases"], counts["analysed"] - counts["cases"]):
        assert not shown.between(1, FEWEST - 1).any()
    assert len(counts) == 1 or not (counts.isna().sum() == 1).any()
