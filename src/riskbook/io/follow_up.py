"""The outcome and the design, from a user's table to checked arrays."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskbook.arrays import Bools, Floats
from riskbook.columns import column, distinct, levels, numbers, refuse_rows
from riskbook.errors import InputError, option
from riskbook.formula.expression import check_values
from riskbook.formula.parser import parse_expression
from riskbook.io import dates
from riskbook.io.circularity import is_expression
from riskbook.io.codes import blank_is_censoring, read_status
from riskbook.io.missing import is_vouched_for, refuse_placeholders, refuse_selective_gaps, way_out
from riskbook.io.options import OutcomeOptions
from riskbook.notes import Note, note
from riskbook.outcome import CENSORED

OUTCOME_GAP_TOLERANCE = 0.25  # see `refuse_selective_gaps`


@dataclass(frozen=True)
class FollowUp:
    """One value for each row of the table, complete or not. What the options did not name is None.

    `status` is 0 for censored, 1 for the event and 2 for a competing event. `missing` marks the gaps
    of each column that has any.
    """

    time: Floats | None
    status: NDArray[np.int8]
    entry: Floats | None
    weight: Floats | None
    strata: pd.Categorical | None
    missing: dict[str, Bools]
    notes: list[Note]


def read_follow_up(
    df: pd.DataFrame,
    options: OutcomeOptions,
    written: pd.DataFrame | None = None,
    unplaced: dict[str, Bools] | None = None,
) -> FollowUp:
    """Read and check the columns that `options` names.

    `df` has been through `declare_missing`. `written` is as it was before, to tell a blank from a declared code.
    `unplaced` has the gaps in the columns of the sampling design.
    """
    if len(df) == 0:
        raise InputError("The table has no rows.")
    status, unknown, notes = read_status(df, options)
    time = entry = weight = strata = None
    gaps: dict[str, Bools] = {}

    if options.time is not None:
        time = _read_time(df, options.time, options)
        gaps[options.time] = np.isnan(time)
    elif options.start is not None and options.end is not None:
        time, gaps, on_dates = _read_period(df, options.start, options.end, options)
        notes.append(on_dates)
    if unknown.any():
        blank = distinct(column(df if written is None else written, options.event))[0] < 0
        if blank_is_censoring(options):
            unknown &= ~blank
        else:
            _refuse_blank_survivors(
                status, unknown, blank if time is None else blank & ~np.isnan(time), options
            )

    if options.entry is not None and time is not None:
        entry = _not_negative(df, options.entry, numbers(df, options.entry), "times of entry")
        problem = (
            f"Column {options.entry!r} has entry at or after the end of follow-up in {options.time_source}. "
            f"Both must count from the same origin; leave out, with {option.where}, anyone who was never at risk"
        )
        refuse_rows(df, entry >= time, problem, entry)
        gaps[options.entry] = np.isnan(entry)
    if options.weights is not None:
        weight = numbers(df, options.weights)
        problem = (
            f"The weights in column {options.weights!r} must be above 0. "
            f'Leave out those not in the sample with {option.where:"{options.weights} > 0"}'
        )
        refuse_rows(df, weight <= 0, problem, weight)
        gaps[options.weights] = np.isnan(weight)
    if options.strata is not None:
        strata = levels(df, options.strata)
        gaps[options.strata] = strata.codes < 0

    gaps |= unplaced or {}
    _check_gaps(gaps, status, unknown, options)
    missing = {name: gap for name, gap in ({options.event: unknown} | gaps).items() if gap.any()}
    return FollowUp(time, status, entry, weight, strata, missing, notes)


def _read_time(df: pd.DataFrame, text: str, options: OutcomeOptions) -> Floats:
    """Read a column or, if there is none of that name, an expression."""
    if is_expression(df, text):
        expression = parse_expression(text)
        check_values([expression], df)
        time = expression.numbers(df).round(10)  # so that 65.3 - 60.3 reaches a horizon of 5
        used = expression.columns
    else:
        time, used = numbers(df, text), {text: False}
    _not_negative(df, text, time, "times")
    refuse_placeholders(df, used, options.missing)
    return time


def _read_period(
    df: pd.DataFrame, first: str, last: str, options: OutcomeOptions
) -> tuple[Floats, dict[str, Bools], Note]:
    """Return follow-up from two columns of dates, the gaps of each, and a note."""
    read = {name: dates.read_dates(df, name, options.date_format) for name in (first, last)}
    if options.time_zone is not None:
        read = {name: stamps.in_zone(options.time_zone) for name, stamps in read.items()}
    else:
        _refuse_doubtful_days(df, read)
    for name, stamps in read.items():
        if not is_vouched_for(name, options.missing) and (rows := dates.placeholders(stamps.days)).any():
            series = column(df, name)
            example = stamps.days[rows][0] if series.dtype.kind == "M" else distinct(series[rows])[1][0]
            problem = (
                f"Column {name!r} has dates far from all its others, which look like codes for a missing date. "
                f'Correct them, or declare each with {option.missing:"{name}={example}"}. If they are real, give '
                f"{way_out(name)}"
            )
            refuse_rows(df, rows, problem, stamps.days.astype(str))
    start, end = dates.comparable(read[first], read[last])
    problem = f"Column {last!r} has dates before those in {first!r}. "
    problem += f"Are {option.start} and {option.end} swapped?" if not (end > start).any() else "Correct them"
    refuse_rows(df, end < start, problem, column(df, last))
    wording = "Follow-up is in {source}, by the calendar."
    if read[first].has_times != read[last].has_times:
        wording += " Only one of the two has times of day, so whole days were counted."
    gaps = {first: np.isnat(start), last: np.isnat(end)}
    return (
        dates.elapsed(start, end, str(options.unit)),
        gaps,
        note("dates", wording, source=options.time_source),
    )


def _refuse_doubtful_days(df: pd.DataFrame, read: dict[str, dates.Stamps]) -> None:
    """Refuse instants whose calendar day is in doubt, unless the other column has instants too."""
    if all(stamps.has_times and stamps.utc is not None for stamps in read.values()):
        return
    for name in (name for name, stamps in read.items() if stamps.day_is_doubtful):
        raise InputError(
            f"Column {name!r} holds times such as {column(df, name).dropna().iloc[0]}, whose day depends on where "
            f'they were recorded. Name that place, as in {option.time_zone:"Europe/Berlin"}, '
            f'or give {option.time_zone:"UTC"}.'
        )


def _refuse_blank_survivors(
    status: NDArray[np.int8], unknown: Bools, blank: Bools, options: OutcomeOptions
) -> None:
    """Refuse an event column with so many blanks that they are likely to be those who had no event."""
    blanks, censored = np.count_nonzero(blank), np.count_nonzero(~unknown & (status == CENSORED))
    is_many = blanks > censored or blanks > max(10, len(status) / 5)
    if is_many and not is_vouched_for(options.event, options.missing):
        raise InputError(
            f"Column {options.event!r} is blank in {blanks:,} of {len(status):,} rows. If those people had no "
            f"event, give {option.censor_code:blank}: leaving them out would overstate every risk. If their outcome is "
            f"not known, give {way_out(options.event)}."
        )


def _check_gaps(
    gaps: dict[str, Bools], status: NDArray[np.int8], unknown: Bools, options: OutcomeOptions
) -> None:
    """Refuse gaps in follow-up, entry or strata that follow the outcome. Those with no weight are not in the sample."""
    for name, gap in gaps.items():
        if name != options.weights and gap.any() and not is_vouched_for(name, options.missing):
            known = ~(unknown | gaps.get(str(options.weights), False))
            remedy = "Fill them in."
            if name in (options.time, options.end):
                remedy = "Everyone needs an end of follow-up: the event or, without one, the last contact."
            refuse_selective_gaps(name, gap[known], status[known] != CENSORED, OUTCOME_GAP_TOLERANCE, remedy)


def _not_negative(df: pd.DataFrame, name: str, values: Floats, what: str) -> Floats:
    problem = f"Column {name!r} has negative {what}. Correct them, or declare a code with {option.missing}"
    refuse_rows(df, values < 0, problem, values)
    return values
