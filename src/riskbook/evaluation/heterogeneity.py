"""Does a model's performance differ between the subgroups of a grouping? From five, what would a new one's be?"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from riskbook.arrays import Floats
from riskbook.evaluation.findings import Group
from riskbook.evaluation.sample import Sample
from riskbook.evaluation.scores import Key
from riskbook.inference.meta_analysis import MetaAnalysis, RandomEffects
from riskbook.measures.estimate import Estimate

FEWEST_POOLED = 5
COLUMNS = [
    "by",
    "measure",
    "model",
    "of",
    "against",
    "horizon",
    "groups",
    "q",
    "df",
    "p",
    *RandomEffects._fields,
]
_NONE = pd.DataFrame(columns=COLUMNS)


class Scale(NamedTuple):
    """One on which estimates are nearly normal: the way there, its derivative, and the way back."""

    forward: Callable[[Any], Any]
    derivative: Callable[[Any], Any]
    back: Callable[[Any], Any]


# By a measure's range. Slopes and differences stay as they are.
_SCALES: dict[tuple[float, float], Scale] = {
    (0, 1): Scale(special.logit, lambda c: 1 / (c * (1 - c)), special.expit),
    (0, np.inf): Scale(np.log, np.reciprocal, np.exp),
}
_PLAIN = Scale(np.positive, np.ones_like, np.positive)


def heterogeneity(measures: pd.DataFrame, groups: Sequence[Group], sample: Sample) -> pd.DataFrame:
    """A row for each grouping, measure, model or contrast, and horizon that two subgroups have an interval for."""
    comparison, rows = sample.comparison, list[tuple[Any, ...]]()
    if not comparison.plan.by:
        return _NONE.copy()
    grouping = {group.name: group.by for group in groups if group.by in comparison.plan.by}
    members: dict[tuple[Any, ...], list[tuple[Key, float, float]]] = {}
    for row in measures.to_dict("records"):
        key = Key(*(None if pd.isna(row[name]) else row[name] for name in Key._fields))  # type: ignore[arg-type]
        low, high = (measure := comparison.measure(key)).range_of(key.model)
        if key.group in grouping and measure.pooled and row["se"] > 1e-12 and low < row["estimate"] < high:
            place = grouping[key.group], *key[:4], key.horizon
            members.setdefault(place, []).append((key, row["estimate"], row["se"]))
    for place, each in members.items():
        if len(each) > 1:
            rows += ((*place, len(each), *found) for found in _compare(sample, *zip(*each, strict=True)))
    return pd.DataFrame(rows, columns=COLUMNS).astype({"horizon": float})


def _compare(
    sample: Sample, keys: Sequence[Key], estimates: Sequence[float], ses: Sequence[float]
) -> Iterator[tuple[float, ...]]:
    """Yield Q, its df and P value, and the random effects; or nothing, if the clusters are too few for the groups."""
    scale = _SCALES.get(sample.comparison.measure(keys[0]).range_of(keys[0].model), _PLAIN)
    errors = np.array(ses) * scale.derivative(np.array(estimates))
    sampling = sample.targets[0].outcome.sampling
    covariance, y = np.diag(errors**2), scale.forward(np.array(estimates))
    if sampling is None or (correlation := _correlation(sample, keys)) is None:
        q = MetaAnalysis(y, covariance).q
    elif sampling.df > len(keys) and np.linalg.eigvalsh(correlation)[0] > 1e-9:
        covariance = correlation * np.outer(errors, errors)
        q = sampling.adjusted_wald(MetaAnalysis(y, covariance).q, len(keys) - 1)
        # The inverse of a covariance from few units is too large by this much, which would pass for heterogeneity.
        covariance *= sampling.df / (sampling.df - len(keys))
    else:
        return
    pooled = (np.nan,) * len(RandomEffects._fields)
    if len(keys) >= FEWEST_POOLED:
        tau, i2, *values = MetaAnalysis(y, covariance).random_effects()
        pooled = (tau, i2, *scale.back(np.array(values)))
    yield q, len(keys) - 1, special.chdtrc(len(keys) - 1, q), *pooled


def _correlation(sample: Sample, keys: Sequence[Key]) -> Floats | None:
    """That of subgroups' estimates, through the clusters and strata that they share. None if each is one cluster."""
    influence = {
        key: target.unit_influence(found)
        for key, target, _, found in sample.estimates(keys)
        if isinstance(found, Estimate) and target.outcome.sampling
    }
    known = [at for at, key in enumerate(keys) if influence.get(key) is not None]
    if not known:
        return None
    correlation, totals = np.eye(len(keys)), np.array([influence[keys[at]] for at in known])
    totals /= np.linalg.norm(totals, axis=1, keepdims=True)
    correlation[np.ix_(known, known)] = totals @ totals.T
    return correlation
