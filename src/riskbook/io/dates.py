"""Follow-up from two columns of dates."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskbook.arrays import Floats
from riskbook.columns import column, factorize, numbers, refuse_rows
from riskbook.errors import InputError

Dates = NDArray[np.datetime64]
_DAY_ZERO = {"excel": "1899-12-30", "sas": "1960-01-01", "stata": "1960-01-01"}
_FORMATS = [
    "ISO8601",
    *(mark.join(order) for mark in "/.-" for order in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"))),
    *(mark.join(("%d", month, "%Y")) for mark in ("", "-", " ") for month in ("%b", "%B")),
    *("%b %d, %Y", "%B %d, %Y"),
]
_MOST_DAYS = 150_000  # from any of the day zeros, beyond every real date


def read_dates(df: pd.DataFrame, name: str, date_format: str | None = None) -> Dates:
    """Return a column as days of the calendar, NaT where blank. Times of day are dropped.

    Without `date_format`, text is read only if every usual format that fits all of it gives the same dates.
    """
    series = column(df, name)
    if series.dtype.kind == "M":
        return _days(pd.DatetimeIndex(series))
    if date_format in _DAY_ZERO:
        days = np.floor(numbers(df, name))
        refuse_rows(df, np.abs(days) > _MOST_DAYS, f"Column {name!r} is not a count of days", days)
        return np.datetime64(_DAY_ZERO[date_format]) + days.astype("timedelta64[D]")
    if series.dtype.kind in "iuf" and date_format is None:
        raise InputError(
            f"Column {name!r} holds numbers such as {series.max():.0f}, not dates. Give --date-format excel, "
            "sas or stata for counts of days, or %Y%m%d; for a length of follow-up, use --time."
        )

    rows, values = factorize(series)
    text = pd.Index(values, dtype=object).astype(str).str.strip().str.removesuffix(".0")
    formats = [date_format, "ISO8601"] if date_format else _FORMATS
    readings = {pattern: _parsed(text, pattern) for pattern in formats}
    unread = {pattern: np.isnat(dates) & (text != "") for pattern, dates in readings.items()}
    best = min(formats, key=lambda pattern: unread[pattern].sum())
    problem = (
        f"Column {name!r} has values that are not dates in the format {best}. Correct them, or give the "
        'format with --date-format (date_format= in Python), such as "%d/%m/%Y"'
    )
    refuse_rows(df, np.append(unread[best], False)[rows], problem, series)
    for other in (pattern for pattern in formats if not (date_format or unread[pattern].any())):
        differs = (readings[other] != readings[best]) & (text != "")
        problem = (
            f"The dates in column {name!r} can be read with the day or the month first. "
            f'Give --date-format "{best}" or "{other}" (date_format= in Python)'
        )
        refuse_rows(df, np.append(differs, False)[rows], problem, series)
    return np.append(readings[best], np.datetime64("NaT", "D"))[rows]


def elapsed(start: Dates, end: Dates, unit: str) -> Floats:
    """Return the time between dates in "days", "months" or "years"; NaN where either is missing.

    Months and years are those of the calendar: the whole anniversaries passed, plus the share of the time
    to the next. A fifth anniversary is then exactly 5, whether it comes after 1,826 days or 1,827.
    """
    day = np.timedelta64(1, "D")
    if unit in ("hours", "days"):
        return (end - start) / (day if unit == "days" else np.timedelta64(1, "h"))
    step = np.timedelta64(12 if unit == "years" else 1, "M")
    month = start.astype("datetime64[M]")

    def anniversary(count: Floats) -> Dates:
        target = month + step * count
        last_day = (target + np.timedelta64(1, "M")).astype("datetime64[D]") - day
        return np.minimum(target.astype("datetime64[D]") + (start - month), last_day)

    whole = np.floor((end.astype("datetime64[M]") - month) / step)
    whole -= anniversary(whole) > end
    passed = anniversary(whole)
    return whole + (end - passed) / (anniversary(whole + 1) - passed)


def _parsed(text: pd.Index, pattern: str) -> Dates:
    if pattern == "ISO8601":  # the day as written, whatever the time zone
        text = text.str.extract(r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d{8})(?:$|[ T]\d)", expand=False)
    try:
        return _days(pd.to_datetime(text, format=pattern, errors="coerce"))
    except (ValueError, re.error) as error:
        raise InputError(f'--date-format {pattern!r} is not a format such as "%d/%m/%Y": {error}') from error


def _days(dates: pd.DatetimeIndex) -> Dates:
    return dates.tz_localize(None).to_numpy().astype("datetime64[D]")
