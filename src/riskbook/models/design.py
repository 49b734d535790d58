"""Turn a formula and a table into a design matrix, the same way at fitting and at prediction."""

import ast
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Bools, Floats, Ints
from riskbook.errors import InputError
from riskbook.models import transforms
from riskbook.models.formula import MOST_COLUMNS, Factor, Formula, Term
from riskbook.solvers.splines import knot_quantiles, spline_columns

MOST_LEVELS = 200
MOST_CELLS = 1_000_000_000  # rows times columns: 8 GB


@dataclass(frozen=True)
class Design:
    """A formula with what it learnt from the data: by factor, its levels (reference first) or its knots."""

    formula: Formula
    levels: dict[str, list[str]]
    knots: dict[str, list[float]]

    @classmethod
    def learn(cls, formula: Formula, df: pd.DataFrame) -> Self:
        """Find levels and knots in rows that have no missing value."""
        levels, knots = {}, {}
        for factor in formula.factors:
            if factor.kind in ("rcs", "ns"):
                knots[factor.label] = _place_knots(factor, _numbers(factor, df))
            elif factor.kind == "C" or _is_text(factor, df):
                levels[factor.label] = _list_levels(factor, _labels(factor, df), _value_labels(factor, df))
        return cls(formula, levels, knots)

    @cached_property
    def parts(self) -> list[tuple[str, ...]]:
        """Each column as the names of the parts that multiply to it."""
        by_term = [[self._names(factor, term) for factor in term] for term in self.formula.terms]
        width = sum(math.prod(map(len, names)) for names in by_term)
        if width > MOST_COLUMNS:
            raise InputError(
                f"The formula {self.formula.text!r} has {width:,} coefficients; the limit is {MOST_COLUMNS}. "
                "Merge levels, or drop interactions."
            )
        return [parts for names in by_term for parts in product(*names)]

    @property
    def names(self) -> list[str]:
        return [":".join(parts) for parts in self.parts]

    def within(self, other: "Design") -> bool:
        """Whether every column of this design is also one of the other's."""
        return set(map(frozenset, self.parts)) <= set(map(frozenset, other.parts))

    def matrix(self, df: pd.DataFrame, order: Ints | None = None) -> Floats:
        """Return the column-major matrix of rows that have no missing value, rearranged by `order` if given."""
        if len(df) * len(self.parts) > MOST_CELLS:
            raise InputError(
                f"{len(df):,} rows by {len(self.parts)} coefficients is past the limit of {MOST_CELLS:,} values."
            )
        x = np.empty((len(self.parts), len(df)))
        for column, parts in zip(x, self._products(df), strict=True):
            values = np.asarray(reduce(np.multiply, parts), float)
            if order is None:
                column[:] = values
            else:
                values.take(order, out=column, mode="wrap")  # unlike the default mode, this needs no buffer
        return x.T

    def _products(self, df: pd.DataFrame) -> Iterator[tuple[np.ndarray, ...]]:
        for term in self.formula.terms:
            yield from product(*(self._values(factor, term, df) for factor in term))

    def _coded_levels(self, factor: Factor, term: Term) -> list[str]:
        """The reference level is dropped when the rest of the term is in the model and so stands for it."""
        rest = set(term) - {factor}
        return self.levels[factor.label][
            not rest or any(rest == set(other) for other in self.formula.terms) :
        ]

    def _names(self, factor: Factor, term: Term) -> list[str]:
        if factor.label in self.levels:
            return [f"{factor.inner}[{level}]" for level in self._coded_levels(factor, term)]
        bends = len(self.knots[factor.label]) - 2 if factor.label in self.knots else 0
        return [factor.inner, *(f"{factor.label}[{j + 1}]" for j in range(bends))]

    def _values(self, factor: Factor, term: Term, df: pd.DataFrame) -> list[np.ndarray]:
        if factor.label in self.levels:
            known = self.levels[factor.label]
            code = encode(df, factor.inner, _labels(factor, df), known, _value_labels(factor, df))
            return [code == known.index(level) for level in self._coded_levels(factor, term)]
        values = _numbers(factor, df)
        if factor.label in self.knots:
            return list(spline_columns(np.array(values), np.array(self.knots[factor.label])))
        return [values]


