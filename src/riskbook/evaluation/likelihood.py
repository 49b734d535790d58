"""Which fitted models are nested, and the rows that come from their likelihoods."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np
from scipy import linalg

from riskbook.arrays import Floats
from riskbook.evaluation.comparison import Comparison
from riskbook.evaluation.scores import DIFFERENCE, Key, Pair, Row, Table
from riskbook.models.fitted.regression import Regression
from riskbook.models.protocol import Learner, RiskModel
from riskbook.outcome.outcome import COMPLEX, WEIGHTED
from riskbook.outcome.sampling import unit_totals

SPANNED = 1e-7  # what may be left of a column, as a share of its length, once another design has explained it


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


def nestings(
    models: Mapping[str, RiskModel], learners: Mapping[str, Learner], pairs: Sequence[Pair]
) -> dict[Pair, Pair]:
    """For each pair that is nested, its smaller and its larger model."""
    regressions, found = _regressions(models, learners), {}
    for pair in pairs:
        if regressions.keys() >= set(pair):
            small, large = sorted(pair, key=lambda name: regressions[name].x.shape[1])
            if embedding(regressions[small], regressions[large]) is not None:
                found[pair] = small, large
    return found


def without_twins(learners: Mapping[str, Learner], nested: Mapping[Pair, Pair]) -> dict[str, Learner]:
    """Give two spellings of one model the same learner: a second fit would move people by rounding alone."""
    regressions = cast(dict[str, Regression], dict(learners))
    for small, large in nested.values():
        if regressions[small].x.shape == regressions[large].x.shape:
            regressions[large] = regressions[small]
    return cast(dict[str, Learner], regressions)


def rows(comparison: Comparison, learners: Mapping[str, Learner], nested: Mapping[Pair, Pair]) -> Table:
    """`r2`, `bic`, `ph_chisq` and the test of each larger model against the smaller, alike at every horizon."""
    regressions, outcome = _regressions(comparison.models, learners), comparison.cohort.datasets[0].outcome
    no_likelihood = None if outcome.is_simple_sample else WEIGHTED if outcome.weight is not None else COMPLEX
    table: Table = {}
    for measure in ("r2", "bic"):
        for name, model in regressions.items():
            table[Key(measure, name)] = (
                Row(reason=no_likelihood) if no_likelihood else Row(getattr(model.fit, measure))
            )
    for pair in (pair for pair in comparison.pairs if regressions.keys() >= set(pair)):
        test = Key("lr_chisq", DIFFERENCE, *pair)
        if pair not in nested:
            table[test] = Row(reason="neither model is a special case of the other")
            continue
        small, large = (regressions[name] for name in nested[pair])
        if not (df := large.fit.parameters - small.fit.parameters):
            table[test] = Row(reason="the two formulas are one model")
        elif no_likelihood:
            table |= {
                test: Row(reason=no_likelihood),
                test._replace(measure="wald_chisq"): _wald(small, large, df),
            }
        else:
            table[test] = Row(large.fit.lr_chisq(small.fit), df=df)
    for name, model in regressions.items() if comparison.plan.wants("ph_chisq") else ():
        if model.names and not outcome.is_binary:
            table[Key("ph_chisq", name)] = _proportional_hazards(model)
    horizons = comparison.plan.horizons or [None]
    return {key._replace(horizon=horizon): row for horizon in horizons for key, row in table.items()}


def _regressions(models: Mapping[str, RiskModel], learners: Mapping[str, Learner]) -> dict[str, Regression]:
    return {name: cast(Regression, learners[name]) for name, model in models.items() if model.has_likelihood}


def _proportional_hazards(model: Regression) -> Row:
    statistic, df = model.fit.proportional_hazards.test(range(len(model.names)))
    if np.isnan(statistic):
        return Row(reason="there are too few times of events, or too few clusters, to test it")
    return Row(statistic, df=df)


def _wald(small: Regression, large: Regression, df: int) -> Row:
    """The robust test of the part of `large` that `small` cannot express, in every cause's model at once.

    With clusters or strata it is Korn and Graubard's F test, given as the χ² that has the same P value.
    """
    loadings, sampling = np.asarray(embedding(small, large)), large.outcome.sampling
    if sampling is not None and sampling.df < df:
        return Row(reason="the larger model adds more coefficients than the clusters can test")
    added = linalg.qr(loadings[:, :-1])[0][:, small.x.shape[1] :]
    terms = np.arange(len(loadings)) + large.outcome.is_binary  # past any intercept
    coef = np.concatenate([(each.coef[terms] - loadings[:, -1]) @ added for each in large.fit.solutions])
    influence = np.hstack([each.influence()[:, terms] @ added for each in large.fit.solutions])
    influence = unit_totals(influence.T, sampling)
    statistic = float(coef @ np.linalg.solve(influence @ influence.T, coef))
    return Row(statistic if sampling is None else sampling.adjusted_wald(statistic, df), df=df)


def _offset(model: Regression) -> Floats | float:
    return 0.0 if model.offset is None else model.offset


def _centred(columns: Floats, model: Regression) -> Floats:
    """Take out what the intercept, or each stratum's baseline, already expresses."""
    if model.stratum is None or not len(columns):
        return columns - columns.mean(axis=1, keepdims=True)
    means = np.array([np.bincount(model.stratum, column) for column in columns]) / np.bincount(model.stratum)
    return columns - means[:, model.stratum]
