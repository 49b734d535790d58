import datetime as dt

import numpy as np
import pandas as pd
import pytest
from dateutil.relativedelta import relativedelta
from hypothesis import given, settings
from hypothesis import strategies as st

from riskbook.errors import InputError
from riskbook.io.dates import elapsed, read_dates
from riskbook.io.follow_up import read_follow_up
from riskbook.io.options import OutcomeOptions


def dates(values, date_format=None):
    return read_dates(pd.DataFrame({"d": values}), "d", date_format).days.astype(str).tolist()


def between(start, end, unit):
    return elapsed(np.array([start], "datetime64[D]"), np.array([end], "datetime64[D]"), unit).item()


@pytest.mark.parametrize(
    ("value", "date_format"),
    [
        ("2010-01-13", None),
        ("2010-01-13T23:30:00-05:00", None),
        ("13/01/2010", None),
        ("1/13/2010", None),
        ("13.01.2010", None),
        ("13JAN2010", None),
        (dt.date(2010, 1, 13), None),
        (dt.date(2010, 1, 13), "%d/%m/%Y"),
        (pd.Timestamp("2010-01-13 23:30", tz="America/New_York"), None),
        ("13/01/10", "%d/%m/%y"),
        (20100113, "%Y%m%d"),
        (40179 + 12, "excel"),
        (18263 + 12, "sas"),
    ],
)
def test_ways_of_writing_a_day(value, date_format):
    assert dates([value, None], date_format) == ["2010-01-13", "NaT"]


def test_ambiguous_date_is_refused_until_a_format_or_another_row_settles_it():
    with pytest.raises(InputError, match=r"date_format=.*row 0 \('03/04/2010'\)"):
        dates(["03/04/2010"])
    assert dates(["03/04/2010"], "%m/%d/%Y") == ["2010-03-04"]
    assert dates(["03/04/2010", "25/04/2010"])[0] == "2010-04-03"


@pytest.mark.parametrize(
    "values",
    [
        ["25/04/2010", "04/25/2010"],
        ["2010-02-30"],
        ["2010-03-04", "2010-03"],
        ["2010-03-04", "2011"],
        ["13/01/10"],
        [40179],
        [dt.date(2010, 3, 4), "25/04/2010"],
    ],
)
def test_mixed_partial_or_impossible_dates_are_refused(values):
    with pytest.raises(InputError, match="date_format="):
        dates(values)


@pytest.mark.parametrize("date_format", ["%Q", "%d%d"])
def test_impossible_format_is_refused(date_format):
    with pytest.raises(InputError, match="is not a format"):
        dates(["03/04/2010"], date_format)


def test_units():
    assert between("2010-01-01", "2015-01-01", "days") == 1826
    assert between("2010-01-01", "2015-01-01", "years") == 5
    assert between("2010-01-01", "2014-12-31", "years") == pytest.approx(4 + 364 / 365)
    assert between("2010-01-31", "2010-02-28", "months") == 1


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.dates(dt.date(1920, 1, 1), dt.date(2030, 1, 1)),
    st.integers(1, 40),
    st.sampled_from(["years", "months"]),
)
def test_an_anniversary_is_a_whole_number_and_the_day_before_is_less(start, count, unit):
    end = start + relativedelta(**{unit: count})
    assert between(start, end, unit) == count
    assert count - 0.04 < between(start, end - dt.timedelta(1), unit) < count


def test_follow_up_from_dates_states_its_unit_and_its_gaps():
    df = pd.DataFrame({"a": ["2010-01-01"] * 2, "b": ["2012-01-01", None], "e": [1, 0]})
    follow_up = read_follow_up(df, OutcomeOptions("e", start="a", end="b"))
    assert follow_up.time[0] == 2
    assert list(follow_up.missing) == ["b"]
    assert "years" in follow_up.notes[0].text
    with pytest.raises(InputError, match=r"'a' has dates before.*row 0"):
        read_follow_up(df, OutcomeOptions("e", start="b", end="a"))
