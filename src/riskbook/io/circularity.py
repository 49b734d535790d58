"""Refuse to let the outcome decide how a model is fitted or evaluated."""

import ast
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from riskbook.arrays import Bools
from riskbook.columns import column, fold, has_column, numbers
from riskbook.errors import InputError, option
from riskbook.formula.expression import Expression
from riskbook.formula.parser import parse_expression
from riskbook.io.dates import read_dates
from riskbook.io.options import OutcomeOptions
from riskbook.outcome import CENSORED, Outcome

FEWEST_TELLING = 20  # of each kind of ending, for groups that sort them exactly to be no accident
CLEANING = 0.01  # the share of rows that a condition may drop for their outcome, as mistakes in the data


def refuse_outcome_columns(
    df: pd.DataFrame, uses: Mapping[str, Iterable[str]], of_outcome: Iterable[str]
) -> None:
    """`uses` has the columns that each user of some, such as an option, reads."""
    outcome = {fold(name): name for name in of_outcome}
    for user, names in uses.items():
        for name in names:
            if fold(name) in outcome and column(df, name).name == column(df, outcome[fold(name)]).name:
                raise InputError(f"{user} uses {name!r}, which is part of the outcome. Remove it.")


def refuse_outcome_in_disguise(group: np.ndarray, outcome: Outcome, given: str) -> None:
    """Refuse groups that say exactly who had the event, as a copy of the event column does. -1 is no group."""
    line, known = outcome.timeline, group >= 0
    people = np.bincount(group[known])
    for ended in (line.event, line.status != CENSORED):
        events = np.bincount(group[known], ended[known], len(people))
        is_large = (
            min(events.sum(), (people - events).sum()) >= FEWEST_TELLING and people.max() >= FEWEST_TELLING
        )
        if is_large and ((events == 0) | (events == people)).all():
            raise InputError(
                f"{given} sorts exactly those who had the event from those who did not, so it is the outcome under "
                "another name. Use something that is known when follow-up starts."
            )


def refuse_selection_by_outcome(
    df: pd.DataFrame, condition: Expression, holds: np.ndarray, options: OutcomeOptions
) -> None:
    """Refuse a condition that leaves people out for what later befell them. `holds` is 1, 0 or NaN for each row."""
    own = {column(df, name).name for name in outcome_columns(df, options)}
    read = [name for name in condition.columns if column(df, name).name in own]
    if not read:
        return
    # Those who would meet it with the outcome of someone who does were left out for their own.
    swapped, kept = df.copy(deep=False), np.flatnonzero(holds == 1)
    for series in (column(df, name) for name in read):
        swapped[series.name] = series.array.take(np.full(len(df), kept[0]))
    dropped = (holds == 0) & (condition.condition(swapped) == 1) & ~_never_at_risk(df, options)
    if dropped.sum() > CLEANING * len(kept):
        raise InputError(
            f"{option.where} leaves out {dropped.sum():,} people for their own {read[0]!r}, which is part of the "
            "outcome, so the risks of the rest would be distorted. To start or end follow-up at a time, give "
            f"{option.landmark} or {option.censor_at}. If a value means that the outcome is unknown, declare it with "
            f"{option.missing}."
        )


def outcome_columns(df: pd.DataFrame, options: OutcomeOptions) -> list[str]:
    """The columns that give the outcome away: the event, and whatever ends follow-up."""
    ends = [options.end] if options.time is None else [options.time]
    if options.time is not None and is_expression(df, options.time):
        ends = list(_not_subtracted(parse_expression(options.time).node))
    return [name for name in (options.event, *ends) if name is not None and name != options.entry]


def is_expression(df: pd.DataFrame, text: object) -> bool:
    return isinstance(text, str) and not has_column(df, text) and bool(set(text) & set("-+*/(`"))


def _never_at_risk(df: pd.DataFrame, options: OutcomeOptions) -> Bools:
    """Whose follow-up ends by the time that it starts."""
    if options.start is not None and options.end is not None:
        start, end = (read_dates(df, name, options.date_format).days for name in (options.start, options.end))
        return end <= start
    if options.time is None:
        return np.zeros(len(df), bool)
    time = (
        parse_expression(options.time).numbers(df)
        if is_expression(df, options.time)
        else numbers(df, options.time)
    )
    return time <= (0 if options.entry is None else numbers(df, options.entry))


def _not_subtracted(node: ast.AST) -> Iterator[str]:
    """The names in an expression, but for an origin, such as age at entry, which is known from the start."""
    match node:
        case ast.Name(name):
            yield name
        case ast.BinOp(left, ast.Sub(), _) if any(_not_subtracted(left)):
            yield from _not_subtracted(left)
        case _:
            for part in node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node):
                yield from _not_subtracted(part)
