"""Would treating those above a threshold do more good than harm?"""

import numpy as np

from riskbook.arrays import Floats, Number
from riskbook.measures.arguments import of_risks
from riskbook.measures.estimate import CARRIED, Estimate
from riskbook.measures.risk import Risk, RiskLike, as_risk, shared
from riskbook.outcome import Outcome


@of_risks
def net_benefit(outcome: Outcome, risk: RiskLike, threshold: float) -> Estimate:
    r"""Net benefit: true positives per person, less false positives weighted by the odds of the threshold.

    It is :math:`P(p \ge t) (o - (1 - o) t / (1 - t))`, where o is the observed risk of those with :math:`p \ge t`.
    It assumes that t, from 0 to below 1, is the risk at which treatment's benefit and harm balance. Treating nobody
    has a net benefit of 0.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With no analytic standard error.

    References
    ----------
    * Vickers and Elkin (2006), Med Decis Making 26, 565–574.
    """
    return _net_benefit(as_risk(risk), outcome, threshold)


@of_risks
def benefit_over_all(outcome: Outcome, risk: RiskLike, threshold: float) -> Estimate:
    """The net benefit of the model, less that of treating everyone.

    It is `net_benefit` less :math:`o - (1 - o) t / (1 - t)`, where o is the observed risk of everyone. A model is
    useful at t only if both this and its net benefit are above 0.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With no analytic standard error.

    References
    ----------
    * Vickers and Elkin (2006), Med Decis Making 26, 565–574.
    * Vickers, Van Calster and Steyerberg (2019), Diagn Progn Res 3, 18.
    """
    own = net_benefit(outcome, risk, threshold)
    return Estimate(own.estimate - benefit_of_treating(outcome.observed_risk, threshold), caveat=own.caveat)


def benefit_of_treating(observed: Number, threshold: Number) -> Number:
    """The net benefit, for each person treated, of treating a group with this observed risk."""
    return (observed - threshold) / (1 - threshold)


@of_risks
def decision_curve(outcome: Outcome, risk: RiskLike, thresholds: Floats) -> Floats:
    """The decision curve: `net_benefit` at each of many thresholds.

    Read it over the thresholds that are clinically reasonable, beside treating everyone and treating nobody.

    Parameters
    ----------
    {parameters}
    thresholds : array_like, shape (m,)
        Rising risks at or above which a person is treated, from 0 to below 1.

    Returns
    -------
    ndarray, shape (m,)
        The net benefit at each threshold.

    References
    ----------
    * Vickers and Elkin (2006), Med Decis Making 26, 565–574.
    * Vickers, Van Calster and Steyerberg (2019), Diagn Progn Res 3, 18.
    """
    risk, band = as_risk(risk), np.empty(len(outcome), np.int64)
    sizes = np.diff(np.searchsorted(risk.sorted, thresholds), prepend=0, append=len(outcome))
    band[risk.order] = np.repeat(np.arange(len(sizes)), sizes)
    observed, mass = (each[1:] for each in outcome.observed_risks_above(band, len(thresholds) + 1))
    return mass / outcome.total * benefit_of_treating(observed, thresholds)


@shared
def _net_benefit(risk: Risk, outcome: Outcome, threshold: float) -> Estimate:
    groups = outcome.observed_risks(risk.categories([threshold]), 2)
    treated = groups.mass[..., 1] / outcome.total
    benefit = np.where(treated == 0, 0.0, treated * benefit_of_treating(groups.risk[..., 1], threshold))
    return Estimate(benefit, caveat=CARRIED if groups.carried[..., 1].any() else None)
