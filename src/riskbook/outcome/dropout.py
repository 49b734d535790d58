"""Each person's own chance of still being followed, when drop-out has proportional hazards."""

from functools import cached_property

import numpy as np

from riskbook.arrays import Floats
from riskbook.outcome.timeline import Timeline


class Dropout:
    """G(t) = exp(−`relative` × Λ(t)), with the baseline Λ estimated from the rows' `mass`.

    At a time when a share h of those at risk are censored, Λ rises by −ln(1 − h) over their mean `relative`.
    If everyone's is the same, G is then exactly the reverse Kaplan–Meier curve.
    """

    def __init__(self, timeline: Timeline, mass: Floats, relative: Floats) -> None:
        self.relative, self._steps = relative, timeline.dropout_steps
        lost = np.bincount(self._steps.exit, mass * timeline.censored_early, len(self._steps))
        people, self._at_risk = self._later(mass), self._later(mass * relative)
        with np.errstate(all="ignore"):
            jump = -np.log1p(-lost / people) * people / self._at_risk
        self._jump = np.where(np.isfinite(jump), jump, 0)  # after the last person, nobody needs a weight
        self._lost = timeline.censored_early

    @cached_property
    def baseline(self) -> Floats:
        """Λ(min(T, horizon)−) for cases and controls."""
        return np.cumsum(self._jump)[self._steps.exit]

    def inverse(self, until: float = np.inf) -> Floats:
        """1/G at each row's own time, or when Λ reaches `until` if that is sooner."""
        return np.exp(np.minimum(self.relative * np.minimum(self.baseline, until), 50))

    def derivative(self, term: Floats) -> Floats:
        """Differentiate a sum of terms, each proportional to its row's 1/G, through Λ by each row's mass."""
        later = self._later(term * self.relative)
        per_loss = np.divide(later, self._at_risk, out=np.zeros(len(later)), where=self._at_risk > 0)
        step = self._steps.exit
        return self._lost * per_loss[step] - self.relative * np.cumsum(per_loss * self._jump)[step]

    def _later(self, values: Floats) -> Floats:
        """At each step, the sum over those still at risk."""
        return np.cumsum(np.bincount(self._steps.exit, values, len(self._steps))[::-1])[::-1]
