"""χ² tests of calibration over groups: deciles of risk, or the cells of a reclassification table."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from riskbook.arrays import Bools, Floats
from riskbook.errors import Undefined
from riskbook.measures.arguments import of_risks
from riskbook.measures.estimate import CARRIED, Estimate
from riskbook.measures.risk import Risk, RiskLike, as_risk, shared
from riskbook.measures.table import SMALLEST_CELL, ReclassificationTable, cells, reclassification_table
from riskbook.outcome import Outcome
from riskbook.vectors import dot, sums_by


class Groups(NamedTuple):
    """For each occupied group: its people, mean predicted risk, observed risk, and if that is carried forward."""

    people: Floats
    predicted: Floats
    observed: Floats
    carried: Bools

    def where(self, keep: NDArray) -> "Groups":
        return Groups(self.people[keep], self.predicted[keep], self.observed[keep], self.carried[keep])


@of_risks
def calibration_groups(outcome: Outcome, risk: RiskLike, cuts: Sequence[float] | None = None) -> Groups:
    r"""Observed and predicted risk by group, for a calibration plot or table.

    Each group has its mean risk :math:`\bar p` and its own observed risk o. Without `cuts` the groups are deciles
    of risk, cut at linearly interpolated quantiles; tied deciles merge.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Groups
        A named tuple of arrays over the occupied groups: `people`, `predicted`, `observed` and `carried`. The last
        marks a group whose follow-up ends before τ, so that its observed risk is carried forward.

    References
    ----------
    * Hosmer and Lemeshow (1980), Commun Stat Theory Methods 9, 1043–1069.
    * Demler, Paynter and Cook (2015), Stat Med 34, 1659–1680.
    """
    return _by_risk(as_risk(risk), outcome, None if cuts is None else tuple(cuts))


@of_risks
def hl_paper(outcome: Outcome, risk: RiskLike, cuts: Sequence[float] | None = None) -> Estimate:
    r"""The Hosmer–Lemeshow test of calibration, as Cook and Ridker compute it.

    It is :math:`\sum_k n_k (o_k - \bar p_k)^2 / (\bar p_k (1 - \bar p_k))` over the K `calibration_groups`, on
    K − 2 degrees of freedom. Its binomial variance ignores censoring, so it rejects too often when many are
    censored early. Prefer `hl`.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        The χ² statistic, with its `df` and `p`. It has no standard error.

    Raises
    ------
    Undefined
        With sampling weights, clusters or delayed entry; with fewer than three groups; or if a group's predicted
        risk is exactly 0 or 1 and its observed risk is not.

    References
    ----------
    * Hosmer and Lemeshow (1980), Commun Stat Theory Methods 9, 1043–1069.
    * Cook and Ridker (2009), Ann Intern Med 150, 795–802.
    """
    return _binomial_test(outcome, calibration_groups(outcome.independent, risk, cuts))


@of_risks
def rc_paper(
    outcome: Outcome, old: RiskLike, new: RiskLike, cuts: Sequence[float]
) -> tuple[Estimate, Estimate]:
    r"""The reclassification calibration test of each model, as Cook and Ridker compute it.

    It is :math:`\sum_k n_k (o_k - \bar p_k)^2 / (\bar p_k (1 - \bar p_k))` over the K cells of the
    `reclassification_table` that have at least 20 people, on K − 2 degrees of freedom. It ignores censoring as
    `hl_paper` does. Prefer `rc`.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    tuple of Estimate
        The χ² statistics of the old and the new model, each with its `df` and `p` and no standard error.

    Raises
    ------
    Undefined
        Where `hl_paper` is, with those cells as the groups.

    References
    ----------
    * Cook and Ridker (2009), Ann Intern Med 150, 795–802.
    """
    first, second = _by_cell(reclassification_table(outcome.independent, old, new, cuts))
    large = first.people >= SMALLEST_CELL
    return _binomial_test(outcome, first.where(large)), _binomial_test(outcome, second.where(large))


@of_risks
def hl(outcome: Outcome, risk: RiskLike, *, fitted: bool = False) -> Estimate:
    r"""A Hosmer–Lemeshow test of calibration over deciles of risk, which holds its size under censoring.

    It is :math:`\sum_k (o_k - \bar p_k)^2 / v_k` over the K `calibration_groups` with :math:`n_k G(\tau-) \ge 20`.
    In place of Greenwood's variance, v is that of a group's Kaplan–Meier risk if the model is true:

    .. math:: v = \frac{(1 - \bar p)^2}{n} \int_0^\tau \frac{d\Lambda(u)}{e^{-\Lambda(u)} G(u-)}.

    Λ is assumed to have the shape of the cohort's Nelson–Aalen curve, and ends at :math:`-\ln(1 - \bar p)`. With no
    censoring, v is the binomial variance.

    Parameters
    ----------
    {parameters}
    fitted : bool, default False
        Whether the risks were fitted to these people. The degrees of freedom are then K − 1, and otherwise K.

    Returns
    -------
    Estimate
        The χ² statistic, with its `df` and `p`. It has no standard error.

    Raises
    ------
    Undefined
        With sampling weights, clusters, delayed entry or competing events; with no cases or too few large groups;
        or if a group's predicted risk is exactly 0 or 1 and its observed risk is not.

    References
    ----------
    * Hosmer and Lemeshow (1980), Commun Stat Theory Methods 9, 1043–1069.
    * Demler, Paynter and Cook (2015), Stat Med 34, 1659–1680.
    """
    risk = as_risk(risk)
    return _censored_test(
        outcome, calibration_groups(outcome, risk), lambda: _groups(risk, outcome, None), fitted
    )


@of_risks
def rc(
    outcome: Outcome,
    old: RiskLike,
    new: RiskLike,
    cuts: Sequence[float],
    *,
    fitted: bool | tuple[bool, bool] = False,
) -> tuple[Estimate, Estimate]:
    r"""The reclassification calibration test of each model, which holds its size under censoring.

    It is :math:`\sum_k (o_k - \bar p_k)^2 / v_k` as in `hl`, over the cells of the `reclassification_table`.

    Parameters
    ----------
    {parameters}
    fitted : bool or (bool, bool), default False
        As in `hl`: for both models, or for the old and the new.

    Returns
    -------
    tuple of Estimate
        The χ² statistics of the old and the new model, each with its `df` and `p` and no standard error.

    Raises
    ------
    Undefined
        Where `hl` is, with those cells as the groups.

    References
    ----------
    * Cook and Ridker (2009), Ann Intern Med 150, 795–802.
    """
    old, new = as_risk(old), as_risk(new)
    each = fitted if isinstance(fitted, tuple) else (fitted, fitted)
    first, second = (
        _censored_test(outcome, groups, lambda: cells(old, new, cuts), own)
        for groups, own in zip(_by_cell(reclassification_table(outcome, old, new, cuts)), each, strict=True)
    )
    return first, second


def _groups(risk: Risk, outcome: Outcome, cuts: tuple[float, ...] | None) -> NDArray:
    return risk.categories(risk.quantiles(outcome, np.arange(1, 10) / 10) if cuts is None else cuts)


@shared
def _by_risk(risk: Risk, outcome: Outcome, cuts: tuple[float, ...] | None) -> Groups:
    group, size = _groups(risk, outcome, cuts), 10 if cuts is None else len(cuts) + 1
    observed = outcome.observed_risks(group, size)
    with np.errstate(invalid="ignore"):
        predicted = sums_by(group, outcome.population_mass * risk.values, size) / observed.mass
    people = sums_by(group, outcome.count, size)
    return Groups(people, predicted, observed.risk, observed.carried).where(people > 0)


def _by_cell(table: ReclassificationTable) -> list[Groups]:
    return [
        Groups(table.persons.astype(float), predicted, table.observed, table.carried).where(table.persons > 0)
        for predicted in (table.mean_old, table.mean_new)
    ]


def _binomial_test(outcome: Outcome, groups: Groups) -> Estimate:
    outcome.require_simple_sample()
    return _chi_square(
        groups, groups.predicted * (1 - groups.predicted) / groups.people, len(groups.people) - 2
    )


def _censored_test(
    outcome: Outcome, groups: Groups, members: Callable[[], NDArray], fitted: bool
) -> Estimate:
    """Use the variance that a group's Kaplan–Meier risk has if the model is true, as `hl` describes."""
    outcome.require_simple_sample()
    if outcome.timeline.has_competing:
        raise Undefined("its variance is not known with competing events")
    if outcome.censoring_strata:
        return _weighted_test(outcome, groups, members(), fitted)
    steps = outcome.timeline.steps_to_horizon
    leaving = np.bincount(steps.exit, outcome.count, len(steps))
    failing = np.bincount(steps.exit[steps.failures], outcome.count[steps.failures], len(steps))
    shape = np.cumsum(failing / np.maximum(np.cumsum(leaving[::-1])[::-1], 1))
    if not shape[-1]:
        raise Undefined("there are no cases by the horizon")
    shape /= shape[-1]

    groups = groups.where(groups.people * outcome.uncensored.min() >= SMALLEST_CELL)
    inverse_g = 1 / outcome.uncensored_at(steps.time[1:])
    with np.errstate(divide="ignore"):
        powers = (np.expm1(log_survival * (2 - shape)) for log_survival in np.log1p(-groups.predicted))
    variance = np.array([dot(np.diff(power), inverse_g) for power in powers])
    return _chi_square(groups, variance / groups.people, len(groups.people) - fitted)


