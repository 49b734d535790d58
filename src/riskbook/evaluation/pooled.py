"""Pool the imputed datasets' rows by Rubin's rules, and give each its interval and P value."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from riskbook.evaluation.findings import Contrast, Group, Omission, Origin
from riskbook.evaluation.scores import DIFFERENCE, Key, Table
from riskbook.inference.intervals import interval
from riskbook.inference.pooling import pool, pool_chi_squares
from riskbook.io.options import FEWEST_CLUSTERS
from riskbook.measures.catalogue import Measure
from riskbook.measures.utility import benefit_of_treating

BESIDE = ("apparent", "corrected", "held_out")  # columns of every result, whether or not they have values
FEW_CLUSTERS = f"it rests on under {FEWEST_CLUSTERS} clusters, too few for an interval"


def pool_tables(
    tables: Sequence[Table],
    measures: Mapping[str, Measure],
    origins: Mapping[str, Origin],
    contrasts: Sequence[Contrast],
    groups: Sequence[Group],
) -> pd.DataFrame:
    """One row for each key that has a value in every table: by group and horizon, and then as the catalogue lists."""
    by_place = {(group.name, group.horizon): group for group in groups}
    order = {name: at for at, name in enumerate([*by_place, *measures])}
    keys = [key for key in tables[0] if all(key in table and not table[key].reason for table in tables)]
    keys = [key for key in keys if (key.group, key.horizon) in by_place]
    keys.sort(key=lambda key: (order[key.group, key.horizon], order[key.measure], key.threshold or 0))
    rows = [[table[key] for key in keys] for table in tables]

    estimates = np.array([[row.estimate for row in each] for each in rows], float)
    own = [by_place[key.group, key.horizon] for key in keys]
    clusters = np.array([group.clusters or np.inf for group in own], float)
    errors = np.array([[row.standard_error for row in each] for each in rows], float)
    pooled = pool(estimates, np.where(clusters < FEWEST_CLUSTERS, np.nan, errors))
    pooled = replace(pooled, df=np.minimum(pooled.df, [group.design_df or np.inf for group in own]))
    with np.errstate(all="ignore"):
        critical, against_zero = pooled.critical, pooled.p

    nested = {(each.of, each.against) for each in contrasts if each.nested}
    estimate, (lower, upper, p, df, treat_all) = estimates.mean(axis=0), np.full((5, len(keys)), math.nan)
    for at, key in enumerate(keys):
        measure, se = measures[key.measure], pooled.se[at]
        if rows[0][at].is_test:
            mean_df = sum(each[at].df for each in rows) / len(rows)
            estimate[at], df[at], p[at] = pool_chi_squares(estimates[:, at], mean_df)
        elif not math.isnan(se):
            # Its error ignores any fitting, and is kept only for its test.
            is_papers = measure.rule == "paper"
            if not (is_papers and any(origins[name].refits for name in key.subjects)):
                bounds = measure.range_of(key.model)
                lower[at], upper[at] = interval(
                    estimate[at], se, *bounds, critical[at], measure.untransformed
                )
            if se > 0 and _is_tested(key, measure) and (is_papers or (key.of, key.against) not in nested):
                p[at] = against_zero[at]
        if key.measure == "net_benefit" and key.model != DIFFERENCE:
            treat_all[at] = benefit_of_treating(by_place[key.group, key.horizon].observed_risk, key.threshold)

    names = dict.fromkeys([*BESIDE, *(name for row in rows[0] for name in row.beside)])
    caveats = [next(filter(None, (each[at].caveat for each in rows)), None) for at in range(len(keys))]
    return pd.DataFrame(
        {
            name: np.array([key[at] for key in keys], float if name in ("horizon", "threshold") else object)
            for at, name in enumerate(Key._fields)
        }
        | {"estimate": estimate, "se": pooled.se, "lower": lower, "upper": upper, "p": p, "df": df}
        | {
            name: np.mean([[row.beside.get(name, np.nan) for row in each] for each in rows], axis=0)
            for name in names
        }
        | {
            "treat_all": treat_all,
            "caveat": np.where(clusters < FEWEST_CLUSTERS, FEW_CLUSTERS, np.array(caveats, object)),
        }
    )


def omissions(tables: Sequence[Table]) -> list[Omission]:
    """The rows that have no value, and why. A difference goes without saying when one of its sides is lacking."""
    lacking = {key: row.reason for table in tables for key, row in table.items() if row.reason}

    def is_implied(key: Key) -> bool:
        sides = (key._replace(model=name, of=None, against=None) for name in key.models)
        return key.model == DIFFERENCE and any(side in lacking for side in sides)

    found = (
        Omission(k.measure, k.model, k.group, k.horizon, why)
        for k, why in lacking.items()
        if not is_implied(k)
    )
    return list(dict.fromkeys(found))


def _is_tested(key: Key, measure: Measure) -> bool:
    """Whether 0 is the value that chance alone would give."""
    return measure.tested or (key.model == DIFFERENCE and measure.range_of(key.model)[0] < 0)
