"""Do people who are given a risk of 10% have the event 10% of the time?"""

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
from riskbook.solvers.predictor import exponentiate, linear_predictor
from riskbook.solvers.risk_sets import Lingering
from riskbook.solvers.solution import Solution
from riskbook.solvers.splines import knot_quantiles, spline_columns
from riskbook.vectors import dot

_KNOTS = knot_quantiles(3)


def oe_ratio(outcome: Outcome, risk: RiskLike) -> Estimate:
    """Observed risk over mean predicted risk. Above 1, the model underestimates."""
    expected = dot(outcome.mass, as_risk(risk).values) / outcome.total
    if not expected:
        raise Undefined("every predicted risk is 0")
    return Estimate(outcome.observed_risk / expected)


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
    risk = as_risk(risk)
    score, caveat = _score(risk, outcome.timeline, outcome.is_binary)
    gap = _smoother(outcome, risk)(score) - risk.values
    return Estimate(dot(outcome.mass, np.abs(gap, out=gap)) / outcome.total, caveat=caveat)


def calibration_curve(outcome: Outcome, risk: RiskLike, at: Floats) -> Floats:
    """The observed risk at the predicted risks `at`, smoothed.

    The model of `calibration_slope` is given a restricted cubic spline with knots at the 10th, 50th and
    90th percentiles (Austin, Harrell and van Klaveren 2020).
    """
    risk = as_risk(risk)
    return _smoother(outcome, risk)(_link(_inside(at, risk), outcome.is_binary))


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
            (line.status == COMPETING) * outcome.censoring_weight, outcome.uncensored_at_steps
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


def _smoother(outcome: Outcome, risk: Risk) -> Callable[[Floats], Floats]:
    score, _ = _score(risk, outcome.timeline, outcome.is_binary)
    knots = _link(_inside(risk.quantiles(outcome, _KNOTS), risk), outcome.is_binary)
    if not knots[0] < knots[2]:
        raise Undefined("the risks take too few values for a smooth curve")
    if not knots[0] < knots[1] < knots[2]:
        knots[1] = (knots[0] + knots[2]) / 2
    fit = _recalibrate(outcome, spline_columns(score, knots))

    def observed(at: Floats) -> Floats:
        columns = spline_columns(at, knots)
        if not isinstance(fit, CoxSolution):
            return special.expit(fit.coef[0] + linear_predictor(columns, np.zeros(2), fit.coef[1:]))
        with np.errstate(over="ignore"):
            hazard = fit.hazard.sum() * exponentiate(linear_predictor(columns, fit.centre, fit.coef), 0)
        return -exponentiate(-hazard, 1)

    return observed
