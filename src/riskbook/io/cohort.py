"""From a user's table to the people who are analysed: the same complete rows for every model."""

from collections.abc import Mapping
from dataclasses import fields
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from riskbook.arrays import Bools
from riskbook.cohort import Cohort, Copy
from riskbook.columns import title
from riskbook.errors import InputError
from riskbook.io.codes import note_labelled_numbers
from riskbook.io.follow_up import (
    FollowUp,
    OutcomeOptions,
    check_events,
    check_reach,
    declare_missing,
    read_follow_up,
)
from riskbook.io.options import MOST_IMPUTATIONS
from riskbook.io.tables import as_frame
from riskbook.models.design import gaps
from riskbook.outcome import Outcome
from riskbook.vectors import argsort


def outcome_options(given: Mapping[str, Any]) -> OutcomeOptions:
    """Check the keywords that describe the data."""
    known = [field.name for field in fields(OutcomeOptions)]
    for name in given.keys() - known:
        hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, known, 1))
        raise InputError(f"There is no option {name!r}.{hint}")
    if "event" not in given:
        raise InputError("Give event=, the column that says who had the event.")
    return OutcomeOptions(**given)


def read_cohort(df: Any, options: OutcomeOptions, used: dict[str, bool], seed: int = 1) -> Cohort:
    """Keep the rows that have the outcome and every column in `used`, which is as in `Formula.columns`."""
    df = declare_missing(as_frame(df), options.missing)
    follow_up = read_follow_up(df, options)
    missing = follow_up.missing | gaps(df, used)
    complete = ~np.any([np.zeros(len(df), bool), *missing.values()], axis=0)
    members, notes = _imputations(follow_up, complete, options)

    counted = {name: int(gap[members[0]].sum()) for name, gap in missing.items() if gap[members[0]].any()}
    given, n = int(members[0].sum()), int((members[0] & complete).sum())
    where = ", ".join(f"{name} ({count:,})" if len(counted) > 1 else name for name, count in counted.items())
    if not n:
        raise InputError(f"No row is complete: there are missing values in {where}.")
    if n < given:
        rows = "1 row" if given - n == 1 else f"{given - n:,} rows"
        notes.append(
            f"{rows} with a missing value in {where} {'was' if given - n == 1 else 'were'} left out of every model."
        )

    def kept(keep: Bools) -> Any:
        return slice(None) if keep.all() else np.flatnonzero(keep)  # a slice copies nothing

    everyone, first = kept(complete & np.any(members, axis=0)), kept(complete & members[0])
    notes += note_labelled_numbers(df, [name for name, labels in used.items() if not labels])
    notes += check_events(_part(follow_up.time, first), follow_up.status[first], options)
    strata = (
        []
        if follow_up.strata is None
        else list(follow_up.strata[everyone].remove_unused_categories().categories)
    )
    rows_kept = df if isinstance(everyone, slice) else df.iloc[everyone]
    copies = []
    for member in members:
        at = kept(complete & member)
        copies.append(_copy(rows_kept if len(members) == 1 else df.iloc[at], at, follow_up, strata, options))
    titles = {name: text for name in used if (text := title(df, name))}
    cohort = Cohort(
        rows_kept,
        copies,
        strata,
        given,
        counted,
        follow_up.notes + notes,
        {},
        options.unit,
        titles,
        options.landmark or 0.0,
    )
    if options.horizon is not None:
        cohort.notes.extend(check_horizon(cohort, options.horizon, options))
    return cohort


def check_horizon(cohort: Cohort, horizon: float, options: OutcomeOptions) -> list[str]:
    """Refuse a horizon at which the cohort says nothing of risk, and return notes on any other."""
    outcome = cohort.copies[0].outcome
    if outcome.is_binary:
        return []
    return check_reach(
        outcome.timeline.sorted_time, outcome.timeline.sorted_status == 1, horizon, options.time_source
    )


def _imputations(
    follow_up: FollowUp, complete: Bools, options: OutcomeOptions
) -> tuple[list[Bools], list[str]]:
    """Return each imputation's rows."""
    if follow_up.imputation is None:
        return [np.ones(len(complete), bool)], []
    labels, codes = list(follow_up.imputation.categories), follow_up.imputation.codes
    if len(labels) > MOST_IMPUTATIONS:
        raise InputError(
            f"Column {options.imputation!r} numbers {len(labels):,} imputations; the limit is {MOST_IMPUTATIONS}."
        )
    sizes = dict(zip(labels, np.bincount(codes[complete], minlength=len(labels)), strict=True))
    notes = []
    if sizes.get("0", np.inf) < max(sizes.values()):
        del sizes["0"]
        notes.append("Imputation 0 has missing values, so it was taken for the original data and left out.")
    if len(set(sizes.values())) > 1:
        counts = ", ".join(f"{size:,} in {label}" for label, size in sizes.items())
        raise InputError(
            f"The imputations in column {options.imputation!r} have different numbers of complete rows: {counts}. "
            "Impute the same values in each."
        )
    notes.append(f"Results from {len(sizes)} imputations are pooled by Rubin's rules.")
    return [codes == labels.index(label) for label in sizes], notes


def _part(values: np.ndarray | None, rows: Any) -> np.ndarray | None:
    return None if values is None else values[rows]


def _copy(
    rows: pd.DataFrame, at: Any, follow_up: FollowUp, strata: list[str], options: OutcomeOptions
) -> Copy:
    order = argsort(np.array((follow_up.status if follow_up.time is None else follow_up.time)[at], float))
    at = order if isinstance(at, slice) else at[order]
    status, weight = follow_up.status[at], _part(follow_up.weight, at)
    if follow_up.time is None:
        return Copy(rows, order, Outcome.binary(status, weight=weight), None)
    entry, horizon, stratum = _part(follow_up.entry, at), options.horizon or np.inf, None
    if follow_up.strata is not None:
        stratum = follow_up.strata[at].set_categories(strata).codes.astype(np.int64)
        if not np.bincount(stratum, minlength=len(strata)).all():
            raise InputError(
                f"Every imputation must have people in every stratum of {options.strata!r}. Merge rare strata."
            )
    return Copy(
        rows, order, Outcome(follow_up.time[at], status, horizon=horizon, entry=entry, weight=weight), stratum
    )
