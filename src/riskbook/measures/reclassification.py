"""Does the new model move cases up and controls down?"""

from collections.abc import Sequence

import numpy as np

from riskbook.arrays import Floats, Number
from riskbook.measures.arguments import of_risks, of_scores
from riskbook.measures.estimate import CARRIED, Estimate, observed_risk_if_mixed
from riskbook.measures.risk import Risk, RiskLike, as_risk, shared
from riskbook.measures.table import reclassification_table
from riskbook.outcome import Outcome
from riskbook.vectors import dot, per_row

ROUNDING = 1e-10  # of a risk


@of_risks
def reclassified(outcome: Outcome, old: RiskLike, new: RiskLike, cuts: Sequence[float]) -> Estimate:
    r"""The share of people whose risk category changes.

    It is :math:`P(\text{up}) + P(\text{down})`. It does not say whether the moves are right; `nri` and `rc` do.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With no analytic standard error.

    References
    ----------
    * Cook (2007), Circulation 115, 928–935.
    """
    return Estimate(outcome.mean(np.abs(_moves(old, new, cuts))))


@of_risks
def nri_events(outcome: Outcome, old: RiskLike, new: RiskLike, cuts: Sequence[float]) -> Estimate:
    r"""The event NRI: the net share of cases who move to a higher risk category.

    It is :math:`P(\text{up} \mid \text{case}) - P(\text{down} \mid \text{case})`, with each case weighted by w.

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
    * Pencina et al. (2008), Stat Med 27, 157–172.
    * Kerr et al. (2014), Epidemiology 25, 114–121.
    """
    return Estimate(dot(outcome.shares[0], _moves(old, new, cuts)))


@of_risks
def nri_nonevents(outcome: Outcome, old: RiskLike, new: RiskLike, cuts: Sequence[float]) -> Estimate:
    r"""The non-event NRI: the net share of controls who move to a lower risk category.

    It is :math:`P(\text{down} \mid \text{control}) - P(\text{up} \mid \text{control})`, with each control weighted
    by w.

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
    * Pencina et al. (2008), Stat Med 27, 157–172.
    * Kerr et al. (2014), Epidemiology 25, 114–121.
    """
    return Estimate(0.0 - dot(outcome.shares[1], _moves(old, new, cuts)))


@of_risks
def nri(outcome: Outcome, old: RiskLike, new: RiskLike, cuts: Sequence[float]) -> Estimate:
    """The categorical net reclassification improvement (NRI), from −2 to 2.

    It is `nri_events` + `nri_nonevents`, so it is not itself a proportion. It depends on the cuts, and assumes that
    both models are calibrated: miscalibration alone can raise it.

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
    * Pencina et al. (2008), Stat Med 27, 157–172.
    * Kerr et al. (2014), Epidemiology 25, 114–121.
    """
    return Estimate(_contrast(outcome.shares, _moves(old, new, cuts)))


@of_risks
def nri_km(outcome: Outcome, old: RiskLike, new: RiskLike, cuts: Sequence[float]) -> Estimate:
    r"""The categorical NRI by Bayes' rule, from the observed risks of those who move up and down.

    With o the observed risk of everyone, and :math:`o_U` and :math:`o_D` those of the two groups, it is

    .. math:: \frac{(o_U - o) P(\text{up}) - (o_D - o) P(\text{down})}{o (1 - o)}.

    It needs no censoring weights, so it allows delayed entry. With no censoring it equals `nri`.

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
        If there are no cases or no controls.

    References
    ----------
    * Pencina, D'Agostino and Steyerberg (2011), Stat Med 30, 11–21.
    """
    overall, groups = observed_risk_if_mixed(outcome), outcome.observed_risks(_moves(old, new, cuts) + 1, 3)
    down, _, up = (
        np.where(groups.mass > 0, groups.risk - per_row(overall), 0) * groups.mass
    ).T / outcome.total
    caveat = CARRIED if groups.carried[..., ::2].any() else None
    return Estimate((up - down) / (overall * (1 - overall)), caveat=caveat)


