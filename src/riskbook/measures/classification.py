"""How well does calling everyone at or above a threshold positive sort cases from controls?"""

import numpy as np

from riskbook.arrays import Bools, Floats, Number
from riskbook.measures.arguments import of_scores
from riskbook.measures.estimate import Estimate, provided
from riskbook.measures.risk import Risk, RiskLike, as_risk, shared
from riskbook.outcome import Outcome
from riskbook.vectors import dot


@of_scores
def sensitivity(outcome: Outcome, risk: RiskLike, threshold: float) -> Estimate:
    r"""Sensitivity, or the true-positive rate: the share of cases who are positive.

    It is :math:`P(p \ge t \mid \text{case})`, with each case weighted by w.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With an influence-function standard error that allows for estimating G. At exactly 0 or 1 it is the distance
        to the exact binomial 95% limit, over 1.96.

    Raises
    ------
    Undefined
        If there are no cases or no controls, or with delayed entry.

    References
    ----------
    * Steyerberg (2019), Clinical Prediction Models, Springer.
    """
    positive, true_positives, _ = _positives(as_risk(risk), outcome, threshold)
    return _share(outcome, true_positives, positive, outcome.case)


@of_scores
def specificity(outcome: Outcome, risk: RiskLike, threshold: float) -> Estimate:
    r"""Specificity, or the true-negative rate: the share of controls who are negative.

    It is :math:`P(p < t \mid \text{control})`, with each control weighted by w.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With an influence-function standard error that allows for estimating G. At exactly 0 or 1 it is the distance
        to the exact binomial 95% limit, over 1.96.

    Raises
    ------
    Undefined
        If there are no cases or no controls, or with delayed entry.

    References
    ----------
    * Steyerberg (2019), Clinical Prediction Models, Springer.
    """
    positive, _, false_positives = _positives(as_risk(risk), outcome, threshold)
    return _share(outcome, 1 - false_positives, ~positive, outcome.control)


@of_scores
def ppv(outcome: Outcome, risk: RiskLike, threshold: float) -> Estimate:
    r"""The positive predictive value: the share of cases among those who are positive.

    It is :math:`P(\text{case} \mid p \ge t)`, with each person weighted by w. It depends on how common the event
    is.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With an influence-function standard error that allows for estimating G. At exactly 0 or 1 it is the distance
        to the exact binomial 95% limit, over 1.96.

    Raises
    ------
    Undefined
        If there are no cases or no controls, if none of them is positive, or with delayed entry.

    References
    ----------
    * Steyerberg (2019), Clinical Prediction Models, Springer.
    """
    positive, *rates = _positives(as_risk(risk), outcome, threshold)
    cases, controls = _people(outcome, *rates)
    both = provided(
        cases + controls > 1e-12, cases + controls, "nobody with a known outcome is at or above the threshold"
    )
    return _share(outcome, cases / both, outcome.case, positive)


@of_scores
def npv(outcome: Outcome, risk: RiskLike, threshold: float) -> Estimate:
    r"""The negative predictive value: the share of controls among those who are negative.

    It is :math:`P(\text{control} \mid p < t)`, with each person weighted by w. It depends on how common the event
    is.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With an influence-function standard error that allows for estimating G. At exactly 0 or 1 it is the distance
        to the exact binomial 95% limit, over 1.96.

    Raises
    ------
    Undefined
        If there are no cases or no controls, if none of them is negative, or with delayed entry.

    References
    ----------
    * Steyerberg (2019), Clinical Prediction Models, Springer.
    """
    positive, *rates = _positives(as_risk(risk), outcome, threshold)
    cases, controls = _people(outcome, *(1 - rate for rate in rates))
    both = provided(
        cases + controls > 1e-12, cases + controls, "nobody with a known outcome is under the threshold"
    )
    return _share(outcome, controls / both, outcome.control, ~positive)


@shared
def _positives(risk: Risk, outcome: Outcome, threshold: float) -> tuple[Bools, Number, Number]:
    """Who is positive, and the shares of the cases and of the controls who are."""
    positive = risk.values >= threshold
    ones = positive.astype(float)
    return positive, dot(outcome.shares[0], ones), dot(outcome.shares[1], ones)


def _people(outcome: Outcome, of_cases: Number, of_controls: Number) -> tuple[Number, Number]:
    """Turn shares of the cases and of the controls into shares of everyone."""
    return of_cases * outcome.observed_risk, of_controls * (1 - outcome.observed_risk)


def _share(outcome: Outcome, value: Number, these: Bools, among: Bools) -> Estimate:
    value = np.minimum(np.maximum(value, 0.0), 1.0)

    def error() -> Floats | float:
        derivative = among.astype(float)
        if not 1e-12 < value < 1 - 1e-12:  # all or none has no spread, so reach to the exact binomial limit
            known = among & ~outcome.censored_early
            trials = (
                outcome.count[known].sum() if outcome.cluster is None else len(set(outcome.cluster[known]))
            )
            return (1 - 0.025 ** (1 / trials)) / 1.96
        derivative *= 1 / dot(outcome.weighted_mass, derivative)
        derivative *= these - value
        return outcome.weighted_influence(derivative)

    return Estimate(value, error)
