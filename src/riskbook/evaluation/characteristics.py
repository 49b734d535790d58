"""Describe a cohort by aggregates that single no one out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from riskbook import columns
from riskbook.arrays import Bools, Floats, Ints
from riskbook.cohort import FEWEST, Cohort

RARE = "(rare levels)"


class Trait(NamedTuple):
    """A column of numbers, or one `level` of a column of labels, in one group.

    `people` have the level, or have a number. A value that would describe too few people is None.
    """

    column: str
    level: str | None
    group: str
    people: int | None
    share: float | None = None
    quartiles: tuple[float, ...] | None = None


@dataclass(frozen=True)
class Characteristics:
    """The predictors of those analysed, of the cases among them, and of those left out.

    Attributes
    ----------
    sizes : dict
        The people in each group.
    traits : list of Trait
    ones : dict
        For each yes/no column that a model reads as 0 and 1, the word for its 1.
    """

    sizes: dict[str, int]
    traits: list[Trait]
    ones: dict[str, str]


def describe(cohort: Cohort, used: Mapping[str, bool], horizon: float | None) -> Characteristics:
    """Describe the columns in `used`, as in `RiskModel.columns`: unweighted, and in the first imputation.

    Cases have the event by `horizon`, or at any time if that is None.
    """
    first = cohort.datasets[0]
    line = first.outcome.timeline
    case = np.zeros(cohort.n, bool)
    case[first.order] = line.event & (line.time <= (np.inf if horizon is None else horizon))
    groups = {"analysed": np.ones(cohort.n, bool), "cases": case}

    if cohort.left_out is not None:
        others = np.zeros(len(cohort.left_out), bool)
        groups = {group: np.append(who, others) for group, who in groups.items()}
        groups["left out"] = ~groups["analysed"]

    traits: list[Trait] = []
    ones, fewest = {}, cohort.fewest_rows
    for name, as_labels in used.items():
        values = (columns.levels if as_labels else columns.predictor)(first.rows, name)
        if isinstance(values, np.ndarray) and (_is_binary(values) or columns.value_labels(first.rows, name)):
            numbers, values = values, columns.levels(first.rows, name)
            if _is_yes_no(numbers) and np.nansum(numbers) >= fewest:
                ones[name] = values[int(np.nanargmax(numbers))]
        if cohort.left_out is not None:
            values = _followed_by(values, cohort.left_out, name)
        traits += (_levels if isinstance(values, pd.Categorical) else _quartiles)(
            name, values, groups, fewest
        )
    sizes = {group: int(who.sum()) for group, who in groups.items()}
    return Characteristics(sizes, traits, {name: word for name, word in ones.items() if word != "1"})


def withheld(counts: Ints, among: Ints | None = None, fewest: int = FEWEST) -> Bools:
    """Which of some counts with a known total must not be shown. Each may be a part of a count in `among`."""
    hidden = _small(counts, fewest)
    if among is not None:  # a subtraction would give the others
        hidden |= _small(among, fewest) | _small(among - counts, fewest)
    if hidden.sum() == 1 and len(counts) > 1:  # and the total would give this one
        hidden[np.where(hidden, np.inf, np.where(counts, counts, counts.sum() + 1)).argmin()] = True
    return hidden


def _followed_by(values: Floats | pd.Categorical, rows: pd.DataFrame, name: str) -> Floats | pd.Categorical:
    """The column's `values`, and then those of more `rows`, read in the same way."""
    if isinstance(values, pd.Categorical):
        return union_categoricals([values, columns.levels(rows, name)], ignore_order=True)
    return np.append(values, columns.numbers(rows, name))


def _is_binary(values: Floats) -> bool:
    """Whether it has at most two values, as a sex coded 1 and 2 does."""
    return not ((values > np.fmin.reduce(values)) & (values < np.fmax.reduce(values))).any()


def _is_yes_no(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


def _quartiles(name: str, values: Floats, groups: Mapping[str, Bools], fewest: int) -> Iterator[Trait]:
    for group, who in groups.items():
        known = np.sort(values.compress(who & ~np.isnan(values)))
        enough = len(known) >= 2 * fewest
        found = tuple(np.quantile(known, [0.25, 0.5, 0.75]).tolist()) if enough else None
        yield Trait(name, None, group, len(known), quartiles=found)


def _levels(name: str, values: pd.Categorical, groups: Mapping[str, Bools], fewest: int) -> Iterator[Trait]:
    codes, labels = values.codes, values.categories
    counts = {g: np.bincount(codes[who & (codes >= 0)], minlength=len(labels)) for g, who in groups.items()}
    common = counts["analysed"] >= fewest
    levels = [*labels[common], RARE]
    merged = {group: np.append(n[common], n[~common].sum()) for group, n in counts.items()}
    present = np.flatnonzero(np.any(list(merged.values()), axis=0))
    everyone = merged["analysed"][present]
    for group, count in ((group, n[present]) for group, n in merged.items()):
        hidden = withheld(count, everyone if group == "cases" else None, fewest)
        total = max(int(count.sum()), 1)
        for at, people, hide in zip(present, count.tolist(), hidden, strict=True):
            yield Trait(name, levels[at], group, *((None, None) if hide else (people, people / total)))


def _small(counts: Ints, fewest: int) -> Bools:
    return (counts > 0) & (counts < fewest)
