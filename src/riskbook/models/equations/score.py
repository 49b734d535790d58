"""A score as its paper prints it: an expression of columns, and the values that it was made for."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Floats
from riskbook.cohort import FEWEST
from riskbook.errors import InputError, option
from riskbook.formula import conditions
from riskbook.formula.design import gaps
from riskbook.formula.expression import Expression
from riskbook.models.ranges import Range, check_ranges
from riskbook.models.waivers import Waiver, Waivers
from riskbook.notes import Note

_LIST_LEVELS = "list the column's `levels` in the equation file"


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
        self._refuse_misread(df)
        return self.expression.numbers(df)

    def check(self, df: pd.DataFrame, waived: Waivers) -> list[Note]:
        """Refuse a table whose labels, codes or ranges are not the score's, and return notes on the rest."""
        notes = check_ranges(df, self.ranges, waived)
        self._refuse_misread(df)
        if Waiver.LEVELS not in waived:
            way_out = f"{_LIST_LEVELS}, or give {option.allow:levels}"
            conditions.refuse_absent_labels(df, self._named, way_out)
            conditions.refuse_unnamed_levels(df, self._named, way_out)
            conditions.refuse_other_codes(df, self.expression.node, [*self.ranges, *self.levels])
        return [*notes, *conditions.note_references(df, self._named, FEWEST)]

    @property
    def _named(self) -> conditions.Named:
        """The labels that it tests for, in the columns whose levels are not listed."""
        named = conditions.named_labels([self.expression.node])
        return {name: labels for name, labels in named.items() if name not in self.levels}

    def _refuse_misread(self, df: pd.DataFrame) -> None:
        """Refuse the values that are wrong whoever else is in the table."""
        conditions.refuse_other_spellings(df, self._named, _LIST_LEVELS)
        conditions.refuse_missing_words(df, self._named, _LIST_LEVELS)
        conditions.refuse_other_truths(df, self.expression.node)
