"""Pool the imputations' values, and give each its interval and P value."""

import math
from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np
import pandas as pd

from riskbook.evaluation.performance import Performance
from riskbook.inference.intervals import interval
from riskbook.inference.pooling import pool, pool_chi_squares
from riskbook.measures.catalogue import MEASURES
from riskbook.measures.table import ReclassificationTable

COLUMNS = [
    "measure",
    "model",
    "estimate",
    "se",
    "lower",
    "upper",
    "p",
    "df",
    "corrected",
    "threshold",
    "caveat",
]


def measures_frame(performances: Sequence[Performance], fitted: bool, nested: bool) -> pd.DataFrame:
    """One row for each measure that has a value in every imputation."""
    keys = [key for key in performances[0].values if all(key in each.values for each in performances)]
    if not keys:
        return pd.DataFrame([], columns=COLUMNS)
    numbers = np.array([[each.values[key][:4] for key in keys] for each in performances])
    estimates, ses, corrected, dfs = np.moveaxis(numbers, 2, 0)
    pooled, df = pool(estimates, ses), dfs.mean(axis=0)
    with np.errstate(all="ignore"):
        critical, against_zero = pooled.critical, pooled.p

    lower, upper, p = np.full((3, len(keys)), math.nan)
    for at, key in enumerate(keys):
        paper, se = key.measure.endswith("_paper"), pooled.se[at]
        if not math.isnan(df[at]):
            p[at] = pool_chi_squares(estimates[:, at], df[at]).p
        elif not math.isnan(se):
            if not (paper and fitted):  # the paper's error ignores the fitting: too narrow for an interval
                bounds, plain = MEASURES[key.measure].range_of(key.model), MEASURES[key.measure].folded
                lower[at], upper[at] = interval(pooled.estimate[at], se, *bounds, critical[at], plain)
            tested = key.model == "difference" and key.measure != "reclassified" and (paper or not nested)
            if tested and se > 0:
                p[at] = against_zero[at]

    measure, model, threshold = zip(*keys, strict=True)
    caveat = [next(filter(None, (each.values[key].caveat for each in performances)), None) for key in keys]
    columns = (measure, model, pooled.estimate, pooled.se, lower, upper, p, df, corrected.mean(axis=0))
    return pd.DataFrame(dict(zip(COLUMNS, (*columns, np.array(threshold, float), caveat), strict=True)))


def mean_table(tables: Sequence[ReclassificationTable]) -> ReclassificationTable:
    """Average the imputations' tables; a cell's risks are weighted by its people in each."""
    if len(tables) == 1:
        return tables[0]
    stacked = {f.name: np.array([getattr(table, f.name) for table in tables]) for f in fields(tables[0])}
    people = stacked["persons"]
    with np.errstate(invalid="ignore"):
        risks = {
            name: np.nansum(stacked[name] * people, axis=0) / people.sum(axis=0)
            for name in ("observed", "mean_old", "mean_new")
        }
    counts = {name: stacked[name].mean(axis=0) for name in ("persons", "cases", "controls")}
    return replace(tables[0], **counts, **risks, carried=stacked["carried"].max(axis=0))
