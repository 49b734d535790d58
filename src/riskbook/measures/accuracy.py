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
    r"""The Brier score: the mean squared error of the risks. Lower is better.

    With y = 1 for a case and 0 for a control, it is :math:`\sum_i w_i (y_i - p_i)^2 / \sum_i w_i`. It is a proper
    scoring rule, which reflects both discrimination and calibration.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With an influence-function standard error that allows for estimating G.

    Raises
    ------
    Undefined
        With delayed entry.

    References
    ----------
    * Graf et al. (1999), Stat Med 18, 2529–2545.
    """
    values = as_risk(risk).values
    score = _brier(as_risk(risk), outcome)
    return Estimate(
        score, lambda: outcome.weighted_influence(((outcome.case - values) ** 2 - score) / outcome.total)
    )


@of_risks
def scaled_brier(outcome: Outcome, risk: RiskLike) -> Estimate:
    """The scaled Brier score, or index of prediction accuracy: 1 is perfect, and below 0 is harmful.

    It is :math:`1 - B / (o (1 - o))`, where B is `brier` and o the observed risk. The denominator is the Brier
    score of giving everyone the risk o.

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
        If there are no cases or no controls, or with delayed entry.

    References
    ----------
    * Graf et al. (1999), Stat Med 18, 2529–2545.
    * McLernon et al. (2023), Ann Intern Med 176, 105–114.
    """
    score, observed = _brier(as_risk(risk), outcome), observed_risk_if_mixed(outcome)
    return Estimate(1 - score / (observed * (1 - observed)))


@shared
def _brier(risk: Risk, outcome: Outcome) -> Number:
    miss = risk.values - outcome.case
    return dot(outcome.weighted_mass, np.square(miss, out=miss)) / outcome.total
