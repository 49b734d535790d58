"""Does drop-out depend on risk? If so, each person's censoring weight must come from a curve of their own."""

from collections.abc import Iterable

import numpy as np
from scipy import special

from riskbook.arrays import Floats
from riskbook.cohort import Cohort, Copy
from riskbook.errors import InputError
from riskbook.models.design import Design
from riskbook.models.formula import parse
from riskbook.outcome import Outcome
from riskbook.solvers.cox import CoxSolution
from riskbook.solvers.newton import Unfittable

AUTO, INDEPENDENT, BY_RISK = "auto", "independent", "risk"
EVIDENCE = 0.001  # the P value under which drop-out is taken to depend on risk
_REDUNDANT = 1e-8  # share of the largest variance, under which a direction is only rounding


class Dropouts:
    """Give each copy of a cohort its outcome by a horizon. The first copy decides whether drop-out is modelled.

    Attributes
    ----------
    chosen : dict
        For each horizon before which anyone is censored: `independent`, `risk`, or the user's formula.
    """

    def __init__(self, cohort: Cohort, option: str) -> None:
        self._option, self.chosen = option, dict[float, str]()
        self._design = None if option in (AUTO, INDEPENDENT) else Design.learn(parse(option), cohort.rows)

    def outcome(
        self, copy: Copy, horizon: float, risks: Iterable[Floats], scores: Iterable[Floats] = ()
    ) -> Outcome:
        outcome, leaving, chosen = copy.outcome.at(horizon), None, self.chosen.get(horizon)
        if not outcome.censored_early.any():
            return outcome
        if self._design is not None:
            leaving = _by_formula(outcome, self._design.matrix(copy.rows, copy.order), self._design.names)
        elif self._option == AUTO and outcome.timeline.entry is None and chosen != INDEPENDENT:
            leaving = _by_risk(outcome, _terms_of(risks, scores), tested=chosen is None)
        self.chosen.setdefault(
            horizon, self._option if self._design else INDEPENDENT if leaving is None else BY_RISK
        )
        return outcome.with_dropout(leaving)


def _terms_of(risks: Iterable[Floats], scores: Iterable[Floats]) -> Floats:
    """Return ln(−ln(1 − risk)) of each model and each score, as rows. Risks of 0 and 1 move to the nearest others."""

    def link(risk: Floats) -> Floats:
        inside = (risk > 0) & (risk < 1)
        if not inside.all():
            risk = risk.clip(risk.min(where=inside, initial=0.499), risk.max(where=inside, initial=0.501))
        return np.log(-np.log1p(-risk))

    return np.array([*map(link, risks), *((score - score.mean()) / (score.std() or 1) for score in scores)])


def _by_risk(outcome: Outcome, terms: Floats, tested: bool) -> Floats | None:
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
    if tested and not special.chdtrc(len(terms), _evidence(fit, outcome)) < EVIDENCE:
        return None
    return np.exp(fit.coef @ terms)


def _evidence(fit: CoxSolution, outcome: Outcome) -> float:
    """The likelihood-ratio statistic. Under weights the robust Wald must agree; alone, a few could sway it."""
    ratio = max(2 * (fit.loglik - fit.null_loglik), 0) / outcome.mass[outcome.censored_early].mean()
    return min(ratio, float(fit.coef @ np.linalg.pinv(fit.covariance) @ fit.coef)) if fit.robust else ratio


def _by_formula(outcome: Outcome, x: Floats, names: list[str]) -> Floats:
    """Each row's relative hazard of drop-out, from the user's own terms."""
    try:
        fit = _fit(outcome, x, names)
    except Unfittable as error:
        raise InputError(f"The model of drop-out in --censoring cannot be fitted. {error}") from None
    return np.exp((x - fit.centre) @ fit.coef)


def _fit(outcome: Outcome, x: Floats, names: list[str]) -> CoxSolution:
    return CoxSolution(x, outcome, outcome.timeline.dropout_steps, names)
