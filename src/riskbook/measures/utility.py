"""Would treating those above a threshold do more good than harm?"""

import numpy as np

from riskbook.arrays import Floats, Number
from riskbook.measures.arguments import of_risks
from riskbook.measures.estimate import CARRIED, Estimate
from riskbook.measures.risk import Risk, RiskLike, as_risk, shared
from riskbook.outcome import Outcome


@of_risks
def net_benefit(outcome: Outcome, risk: RiskLike, threshold: float) -> Estimate:
    """True positives per person, less false positives weighted by the odds of the threshold.

    Everyone whose risk is at least `threshold` is treated, and their observed risk splits them into the two.
    """
    return _net_benefit(as_risk(risk), outcome, threshold)


@of_risks
def benefit_over_all(outcome: Outcome, risk: RiskLike, threshold: float) -> Estimate:
    """`net_benefit`, less that of treating everyone."""
    own = net_benefit(outcome, risk, threshold)
    return Estimate(own.estimate - benefit_of_treating(outcome.observed_risk, threshold), caveat=own.caveat)


def benefit_of_treating(observed: Number, threshold: Number) -> Number:
    """The net benefit, for each person treated, of treating a group with this observed risk."""
    return (observed - threshold) / (1 - threshold)


@of_risks
def decision_curve(outcome: Outcome, risk: RiskLike, thresholds: Floats) -> Floats:
    """`net_benefit` at each of many rising thresholds."""
    risk, band = as_risk(risk), np.empty(len(outcome), np.int64)
    band[risk.order] = np.searchsorted(thresholds, risk.sorted, "right")  # far quicker in order
    observed, mass = (each[1:] for each in outcome.observed_risks_above(band, len(thresholds) + 1))
    return mass / outcome.total * benefit_of_treating(observed, thresholds)


@shared
def _net_benefit(risk: Risk, outcome: Outcome, threshold: float) -> Estimate:
    groups = outcome.observed_risks(risk.categories([threshold]), 2)
    treated = groups.mass[..., 1] / outcome.total
    benefit = np.where(treated == 0, 0.0, treated * benefit_of_treating(groups.risk[..., 1], threshold))
    return Estimate(benefit, caveat=CARRIED if groups.carried[..., 1].any() else None)
