"""The outcome, the design and predicted risks, from a user's table to checked arrays."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskbook.arrays import Bools, Floats
from riskbook.columns import column, factorize, levels, listed, numbers, refuse_rows
from riskbook.errors import InputError, warning
from riskbook.io.codes import EVENT, declare_missing, read_status
from riskbook.io.dates import elapsed, read_dates
from riskbook.io.options import OutcomeOptions

__all__ = ["FollowUp", "OutcomeOptions", "declare_missing", "read_follow_up", "read_risk"]

FEW = 20  # events, or people followed to the horizon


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
    imputation: pd.Categorical | None
    missing: dict[str, Bools]
    notes: list[str]


def read_follow_up(df: pd.DataFrame, options: OutcomeOptions) -> FollowUp:
    """Read and check the columns that `options` names. Call `declare_missing` on the table first."""
    status, blank, notes = read_status(df, options)
    if len(df) == 0:
        raise InputError("The table has no rows.")
    gaps = {options.event: blank}
    time = entry = weight = strata = imputation = None

    if options.time is not None:
        time = _not_negative(df, options.time, "times")
        gaps[options.time] = np.isnan(time)
    elif options.start is not None and options.end is not None:
        start, end = (read_dates(df, name, options.date_format) for name in (options.start, options.end))
        problem = f"Column {options.end!r} has dates before those in {options.start!r}. "
        problem += "Are --start and --end swapped?" if not (end > start).any() else "Correct them"
        refuse_rows(df, end < start, problem, column(df, options.end))
        time = elapsed(start, end, str(options.unit))
        gaps |= {options.start: np.isnat(start), options.end: np.isnat(end)}
        notes.append(f"Follow-up is in {options.time_source}, by the calendar.")
    if options.entry is not None and time is not None:
        entry = _not_negative(df, options.entry, "times of entry")
        problem = (
            f"Column {options.entry!r} has entry at or after the end of follow-up in {options.time_source}. "
            "Both must count from the same origin; remove anyone who was never at risk"
        )
        refuse_rows(df, entry >= time, problem, entry)
        gaps[options.entry] = np.isnan(entry)
    if options.weights is not None:
        weight = numbers(df, options.weights)
        problem = f"The weights in column {options.weights!r} must be above 0. Remove rows not in the sample"
        refuse_rows(df, weight <= 0, problem, weight)
        gaps[options.weights] = np.isnan(weight)
    if options.strata is not None:
        strata = levels(df, options.strata)
        gaps[options.strata] = strata.codes < 0
    if options.imputation is not None:
        imputation = _read_imputation(df, options.imputation)
    if options.id is not None:
        _refuse_repeated_people(df, options.id, imputation)

    missing = {name: gap for name, gap in gaps.items() if gap.any()}
    return FollowUp(time, status, entry, weight, strata, imputation, missing, notes)


def read_risk(df: pd.DataFrame, name: str) -> Floats:
    """Return a column of predicted risks, NaN where missing. Values outside 0 to 1 are refused."""
    risk = numbers(df, name)
    problem = f"Column {name!r} must hold risks between 0 and 1."
    refuse_rows(df, risk < 0, f"{problem} If it is a linear predictor or a score, convert it to a risk", risk)
    refuse_rows(df, risk > 1, f"{problem} If it is in percent, divide it by 100", risk)
    return risk


def check_events(time: Floats | None, status: NDArray[np.int8], options: OutcomeOptions) -> list[str]:
    """Refuse complete rows that say nothing of risk by the horizon, and return warnings about the others."""
    event, name = status == EVENT, options.event
    events = np.count_nonzero(event)
    if events == 0:
        raise InputError(
            f"Column {name!r} has no events in the {status.size:,} complete rows. Check it and --event-code."
        )
    notes = []
    if events == status.size:
        everyone = f"Everyone has the event in column {name!r}. Check that its coding is right."
        if time is None:
            raise InputError(everyone)
        notes.append(warning(everyone))
    if time is None:
        return notes
    if at_zero := np.count_nonzero(event & (time == 0)):
        notes.append(f"Events at time 0 were kept ({at_zero:,}). Check that they are not prevalent cases.")
    return notes


def check_reach(time: Floats, event: Bools, horizon: float, source: str) -> list[str]:
    last = time.max()
    span = f"follow-up in {source} runs from {time.min():g} to {last:g}"
    units = "that both use the same unit (days against years?)"
    if horizon > last * (1 + 1e-12):
        raise InputError(
            f"--horizon {horizon:g} is after the last time, where risk cannot be estimated: {span}. "
            f"Choose a horizon of at most {last:g}, or check {units}."
        )
    cases = np.count_nonzero(event & (time <= horizon))
    if cases == 0:
        raise InputError(f"There are no events by --horizon {horizon:g}: {span}. Check {units}.")

    followed = np.count_nonzero(time >= horizon * (1 - 1e-12))
    notes = [f"{followed:,} of {time.size:,} people were followed to the horizon, {horizon:g}."]
    if followed < FEW:
        notes = [
            warning(
                f"{notes[0]} With so few, risk at the horizon is poorly estimated; consider an earlier one."
            )
        ]
    if cases < FEW:
        notes.append(
            warning(f"Events by the horizon are few ({cases}), so estimates and intervals are unreliable.")
        )
    if horizon < (mean := time.mean()) / 10:
        notes.append(
            warning(f"The horizon, {horizon:g}, is very early: mean follow-up is {mean:.4g}. Check {units}.")
        )
    return notes


def _not_negative(df: pd.DataFrame, name: str, what: str) -> Floats:
    values = numbers(df, name)
    problem = f"Column {name!r} has negative {what}. Correct them, or declare a code with --missing"
    refuse_rows(df, values < 0, problem, values)
    return values


def _read_imputation(df: pd.DataFrame, name: str) -> pd.Categorical:
    imputation = levels(df, name, labelled=False)
    refuse_rows(df, imputation.codes < 0, f"Column {name!r} must give every row the number of its imputation")
    sizes = np.unique(np.bincount(imputation.codes))
    if sizes.size > 1:
        raise InputError(
            f"The imputations in column {name!r} have different numbers of rows: {listed(sizes)}. "
            "Stack complete copies of the same people."
        )
    return imputation


def _refuse_repeated_people(df: pd.DataFrame, name: str, imputation: pd.Categorical | None) -> None:
    ids = column(df, name)
    person = factorize(ids)[0]
    keys = pd.DataFrame({"person": person, "imputation": 0 if imputation is None else imputation.codes})
    problem = (
        f"Column {name!r} repeats an ID. Give one row for each person, or stacked copies with --imputation"
    )
    refuse_rows(df, keys.duplicated().to_numpy() & (person >= 0), problem, ids)
