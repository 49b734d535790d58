"""Who belongs to which subgroup."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Ints
from riskbook.cohort import Dataset
from riskbook.errors import InputError, option
from riskbook.evaluation.scores import EVERYONE
from riskbook.formula.expression import Expression, all_columns, check_values
from riskbook.formula.parser import parse_expression
from riskbook.io.circularity import refuse_outcome_in_disguise
from riskbook.notes import Note, note
from riskbook.outcome import Outcome

MOST_GROUPS = 200


class Subgroup(NamedTuple):
    """`rows` are positions in a dataset's outcome; None for everyone."""

    name: str
    by: str | None = None
    level: str | None = None
    rows: Ints | None = None


def columns_of(df: pd.DataFrame, text: str) -> dict[str, bool]:
    """The columns that a grouping reads, as in `RiskModel.columns`."""
    return all_columns(
        *({part: True} if isinstance(part, str) else part.columns for part in _crossed(df, text))
    )


def _crossed(df: pd.DataFrame, text: str) -> list[str | Expression]:
    """The columns or expressions that a colon crosses; just one if there is none."""
    parts = columns.split_crossing(df, text)
    return [part if part in df.columns else parse_expression(part, "grouping") for part in parts]


def _levels(rows: pd.DataFrame, part: str | Expression) -> pd.Categorical:
    if isinstance(part, str):
        return columns.levels(rows, part)
    check_values([part], rows)
    return part.levels(rows)


def read_groups(dataset: Dataset, text: str, name: str, most: int = MOST_GROUPS) -> pd.Categorical:
    """Each row's level of a column, an expression or a crossing, in the outcome's order. `name` is the option's."""
    factors = [_levels(dataset.rows, part) for part in _crossed(dataset.rows, text)]
    codes, labels = columns.crossed([(each.codes, list(each.categories)) for each in factors])
    levels = pd.Categorical.from_codes(codes, pd.Index(labels, object))
    levels = levels[dataset.order].remove_unused_categories()
    given = f"{getattr(option, name):{text!r}}"
    if len(levels.categories) > most:
        raise InputError(
            f"{given} makes {len(levels.categories):,} groups; the limit is {most}. "
            'For bands of a number, write "cut(age, 60, 75)".'
        )
    refuse_outcome_in_disguise(levels.codes, dataset.outcome, given)
    return levels


def subgroups(dataset: Dataset, groupings: tuple[str, ...], fewest: int) -> tuple[list[Subgroup], list[Note]]:
    """Return everyone and then each subgroup of `fewest` rows, with notes on the people who are in none."""
    found, notes = [Subgroup(EVERYONE)], []
    for text in groupings:
        levels = read_groups(dataset, text, "by")
        sizes = np.bincount(levels.codes + 1, minlength=len(levels.categories) + 1)
        unknown, *members = np.split(np.argsort(levels.codes, kind="stable"), np.cumsum(sizes)[:-1])
        found += [
            Subgroup(f"{text}={level}", text, str(level), rows)
            for level, rows in zip(levels.categories, members, strict=True)
            if len(rows) >= fewest
        ]
        if len(unknown):
            wording = "People with no value of {by} ({people:,}) count in the whole cohort only."
            notes.append(note("no_subgroup", wording, by=text, people=len(unknown)))
        if small := np.count_nonzero(sizes[1:] < fewest):
            wording = (
                "Subgroups of {by} with under {fewest} rows ({groups}) are too small to name or to evaluate."
            )
            notes.append(note("small_subgroups", wording, by=text, fewest=fewest, groups=small))
    return found, notes


def entered(group: Subgroup, outcome: Outcome) -> Subgroup:
    """The group without those who enter at or after the horizon, and so say nothing of risk by then."""
    entry = outcome.timeline.entry
    if entry is None or (early := entry < outcome.horizon).all():
        return group
    rows = np.flatnonzero(early) if group.rows is None else group.rows[early[group.rows]]
    return group._replace(rows=rows) if len(rows) else group
