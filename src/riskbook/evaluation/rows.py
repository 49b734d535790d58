"""Pool the imputations' values, and give each its interval and P value."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace

import numpy as np
import pandas as pd

from riskbook.evaluation.findings import Contrast, Group, Origin
from riskbook.evaluation.scores import DIFFERENCE, Key, Scores
from riskbook.inference.intervals import interval
from riskbook.inference.pooling import pool, pool_chi_squares
from riskbook.measures.catalogue import Measure
from riskbook.measures.table import ReclassificationTable
from riskbook.measures.utility import benefit_of_treating


def measures_frame(
    scores: Sequence[Scores],
    declared: Mapping[str, Measure],
    origins: Mapping[str, Origin],
    contrasts: Sequence[Contrast],
    groups: Sequence[Group],
) -> pd.DataFrame:
    """One row for each measure that has a value in every imputation: by group and horizon, then as declared."""
    view = {(group.name, group.horizon): (at, group.observed_risk) for at, group in enumerate(groups)}
    place = {name: at for at, name in enumerate(declared)}
    keys = [key for key in scores[0].values if all(key in each.values for each in scores[1:])]
    keys.sort(key=lambda key: (view[key.group, key.horizon][0], place[key.measure], key.threshold or 0))
    numbers = np.array([[each.values[key][:-1] for key in keys] for each in scores], float).reshape(
        len(scores), -1, 6
    )
    pooled = pool(numbers[:, :, 0], numbers[:, :, 1])
    estimate, _, df, apparent, corrected, held_out = numbers.mean(axis=0).T
    with np.errstate(all="ignore"):
        critical, against_zero = pooled.critical, pooled.p

    nested = {(each.of, each.against) for each in contrasts if each.nested}
    lower, upper, p, treat_all = np.full((4, len(keys)), math.nan)
    for at, key in enumerate(keys):
        measure, se = declared[key.measure], pooled.se[at]
        if not math.isnan(df[at]):
            estimate[at], df[at], p[at] = pool_chi_squares(numbers[:, at, 0], df[at])
        elif not math.isnan(se):
            paper = measure.rule == "paper"  # its error ignores any fitting, and is kept only for its test
            if not (paper and any(origins[name].refits for name in key.models)):
                lower[at], upper[at] = interval(
                    estimate[at], se, *measure.range_of(key.model), critical[at], measure.folded
                )
            if se > 0 and _tested(key, measure) and (paper or (key.of, key.against) not in nested):
                p[at] = against_zero[at]
        if key.measure == "net_benefit" and key.model != DIFFERENCE:
            treat_all[at] = benefit_of_treating(view[key.group, key.horizon][1], key.threshold)  # type: ignore[arg-type, type-var]

    names = {field: [key[at] for key in keys] for at, field in enumerate(Key._fields)}
    return pd.DataFrame(
        {
            name: np.array(values, float if name in ("horizon", "threshold") else object)
            for name, values in names.items()
        }
        | {"estimate": estimate, "se": pooled.se, "lower": lower, "upper": upper, "p": p, "df": df}
        | {"apparent": apparent, "corrected": corrected, "held_out": held_out, "treat_all": treat_all}
        | {"caveat": np.array([_caveat(key, scores) for key in keys], object)}
    )


def _tested(key: Key, measure: Measure) -> bool:
    """Whether 0 is the value that chance alone would give."""
    return measure.tested or (key.model == DIFFERENCE and measure.range_of(key.model)[0] < 0)


def _caveat(key: Key, scores: Sequence[Scores]) -> str | None:
    return next(filter(None, (each.values[key].caveat for each in scores)), None)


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
