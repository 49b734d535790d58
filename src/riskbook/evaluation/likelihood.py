"""Which fitted models are nested, and the rows that come from their likelihoods."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import linalg

from riskbook.arrays import Floats
from riskbook.evaluation.scores import DIFFERENCE, Key, Pair, Scores, Value
from riskbook.models.regression import Regression

SPANNED = 1e-7  # what may be left of a column, as a share of its length, once another design has explained it
WEIGHTED = "it is not defined with sampling weights"


def embedding(small: Regression, large: Regression) -> Floats | None:
    """If `large` can express every model that `small` can, however the two are spelt, return how.

    Each column gives `large`'s coefficients for one of `small`'s terms; the last, for the gap between their offsets.
    """
    if small.x.shape[1] > large.x.shape[1]:
        return None
    gap = np.zeros(len(small.x)) + _offset(small) - _offset(large)
    wanted, offered = _centred(np.vstack([small.x.T, gap]), small), _centred(large.x.T, large)
    scale = np.linalg.norm(offered, axis=1, keepdims=True)
    offered /= scale
    loadings = np.linalg.solve(offered @ offered.T, offered @ wanted.T)
    left = np.linalg.norm(wanted - loadings.T @ offered, axis=1)
    length = np.linalg.norm(wanted, axis=1)
    length[-1] = max(length[-1], np.sqrt(len(gap)))  # an offset is on the scale of the linear predictor
    return loadings / scale if (left <= SPANNED * length).all() else None


def nestings(regressions: Mapping[str, Regression], pairs: Sequence[Pair]) -> dict[Pair, Pair]:
    """For each pair that is nested, its smaller and its larger model."""
    found = {}
    for pair in pairs:
        if regressions.keys() >= set(pair):
            small, large = sorted(pair, key=lambda name: regressions[name].x.shape[1])
            if embedding(regressions[small], regressions[large]) is not None:
                found[pair] = small, large
    return found


def add_rows(
    scores: Scores,
    regressions: Mapping[str, Regression],
    pairs: Sequence[Pair],
    nested: Mapping[Pair, Pair],
    horizons: Sequence[float | None],
) -> None:
    """Add `r2`, `bic` and the test of each larger model against the smaller, alike at every horizon."""
    rows: dict[Key, Value | str] = {}
    for measure in ("r2", "bic"):
        for name, model in regressions.items():
            rows[Key(measure, name)] = (
                Value(getattr(model.fit, measure)) if model.outcome.weight is None else WEIGHTED
            )
    for pair in (pair for pair in pairs if regressions.keys() >= set(pair)):
        test = Key("lr_chisq", DIFFERENCE, *pair)
        if pair not in nested:
            rows[test] = "neither model is a special case of the other"
            continue
        small, large = (regressions[name] for name in nested[pair])
        if not (df := large.fit.parameters - small.fit.parameters):
            rows[test] = "the two formulas are one model"
        elif large.outcome.weight is None:
            rows[test] = Value(large.fit.lr_chisq(small.fit), df=df)
        else:
            rows |= {test: WEIGHTED, test._replace(measure="wald_chisq"): Value(_wald(small, large), df=df)}
    for horizon in horizons:
        for key, found in rows.items():
            if isinstance(found, str):
                scores.undefined[key._replace(horizon=horizon)] = found
            else:
                scores.values[key._replace(horizon=horizon)] = found


def _wald(small: Regression, large: Regression) -> float:
    """The robust statistic for the part of `large` that `small` cannot express, in every cause's model at once."""
    loadings = np.asarray(embedding(small, large))
    added, terms = linalg.qr(loadings[:, :-1])[0][:, small.x.shape[1] :], slice(-len(loadings), None)
    coef = np.concatenate([(each.coef[terms] - loadings[:, -1]) @ added for each in large.fit.solutions])
    influence = np.hstack([each.influence()[:, terms] @ added for each in large.fit.solutions])
    return float(coef @ np.linalg.solve(influence.T @ influence, coef))


def _offset(model: Regression) -> Floats | float:
    return 0.0 if model.offset is None else model.offset


def _centred(columns: Floats, model: Regression) -> Floats:
    """Take out what the intercept, or each stratum's baseline, already expresses."""
    if model.stratum is None or not len(columns):
        return columns - columns.mean(axis=1, keepdims=True)
    means = np.array([np.bincount(model.stratum, column) for column in columns]) / np.bincount(model.stratum)
    return columns - means[:, model.stratum]
