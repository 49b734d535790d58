"""Does drop-out depend on risk? If so, each person's censoring weight must come from a curve of their own."""

from collections.abc import Iterable

import numpy as np
from scipy import special

from riskbook.arrays import Floats
from riskbook.errors import InputError
from riskbook.outcome import Outcome
from riskbook.solvers.cox import CoxSolution
from riskbook.solvers.newton import Unfittable

AUTO, INDEPENDENT, BY_RISK = "auto", "independent", "risk"
EVIDENCE = 0.001  # the P value under which drop-out is taken to depend on risk
_REDUNDANT = 1e-8  # share of the largest variance, under which a direction is only rounding


def terms_of(risks: Iterable[Floats], scores: Iterable[Floats]) -> Floats:
    """Return ln(−ln(1 − risk)) of each model and each score, as rows. Risks of 0 and 1 move to the nearest others."""

    def link(risk: Floats) -> Floats:
        inside = (risk > 0) & (risk < 1)
        if not inside.all():
            risk = risk.clip(risk.min(where=inside, initial=0.499), risk.max(where=inside, initial=0.501))
        return np.log(-np.log1p(-risk))

    return np.array([*map(link, risks), *((score - score.mean()) / (score.std() or 1) for score in scores)])


def by_risk(outcome: Outcome, terms: Floats, tested: bool) -> Floats | None:
    """Each row's relative hazard of drop-out; or None if it cannot be fitted or, if `tested`, is not called for."""
    terms = terms - terms.mean(axis=1, keepdims=True)
    variance, directions = np.linalg.eigh(terms @ terms.T)  # models may be all but the same
    if not (kept := variance > _REDUNDANT * variance[-1]).any():
        return None
    terms = directions[:, kept].T @ terms
    try:
        fit = _fit(outcome, terms.T, ["risk"] * len(terms))
    except Unfittable:
        return None
    if tested:
        statistic = fit.coef @ np.linalg.solve(fit.covariance, fit.coef) if fit.robust else 2 * (fit.loglik - fit.null_loglik)
        if not special.chdtrc(len(terms), max(statistic, 0)) < EVIDENCE:
            return None
    return np.exp(fit.coef @ terms)


def by_formula(outcome: Outcome, x: Floats, names: list[str]) -> Floats:
    """Each row's relative hazard of drop-out, from the user's own terms."""
    try:
        fit = _fit(outcome, x, names)
    except Unfittable as error:
        raise InputError(f"The model of drop-out in --censoring cannot be fitted. {error}") from None
    return np.exp((x - fit.centre) @ fit.coef)


def _fit(outcome: Outcome, x: Floats, names: list[str]) -> CoxSolution:
    return CoxSolution(x, outcome, outcome.timeline.dropout_steps, names)
