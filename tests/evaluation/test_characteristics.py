import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from riskbook.evaluation.characteristics import FEWEST, RARE, describe
from riskbook.io.intake import read_cohort
from riskbook.io.options import OutcomeOptions


def described(df, used, horizon=None, **options):
    found = describe(read_cohort(df, OutcomeOptions(**{"event": "y"} | options), used), used, horizon)
    return found, {trait[:3]: trait for trait in found.traits}


def test_quartiles_and_counts_are_those_of_each_group():
    # x is 1 to 41, and the 21 odd values are the cases.
    df = pd.DataFrame({"x": range(1, 42), "y": np.arange(1, 42) % 2})
    df["smoker"] = np.where(df["x"] > 21, "Yes", "No")
    found, traits = described(df, {"x": False, "smoker": False})

    assert found.sizes == {"analysed": 41, "cases": 21}
    assert traits["x", None, "analysed"].quartiles == (11, 21, 31)
    assert traits["smoker", "Yes", "cases"][3:5] == (10, 10 / 21)
    assert found.ones == {"smoker": "Yes"}


def test_the_cases_are_those_with_the_event_by_the_horizon(draw_cohort):
    df = draw_cohort(1)
    _, traits = described(df, {"x": False}, 5, event="event", time="time")
    assert traits["x", None, "cases"].quartiles[1] == df.query("event == 1 and time <= 5")["x"].median()


def test_declared_codes_and_a_repeated_index_do_not_enter_the_quartiles():
    df = pd.DataFrame({"x": [*range(1, 22), 999], "y": [0, 1] * 11}, index=[7] * 22)
    _, traits = described(df, {"x": False}, missing={"x": [999]})
    assert traits["x", None, "analysed"].quartiles[1] == 11


def test_imputations_are_described_once(draw_cohort):
    df = pd.concat([draw_cohort(1).assign(copy=number) for number in (1, 2, 3)])
    assert described(df, {"x": False}, event="event", imputation="copy")[0].sizes["analysed"] == 150


@given(st.lists(st.integers(1, 30), min_size=2, max_size=6), st.integers(0, 1000))
def test_no_small_count_is_shown_or_left_to_subtraction(sizes, seed):
    level = np.repeat([f"level {i}" for i in range(len(sizes))], sizes)
    y = np.r_[0, 1, np.random.default_rng(seed).integers(0, 2, len(level) - 2)]
    table = pd.DataFrame(described(pd.DataFrame({"g": level, "y": y}), {"g": True})[0].traits)

    rare = {f"level {i}" for i, size in enumerate(sizes) if size < FEWEST}
    assert not rare & set(table["level"])
    assert (RARE in set(table["level"])) == bool(rare)
    counts = table.pivot(index="level", columns="group", values="people").astype(float)
    for shown in (counts["analysed"], counts["cases"], counts["analysed"] - counts["cases"]):
        assert not shown.between(1, FEWEST - 1).any()
    assert len(counts) == 1 or not (counts.isna().sum() == 1).any()


def test_a_number_with_two_values_is_counted_and_has_no_median():
    df = pd.DataFrame({"sex": [1] * 12 + [2] * 28, "y": [0, 1] * 20})
    found, traits = described(df, {"sex": False})
    assert traits["sex", "2", "analysed"][3:5] == (28, 0.7)
    assert ("sex", None, "analysed") not in traits and found.ones == {}
