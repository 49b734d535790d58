import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from riskbook.columns import column, levels, numbers, predictor, refuse_rows
from riskbook.errors import InputError

NAN = np.nan


def table(values, **settings):
    return pd.DataFrame({"x": pd.Series(values, **settings)})


def test_exact_name_wins_and_otherwise_case_and_spacing_are_ignored():
    df = pd.DataFrame({"AGE ": [1], "t": [2], "T": [3], "Risk Old": [4]})
    assert [column(df, name).item() for name in ("age", "t", "T", "risk_old")] == [1, 2, 3, 4]


def test_unknown_name_is_refused_with_the_nearest():
    with pytest.raises(InputError, match=r"no column 'hscrp'. Did you mean 'hs.crp'"):
        column(pd.DataFrame({"age": [1], "hs.crp": [2]}), "hscrp")


@pytest.mark.parametrize("names", [["x", "x"], ["X", "x "]])
def test_repeated_name_is_refused(names):
    with pytest.raises(InputError, match="2 columns called 'x'"):
        column(pd.DataFrame([[1, 2]], columns=names), "x")


def test_clean_numbers_are_not_copied():
    df = table([1.5, 2.5])
    assert np.shares_memory(numbers(df, "x"), df["x"].to_numpy())


@pytest.mark.parametrize(
    ("values", "dtype", "expected"),
    [
        ([1, None], "Int64", [1, NAN]),
        ([1, None], "int64[pyarrow]", [1, NAN]),
        ([True, None, False], "boolean", [1, NAN, 0]),
        ([" 1.5", "", "NA", "−2", "1e-3"], object, [1.5, NAN, NAN, -2, 0.001]),
        (["3", None], "string", [3, NAN]),
        ([b"7", 8], object, [7, 8]),
        (["Yes", "NO", None], object, [1, 0, NAN]),
        (["12%", "0.5 %"], object, [0.12, 0.005]),
        ([3, 1, 3], "category", [3, 1, 3]),
    ],
)
def test_numbers_however_they_are_stored(values, dtype, expected):
    assert_array_equal(numbers(table(values, dtype=dtype), "x"), expected)


@pytest.mark.parametrize("stray", [".", "<0.3", "UNK", "1,5", "12%", "1_000", "yes", "inf"])
def test_one_stray_value_is_refused_by_row_and_never_makes_a_factor(stray):
    with pytest.raises(InputError, match=r"Column 'x'.*row 30 \('?" + stray):
        predictor(table(["1", "2", stray, "4"], index=[10, 20, 30, 40]), "x")


@pytest.mark.parametrize("form", ["{},5", "{} kg", "<{}"])
def test_measurements_written_as_text_do_not_become_a_factor(form):
    with pytest.raises(InputError, match="text where numbers are needed"):
        predictor(table([form.format(i) for i in range(30)]), "x")


def test_dates_are_not_numbers():
    with pytest.raises(InputError, match="start= and end="):
        numbers(table(pd.to_datetime(["2010-01-01"])), "x")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["<=20", ">50", "20-50"], ["20-50", "<=20", ">50"]),
        (["None", "Some ", "Some", " "], ["None", "Some"]),
        (["20–50", "20-50", "St Mary’s", "St Mary's"], ["20-50", "St Mary's"]),
        (["Aa", "AA", "aa"], ["AA", "Aa", "aa"]),
        (["Ko\u0308ln", "Köln", "Bonn"], ["Bonn", "Köln"]),
        (pd.Categorical([3, 1], categories=[3, 2, 1]), ["3", "1"]),
    ],
)
def test_text_and_declared_categories_are_factors(values, expected):
    assert list(predictor(table(values), "x").categories) == expected


def test_numeric_levels_sort_as_numbers_and_are_spelt_alike():
    factor = levels(table([10.0, "2.0", 2, 1.5, None]), "x")
    assert list(factor.categories) == ["1.5", "2", "10"]
    assert list(factor.codes) == [2, 1, 1, 0, -1]


def test_refusal_counts_the_rest_and_gives_positions_when_labels_repeat():
    with pytest.raises(InputError, match=r"^Bad\. See position 1 .* and 2 more\.$"):
        refuse_rows(table(range(8)).set_axis([7] * 8), np.arange(8) > 0, "Bad")


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.floats(allow_infinity=False), min_size=1, max_size=8))
def test_numbers_written_as_text_come_back_exactly(values):
    assert_array_equal(numbers(table([repr(value) for value in values]), "x"), values)
