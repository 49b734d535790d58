"""Who belongs to which subgroup."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Ints
from riskbook.cohort import Copy
from riskbook.errors import InputError
from riskbook.evaluation.scores import EVERYONE
from riskbook.models.design import FEWEST
from riskbook.models.expression import check_values
from riskbook.models.formula import parse_expression
from riskbook.outcome import Outcome

MOST_GROUPS = 200


class Subgroup(NamedTuple):
    """`rows` are positions in a copy's outcome; None for everyone."""

    name: str
    by: str | None = None
    level: str | None = None
    rows: Ints | None = None


def columns_of(df: pd.DataFrame, text: str) -> dict[str, bool]:
    """The columns that a column's name or an expression reads, as in `Candidate.columns`."""
    return {text: True} if text in df.columns else parse_expression(text, "grouping").columns


def read_groups(copy: Copy, text: str, option: str) -> pd.Categorical:
    """Each row's level of a column or an expression, in the outcome's order."""
    rows = copy.rows
    if text not in rows.columns:
        check_values([parse_expression(text, "grouping")], rows)
    levels = (
        columns.levels(rows, text)
        if text in rows.columns
        else parse_expression(text, "grouping").levels(rows)
    )
    levels = levels[copy.order].remove_unused_categories()
    if len(levels.categories) > MOST_GROUPS:
        raise InputError(
            f"{option} {text!r} makes {len(levels.categories):,} groups; the limit is {MOST_GROUPS}. "
            'For bands of a number, write "cut(age, 60, 75)".'
        )
    return levels


def subgroups(copy: Copy, groupings: tuple[str, ...]) -> tuple[list[Subgroup], list[str]]:
    """Return everyone and then each subgroup, with notes on the people who are in none."""
    found, notes = [Subgroup(EVERYONE)], []
    for text in groupings:
        levels = read_groups(copy, text, "--by")
        sizes = np.bincount(levels.codes + 1, minlength=len(levels.categories) + 1)
        unknown, *members = np.split(np.argsort(levels.codes, kind="stable"), np.cumsum(sizes)[:-1])
        found += [
            Subgroup(f"{text}={level}", text, str(level), rows)
            for level, rows in zip(levels.categories, members, strict=True)
            if len(rows) >= FEWEST
        ]
        if len(unknown):
            notes.append(f"People with no value of {text} ({len(unknown):,}) count in the whole cohort only.")
        if small := np.count_nonzero(sizes[1:] < FEWEST):
            notes.append(
                f"Subgroups of {text} with under {FEWEST} people ({small}) are too small to name or to judge."
            )
    return found, notes


def entered(group: Subgroup, outcome: Outcome) -> Subgroup:
    """The group without those who enter at or after the horizon, and so say nothing of risk by then."""
    entry = outcome.timeline.entry
    if entry is None or (early := entry < outcome.horizon).all():
        return group
    rows = np.flatnonzero(early) if group.rows is None else group.rows[early[group.rows]]
    return group._replace(rows=rows) if len(rows) else group
