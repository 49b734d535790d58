"""A score as its paper prints it: an expression of columns, and the values that it was made for."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Floats
from riskbook.errors import InputError
from riskbook.models import arithmetic
from riskbook.models.design import gaps
from riskbook.models.expression import Expression
from riskbook.models.ranges import Range, check_ranges
from riskbook.models.waivers import Waiver, Waivers

SOME, MANY = 10, 100  # people


@dataclass(frozen=True)
class Score:
    """`text` is `expression` as it was typed. `levels` lists, for some columns, every label that they may hold."""

    text: str
    expression: Expression
    ranges: dict[str, Range] = field(default_factory=dict)
    levels: dict[str, list[str]] = field(default_factory=dict)
    optional: frozenset[str] = frozenset()  # columns in which a gap need not cost a row

    @property
    def columns(self) -> dict[str, bool]:
        """The columns used, and for each whether it is read only as labels."""
        return {name: labels for name, labels in self.expression.columns.items() if name not in self.optional}

    @property
    def optional_columns(self) -> dict[str, bool]:
        return {name: labels for name, labels in self.expression.columns.items() if name in self.optional}

    def suited_to(self, df: pd.DataFrame) -> Self:
        """Keep the people who lack a value that they do not need, as in `ifelse(diabetes, hba1c, 0)`."""
        with suppress(InputError):  # whatever is wrong is refused once the table has been checked
            if missing := gaps(df, self.expression.columns):
                scored = ~np.isnan(self.expression.numbers(df))
                return replace(
                    self, optional=frozenset(name for name, gap in missing.items() if scored[gap].any())
                )
        return self

    def values(self, df: pd.DataFrame) -> Floats:
        """Each row's score; NaN where a value that it needs is missing."""
        for name, known in self.levels.items():
            found = columns.levels(df, name)
            problem = (
                f"{name} has a level that the equation does not list; its levels are {', '.join(known[:12])}"
            )
            columns.refuse_rows(df, ~found.isin(known) & ~found.isna(), problem, found)
        return self.expression.numbers(df)

    def check(self, df: pd.DataFrame, waived: Waivers) -> list[str]:
        """Refuse a table whose labels or ranges are not the score's, and return notes on the rest."""
        if Waiver.LEVELS not in waived:
            tested = arithmetic.labels_in(self.expression.node)
            check_labels(df, [(name, label) for name, label in tested if name not in self.levels])
        return check_ranges(df, self.ranges, waived)


def check_labels(df: pd.DataFrame, tested: Sequence[tuple[str, str]]) -> None:
    """Refuse a label that a fixed model tests for, but that nobody has.

    A few people may lack it by chance. Among them it is refused only if they may have it under another name:
    one that looks like it, or one of several that the model does not know, where a factor has one reference.
    """
    levels_of = arithmetic.level_reader(df)
    for name, label in dict.fromkeys(tested):
        unknown = [level for level in levels_of(name).categories if (name, level) not in tested]
        if len(df) >= (SOME if len(unknown) > 1 else MANY) or arithmetic.alike(label, unknown):
            remedy = (
                "Spell it alike in the model and the data. If nobody here is of it, give --allow levels, "
                "or list the column's `levels` in the equation file"
            )
            arithmetic.refuse_absent_label(levels_of, name, label, remedy)
