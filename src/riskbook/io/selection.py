"""Who is analysed, and over what time: `--where`, `--landmark` and `--censor-at`."""

from dataclasses import replace

import numpy as np
import pandas as pd

from riskbook.arrays import Bools, Ints
from riskbook.errors import InputError, option
from riskbook.formula.parser import parse_expression
from riskbook.io.circularity import refuse_selection_by_outcome
from riskbook.io.follow_up import FollowUp
from riskbook.io.missing import declare_missing, refuse_placeholders
from riskbook.io.options import OutcomeOptions
from riskbook.notes import Note, note
from riskbook.outcome import CENSORED
from riskbook.outcome.timeline import TIED


def apply_where(df: pd.DataFrame, options: OutcomeOptions) -> tuple[Ints, list[str], list[Note]]:
    """Return the rows that meet every condition, the columns that chose them, and notes.

    Each condition sees only the rows that are left.
    """
    rows, selected_by, notes = np.arange(len(df)), [], []
    for text in options.conditions:
        expression, declared = parse_expression(text), declare_missing(df, options.missing)
        holds = expression.condition(declared)
        kept = np.flatnonzero(holds == 1)
        if not kept.size:
            raise InputError(
                f"None of the {len(df):,} rows meets the condition {text}. Check {option.where}."
            )
        refuse_placeholders(declared.iloc[kept], expression.columns, options.missing)
        refuse_selection_by_outcome(declared, expression, holds, options)
        wording = "{kept:,} of {rows:,} rows meet the condition {condition}, and the others were left out"
        unknown = np.count_nonzero(np.isnan(holds))
        wording += ", {unknown:,} of them for a missing value." if unknown else "."
        notes.append(note("where", wording, kept=kept.size, rows=len(df), condition=text, unknown=unknown))
        selected_by += list(expression.columns) if kept.size < len(df) else []
        df, rows = df.iloc[kept], rows[kept]
    return rows, selected_by, notes


def in_window(follow_up: FollowUp, options: OutcomeOptions) -> tuple[FollowUp, Bools]:
    """Cut follow-up to the time between the landmark and `censor_at`. Also mark who may have been at risk in it."""
    time, status, entry, notes = follow_up.time, follow_up.status, follow_up.entry, list(follow_up.notes)
    eligible = np.ones(len(status), bool)
    if time is not None and (end := options.censor_at) is not None:
        later = time > end * (1 + TIED)
        events = np.count_nonzero(status[later])
        time, status = np.where(later, end, time), np.where(later, CENSORED, status).astype(np.int8)
        if entry is not None:
            eligible &= ~(entry >= end * (1 - TIED))
        late = np.count_nonzero(~eligible)
        wording = "Follow-up was cut at {end:g}, which censors {events:,} later events"
        wording += ", and leaves out {late:,} rows that enter later." if late else "."
        notes.append(note("censor_at", wording, end=end, events=events, late=late))
    if time is not None and (start := options.landmark) is not None:
        ended = time <= start * (1 + TIED)
        eligible &= ~ended
        if entry is not None:  # if everyone has entered by the landmark, entry is no longer delayed
            entry = np.maximum(entry, start) if (entry[eligible] > start).any() else None
        wording = (
            "Risks run from the landmark, {start:g}, for people who are then free of the event. "
            "{ended:,} rows whose follow-up had ended by then were left out."
        )
        notes.append(note("landmark", wording, start=start, ended=np.count_nonzero(ended)))
    if not eligible.any():
        raise InputError(
            f"Nobody is at risk from {options.landmark or 0:g} to {options.censor_at or np.inf:g} in "
            f"{options.time_source}. Check the unit of {option.landmark} and {option.censor_at}."
        )
    return replace(follow_up, time=time, status=status, entry=entry, notes=notes), eligible
