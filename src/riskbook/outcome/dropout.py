"""Each person's own chance of still being followed, when drop-out has proportional hazards."""

import numpy as np

from riskbook.arrays import Floats, lazy
from riskbook.outcome.timeline import Timeline
from riskbook.vectors import per_row, pick, sums_by

KNOTS = 9  # over the baseline hazard
STEEPEST = 50.0  # the logarithm of the largest weight


class Dropout:
    """G(t) = exp(−`relative` × Λ(t)), with the baseline Λ estimated from the rows' `mass`.

    At a time when a share h of those at risk are censored, Λ rises by −ln(1 − h) over their mean `relative`.
    If everyone's is the same, G is then exactly the reverse Kaplan–Meier curve.
    """

    def __init__(self, timeline: Timeline, mass: Floats, relative: Floats) -> None:
        self.relative, self._steps, self._line, self._mass = relative, timeline.dropout_steps, timeline, mass
        rows = self._steps.failures
        lost = sums_by(self._steps.exit[rows], pick(mass, rows), len(self._steps))
        people, self._at_risk = self._later(mass), self._later(mass * relative)
        with np.errstate(all="ignore"):
            jump = -np.log1p(-lost / people) * people / self._at_risk
        self._jump = np.where(np.isfinite(jump), jump, 0)  # after the last person, nobody needs a weight

    @lazy
    def baseline(self) -> Floats:
        """Λ(min(T, horizon)−) for cases and controls."""
        return pick(np.cumsum(self._jump, axis=-1), self._steps.exit)

    @lazy
    def inverse(self) -> Floats:
        """1/G at each row's own time."""
        return np.exp(np.minimum(self.relative * self.baseline, STEEPEST))

    @lazy
    def stages(self) -> list[tuple[slice, Floats, Floats]]:
        """Everyone's own 1/G at each case's time, interpolated between a few evenly spaced values of Λ.

        For each such knot: the run of `timeline.cases` near it, how near each is, and in time order every row's
        mass times its 1/G there, or at its own time if that is sooner.
        """
        cases, sort = self._line.cases, self._line.sort
        reached = pick(self.baseline, cases)
        spacing = per_row(
            reached.max(axis=-1, where=pick(self._mass, cases) > 0, initial=1e-12) / (KNOTS - 1)
        )
        place, own = reached / spacing, sort(self._mass * self.inverse)
        earliest, latest = (extreme(np.atleast_2d(place), axis=0) for extreme in (np.min, np.max))
        growth = np.exp(np.minimum(sort(self.relative) * spacing, STEEPEST))
        stages, weight = [], sort(self._mass)
        for knot in range(KNOTS):
            near = slice(np.searchsorted(latest, knot - 1, "right"), np.searchsorted(earliest, knot + 1))
            stages.append((near, np.maximum(1 - np.abs(place[..., near] - knot), 0), weight))
            weight = weight * growth
            np.minimum(weight, own, out=weight)
        return stages

    def derivative(self, term: Floats) -> Floats:
        """Differentiate a sum of terms, each proportional to its row's 1/G, through Λ by each row's mass."""
        later = self._later(term * self.relative)
        per_loss = np.divide(later, self._at_risk, out=np.zeros(len(later)), where=self._at_risk > 0)
        step = self._steps.exit
        return (
            self._line.censored_early * per_loss[step]
            - self.relative * np.cumsum(per_loss * self._jump)[step]
        )

    def _later(self, values: Floats) -> Floats:
        """At each step, the sum over those still at risk."""
        return np.cumsum(sums_by(self._steps.exit, values, len(self._steps))[..., ::-1], axis=-1)[..., ::-1]