def _weighted_test(outcome: Outcome, groups: Groups, member: NDArray, fitted: bool) -> Estimate:
    """Use the variance of a censoring-weighted share, where the curve of censoring differs between people.

    That is the binomial variance times `(1 − p)·w₁ + p·w₀`, from the weights typical of cases and of controls.
    """
    occupied, weight = np.bincount(member, outcome.count) > 0, outcome.censoring_weight
    with np.errstate(invalid="ignore"):
        cases, controls = (
            np.bincount(member, outcome.weighted_mass * weight * who)[occupied]
            / np.bincount(member, outcome.weighted_mass * who)[occupied]
            for who in (outcome.case, outcome.control)
        )
    cases, controls, p = (
        np.where(cases > 0, cases, controls),
        np.where(controls > 0, controls, cases),
        groups.predicted,
    )
    variance = p * (1 - p) * ((1 - p) * cases + p * controls) / groups.people
    large = groups.people / controls >= SMALLEST_CELL
    return _chi_square(groups.where(large), variance[large], int(large.sum()) - fitted)


def _chi_square(groups: Groups, variance: Floats, df: int) -> Estimate:
    if df < 1:
        raise Undefined(f"it is not estimable: too few groups, or too few with {SMALLEST_CELL} people")
    gap = groups.observed - groups.predicted
    if (gap[variance <= 0] != 0).any():
        raise Undefined("a group whose predicted risk is exactly 0 or 1 has another observed risk")
    statistic = float((gap[variance > 0] ** 2 / variance[variance > 0]).sum())
    return Estimate(statistic, df=df, caveat=CARRIED if groups.carried.any() else None)
