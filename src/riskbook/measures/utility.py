"""Would treating those above a threshold do more good than harm?"""

from riskbook.measures.estimate import CARRIED, Estimate
from riskbook.measures.risk import RiskLike, as_risk
from riskbook.outcome import Outcome


def net_benefit(outcome: Outcome, risk: RiskLike, threshold: float) -> Estimate:
    """True positives per person, less false positives weighted by the odds of the threshold.

    Everyone whose risk is at least `threshold` is treated, and their observed risk splits them into the two.
    """
    groups = outcome.observed_risks(as_risk(risk).categories([threshold]), 2)
    treated, observed = groups.mass[1] / outcome.total, groups.risk[1]
    benefit = treated * (observed - (1 - observed) * threshold / (1 - threshold)) if treated else 0.0
    return Estimate(float(benefit), caveat=CARRIED if groups.carried[1] else None)
