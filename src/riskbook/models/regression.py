"""Fit, and refit under other counts, the model that suits an outcome; and judge the fit by its likelihood."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from riskbook.arrays import Floats, Ints
from riskbook.errors import InputError
from riskbook.models.equations import CoxEquation, Equation, Hazard, LogisticEquation
from riskbook.outcome import COMPETING, EVENT, Outcome
from riskbook.solvers.cox import CoxSolution
from riskbook.solvers.glm import fit_binary
from riskbook.solvers.newton import Unfittable
from riskbook.solvers.solution import Solution


class Regression:
    """A design matrix bound to its outcome: logistic if that is binary, or else one Cox model for each cause."""

    def __init__(
        self,
        x: Floats,
        names: Sequence[str],
        outcome: Outcome,
        stratum: Ints | None = None,
        ties: str = "efron",
    ) -> None:
        if outcome.is_binary and stratum is not None:
            raise InputError(
                "Strata need a time column. For a binary outcome, put the factor in the formula."
            )
        self.x, self.names, self.outcome, self.stratum, self.ties = x, names, outcome, stratum, ties
        causes = [] if outcome.is_binary else [EVENT, COMPETING][: 1 + outcome.timeline.has_competing]
        self._steps = [outcome.timeline.steps(cause, stratum) for cause in causes]

    @cached_property
    def fit(self) -> "Fit":
        """The fit to everyone."""
        return self._solve(self.outcome, None)

    def refit(self, resampled: Outcome) -> "Fit":
        """The fit to `outcome.resampled(counts)`, started from the fit to everyone."""
        return self._solve(resampled, self.fit)

    def risk(self, fit: "Fit") -> Floats:
        """Every row's risk by the outcome's horizon."""
        return fit.equation.risk(self.x, self.stratum, self.outcome.horizon)

    def _solve(self, outcome: Outcome, near: "Fit | None") -> "Fit":
        starts = [solution.coef for solution in near.solutions] if near else [None, None]
        people = float(outcome.count.sum())
        if outcome.is_binary:
            return Fit([fit_binary(self.x, outcome, self.names, starts[0])], people)
        solutions: list[Solution] = []
        for steps, start in zip(self._steps, starts, strict=False):
            try:
                solutions.append(
                    CoxSolution(self.x, outcome, steps, self.names, efron=self.ties == "efron", start=start)
                )
            except Unfittable as error:
                raise Unfittable(
                    f"In the model for the competing event: {error}" if solutions else error
                ) from None
        return Fit(solutions, people)


@dataclass(frozen=True)
class Fit:
    """One solution for each cause. The likelihood of a competing-risks model is the product of its causes'."""

    solutions: list[Solution]
    people: float

    @cached_property
    def equation(self) -> Equation:
        hazards = [
            Hazard(s.coef, s.centre, s.steps.bounds, s.steps.time, s.hazard)
            for s in self.solutions
            if isinstance(s, CoxSolution)
        ]
        coef = self.solutions[0].coef
        return CoxEquation(*hazards) if hazards else LogisticEquation(float(coef[0]), coef[1:])

    @property
    def loglik(self) -> float:
        return sum(solution.loglik for solution in self.solutions)

    @property
    def parameters(self) -> int:
        return sum(len(solution.coef) for solution in self.solutions)

    @property
    def r2(self) -> float:
        """Nagelkerke's R², with the number of people as n."""
        null = sum(solution.null_loglik for solution in self.solutions)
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

    def lr_chisq(self, smaller: "Fit") -> float:
        """The likelihood-ratio statistic against a model nested in this one."""
        return max(2 * (self.loglik - smaller.loglik), 0.0)

    def wald_chisq(self, tested: Sequence[int]) -> float:
        """The robust Wald statistic for these columns of the design, in every cause's model at once."""
        shift = isinstance(self.equation, LogisticEquation)
        at = np.asarray(tested) + shift
        coef = np.concatenate([solution.coef[at] for solution in self.solutions])
        influence = np.hstack([solution.influence()[:, at] for solution in self.solutions])
        return float(coef @ np.linalg.solve(influence.T @ influence, coef))
