"""Set each published value against its range over many synthetic cohorts."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from riskbook.analyses.cook_ridker import reproduction as cook_ridker
from riskbook.analyses.papers.published import KEY
from riskbook.analyses.papers.scoring import CENTRAL, overlaps, ranges, rounding_of, scored
from riskbook.analyses.rosner import reproduction as rosner

PAPERS: dict[str, Callable[..., pd.Series]] = {
    cook_ridker.PAPER: cook_ridker.reproduce,
    rosner.PAPER: rosner.reproduce,
}
FIRST_SEED = 1001  # clear of the seeds that readers try, and of those that tuned the generators
# The value that would mean "no effect", by the prefix of a quantity's name. For the rest it is 0.
NO_EFFECT = {
    "c_index_gain": 0.0,
    "c_se": 0.0,
    "c_": 0.5,
    "correct_pct": 50.0,
    "oe_ratio": 1.0,
    "top_to_bottom": 1.0,
}


def reproduce(paper: str, seed: int, **sizes: Any) -> pd.Series:
    """Return the `scored` values of one synthetic cohort; `sizes` go to the paper's own `reproduce`."""
    values = PAPERS[paper](seed, **sizes)
    return values.reindex(scored(paper).index).astype(float)


def score(paper: str, cohorts: pd.DataFrame, reproduced: pd.Series) -> pd.DataFrame:
    """Return the paper's scorecard.

    Parameters
    ----------
    paper : {"cook-ridker-2009", "rosner-2013"}
    cohorts : DataFrame
        As from `read_cohorts`. Cohorts in which a value is undefined are left out of its range.
    reproduced : Series
        One cohort's values, which are shown but play no part in the score.

    Returns
    -------
    DataFrame
        The columns of `data/published.csv`, then `reproduced`, the central 95% range from `lower` to
        `upper`, and `inside`: whether any number that rounds to the published value is in that range.
    """
    rows = ranges(paper, cohorts).assign(reproduced=reproduced).reset_index()
    return rows[["paper", *KEY, "value", "role", "reproduced", "lower", "upper", "inside"]]


def tally(card: pd.DataFrame, role: str = "test") -> tuple[int, int]:
    """Return how many values of a role are inside their range, and how many there are."""
    inside = card.loc[card["role"] == role, "inside"]
    return int(inside.sum()), len(inside)


def too_wide(card: pd.DataFrame) -> pd.Series:
    """Mark the values whose range is wider than the published effect itself, and so could hardly have missed it."""
    no_effect = [
        next((value for prefix, value in NO_EFFECT.items() if quantity.startswith(prefix)), 0.0)
        for quantity in card["quantity"]
    ]
    return card["upper"] - card["lower"] > (card["value"].astype(float) - no_effect).abs()


def positions(card: pd.DataFrame, cohorts: pd.DataFrame) -> pd.Series:
    """Place each published value on a scale with the cohorts' median at 0 and the range's ends at ±1.

    A value is first moved towards the median as far as its rounding allows, so it is `inside` exactly
    when its position is within ±1.
    """
    median = cohorts.median(axis=1).reindex(pd.MultiIndex.from_frame(card[KEY])).to_numpy()
    gap = card["value"].astype(float) - median
    gap = np.sign(gap) * (gap.abs() - rounding_of(card)).clip(lower=0)
    half = (card["upper"] - median).where(gap > 0, median - card["lower"])
    return (gap / half).where(gap != 0, 0.0)


def scores_of_cohorts(paper: str, cohorts: pd.DataFrame) -> pd.Series:
    """Count the `test` values inside if each synthetic cohort in turn were the paper, and the rest the range.

    This is what the score of a perfect generator looks like, given that the values are correlated.
    """
    rows = scored(paper).query("role == 'test'")
    values, rounding = cohorts.reindex(rows.index).to_numpy(), rounding_of(rows).to_numpy()
    quantile = np.nanquantile if np.isnan(values).any() else np.quantile
    counts = []
    for number, own in enumerate(values.T):
        lower, upper = quantile(np.delete(values, number, axis=1), CENTRAL, axis=1)
        as_printed = np.round(own / (2 * rounding)) * 2 * rounding
        counts.append(overlaps(as_printed, rounding, lower, upper).sum())
    return pd.Series(counts, cohorts.columns)
