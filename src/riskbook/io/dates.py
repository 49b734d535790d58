"""Follow-up from two columns of dates, which may have times of day."""

import datetime
import re
import zoneinfo
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskbook.arrays import Bools, Floats
from riskbook.columns import column, factorize, numbers, refuse_rows
from riskbook.errors import InputError, option

Dates = NDArray[np.datetime64]
UNKNOWN_ZONE = datetime.timezone(datetime.timedelta(0), "unknown")  # of instants whose file names none
_DAY_ZERO = {"excel": "1899-12-30", "sas": "1960-01-01", "stata": "1960-01-01"}
_FORMATS = [
    "ISO8601",
    *(mark.join(order) for mark in "/.-" for order in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"))),
    *(mark.join(("%d", month, "%Y")) for mark in ("", "-", " ") for month in ("%b", "%B")),
    *("%b %d, %Y", "%B %d, %Y"),
]
_CLOCK = re.compile(
    r"^(?P<day>.*?)(?:[ T:]+(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?"
    r" ?(?P<half>[AP]M)? ?(?P<zone>Z|UTC|GMT|(?P<sign>[-+])(?P<east>\d\d):?(?P<east_minute>\d\d)?)?)?$",
    re.IGNORECASE | re.DOTALL,
)
_MOST_DAYS = 3_000_000  # from any of the day zeros, beyond the year 9999
_STAND_INS = np.array(["1899-12-30", "1899-12-31", "1900-01-01", "1960-01-01", "1970-01-01"], "datetime64[D]")
_DAY, _YEAR = np.timedelta64(1, "D"), np.timedelta64(365, "D")


@dataclass(frozen=True)
class Stamps:
    """A column of dates, NaT where blank: what the `local` clock showed and, if a zone was given, what `utc` did."""

    local: Dates
    utc: Dates | None = None
    zone_is_unknown: bool = False

    @cached_property
    def days(self) -> Dates:
        return self.local.astype("datetime64[D]")

    @cached_property
    def has_times(self) -> bool:
        return bool((self.local > self.days).any())

    @property
    def day_is_doubtful(self) -> bool:
        """Whether these are times in UTC that may have fallen on another day where they were recorded.

        They are if the zone was lost, or if they all look like midnight somewhere to the east, in winter or summer.
        """
        if self.utc is None or not self.has_times:
            return False
        known = ~np.isnat(self.local)
        hours = np.unique((self.local - self.days)[known] / np.timedelta64(1, "h"))
        is_midnight_elsewhere = hours[0] >= 10 and set(hours) <= {hours[0], hours[0] + 1}
        is_midnight_elsewhere |= set(hours) == {0, 23}  # Britain
        return self.zone_is_unknown or bool(is_midnight_elsewhere and (self.local == self.utc)[known].all())

    def in_zone(self, zone: str) -> "Stamps":
        """The same instants on the clock of `zone`. Times that never had a zone are left as they were written."""
        try:
            rules = zoneinfo.ZoneInfo(zone)
        except (KeyError, ValueError, OSError, TypeError) as error:
            raise InputError(
                f"{option.time_zone} must be a name such as Europe/Berlin or UTC, not {zone!r}."
            ) from error
        if self.utc is None:
            return self
        return Stamps(_plain(pd.DatetimeIndex(self.utc, tz="UTC").tz_convert(rules)), self.utc)


def read_dates(df: pd.DataFrame, name: str, date_format: str | None = None) -> Stamps:
    """Read a column of dates.

    Without `date_format`, text is read only if every usual format that fits all of it gives the same dates.
    """
    series = column(df, name)
    if series.dtype.kind == "M":
        stamps = pd.DatetimeIndex(series)
        if stamps.tz is None:
            return Stamps(_plain(stamps))
        return Stamps(_plain(stamps), _plain(stamps.tz_convert("UTC")), str(stamps.tz) == str(UNKNOWN_ZONE))
    if date_format in _DAY_ZERO:
        days = numbers(df, name)
        refuse_rows(df, np.abs(days) > _MOST_DAYS, f"Column {name!r} is not a count of days", days)
        if (known := days[~np.isnan(days)]).size and ((known >= 1900) & (known <= 2100)).all():
            raise InputError(
                f"Column {name!r} holds years such as {known.max():.0f}, not counts of days. Give "
                f'{option.date_format:"%Y"}, or the years of follow-up as a difference of columns, with {option.time}.'
            )
        return Stamps(np.datetime64(_DAY_ZERO[date_format]) + _seconds(86_400 * days))
    if series.dtype.kind in "iuf" and date_format is None:
        raise InputError(
            f"Column {name!r} holds numbers such as {series.max():.0f}, not dates. Give {option.date_format:excel}, "
            f"sas or stata for counts of days, or %Y%m%d; for a length of follow-up, use {option.time}."
        )

    rows, values = factorize(series)
    # Row -1 is blank.
    text = pd.Series([*values, ""], dtype=object).astype(str).str.strip().str.removesuffix(".0")
    if re.search("%[HI]", date_format or "") or not text.str.contains(":", regex=False).any():
        return Stamps(_read_text(df, name, text, rows, date_format))
    parts = text.str.extract(_CLOCK)
    hour, minute, second, east, east_minute = (
        parts[part].astype(float).fillna(0).to_numpy()
        for part in ("hour", "minute", "second", "east", "east_minute")
    )
    hour = np.where(parts["half"].isna(), hour, hour % 12 + 12 * parts["half"].isin(["PM", "pm"]))
    day_of, days = pd.factorize(parts["day"])
    local = _read_text(df, name, pd.Series(days), day_of[rows], date_format)
    local = local + _seconds(3600 * hour + 60 * minute + second)[rows]
    if (parts["zone"].isna() & (text != "")).any():
        return Stamps(local)
    return Stamps(
        local, local - _seconds(np.where(parts["sign"] == "-", -60, 60) * (60 * east + east_minute))[rows]
    )


def placeholders(days: Dates) -> Bools:
    """Mark dates such as 9999-12-31, that lie 20 years from the others; or a year, if programs use them for none."""
    known = np.sort(pd.unique(days[~np.isnat(days)].view(np.int64))).view(days.dtype)
    lone = (np.diff(known) > 20 * _YEAR) | ((np.diff(known) > _YEAR) & np.isin(known[:-1], _STAND_INS))
    runs = np.split(known, np.flatnonzero(lone) + 1)
    if len(runs) == 1:
        return days >= np.datetime64("2900")
    real = min(runs, key=lambda run: np.abs(run - np.datetime64("2010-01-01")).min())  # they may be the fewer
    return (days < real[0]) | (days > real[-1])


def comparable(start: Stamps, end: Stamps) -> tuple[Dates, Dates]:
    """Return two columns on one clock: whole days, unless both have times of day; UTC, if both have zones."""
    if not (start.has_times and end.has_times):
        return start.days, end.days
    return (start.local, end.local) if start.utc is None or end.utc is None else (start.utc, end.utc)


def elapsed(start: Dates, end: Dates, unit: str) -> Floats:
    """Return the time between dates in "hours", "days", "months" or "years"; NaN where either is missing.

    Months and years are those of the calendar: the whole anniversaries passed, plus the share of the time
    to the next. A fifth anniversary is then exactly 5, whether it comes after 1,826 days or 1,827.
    """
    if unit in ("hours", "days"):
        return (end - start) / (_DAY if unit == "days" else np.timedelta64(1, "h"))
    step = np.timedelta64(12 if unit == "years" else 1, "M")
    month, day = start.astype("datetime64[M]"), start.astype("datetime64[D]")

    def anniversary(count: Floats) -> Dates:
        target = month + step * count
        last_day = (target + np.timedelta64(1, "M")).astype("datetime64[D]") - _DAY
        return np.minimum(target.astype("datetime64[D]") + (day - month), last_day) + (start - day)

    whole = np.floor((end.astype("datetime64[M]") - month) / step)
    whole -= anniversary(whole) > end
    passed = anniversary(whole)
    return whole + (end - passed) / (anniversary(whole + 1) - passed)


def _read_text(
    df: pd.DataFrame, name: str, text: pd.Series, rows: np.ndarray, date_format: str | None
) -> Dates:
    """Read each different `text` once, and return the date of each of the `rows`, which index it."""
    series, given = column(df, name), (text != "").to_numpy()
    formats = [date_format, "ISO8601"] if date_format else _FORMATS
    readings = {pattern: _parsed(text, pattern) for pattern in formats}
    unread = {pattern: np.isnat(dates) & given for pattern, dates in readings.items()}
    best = min(formats, key=lambda pattern: unread[pattern].sum())
    problem = (
        f"Column {name!r} has values that are not dates in the format {best}. Correct them, declare a code "
        f'with {option.missing:"{name}={text[unread[best].argmax()][:40]}"}, or give the format, as in '
        f'{option.date_format:"%d/%m/%Y"}'
    )
    refuse_rows(df, unread[best][rows], problem, series)
    for other in (pattern for pattern in formats if not (date_format or unread[pattern].any())):
        problem = (
            f"The dates in column {name!r} can be read with the day or the month first. "
            f'Give {option.date_format:"{best}"} or "{other}"'
        )
        refuse_rows(df, ((readings[other] != readings[best]) & given)[rows], problem, series)
    return readings[best][rows]


def _parsed(text: pd.Series, pattern: str) -> Dates:
    if pattern == "ISO8601":  # which pandas would let be a year, or a month, alone
        text = text.str.extract(r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d{8})$", expand=False)
    try:
        return _plain(
            pd.DatetimeIndex(pd.to_datetime(text, format=pattern, errors="coerce", utc="%z" in pattern))
        )
    except (ValueError, re.error) as error:
        raise InputError(
            f'{option.date_format:{pattern!r}} is not a format such as "%d/%m/%Y": {error}'
        ) from error


def _plain(stamps: pd.DatetimeIndex) -> Dates:
    return stamps.tz_localize(None).to_numpy().astype("datetime64[s]")


def _seconds(counts: Floats) -> NDArray[np.timedelta64]:
    return np.round(counts).astype("timedelta64[s]")