@of_scores
def nri_free(outcome: Outcome, old: RiskLike, new: RiskLike) -> Estimate:
    r"""The category-free, or continuous, NRI, from −2 to 2.

    It is `nri` where up means :math:`p_\text{new} > p_\text{old}`, and down the reverse; a relative change under
    :math:`10^{-10}` is neither. Both models must be on one scale. It can be positive for a useless marker, even in
    new data.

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
    * Pencina, D'Agostino and Steyerberg (2011), Stat Med 30, 11–21.
    * Pepe et al. (2015), Stat Biosci 7, 282–295.
    """
    return Estimate(_contrast(outcome.shares, _rises(as_risk(new), as_risk(old))))


@of_risks
def idi(outcome: Outcome, old: RiskLike, new: RiskLike) -> Estimate:
    r"""The integrated discrimination improvement (IDI): the change in the discrimination slope.

    With :math:`d = p_\text{new} - p_\text{old}`, it is :math:`E(d \mid \text{case}) - E(d \mid \text{control})`,
    each person weighted by w. It assumes that both models are calibrated: miscalibration alone can raise it.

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
    * Pencina et al. (2008), Stat Med 27, 157–172.
    * Hilden and Gerds (2014), Stat Med 33, 3405–3414.
    """
    return Estimate(_contrast(outcome.shares, _change(old, new)))


@of_risks
def nri_paper(outcome: Outcome, old: RiskLike, new: RiskLike, cuts: Sequence[float]) -> Estimate:
    r"""The categorical NRI as Cook and Ridker compute it, with those censored early dropped.

    It is `nri` with w = 1 for every case and control, which can be biased under censoring. Its variance is
    :math:`(n_\text{up} + n_\text{down}) / m^2` among the m cases, plus the same among the controls.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With that standard error, which holds the risks fixed and is for testing an NRI of 0.

    Raises
    ------
    Undefined
        If there are no cases or no controls, or with sampling weights, clusters or delayed entry.

    References
    ----------
    * Cook and Ridker (2009), Ann Intern Med 150, 795–802.
    * Pencina et al. (2008), Stat Med 27, 157–172.
    """
    outcome.require_simple_sample()
    old, new = as_risk(old), as_risk(new)
    estimate = _contrast(outcome.complete_case_shares, _moves(old, new, cuts))
    return Estimate(estimate, lambda: reclassification_table(outcome, old, new, cuts).nri().se or 0.0)


@of_risks
def idi_paper(outcome: Outcome, old: RiskLike, new: RiskLike) -> Estimate:
    r"""The IDI as Cook and Ridker compute it, with those censored early dropped.

    It is `idi` with w = 1 for every case and control, which can be biased under censoring. Its variance is
    :math:`s^2 / m` among the m cases plus the same among the controls, where :math:`s^2` is the sample variance of
    :math:`p_\text{new} - p_\text{old}`.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With that standard error, which holds the risks fixed.

    Raises
    ------
    Undefined
        If there are no cases or no controls, or with sampling weights, clusters or delayed entry.

    References
    ----------
    * Cook and Ridker (2009), Ann Intern Med 150, 795–802.
    * Pencina et al. (2008), Stat Med 27, 157–172.
    """
    outcome.require_simple_sample()
    change = _change(old, new)

    def se() -> float:
        variance = 0.0
        for share, group in zip(outcome.complete_case_shares, (outcome.case, outcome.control), strict=True):
            people = dot(outcome.count, group)
            variance += (
                dot(share, (change - dot(share, change)) ** 2) / (people - 1) if people > 1 else np.nan
            )
        return np.sqrt(variance)

    return Estimate(_contrast(outcome.complete_case_shares, change), se)


def _contrast(shares: tuple[Floats, Floats], values: Floats) -> Number:
    """The mean among cases less the mean among controls."""
    return dot(shares[0], values) - dot(shares[1], values)


def _change(old: RiskLike, new: RiskLike) -> Floats:
    return _difference(as_risk(new), as_risk(old))


@shared
def _difference(new: Risk, old: Risk) -> Floats:
    return new.values - old.values


@shared
def _rises(new: Risk, old: Risk) -> Floats:
    change = _difference(new, old)
    margin = ROUNDING * old.values
    return np.subtract(change > margin, change < -margin, dtype=float)


def _moves(old: RiskLike, new: RiskLike, cuts: Sequence[float]) -> Floats:
    return _direction(as_risk(new), as_risk(old), tuple(cuts))


@shared
def _direction(new: Risk, old: Risk, cuts: tuple[float, ...]) -> Floats:
    return np.sign(new.categories(cuts) - old.categories(cuts)).astype(float)
