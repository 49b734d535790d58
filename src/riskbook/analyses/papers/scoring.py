"""The range that each published value takes over many synthetic cohorts."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from riskbook.analyses.papers.published import KEY, decimals, published
from riskbook.resources import locate

CENTRAL = (0.025, 0.975)
STORED = locate("data", "scorecard")


def scored(paper: str) -> pd.DataFrame:
    """Return the paper's published rows, but for its inputs, indexed by (where, quantity, subject)."""
    return published(paper).query("role != 'input'").set_index(KEY)


def read_cohorts(paper: str, folder: Path = STORED) -> pd.DataFrame:
    """Return the values of many cohorts: a row for each published value and a column for each seed."""
    table = pd.read_csv(folder / f"{paper}.csv", dtype=dict.fromkeys(KEY, str), encoding="utf-8")
    return table.set_index(KEY).rename(columns=int).astype(float)


def ranges(paper: str, cohorts: pd.DataFrame | None = None) -> pd.DataFrame:
    """Set each published value against the scorecard's cohorts, or against other `cohorts`.

    Returns
    -------
    DataFrame
        Indexed by (where, quantity, subject), with the printed `value` and its `role`, the central 95% range
        from `lower` to `upper`, and `inside`: whether any number that rounds to the value is in that range.
    """
    rows = scored(paper)
    cohorts = read_cohorts(paper) if cohorts is None else cohorts
    lower, upper = np.array(cohorts.reindex(rows.index).quantile(list(CENTRAL), axis=1))
    inside = overlaps(rows["value"].astype(float), rounding_of(rows), lower, upper)
    return rows.assign(lower=lower, upper=upper, inside=inside)


def rounding_of(rows: pd.DataFrame) -> pd.Series:
    """Return half a unit in the last printed digit of each row's `value`."""
    return 0.5 * 10.0 ** -rows["value"].map(decimals)


def overlaps(value: Any, rounding: Any, lower: Any, upper: Any) -> Any:
    """Say whether a value, give or take its rounding, reaches the range."""
    return (value + rounding >= lower) & (value - rounding <= upper)
