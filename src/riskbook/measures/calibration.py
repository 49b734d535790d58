"""Do people who are given a risk of 10% have the event 10% of the time?"""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from riskbook.arrays import Floats
from riskbook.errors import Undefined
from riskbook.measures.estimate import Estimate
from riskbook.measures.risk import Risk, RiskLike, as_risk, shared
from riskbook.outcome import COMPETING, Outcome, Timeline
from riskbook.solvers.cox import CoxSolution
from riskbook.solvers.glm import fit_binary
from riskbook.solvers.newton import Unfittable
from riskbook.solvers.predictor import linear_predictor
from riskbook.solvers.risk_sets import Lingering
from riskbook.solvers.solution import Solution
from riskbook.solvers.splines import knot_quantiles, spline_columns
from riskbook.vectors import dot

_KNOTS = knot_quantiles(3)


def oe_ratio(outcome: Outcome, risk: RiskLike) -> Estimate:
    """Observed risk over mean predicted risk. Above 1, the model underestimates."""
    values = as_risk(risk).values
    expected = dot(outcome.mass, values) / outcome.total
    if not expected:
        raise Undefined("every predicted risk is 0")
    ratio = outcome.observed_risk / expected
    return Estimate(
        ratio, lambda: (outcome.observed_influence - ratio * _mean_influence(outcome, values)) / expected
    )


def calibration_intercept(outcome: Outcome, risk: RiskLike) -> Estimate:
    """The shift that makes the mean risk equal the observed. Above 0, the model underestimates.

    It is on the scale of `calibration_slope`. For a binary outcome it is a logistic intercept beside an offset.
    """
    observed, binary = outcome.observed_risk, outcome.is_binary
    if not 0 < observed < 1:
        raise Undefined(f"there are no {'controls' if observed else 'cases'} by the horizon")
    score, caveat = _score(as_risk(risk), outcome.timeline, binary)
    scale = np.exp(score)  # odds, or cumulative hazards
    # The mean risk is concave in their factor, so Newton's method climbs to the root from any start beneath it.
    factor = observed * outcome.total / dot(outcome.mass, scale)
    for _ in range(200):
        shifted = factor * scale
        spared = 1 / (1 + shifted) if binary else np.exp(-shifted)
        rise = dot(outcome.mass, shifted * spared * (spared if binary else 1)) / outcome.total
        step = (observed - 1 + dot(outcome.mass, spared) / outcome.total) / rise
        factor *= 1 + step
        if abs(step) < 1e-5:  # which leaves its square
            break

    def error() -> float | Floats:
        if binary and outcome.weight is None:
            return 1 / math.sqrt(rise * outcome.total)
        return (outcome.observed_influence + _mean_influence(outcome, spared)) / rise

    return Estimate(math.log(factor), error, caveat=caveat)


def calibration_slope(outcome: Outcome, risk: RiskLike) -> Estimate:
    """The coefficient of the risk, on its model's own scale. Below 1, the risks are too extreme.

    It is the Cox coefficient of ln(−ln(1 − risk)) with follow-up cut at the horizon, on the subdistribution
    hazard if there are competing events; for a binary outcome, the logistic coefficient of logit(risk).
    """
    score, caveat = _score(as_risk(risk), outcome.timeline, outcome.is_binary)
    fit = _recalibrate(outcome, score[None, :])
    return Estimate(float(fit.coef[-1]), lambda: fit.se[-1], caveat=caveat)


def ici(outcome: Outcome, risk: RiskLike) -> Estimate:
    """The integrated calibration index: the mean absolute gap between risk and `calibration_curve`."""
    gap, _, caveat = _gaps(as_risk(risk), outcome)
    return Estimate(dot(outcome.mass, gap) / outcome.total, caveat=caveat)


def e50(outcome: Outcome, risk: RiskLike) -> Estimate:
    """The median of the gaps whose mean is the `ici`."""
    _, (median, _), caveat = _gaps(as_risk(risk), outcome)
    return Estimate(float(median), caveat=caveat)


def e90(outcome: Outcome, risk: RiskLike) -> Estimate:
    """The 90th percentile of the gaps whose mean is the `ici`."""
    _, (_, highest), caveat = _gaps(as_risk(risk), outcome)
    return Estimate(float(highest), caveat=caveat)


