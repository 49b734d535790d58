"""Do people who are given a risk of 10% have the event 10% of the time?"""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy import special

from riskbook.arrays import Floats
from riskbook.errors import Undefined
from riskbook.measures.arguments import of_risks
from riskbook.measures.estimate import Estimate, observed_risk_if_mixed, provided
from riskbook.measures.risk import Risk, RiskLike, as_risk, shared
from riskbook.outcome import COMPETING, Outcome, Role, Timeline
from riskbook.solvers.cox import CoxSolution
from riskbook.solvers.glm import fit_binary
from riskbook.solvers.newton import Unfittable
from riskbook.solvers.predictor import linear_predictor
from riskbook.solvers.risk_sets import FineGrayWeights
from riskbook.solvers.solution import Solution
from riskbook.solvers.splines import knot_quantiles, spline_columns
from riskbook.vectors import dot, per_row, pick

_KNOTS = knot_quantiles(3)


@of_risks
def oe_ratio(outcome: Outcome, risk: RiskLike) -> Estimate:
    r"""The observed/expected ratio, a measure of calibration-in-the-large. Above 1, risk is underestimated.

    It is :math:`o / \bar p`, the observed risk over the mean predicted risk. With delayed entry, the mean weighs
    each person by the inverse of their chance of reaching their entry free of any event.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With an influence-function standard error, of the ratio and not of its logarithm.

    Raises
    ------
    Undefined
        If every predicted risk is 0.

    References
    ----------
    * McLernon et al. (2023), Ann Intern Med 176, 105–114.
    """
    values = as_risk(risk).values
    expected = outcome.mean(values)
    ratio = outcome.observed_risk / provided(expected > 0, expected, "every predicted risk is 0")
    return Estimate(
        ratio, lambda: (outcome.observed_influence - ratio * outcome.mean_influence(values)) / expected
    )


@of_risks
def calibration_intercept(outcome: Outcome, risk: RiskLike) -> Estimate:
    """The calibration intercept, with the slope fixed at 1. Above 0, risk is underestimated.

    It is the a for which the mean of :math:`g^{-1}(a + g(p_i))` equals the observed risk, where g is the link of
    `calibration_slope`. For a binary outcome, that is the intercept of a logistic regression with offset logit p.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With an influence-function standard error; for a binary outcome with no sampling weights or clusters, the
        logistic model's.

    Raises
    ------
    Undefined
        If there are no cases or no controls.

    References
    ----------
    * Van Calster et al. (2019), BMC Med 17, 230.
    """
    observed, binary, risk = observed_risk_if_mixed(outcome), outcome.is_binary, as_risk(risk)
    predictor, caveat = _on_link_scale(risk, outcome.timeline, binary)
    scale = np.exp(predictor)  # odds, or cumulative hazards
    # The mean risk is concave in their factor, so a Newton step lands beneath the root, and rises from there.
    expected = outcome.population_mass * scale
    factor, lowest = 1.0, observed * outcome.total / expected.sum(axis=-1)
    for _ in range(200):
        survival = scale * per_row(factor if binary else -factor)
        survival = 1 / (1 + survival) if binary else np.exp(survival, out=survival)
        derivative = factor * dot(expected, survival**2 if binary else survival) / outcome.total
        with np.errstate(divide="ignore", over="ignore"):
            step = (observed - 1 + outcome.mean(survival)) / derivative
        factor = np.maximum(factor * (1 + step), lowest)
        # The error left after a Newton step is about that step's square.
        if not (np.abs(step) >= (1e-3 if outcome.role is Role.REPLICATE else 1e-5)).any():
            break

    def error() -> float | Floats:
        if binary and outcome.is_simple_sample:
            return 1 / math.sqrt(derivative * outcome.total)
        return (outcome.observed_influence + outcome.mean_influence(survival)) / derivative

    return Estimate(np.log(factor), error, caveat=caveat)


@of_risks
def calibration_slope(outcome: Outcome, risk: RiskLike) -> Estimate:
    r"""The calibration slope. Below 1, the risks are too extreme; above 1, not extreme enough.

    It is the Cox coefficient of :math:`g(p) = \ln(-\ln(1 - p))`, with follow-up cut at τ and Efron's ties, and so
    assumes proportional hazards. With competing events the model is Fine and Gray's. For a binary outcome it is the
    logistic coefficient of g(p) = logit p. A risk of exactly 0 or 1 is moved halfway to the nearest other risk, and
    the result then has a `caveat`.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With the model's standard error; a sandwich one with sampling weights, clusters or competing events.

    Raises
    ------
    Undefined
        If there are no cases (or, for a binary outcome, no controls), if the risks are constant or separate cases
        from controls, or with both competing events and delayed entry.

    References
    ----------
    * Royston and Altman (2013), BMC Med Res Methodol 13, 33.
    * Van Calster et al. (2019), BMC Med 17, 230.
    * Fine and Gray (1999), J Am Stat Assoc 94, 496–509.
    """
    risk = as_risk(risk)
    predictor, caveat = _on_link_scale(risk, outcome.timeline, outcome.is_binary)
    fit = _recalibrate(outcome, risk, predictor[..., None, :])
    return Estimate(
        fit.coef[..., -1], lambda: fit.influence()[:, -1] if fit.robust else fit.se[-1], caveat=caveat
    )


