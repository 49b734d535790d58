"""Who belongs to which of an equation's groups, and whether those in none are there by a slip."""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Bools, Floats, Ints
from riskbook.errors import InputError
from riskbook.formula.arithmetic import listed_numbers
from riskbook.formula.conditions import named_labels
from riskbook.formula.expression import Expression
from riskbook.formula.words import are_opposites, resemble

NO_GROUP, UNKNOWN = -1, -2  # the second, for a missing value


class Group(NamedTuple):
    """Those who meet `where`, or everyone, and their score. `defined` has its own definitions, as typed."""

    where: Expression | None
    score: Expression
    defined: Mapping[str, str] = {}
    note: str | None = None


def holds(where: Expression, df: pd.DataFrame) -> Floats:
    """1, 0, or NaN for a missing value."""
    values = where.numbers(df)
    if len(others := values[(values != 0) & (values != 1) & ~np.isnan(values)]):
        raise InputError(
            f"The equation's condition {where.text} must be 0 or 1, but is {others[0]:g} in some rows. "
            "Recode it, or compare it with something, as in age >= 50."
        )
    return values


def membership(groups: Sequence[Group], df: pd.DataFrame) -> Ints:
    """Each row's place among the groups, or `NO_GROUP` or `UNKNOWN`. A row that meets two is refused."""
    member = np.full(len(df), NO_GROUP)
    for at, group in enumerate(groups):
        met = np.ones(len(df)) if group.where is None else holds(group.where, df)
        if (twice := (met == 1) & (member >= 0)).any():
            pair = (groups[member[twice.argmax()]].where, group.where)
            raise InputError(
                f"Row {df.index[twice.argmax()]} meets two of the equation's groups: "
                f"{'; and '.join(each.text for each in pair if each)}. Make each `where` rule out the others."
            )
        member[np.isnan(met) & (member < 0)] = UNKNOWN
        member[met == 1] = at
    return member


def scores(groups: Sequence[Group], member: Ints, df: pd.DataFrame) -> Floats:
    """Each row's score, by its own group's equation alone."""
    found = np.full(len(df), np.nan)
    for at, group in enumerate(groups):
        if (rows := member == at).all():
            return group.score.numbers(df)
        if rows.any():
            with _among(rows):
                found[rows] = group.score.numbers(df.iloc[np.flatnonzero(rows)])
    return found


def refuse_slips(
    df: pd.DataFrame, conditions: Sequence[Expression], lost: Bools, vouched: Collection[str], way_out: str
) -> None:
    """Refuse to lose rows for a value that may be a named one: it looks like one, or nobody has one of those."""
    for name, named in _named_values(conditions).items():
        if name in vouched:
            continue
        found = columns.levels(df, name)
        absent = [label for label in named if label not in found.categories]
        for level in found[lost].remove_unused_categories().categories.difference(named):
            alike = [
                label
                for label in named
                if resemble(level, label) and not (are_opposites(level, label) or columns.is_number(label))
            ]
            if alike or absent:
                raise InputError(
                    f"Column {name!r} has {columns.listed([level])}, which would get no risk, but may stand for the "
                    f"equation's {columns.listed(alike or absent)}. Spell them alike. If they differ, {way_out}."
                )


def _named_values(conditions: Sequence[Expression]) -> dict[str, list[str]]:
    """By column, the labels and the codes that are tested for."""
    named = named_labels(each.node for each in conditions)
    for part in (part for each in conditions for part in ast.walk(each.node)):
        match part:
            case ast.Compare(ast.Name(name), [ast.Eq() | ast.In()], [right]) if codes := listed_numbers(
                right
            ):
                named[name] = list(dict.fromkeys([*named.get(name, []), *map(columns.spell, codes)]))
    return named


@contextmanager
def _among(rows: Bools) -> Iterator[None]:
    """Make a refusal of some of these rows mark them in the whole table."""
    try:
        yield
    except columns.BadRows as refusal:
        whole = np.zeros(len(rows), bool)
        whole[rows] = refusal.rows
        refusal.rows = whole
        raise
