"""Describe a cohort by aggregates that single no one out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Bools, Floats, Ints
from riskbook.io.cohort import read_cohort
from riskbook.io.follow_up import OutcomeOptions, declare_missing

FEWEST = 5  # people, for a level to be named or a count to be given
FEWEST_FOR_QUARTILES = 10
RARE = "(rare levels)"


@dataclass(frozen=True)
class Characteristics:
    """The predictors of those analysed, of the cases among them, and of those left out.

    Attributes
    ----------
    sizes : dict
        The people in each group.
    table : pandas.DataFrame
        For each `column` and `group`: the `count` of values with `q1`, `median` and `q3`, or else a row for
        each `level` with its `count` and `share`. A value that would describe too few people is NaN.
    rare : dict
        For each column of labels, and the strata, the levels that too few people have.
    """

    sizes: dict[str, int]
    table: pd.DataFrame
    rare: dict[str, set[str]]


def describe(df: pd.DataFrame, options: OutcomeOptions, used: Mapping[str, bool]) -> Characteristics:
    """Describe the columns in `used`, as in `Model.columns`: unweighted, and in the first imputation."""
    df = declare_missing(df, options.missing).copy(deep=False)
    df.index = pd.RangeIndex(len(df))
    first = read_cohort(df, options, dict(used)).copies[0]
    analysed = df.index.isin(first.rows.index)
    groups = {"analysed": analysed, "cases": df.index.isin(first.rows.index[first.order][first.outcome.case])}
    if options.imputation is None and not analysed.all():
        groups["left out"] = ~analysed

    rows, rare = [], {}
    for name, as_labels in (dict(used) | ({options.strata: True} if options.strata else {})).items():
        values = (columns.levels if as_labels or columns.value_labels(df, name) else columns.predictor)(
            df, name
        )
        if isinstance(values, np.ndarray) and np.isin(values[~np.isnan(values)], (0, 1)).all():
            values = columns.levels(df, name)
        if isinstance(values, pd.Categorical):
            rare[name] = set(values.categories[_counts(values, analysed) < FEWEST])
        if name in used:
            found = (
                _levels(values, groups) if isinstance(values, pd.Categorical) else _quartiles(values, groups)
            )
            rows += [{"column": name, **row} for row in found]
    table = pd.DataFrame(rows, columns=["column", "level", "group", "count", "share", "q1", "median", "q3"])
    return Characteristics({group: int(who.sum()) for group, who in groups.items()}, table, rare)


def _quartiles(values: Floats, groups: Mapping[str, Bools]) -> Iterator[dict]:
    for group, who in groups.items():
        known = values[who & ~np.isnan(values)]
        found = np.quantile(known, [0.25, 0.5, 0.75]) if len(known) >= FEWEST_FOR_QUARTILES else [np.nan] * 3
        quartiles = dict(zip(("q1", "median", "q3"), found, strict=True))
        yield {"level": "", "group": group, "count": len(known), **quartiles}


def _levels(values: pd.Categorical, groups: Mapping[str, Bools]) -> Iterator[dict]:
    common = _counts(values, groups["analysed"]) >= FEWEST
    counts = {group: _counts(values, who) for group, who in groups.items()}
    merged = pd.DataFrame({group: [*n[common], n[~common].sum()] for group, n in counts.items()})
    merged.index = pd.Index([*values.categories[common], RARE])
    merged = merged[merged.any(axis=1)]
    tiny = _small(merged["analysed"])
    for group, count in merged.items():
        hidden = _small(count)
        if group == "cases":  # a subtraction would give the others
            hidden |= tiny | _small(merged["analysed"] - count)
        if hidden.sum() == 1 and len(count) > 1:  # and the total would give this one
            hidden[count[~hidden].idxmin()] = True
        for level, shown in count.mask(hidden).items():
            yield {"level": level, "group": group, "count": shown, "share": shown / max(count.sum(), 1)}


def _counts(values: pd.Categorical, who: Bools) -> Ints:
    return np.bincount(values.codes[who & (values.codes >= 0)], minlength=len(values.categories))


def _small(counts: pd.Series) -> pd.Series:
    return (counts > 0) & (counts < FEWEST)