def gaps(df: pd.DataFrame, used: dict[str, bool]) -> dict[str, Bools]:
    """For each column in `Formula.columns` that has missing values, the rows where they are."""
    found = {
        name: pd.isna((columns.levels if labels else columns.predictor)(df, name))
        for name, labels in used.items()
        if not columns.is_complete(df, name)
    }
    return {name: rows for name, rows in found.items() if rows.any()}


def encode(
    df: pd.DataFrame, name: str, labels: pd.Categorical, known: list[str], coded: dict[str, str]
) -> Ints:
    """Number labels by their place among a model's `known` levels, and refuse any other.

    `coded` is as from `columns.value_labels`; a model that was fitted without the labels knows their codes.
    """
    names = list(coded) if coded and not set(coded.values()) & set(known) else labels.categories
    code = pd.Index(known).get_indexer(names).astype(np.int64)[labels.codes]
    problem = f"{name} has a level that the model was not fitted with; its levels are {', '.join(known[:12])}"
    columns.refuse_rows(df, code < 0, problem, labels)
    return code


def _is_text(factor: Factor, df: pd.DataFrame) -> bool:
    if not isinstance(factor.node, ast.Name) or columns.column(df, factor.node.id).dtype.kind != "O":
        return False
    return isinstance(columns.predictor(df, factor.node.id), pd.Categorical)


def _labels(factor: Factor, df: pd.DataFrame) -> pd.Categorical:
    if isinstance(factor.node, ast.Name):
        return columns.levels(df, factor.node.id)
    return columns.levels(pd.DataFrame({factor.inner: _numbers(factor, df)}), factor.inner)


def _value_labels(factor: Factor, df: pd.DataFrame) -> dict[str, str]:
    return columns.value_labels(df, factor.node.id) if isinstance(factor.node, ast.Name) else {}


def _numbers(factor: Factor, df: pd.DataFrame) -> Floats:
    with np.errstate(all="ignore"):
        values = transforms.evaluate(factor.node, df)
    if not isinstance(factor.node, ast.Name) and not np.isfinite(values).all():
        name = transforms.columns_in(factor.node)[0][0]
        problem = f"{factor.inner} is not a finite number for some values of {name}. Correct them, or change the term"
        columns.refuse_rows(df, ~np.isfinite(values), problem, columns.column(df, name).to_numpy())
    return values


def _list_levels(factor: Factor, labels: pd.Categorical, coded: dict[str, str]) -> list[str]:
    levels = list(labels.categories)
    reference = factor.setting if factor.setting in levels else coded.get(str(factor.setting))
    if len(levels) > MOST_LEVELS:
        raise InputError(
            f"The factor {factor.label} has {len(levels):,} levels; the limit is {MOST_LEVELS}. "
            "Merge levels, or leave it out if it identifies people."
        )
    if len(levels) < 2:
        raise InputError(f"The term {factor.label} is constant: its only level is {levels[0]!r}. Remove it.")
    if factor.setting is not None and reference is None:
        raise InputError(
            f"{factor.label} names a reference that is none of its levels: {', '.join(levels[:12])}."
        )
    return sorted(levels, key=lambda level: level != reference)


def _place_knots(factor: Factor, values: Floats) -> list[float]:
    count = int(factor.setting or 0)
    knots = np.quantile(values, knot_quantiles(count) if factor.kind == "rcs" else np.linspace(0, 1, count))
    if not (np.diff(knots) > 0).all():
        raise InputError(
            f"{factor.label} needs {count} different knots, but {factor.inner} has too many tied values. "
            f"Use fewer knots, or C({factor.inner})."
        )
    return knots.tolist()