@of_risks
def ici(outcome: Outcome, risk: RiskLike) -> Estimate:
    """The integrated calibration index (ICI): the mean absolute calibration error. 0 is perfect.

    It is the mean of :math:`|c(p_i) - p_i|`, where c is the `calibration_curve`.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With no analytic standard error.

    Raises
    ------
    Undefined
        Where `calibration_slope` is, or if the risks take too few values for a spline.

    References
    ----------
    * Austin and Steyerberg (2019), Stat Med 38, 4051–4065.
    * Austin, Harrell and van Klaveren (2020), Stat Med 39, 2714–2742.
    """
    gap, _, caveat = _absolute_errors(as_risk(risk), outcome)
    return Estimate(outcome.mean(gap), caveat=caveat)


@of_risks
def e50(outcome: Outcome, risk: RiskLike) -> Estimate:
    """E50: the median absolute calibration error. 0 is perfect.

    It is the median of :math:`|c(p_i) - p_i|`, where c is the `calibration_curve`.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With no analytic standard error.

    Raises
    ------
    Undefined
        Where `calibration_slope` is, or if the risks take too few values for a spline.

    References
    ----------
    * Austin and Steyerberg (2019), Stat Med 38, 4051–4065.
    * Austin, Harrell and van Klaveren (2020), Stat Med 39, 2714–2742.
    """
    _, quantiles, caveat = _absolute_errors(as_risk(risk), outcome)
    return Estimate(quantiles[..., 0], caveat=caveat)


@of_risks
def e90(outcome: Outcome, risk: RiskLike) -> Estimate:
    """E90: the 90th percentile of the absolute calibration error. 0 is perfect.

    It is that percentile of :math:`|c(p_i) - p_i|`, where c is the `calibration_curve`.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With no analytic standard error.

    Raises
    ------
    Undefined
        Where `calibration_slope` is, or if the risks take too few values for a spline.

    References
    ----------
    * Austin and Steyerberg (2019), Stat Med 38, 4051–4065.
    * Austin, Harrell and van Klaveren (2020), Stat Med 39, 2714–2742.
    """
    _, quantiles, caveat = _absolute_errors(as_risk(risk), outcome)
    return Estimate(quantiles[..., 1], caveat=caveat)


@of_risks
def calibration_curve(outcome: Outcome, risk: RiskLike, at: Floats) -> Floats:
    r"""The smooth calibration curve: observed risk as a function of predicted risk.

    It estimates :math:`c(p) = P(\text{event by } \tau \mid p)` by the model of `calibration_slope`, with g(p)
    entered as a restricted cubic spline. The knots are at the 10th, 50th and 90th percentiles of the risks.

    Parameters
    ----------
    {parameters}
    at : array_like, shape (m,)
        The predicted risks at which to evaluate the curve, from 0 to 1.

    Returns
    -------
    ndarray, shape (m,)
        The observed risk at each of `at`.

    Raises
    ------
    Undefined
        Where `calibration_slope` is, or if the risks take too few values for a spline.

    References
    ----------
    * Austin, Harrell and van Klaveren (2020), Stat Med 39, 2714–2742.
    """
    risk = as_risk(risk)
    return _smooth(risk, outcome).observed(_link(_clip_extremes(at, risk), outcome.is_binary))


@shared
def _absolute_errors(risk: Risk, outcome: Outcome) -> tuple[Floats, Floats, str | None]:
    gap, caveat = _smooth(risk, outcome).gap, _on_link_scale(risk, outcome.timeline, outcome.is_binary)[1]
    return gap, Risk(gap).quantiles(outcome, [0.5, 0.9], weighted=True), caveat


def _link(values: Floats, is_binary: bool) -> Floats:
    return np.log(values / (1 - values) if is_binary else -np.log1p(-values))


