"""Turn a formula and a table into a design matrix, the same way at fitting and at prediction."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Bools, Floats, Ints
from riskbook.cohort import FEWEST
from riskbook.errors import InputError
from riskbook.formula.expression import Expression, check_values
from riskbook.formula.parser import MOST_COLUMNS, Formula, Term
from riskbook.formula.scaling import Scales, learn_scales, with_scales
from riskbook.notes import Note, note
from riskbook.solvers.splines import knot_quantiles, spline_columns

MOST_LEVELS = 200
MOST_CELLS = 1_000_000_000  # rows times columns: 8 GB


@dataclass(frozen=True)
class Design:
    """A formula with what it learnt from the data.

    Attributes
    ----------
    levels, knots : dict
        By factor, its levels (the reference first) or its knots.
    rare : dict
        By factor, the levels that fewer than `FEWEST` people have.
    dropped : list of str
        Columns with no coefficient, because those before them give them.
    pinned : dict
        Columns with no coefficient, and the one value at which the model can do without it.
    scales : dict
        The mean and SD of whatever is inside `scale`. They are already written into `formula`.
    """

    formula: Formula
    levels: dict[str, list[str]]
    knots: dict[str, list[float]]
    rare: dict[str, list[str]] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)
    pinned: dict[str, float] = field(default_factory=dict)
    scales: Scales = field(default_factory=dict)

    @classmethod
    def learn(
        cls, formula: Formula, df: pd.DataFrame, fewest: int = FEWEST, scales: Scales | None = None
    ) -> Self:
        """Find levels, knots and, unless given, scales in complete rows. A level of under `fewest` rows is rare."""
        levels, knots, rare = {}, {}, {}
        scales = learn_scales(formula, [(df, None)], fewest) if scales is None else scales
        formula = with_scales(formula, scales)
        check_values(formula.expressions, df)
        for factor in formula.factors:
            if factor.is_spline:
                knots[factor.text] = _place_knots(factor, factor.numbers(df))
            elif factor.kind != "plain" or _is_categorical(factor, df):
                found = factor.levels(df)
                rare[factor.text] = list(found.categories[np.bincount(found.codes) < fewest])
                levels[factor.text] = _list_levels(
                    factor, found, rare[factor.text], _value_labels(factor, df)
                )
        return cls(formula, levels, knots, rare, scales=scales)

    @cached_property
    def parts(self) -> dict[Term, list[tuple[str, ...]]]:
        """By term, each of its columns as the names of the parts that multiply to it."""
        by_term = {term: [self._names(factor, term) for factor in term] for term in self.formula.terms}
        width = sum(math.prod(map(len, names)) for names in by_term.values())
        if width > MOST_COLUMNS:
            raise InputError(
                f"The formula {self.formula.text!r} has {width:,} coefficients; the limit is {MOST_COLUMNS}. "
                "Merge levels, or drop interactions."
            )
        return {term: list(product(*names)) for term, names in by_term.items()}

    @cached_property
    def all_names(self) -> list[str]:
        """Every column. One that two terms share, as `age + rcs(age)` do, comes once."""
        return list(dict.fromkeys(":".join(parts) for each in self.parts.values() for parts in each))

    @cached_property
    def names(self) -> list[str]:
        """The columns that have a coefficient."""
        return [name for name in self.all_names if name not in self.dropped and name not in self.pinned]

    @property
    def names_by_term(self) -> dict[str, list[str]]:
        """Each term as it could be typed, and those of `names` that are its."""
        columns = (map(":".join, each) for each in self.parts.values())
        return {
            term: [name for name in names if name in self.names]
            for term, names in zip(self.formula.term_names, columns, strict=True)
        }

    @property
    def matrix_names(self) -> list[str]:
        """`names`, and then the sum of any offsets."""
        offsets = " + ".join(offset.text for offset in self.formula.offsets)
        return [*self.names, offsets] if offsets else self.names

    @cached_property
    def of_rare_levels(self) -> dict[str, str]:
        """The columns whose names hold a rare level, and what to call each in what is shared."""
        rare = {
            f"{factor.inner}[{level}]": f"a rare level of {factor.inner}"
            for factor in self.formula.factors
            for level in self.rare.get(factor.text, [])
        }
        columns = (parts for each in self.parts.values() for parts in each)
        return {":".join(parts): rare[part] for parts in columns for part in parts if part in rare}

    @property
    def notes(self) -> list[Note]:
        """What a reader should know of the scales, and of the columns that have no coefficient."""
        wording = "scale({of}) subtracts the mean, {centre:.6g}, and divides by the SD, {sd:.6g}."
        notes = [note("scale", wording, of=of, **each._asdict()) for of, each in self.scales.items()]
        names = [name if name not in self.of_rare_levels else "that of a rare level" for name in self.dropped]
        if not names:
            return notes
        wording = "In {formula}, these columns follow from the others, so they were dropped: {columns}."
        return [
            *notes,
            note("collinear", wording, formula=self.formula.text, columns=", ".join(dict.fromkeys(names))),
        ]

    def matrix(self, df: pd.DataFrame, order: Ints | None = None) -> Floats:
        """Return the column-major matrix of `matrix_names`, for rows that have no missing value, in `order`."""
        place = {name: j for j, name in enumerate(self.matrix_names)}
        if len(df) * len(place) > MOST_CELLS:
            raise InputError(
                f"{len(df):,} rows by {len(place)} coefficients is past the limit of {MOST_CELLS:,} values."
            )
        x = np.empty((len(place), len(df)))
        for name, values in self._columns(df):
            if name in self.pinned:
                problem = (
                    f"The model has no coefficient for {name}, in which fewer than {FEWEST} of its people "
                    "differed from the rest. Leave such people out, or fit it without that term"
                )
                columns.refuse_rows(df, values != self.pinned[name], problem, values)
            elif name not in place:
                continue
            elif order is None:
                x[place[name]] = values
            else:  # unlike the default mode, this one needs no buffer
                values.take(order, out=x[place[name]], mode="wrap")
        return x.T

    def _columns(self, df: pd.DataFrame) -> Iterator[tuple[str, Floats]]:
        for term, names in self.parts.items():
            parts = product(*(self._values(factor, term, df) for factor in term))
            for name, values in zip(names, parts, strict=True):
                yield ":".join(name), np.asarray(reduce(np.multiply, values), float)
        if self.formula.offsets:
            yield self.matrix_names[-1], reduce(np.add, (each.numbers(df) for each in self.formula.offsets))

    def _coded_levels(self, factor: Expression, term: Term) -> list[str]:
        """The reference level is dropped when the rest of the term is in the model and so stands for it."""
        rest = set(term) - {factor}
        return self.levels[factor.text][not rest or any(rest == set(other) for other in self.formula.terms) :]

    def _names(self, factor: Expression, term: Term) -> list[str]:
        if factor.text in self.levels:
            return [f"{factor.inner}[{level}]" for level in self._coded_levels(factor, term)]
        bends = len(self.knots[factor.text]) - 2 if factor.text in self.knots else 0
        return [factor.inner, *(f"{factor.text}[{j + 1}]" for j in range(bends))]

    def _values(self, factor: Expression, term: Term, df: pd.DataFrame) -> list[np.ndarray]:
        if factor.text in self.levels:
            known = self.levels[factor.text]
            code = encode(df, factor.inner, factor.levels(df), known, _value_labels(factor, df))
            return [code == known.index(level) for level in self._coded_levels(factor, term)]
        values = factor.numbers(df)
        if factor.text in self.knots:
            return list(spline_columns(np.array(values), np.array(self.knots[factor.text])))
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
    problem = (
        f"{name} has a level that the model was not fitted with, or withholds as rare; its levels are "
        f"{', '.join(known[:12])}. Correct the others, or leave those people out"
    )
    columns.refuse_rows(df, code < 0, problem, labels)
    return code


def _is_categorical(factor: Expression, df: pd.DataFrame) -> bool:
    return factor.column is not None and isinstance(columns.predictor(df, factor.column), pd.Categorical)


def _value_labels(factor: Expression, df: pd.DataFrame) -> dict[str, str]:
    return columns.value_labels(df, factor.column) if factor.column else {}


def _list_levels(
    factor: Expression, found: pd.Categorical, rare: list[str], coded: dict[str, str]
) -> list[str]:
    levels = list(found.categories)
    if len(levels) > MOST_LEVELS:
        raise InputError(
            f"The factor {factor.text} has {len(levels):,} levels; the limit is {MOST_LEVELS}. "
            "Merge levels, or leave it out if it identifies people."
        )
    if len(levels) < 2:
        raise InputError(f"The term {factor.text} is constant: its only level is {levels[0]!r}. Remove it.")
    # Against a rare reference, every coefficient would tell of those few people.
    allowed = [level for level in levels if level not in rare] or levels
    named = factor.reference
    reference = allowed[0] if named is None else named if named in levels else coded.get(named)
    if reference not in allowed:
        raise InputError(
            f"{factor.text} names a reference that "
            f"{f'fewer than {FEWEST} people have' if reference in rare else 'is none of its levels'}. "
            f"Choose one of {', '.join(allowed[:12])}."
        )
    return sorted(levels, key=lambda level: level != reference)


def _place_knots(factor: Expression, values: Floats) -> list[float]:
    stated = np.array(factor.points, float)  # NaN where the data decide
    inside = values[~(values < stated[0]) & ~(values > stated[-1])]
    # Where ties bring knots together, the most common value counts once, and then every value does.
    for sample in _with_fewer_ties(inside if len(inside) else values):
        knots = np.where(np.isnan(stated), _quantile_knots(factor.kind, len(stated), sample), stated)
        if (np.diff(knots) > 0).all():
            return knots.tolist()
    raise InputError(
        f"{factor.text} needs {len(stated)} rising knots, but {factor.inner} has too many tied values, or too few "
        f"beyond those stated. Use fewer knots, state them as in rcs(x, c(0, 1, 9)), or use C({factor.inner})."
    )


def _with_fewer_ties(values: Floats) -> Iterator[Floats]:
    yield values
    distinct, counts = np.unique(values, return_counts=True)
    counts[counts.argmax()] = 1
    if len(distinct) > 2 * FEWEST:  # with fewer, a spline is a poor way to write a factor
        yield np.repeat(distinct, counts)
        yield distinct


def _quantile_knots(kind: str, count: int, values: Floats) -> Floats:
    if kind == "ns":
        return np.quantile(values, np.linspace(0, 1, count))
    knots = np.quantile(values, knot_quantiles(count))
    if 2 * FEWEST <= len(values) < 100:  # Harrell's rule for small samples
        knots[[0, -1]] = np.sort(values)[[FEWEST - 1, -FEWEST]]
    return knots