def calibration_curve(outcome: Outcome, risk: RiskLike, at: Floats) -> Floats:
    """The observed risk at the predicted risks `at`, smoothed.

    The model of `calibration_slope` is given a restricted cubic spline with knots at the 10th, 50th and
    90th percentiles (Austin, Harrell and van Klaveren 2020).
    """
    risk = as_risk(risk)
    return _smoother(risk, outcome)(_link(_inside(at, risk), outcome.is_binary))


@shared
def _gaps(risk: Risk, outcome: Outcome) -> tuple[Floats, Floats, str | None]:
    score, caveat = _score(risk, outcome.timeline, outcome.is_binary)
    gap = np.abs(_smoother(risk, outcome)(score) - risk.values)
    return gap, Risk(gap).quantiles(outcome, [0.5, 0.9], weighted=True), caveat


def _mean_influence(outcome: Outcome, values: Floats) -> Floats:
    return outcome.influence((values - dot(outcome.mass, values) / outcome.total) / outcome.total)


def _link(values: Floats, is_binary: bool) -> Floats:
    return np.log(values / (1 - values) if is_binary else -np.log1p(-values))


def _inside(values: Floats, risk: Risk) -> Floats:
    """Move values of exactly 0 or 1 halfway to the nearest of the model's other risks."""
    if values.min() > 0 and values.max() < 1:
        return values
    between = (risk.values > 0) & (risk.values < 1)
    lowest, highest = risk.values.min(where=between, initial=0.5), risk.values.max(where=between, initial=0.5)
    floor, ceiling = max(lowest / 2, np.nextafter(0, 1)), min((1 + highest) / 2, np.nextafter(1, 0))
    return np.where(values <= 0, floor, np.where(values >= 1, ceiling, values))


@shared
def _score(risk: Risk, timeline: Timeline, is_binary: bool) -> tuple[Floats, str | None]:
    inside = _inside(risk.values, risk)
    clipped = 0 if inside is risk.values else np.count_nonzero(inside != risk.values)
    caveat = (
        f"{clipped} risks of exactly 0 or 1 were clipped halfway to the nearest other risk to take logarithms"
    )
    return _link(inside, is_binary), caveat if clipped else None


def _recalibrate(outcome: Outcome, columns: Floats) -> Solution:
    line, names = outcome.timeline, ["risk"] * len(columns)
    lingering = None
    if line.has_competing:
        lingering = Lingering(
            (line.status == COMPETING) * outcome.independent.censoring_weight, outcome.uncensored_at_steps
        )

    def fit(slope: float) -> Solution:
        start = np.array([slope, 0.0][: len(columns)])
        if outcome.is_binary:
            return fit_binary(columns.T, outcome, names, np.r_[0, start] if slope else None)
        return CoxSolution(columns.T, outcome, line.steps_to_horizon, names, start=start, lingering=lingering)

    # A calibrated model starts at its answer; a wild one may not converge from there.
    for slope in (1.0, 0.0):
        try:
            return fit(slope)
        except Unfittable:
            continue
    raise Undefined("the risks take too few values, or separate the cases from the controls")


@shared
def _smoother(risk: Risk, outcome: Outcome) -> Callable[[Floats], Floats]:
    score, _ = _score(risk, outcome.timeline, outcome.is_binary)
    knots = _link(_inside(risk.quantiles(outcome, _KNOTS), risk), outcome.is_binary)
    if not knots[0] < knots[2]:
        raise Undefined("the risks take too few values for a smooth curve")
    if not knots[0] < knots[1] < knots[2]:
        knots[1] = (knots[0] + knots[2]) / 2
    fit = _recalibrate(outcome, spline_columns(score, knots))
    # The curve keeps numbers only: a fit would keep its outcome alive, and with it this memo.
    coef, centre = fit.coef, fit.centre if isinstance(fit, CoxSolution) else np.zeros(2)
    baseline = fit.hazard.sum() if isinstance(fit, CoxSolution) else None

    def observed(at: Floats) -> Floats:
        eta = linear_predictor(spline_columns(at, knots), centre, coef[-2:])
        if baseline is None:
            return special.expit(coef[0] + eta)
        with np.errstate(over="ignore"):
            return -np.expm1(-baseline * np.exp(eta))

    return observed
