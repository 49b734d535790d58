"""How close are the risks to what happened?"""

import numpy as np

from riskbook.arrays import Number
from riskbook.measures.arguments import of_risks
from riskbook.measures.estimate import Estimate, observed_risk_if_mixed
from riskbook.measures.risk import Risk, RiskLike, as_risk, shared
from riskbook.outcome import Outcome
from riskbook.vectors import dot


@of_risks
def brier(outcome: Outcome, risk: RiskLike) -> Estimate:
    """The censoring-weighted mean of (case − risk)², with an influence-function standard error."""
    values = as_risk(risk).values
    score = _brier(as_risk(risk), outcome)
    return Estimate(
        score, lambda: outcome.weighted_influence(((outcome.case - values) ** 2 - score) / outcome.total)
    )


@of_risks
def scaled_brier(outcome: Outcome, risk: RiskLike) -> Estimate:
    """The share of the Brier score of giving everyone the observed risk that the model removes."""
    score, observed = _brier(as_risk(risk), outcome), observed_risk_if_mixed(outcome)
    return Estimate(1 - score / (observed * (1 - observed)))


@shared
def _brier(risk: Risk, outcome: Outcome) -> Number:
    miss = risk.values - outcome.case
    return dot(outcome.weighted_mass, np.square(miss, out=miss)) / outcome.total
