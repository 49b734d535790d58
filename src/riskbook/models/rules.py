"""Refuse the rows that break a model's rules, each by its ID and the reason."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskbook.arrays import Bools
from riskbook.columns import BadRows, column, has_column
from riskbook.errors import InputError

LISTED = 20


class Rule(NamedTuple):
    """The rows that break a rule, the column at fault, and what its value must be."""

    broken: Bools
    column: str
    requirement: str


def enforce(df: pd.DataFrame, id_column: str | None, rules: Iterable[Rule]) -> None:
    """Raise BadRows, listing the first rows that break a rule, if any does.

    Rows are named by `id_column`, or by their label if the table has no such column.
    """
    broken = [rule for rule in rules if rule.broken.any()]
    if not broken:
        return
    bad = np.logical_or.reduce([rule.broken for rule in broken])
    rows = np.flatnonzero(bad)
    lines = [f"{len(rows):,} of {len(df):,} rows cannot be used. Correct or remove them:"]
    named = id_column is not None and has_column(df, id_column)
    for row in rows[:LISTED]:
        who = (
            f"{id_column} {_spell(column(df, id_column or '').iloc[row])}"
            if named
            else f"row {df.index[row]}"
        )
        rule = next(rule for rule in broken if rule.broken[row])
        lines.append(
            f"  {who}: {rule.column} is {_spell(column(df, rule.column).iloc[row])}, but must be {rule.requirement}."
        )
    if len(rows) > LISTED:
        lines.append(f"  ... and {len(rows) - LISTED:,} more.")
    refusal = BadRows("\n".join(lines))
    refusal.rows, refusal.problem = (
        bad,
        " ".join(f"{rule.column} must be {rule.requirement}." for rule in broken),
    )
    raise refusal


@contextmanager
def about(name: str) -> Iterator[None]:
    """Say which of a model's own tables a refusal is about, lest it be taken for the cohort."""
    try:
        yield
    except InputError as error:
        raise InputError(f"In {name}: {error}") from None


def _spell(value: object) -> str:
    if pd.isna(value):
        return "blank"
    return f"{value:.15g}" if isinstance(value, float) else str(value)
