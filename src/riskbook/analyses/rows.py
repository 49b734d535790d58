"""Pool the imputations' values, and give each its interval and P value."""

import math
from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np
import pandas as pd

from riskbook.analyses.performance import Performance, Value
from riskbook.inference.intervals import interval
from riskbook.inference.pooling import pool, pool_chi_squares
from riskbook.measures.catalogue import MEASURES, Key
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
    rows = [_row(key, [each.values[key] for each in performances], fitted, nested) for key in keys]
    return pd.DataFrame(rows, columns=COLUMNS)


def _row(key: Key, values: list[Value], fitted: bool, nested: bool) -> tuple[object, ...]:
    estimates, ses, corrected, dfs, caveats = zip(*values, strict=True)
    pooled, df = pool(estimates, ses), sum(dfs) / len(dfs)
    lower = upper = p = math.nan
    if not math.isnan(df):
        p = pool_chi_squares(estimates, df)
    elif not math.isnan(pooled.se):
        paper = key.measure.endswith("_paper")
        if not (paper and fitted):  # the paper's error ignores the fitting: too narrow for an interval
            bounds = MEASURES[key.measure].range_of(key.model)
            lower, upper = interval(pooled.estimate, pooled.se, *bounds, pooled.critical)
        if (
            key.model == "difference"
            and key.measure != "reclassified"
            and (paper or not nested)
            and pooled.se > 0
        ):
            p = pooled.p
    threshold, caveat = key.threshold or math.nan, next(filter(None, caveats), None)
    return (
        *key[:2],
        pooled.estimate,
        pooled.se,
        lower,
        upper,
        p,
        df,
        sum(corrected) / len(values),
        threshold,
        caveat,
    )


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
