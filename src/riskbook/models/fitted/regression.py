"""Fit, and refit under other counts, the model that suits an outcome; and give the fit's likelihood."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from riskbook.arrays import Floats, Ints
from riskbook.errors import InputError
from riskbook.models.fitted.prediction import CoxEquation, Equation, Hazard, LogisticEquation
from riskbook.outcome import COMPETING, EVENT, Outcome
from riskbook.solvers.cox import CoxSolution
from riskbook.solvers.glm import fit_binary
from riskbook.solvers.newton import SINGULAR, Unfittable
from riskbook.solvers.proportional_hazards import ProportionalHazards
from riskbook.solvers.solution import Solution


class Regression:
    """A design matrix bound to its outcome: logistic if that is binary, or else one Cox model for each cause.

    Called with an outcome, it learns from the people whom that counts, and gives every row's risks by `horizons`.
    A batch of counts gives a batch of risks, with NaN where a replicate cannot be fitted.

    Parameters
    ----------
    x : ndarray
        A column for each of `names`, and then the offset, if there is one.
    offset_competes : bool
        Whether the competing event's model estimates a coefficient for the offset. Otherwise it lacks it.
    """

    def __init__(
        self,
        x: Floats,
        names: Sequence[str],
        outcome: Outcome,
        stratum: Ints | None = None,
        ties: str = "efron",
        horizons: Sequence[float] = (),
        offset_competes: bool = False,
    ) -> None:
        if outcome.is_binary and stratum is not None:
            raise InputError(
                "Strata need a time column. For a binary outcome, put the factor in the formula."
            )
        self.names, self.outcome, self.stratum, self.ties = names, outcome, stratum, ties
        self.horizons = horizons
        self.names_in_refits = names  # a refit's complaint goes into the notes, where some names must not
        self._matrix, self.x, self.offset, self._mean_offset = x, x[:, : len(names)], None, None
        if x.shape[1] > len(names):
            self._mean_offset = float(x[:, -1].mean())
            self.offset = x[:, -1] - self._mean_offset
        causes = [] if outcome.is_binary else [EVENT, COMPETING][: 1 + outcome.timeline.has_competing]
        self._offset_competes = offset_competes and len(causes) > 1 and not _is_spanned(x[:, -1], self.x)
        self._steps = [outcome.timeline.steps(cause, stratum) for cause in causes]

    def __call__(self, outcome: Outcome) -> list[Floats]:
        fit = self.fit if outcome.count is self.outcome.count else self.refit(outcome)
        return fit.equation.risks(self._matrix, self.stratum, self.horizons)

    @cached_property
    def fit(self) -> "Fit":
        """The fit to everyone."""
        return self._solve(self.outcome, self.names, [None, None])

    def refit(self, resampled: Outcome) -> "Fit":
        """The fit to `outcome.resampled(counts)`, started from the fit to everyone."""
        return self._solve(resampled, self.names_in_refits, [each.coef for each in self.fit.solutions])

    def _solve(self, outcome: Outcome, names: Sequence[str], starts: Sequence[Floats | None]) -> "Fit":
        solutions: list[Solution] = []
        if outcome.is_binary:
            solutions.append(fit_binary(self.x, outcome, names, starts[0], self.offset))
        efron = self.ties == "efron"
        for steps, start in zip(self._steps, starts, strict=False):
            try:
                # The offset is a fixed model of the event, and fixes nothing of what competes with it.
                x, terms, offset = self.x, names, None if solutions else self.offset
                if solutions and self._offset_competes:
                    x, terms = self._matrix, [*names, "the offset"]
                solutions.append(
                    CoxSolution(x, outcome, steps, terms, efron=efron, start=start, offset=offset)
                )
            except Unfittable as error:
                raise Unfittable(
                    f"In the model for the competing event: {error}" if solutions else str(error), error.term
                ) from None
        return Fit(solutions, outcome, self._mean_offset)


def _is_spanned(column: Floats, x: Floats) -> bool:
    """Whether a constant and the columns of `x` give this one."""
    column, x = column - column.mean(), x - x.mean(axis=0)
    left = column - x @ np.linalg.lstsq(x, column)[0]
    return bool(left @ left <= SINGULAR * (column @ column))


@dataclass(frozen=True)
class Fit:
    """One solution for each cause. The likelihood of a competing-risks model is the product of its causes'."""

    solutions: list[Solution]
    outcome: Outcome
    mean_offset: float | None = None  # the solutions saw the offset less this

    @property
    def equation(self) -> Equation:
        first = self.solutions[0]
        if not isinstance(first, CoxSolution):
            intercept = first.coef.T[0] - (self.mean_offset or 0.0)
            return LogisticEquation(intercept, self._with_offset(first.coef[..., 1:], 1.0))
        if len(self.solutions) == 1:
            return CoxEquation(self._hazard(first, first.hazard, 1.0))
        second = cast(CoxSolution, self.solutions[1])
        # Only Breslow's jumps make the product of 1 − jump the share who are left.
        return CoxEquation(
            self._hazard(first, first.breslow_hazard, 1.0), self._hazard(second, second.breslow_hazard, 0.0)
        )

    def _hazard(self, solution: CoxSolution, jump: Floats, of_offset: float) -> Hazard:
        coef, centre = solution.coef, solution.centre
        if coef.shape[-1] == self.solutions[0].coef.shape[-1]:  # or else it has estimated the offset's
            coef, centre = self._with_offset(coef, of_offset), self._with_offset(centre, self.mean_offset)
        return Hazard(coef, centre, solution.steps.bounds, solution.steps.time, jump)

    def _with_offset(self, values: Floats, last: float | None) -> Floats:
        if self.mean_offset is None or last is None:
            return values
        return np.insert(values, values.shape[-1], last, axis=-1)

    @property
    def people(self) -> float:
        return float(self.outcome.count.sum())

    @property
    def loglik(self) -> float:
        return sum(solution.loglik for solution in self.solutions)

    @property
    def null_loglik(self) -> float:
        return sum(solution.null_loglik for solution in self.solutions)

    @property
    def parameters(self) -> int:
        return sum(len(solution.coef) for solution in self.solutions)

    @property
    def r2(self) -> float:
        """Nagelkerke's R², with the number of people as n."""
        null = self.null_loglik
        return (
            math.expm1(2 * (null - self.loglik) / self.people) / math.expm1(2 * null / self.people)
            if null
            else 0.0
        )

    @property
    def bic(self) -> float:
        """−2 log-likelihood, plus ln(events) for each coefficient; ln(people) in a logistic model."""
        sizes = [s.events if isinstance(s, CoxSolution) else self.people for s in self.solutions]
        return (
            sum(len(s.coef) * math.log(size) for s, size in zip(self.solutions, sizes, strict=True))
            - 2 * self.loglik
        )

    @property
    def proportional_hazards(self) -> ProportionalHazards:
        """In the Cox model of the event itself."""
        return ProportionalHazards(cast(CoxSolution, self.solutions[0]), self.outcome)

    def lr_chisq(self, smaller: "Fit") -> float:
        """The likelihood-ratio statistic against a model nested in this one."""
        return max(2 * (self.loglik - smaller.loglik), 0.0)
