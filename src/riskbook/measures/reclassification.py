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
    """The share of people whose category changes."""
    return Estimate(outcome.mean(np.abs(_moves(old, new, cuts))))


@of_risks
def nri_events(outcome: Outcome, old: RiskLike, new: RiskLike, cuts: Sequence[float]) -> Estimate:
    """P(up) − P(down) among cases, censoring-weighted."""
    return Estimate(dot(outcome.shares[0], _moves(old, new, cuts)))


@of_risks
def nri_nonevents(outcome: Outcome, old: RiskLike, new: RiskLike, cuts: Sequence[float]) -> Estimate:
    """P(down) − P(up) among controls, censoring-weighted."""
    return Estimate(0.0 - dot(outcome.shares[1], _moves(old, new, cuts)))


@of_risks
def nri(outcome: Outcome, old: RiskLike, new: RiskLike, cuts: Sequence[float]) -> Estimate:
    """The net reclassification improvement: `nri_events` plus `nri_nonevents`."""
    return Estimate(_contrast(outcome.shares, _moves(old, new, cuts)))


@of_risks
def nri_km(outcome: Outcome, old: RiskLike, new: RiskLike, cuts: Sequence[float]) -> Estimate:
    """The NRI by Bayes' rule, from the observed risks of those who move up and down (Pencina 2011)."""
    overall, groups = observed_risk_if_mixed(outcome), outcome.observed_risks(_moves(old, new, cuts) + 1, 3)
    down, _, up = (
        np.where(groups.mass > 0, groups.risk - per_row(overall), 0) * groups.mass
    ).T / outcome.total
    caveat = CARRIED if groups.carried[..., ::2].any() else None
    return Estimate((up - down) / (overall * (1 - overall)), caveat=caveat)


@of_scores
def nri_free(outcome: Outcome, old: RiskLike, new: RiskLike) -> Estimate:
    """The category-free NRI: any rise is a move up, any fall a move down. Rounding is neither."""
    return Estimate(_contrast(outcome.shares, _rises(as_risk(new), as_risk(old))))


@of_risks
def idi(outcome: Outcome, old: RiskLike, new: RiskLike) -> Estimate:
    """The integrated discrimination improvement: the change in mean risk of cases less that of controls."""
    return Estimate(_contrast(outcome.shares, _change(old, new)))


@of_risks
def nri_paper(outcome: Outcome, old: RiskLike, new: RiskLike, cuts: Sequence[float]) -> Estimate:
    """The NRI as Cook and Ridker compute it: those censored early are dropped. Its test holds risks fixed."""
    outcome.require_simple_sample()
    old, new = as_risk(old), as_risk(new)
    estimate = _contrast(outcome.complete_case_shares, _moves(old, new, cuts))
    return Estimate(estimate, lambda: reclassification_table(outcome, old, new, cuts).nri().se or 0.0)


@of_risks
def idi_paper(outcome: Outcome, old: RiskLike, new: RiskLike) -> Estimate:
    """The IDI as Cook and Ridker compute it: those censored early are dropped. Its test holds risks fixed."""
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
    return np.sign(change) * (np.abs(change) > ROUNDING * old.values)


def _moves(old: RiskLike, new: RiskLike, cuts: Sequence[float]) -> Floats:
    return _direction(as_risk(new), as_risk(old), tuple(cuts))


@shared
def _direction(new: Risk, old: Risk, cuts: tuple[float, ...]) -> Floats:
    return np.sign(new.categories(cuts) - old.categories(cuts)).astype(float)
