"""A score as its paper prints it: an expression of columns for each group, and the values that it was made for."""

import ast
import copy
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Bools, Floats, Ints
from riskbook.cohort import FEWEST
from riskbook.errors import InputError, option
from riskbook.formula import arithmetic, conditions
from riskbook.formula.design import gaps
from riskbook.formula.expression import Expression
from riskbook.labelled import set_labels
from riskbook.models.equations import groups
from riskbook.models.equations.groups import NO_GROUP, Group
from riskbook.models.equations.levels import as_listed, other_spellings
from riskbook.models.ranges import Range, check_ranges, refuse_other_scales
from riskbook.models.screening import Screening
from riskbook.models.waivers import Waiver, Waivers
from riskbook.notes import Note, note

_LIST_LEVELS = "list the column's `levels` in the equation file"


@dataclass(frozen=True)
class Score:
    """The scores of an equation's groups. An equation without any has one, of everyone.

    Attributes
    ----------
    where : Expression or None
        The people for whom the whole equation was made.
    levels : dict
        For some columns, every label that they may hold.
    typed : dict
        The keys of its file.
    passed_over, wanted : frozenset
        Columns with gaps in rows that do not need them; and those of them that other rows need and lack.
    """

    groups: list[Group]
    where: Expression | None = None
    ranges: dict[str, Range] = field(default_factory=dict)
    levels: dict[str, list[str]] = field(default_factory=dict)
    typed: Mapping[str, Any] = field(default_factory=dict)
    passed_over: frozenset[str] = frozenset()
    wanted: frozenset[str] = frozenset()

    @property
    def text(self) -> str:
        return "; ".join(group.score.text for group in self.groups)

    @cached_property
    def whole(self) -> Expression:
        """Every score and condition as one expression, which is inspected but never computed."""
        node = ast.BoolOp(ast.And(), [each.node for each in self._conditions + self._scores])
        return Expression(self.text, node, node, self.text)

    @cached_property
    def columns(self) -> dict[str, bool]:
        """The columns in which a gap costs a row, and for each whether it is read only as labels."""
        return {name: labels for name, labels in self._used.items() if name not in self.optional_columns}

    @cached_property
    def optional_columns(self) -> dict[str, bool]:
        optional = self.passed_over.union(self.whole.optional)
        return {name: labels for name, labels in self._used.items() if name in optional}

    @property
    def imputed_columns(self) -> dict[str, bool]:
        return {name: labels for name, labels in self._used.items() if name in self.wanted}

    def preamble(self) -> Iterator[tuple[str, str]]:
        """Yield, as labelled lines, what every group shares: whom it is for, and the definitions."""
        if self.where:
            yield "Applies to", self.where.text
        yield from (
            (f"Define {name}", " ".join(text.split())) for name, text in self.typed.get("define", {}).items()
        )

    def suited_to(self, df: pd.DataFrame) -> Self:
        """Keep the people who lack a value that they do not need, as in `ifelse(diabetes, hba1c, 0)`."""
        with suppress(InputError):  # whatever is wrong is refused once the table has been checked
            settled = {*self.whole.optional, *(self.where.columns if self.where else ())}
            if missing := gaps(df, {name: kind for name, kind in self._used.items() if name not in settled}):
                member, values = self._scored(self._read(df, strict=False))
                scored, lacking = ~np.isnan(values), np.isnan(values) & (member != NO_GROUP)
                spare = frozenset(name for name, gap in missing.items() if scored[gap].any())
                wanted = frozenset(name for name in spare if lacking[missing[name]].any())
                return replace(self, passed_over=spare, wanted=wanted)
        return self

    def values(self, df: pd.DataFrame) -> Floats:
        """Each row's score; NaN where it is in no group, or a value that it needs is missing."""
        return self.by_group(df)[1]

    def by_group(self, df: pd.DataFrame) -> tuple[Ints, Floats]:
        """Each row's group, as from `groups.membership`, and its score."""
        return self._scored(self._checked(df))

    def screen(self, df: pd.DataFrame, waived: Waivers) -> Screening:
        """Find the rows that get no risk. A table that would lose them to other codes or spellings is refused."""
        if not (self._conditions or self.wanted):
            return Screening()
        tested = {name for each in self._conditions for name in each.columns}
        if Waiver.RANGES not in waived:
            refuse_other_scales(df, {name: each for name, each in self.ranges.items() if name in tested})
        table, excluded = self._checked(df), dict[str, Bools]()
        name = self.typed.get("name", "the equation")
        if self.where and waived.isdisjoint({Waiver.RANGES, Waiver.POPULATION}):
            reason = f"outside the population of {name} ({self.where.text}). "
            reason += f"To score them all the same, give {option.allow:population}."
            excluded[reason] = groups.holds(self.where, table) == 0
        if wheres := [group.where.text for group in self.groups if group.where]:
            listed = "; ".join(wheres[:8]) + "; and others" * (len(wheres) > 8)
            excluded[f"outside every group of {name} ({listed})."] = (
                groups.membership(self.groups, table) == NO_GROUP
            )
        lost = np.any([np.zeros(len(df), bool), *excluded.values()], axis=0)
        if lost.any() and Waiver.LEVELS not in waived:
            groups.refuse_slips(table, self._conditions, lost, [*self.ranges, *self.levels], _way_out())
        return Screening(excluded, self._wanted_gaps(table, ~lost))

    def check(self, df: pd.DataFrame, waived: Waivers) -> list[Note]:
        """Refuse a table whose labels, codes or ranges are not the score's, and return notes on the rest."""
        notes, table = check_ranges(df, self.ranges, waived), self._checked(df)
        if Waiver.LEVELS not in waived:
            conditions.refuse_absent_labels(table, self._named_beside_others(table), _way_out())
            conditions.refuse_unnamed_levels(table, self._named, _way_out())
            conditions.refuse_other_codes(table, self.whole.node, [*self.ranges, *self.levels])
        return [*notes, *conditions.note_references(table, self._named, FEWEST), *self._notes(df, table)]

    @cached_property
    def _used(self) -> dict[str, bool]:
        return self.whole.columns

    @property
    def _conditions(self) -> list[Expression]:
        return [each for each in (self.where, *(group.where for group in self.groups)) if each]

    @property
    def _scores(self) -> list[Expression]:
        return [group.score for group in self.groups]

    @cached_property
    def _named(self) -> conditions.Named:
        """The labels that it tests for, in the columns whose levels are not listed."""
        named = conditions.named_labels([self.whole.node])
        return {name: labels for name, labels in named.items() if name not in self.levels}

    def _named_beside_others(self, table: pd.DataFrame) -> conditions.Named:
        """`_named`, less the columns that sort everyone into groups by name. A group may well be empty."""
        sorting = conditions.named_labels(each.node for each in self._conditions)
        return {
            name: labels
            for name, labels in self._named.items()
            if name not in sorting or not columns.levels(table, name).categories.isin(labels).all()
        }

    def _read(self, df: pd.DataFrame, strict: bool = True) -> pd.DataFrame:
        """The columns in use, with their text read once, so that every group reads it alike.

        Unless `strict`, a level that is not listed is left as it is.
        """
        names = [*self._used, *filter(df.columns.__contains__, map(arithmetic.gap_record, self._used))]
        own = {name: columns.column(df, name) for name in names}
        found = {
            each.name: each.to_numpy() if isinstance(each.dtype, np.dtype) else each.array
            for each in own.values()
        }
        for name, labels in self._used.items():
            read: Any = None
            if name in self.levels:
                with suppress(*() if strict else (columns.BadRows,)):
                    read = as_listed(df, name, self.levels[name])
            if labels:
                found[own[name].name] = columns.levels(df, name) if read is None else read
            elif own[name].dtype == object and name in self._only_numbers:
                found[own[name].name] = columns.numbers(df, name, finite=False)
            elif read is not None and other_spellings(columns.levels(df, name).categories, self.levels[name]):
                found[own[name].name] = read
        table = pd.DataFrame(found, df.index, copy=False)
        table.attrs = copy.deepcopy(df.attrs)
        for name in (name for name, labels in self._used.items() if labels and df.attrs):
            set_labels(table, own[name].name, {}, coded=False)
        return table

    @cached_property
    def _only_numbers(self) -> set[str]:
        uses = arithmetic.columns_in(self.whole.node)
        return {name for name, labels in uses if not labels} - {name for name, labels in uses if labels}

    def _checked(self, df: pd.DataFrame) -> pd.DataFrame:
        """`_read`, refusing the values that are wrong whoever else is in the table."""
        table = self._read(df)
        conditions.refuse_other_spellings(table, self._named, _LIST_LEVELS)
        conditions.refuse_missing_words(table, self._named, _LIST_LEVELS)
        conditions.refuse_other_truths(table, *(each.node for each in self._conditions + self._scores))
        return table

    def _scored(self, table: pd.DataFrame) -> tuple[Ints, Floats]:
        member = groups.membership(self.groups, table)
        return member, groups.scores(self.groups, member, table)

    def _wanted_gaps(self, table: pd.DataFrame, among: Bools) -> dict[str, Bools]:
        """By optional column, the rows that lack it and have no score, though they have every other column."""
        if not self.wanted:
            return {}
        others = np.any([~among, *gaps(table, self.columns).values()], axis=0)
        member = np.where(others, NO_GROUP, groups.membership(self.groups, table))
        unscored = np.isnan(groups.scores(self.groups, member, table)) & ~others
        missing = gaps(table, self.imputed_columns)
        return {name: gap & unscored for name, gap in missing.items() if (gap & unscored).any()}

    def _notes(self, df: pd.DataFrame, table: pd.DataFrame) -> Iterator[Note]:
        for name, listed in self.levels.items():
            if spelt := other_spellings(columns.levels(df, name).categories, listed):
                pairs = ", ".join(f"{level!r} as {meant!r}" for level, meant in spelt.items())
                yield note("respelt", "In {column}, the equation reads {pairs}.", column=name, pairs=pairs)
        if self.where and (others := int(np.count_nonzero(groups.holds(self.where, table) == 0))):
            wording = "The equation was made for {where}, and was extrapolated to the others here ({rows:,})."
            yield note("extrapolated", wording, where=self.where.text, rows=others)
        met = (g for g in self.groups if g.note and g.where and (groups.holds(g.where, table) == 1).any())
        yield from (note("of_group", "{text}", text=text) for text in dict.fromkeys(g.note for g in met))


def _way_out() -> str:
    return f"{_LIST_LEVELS}, or give {option.allow:levels}"