def _clip_extremes(values: Floats, risk: Risk) -> Floats:
    """Move values of exactly 0 or 1 halfway to the nearest of the model's other risks."""
    if values.min() > 0 and values.max() < 1:
        return values
    between = (risk.values > 0) & (risk.values < 1)
    lowest, highest = (
        extreme(risk.values, axis=-1, keepdims=True, where=between, initial=0.5)
        for extreme in (np.min, np.max)
    )
    floor, ceiling = (
        np.maximum(lowest / 2, np.nextafter(0, 1)),
        np.minimum((1 + highest) / 2, np.nextafter(1, 0)),
    )
    return np.where(values <= 0, floor, np.where(values >= 1, ceiling, values))


@shared
def _on_link_scale(risk: Risk, timeline: Timeline, is_binary: bool) -> tuple[Floats, str | None]:
    inside = _clip_extremes(risk.values, risk)
    clipped = 0 if inside is risk.values else np.count_nonzero(inside != risk.values)
    caveat = (
        f"{clipped} risks of exactly 0 or 1 were clipped halfway to the nearest other risk to take logarithms"
    )
    return _link(inside, is_binary), caveat if clipped else None


def _recalibrate(outcome: Outcome, risk: Risk, columns: Floats) -> Solution:
    line, names = outcome.timeline, ["risk"] * columns.shape[-2]
    fine_gray = _fine_gray_weights(outcome) if line.has_competing else []

    def fit(start: Floats) -> Solution:
        if outcome.is_binary:
            return fit_binary(columns.mT, outcome, names, start)
        return CoxSolution(
            columns.mT, outcome, line.steps_to_horizon, names, start=start, fine_gray=fine_gray
        )

    # A calibrated model starts at its answer; a badly calibrated one may not converge from there.
    start = np.eye(len(names) + outcome.is_binary)[int(outcome.is_binary)]
    if outcome.role is Role.REPLICATE:
        start = risk.starts.get(len(names), start)
    failed = np.ones(1, bool)
    with suppress(Unfittable):
        solution = fit(start)
        if not (failed := np.isnan(solution.coef[..., :1])).any():
            if outcome.role is Role.COHORT and solution.coef.ndim == 1:
                risk.starts[len(names)] = solution.coef
            return solution
    try:
        return fit(np.where(failed, 0.0, start))
    except Unfittable:
        raise Undefined("the risks take too few values, or separate the cases from the controls") from None


def _fine_gray_weights(outcome: Outcome) -> list[FineGrayWeights]:
    """Those with a competing event stay at risk for as long as others of their censoring stratum are followed."""
    by_stratum, weight = [], outcome.censoring_weight
    for rows, part in outcome.censoring_strata or [(np.arange(len(outcome)), outcome)]:
        if len(competing := rows[part.timeline.status == COMPETING]):
            curve = part.uncensored_at(outcome.timeline.steps_to_horizon.time)
            by_stratum.append(FineGrayWeights(competing, pick(weight, competing), curve))
    return by_stratum


class _Curve(NamedTuple):
    """The `observed` risk at points on the link scale, and its absolute `gap` from each row's predicted risk."""

    observed: Callable[[Floats], Floats]
    gap: Floats


@shared
def _smooth(risk: Risk, outcome: Outcome) -> _Curve:
    predictor, _ = _on_link_scale(risk, outcome.timeline, outcome.is_binary)
    low, middle, high = _link(_clip_extremes(risk.quantiles(outcome, _KNOTS), risk), outcome.is_binary).T
    high = provided(low < high, high, "the risks take too few values for a smooth curve")
    knots = np.stack(
        [low, np.where((low < middle) & (middle < high), middle, (low + high) / 2), high], axis=-1
    )
    fit = _recalibrate(outcome, risk, spline_columns(predictor, knots))
    # The curve keeps numbers only: a fit would keep its outcome alive, and with it this memo.
    coef, centre = fit.coef, fit.centre if isinstance(fit, CoxSolution) else np.zeros(2)
    baseline = per_row(fit.hazard.sum(axis=-1) if isinstance(fit, CoxSolution) else np.nan)
    is_binary = outcome.is_binary

    def observed(at: Floats) -> Floats:
        eta = linear_predictor(spline_columns(at, knots), centre, coef[..., -2:])
        if is_binary:
            return special.expit(coef[..., :1] + eta)
        with np.errstate(over="ignore"):
            return _incidence(baseline, np.exp(eta))

    gap = _incidence(baseline, fit.relative_hazard) if isinstance(fit, CoxSolution) else observed(predictor)
    return _Curve(observed, np.abs(np.subtract(gap, risk.values, out=gap), out=gap))


def _incidence(baseline: Floats, relative: Floats) -> Floats:
    risk = relative * -baseline
    return np.negative(np.expm1(risk, out=risk), out=risk)
