"""The reclassification table, and what can be read from its counts alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from riskbook.arrays import Bools, Floats, Ints
from riskbook.errors import Undefined
from riskbook.measures.arguments import of_risks
from riskbook.measures.estimate import Estimate
from riskbook.measures.risk import Risk, RiskLike, as_risk, shared
from riskbook.outcome import Outcome
from riskbook.vectors import sums_by

SMALLEST_CELL = 20  # people, for a cell's observed risk to count


@dataclass(frozen=True)
class ReclassificationTable:
    """People by category of risk: the old model's in rows, the new model's in columns.

    Attributes
    ----------
    cuts : tuple of float
    persons, cases, controls : ndarray
        Plain counts. Persons who are neither cases nor controls were censored early.
    observed, mean_old, mean_new : ndarray
        Each cell's observed and mean predicted risks by the horizon; NaN where it is empty.
    carried : ndarray
        Cells whose follow-up ends before the horizon, so that their observed risk is a lower bound.
    """

    cuts: tuple[float, ...]
    persons: Ints
    cases: Ints
    controls: Ints
    observed: Floats
    mean_old: Floats
    mean_new: Floats
    carried: Bools

    @classmethod
    def from_counts(
        cls,
        cuts: Sequence[float],
        persons: ArrayLike,
        cases: ArrayLike,
        controls: ArrayLike,
        observed: ArrayLike | None = None,
    ) -> Self:
        """Build a table from published counts. `observed` risks, if known, are on the scale of `cuts`."""
        unknown = np.full(np.shape(persons), np.nan)
        risks = unknown if observed is None else np.asarray(observed, float)
        counts = np.asarray(persons), np.asarray(cases), np.asarray(controls)
        return cls(tuple(cuts), *counts, risks, unknown, unknown, np.zeros(unknown.shape, bool))

    def merged(self, cuts: Sequence[float]) -> Self:
        """The counts with only some of the cuts kept."""
        starts = [0, *(self.cuts.index(cut) + 1 for cut in cuts)]
        counts = (self.persons, self.cases, self.controls)
        return self.from_counts(
            cuts, *(np.add.reduceat(np.add.reduceat(c, starts, 0), starts, 1) for c in counts)
        )

    @property
    def direction(self) -> Ints:
        """1 in the cells of those who move up, −1 down, and 0 on the diagonal."""
        category = np.arange(len(self.persons))
        return np.sign(category - category[:, None])

    @property
    def large(self) -> Bools:
        """The cells with at least 20 people."""
        return self.persons >= SMALLEST_CELL

    @property
    def correct(self) -> Bools:
        """Large cells whose observed risk reaches the new category, from the side that they came from."""
        edges = np.array([0, *self.cuts, np.inf])
        reached = np.where(self.direction > 0, self.observed >= edges[:-1], self.observed < edges[1:])
        return reached & self.large & (self.direction != 0)

    def nri_parts(self) -> tuple[Estimate, Estimate]:
        """Net improvement among cases and among controls, with those censored early dropped."""
        return _net_share(self.cases, self.direction, "cases"), _net_share(
            self.controls, -self.direction, "controls"
        )

    def nri(self) -> Estimate:
        """The sum of `nri_parts`, with the standard error of Pencina and colleagues (2008)."""
        cases, controls = self.nri_parts()
        return Estimate(cases.estimate + controls.estimate, lambda: np.hypot(cases.se or 0, controls.se or 0))


@of_risks
def reclassification_table(
    outcome: Outcome, old: RiskLike, new: RiskLike, cuts: Sequence[float]
) -> ReclassificationTable:
    """Cross-classify people by their risk category under two models.

    Cell (j, k) has those in category j under the old model and k under the new. Those above the diagonal move up.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    ReclassificationTable
        Square arrays with `len(cuts) + 1` rows: the unweighted counts `persons`, `cases` and `controls`; the risks
        `observed`, `mean_old` and `mean_new`, NaN in an empty cell; and `carried`, as in `calibration_groups`.

    References
    ----------
    * Cook and Ridker (2009), Ann Intern Med 150, 795–802.
    * Janes, Pepe and Gu (2008), Ann Intern Med 149, 751–760.
    """
    return _tabulate(as_risk(new), outcome, as_risk(old), tuple(cuts))


def cells(old: Risk, new: Risk, cuts: Sequence[float]) -> Ints:
    """Number each row's cell, along the table's rows."""
    return (old.categories(cuts) * (len(cuts) + 1) + new.categories(cuts)).astype(np.intp)


@shared
def _tabulate(new: Risk, outcome: Outcome, old: Risk, cuts: tuple[float, ...]) -> ReclassificationTable:
    k = len(cuts) + 1
    cell = cells(old, new, cuts)

    def square(by_cell: np.ndarray) -> np.ndarray:
        return by_cell.reshape(k, k)

    def total(values: Floats) -> np.ndarray:
        return square(sums_by(cell, values, k * k))

    observed, mass, carried = map(square, outcome.observed_risks(cell, k * k))
    persons, cases, controls = (
        total(outcome.count * who).astype(int) for who in (1, outcome.case, outcome.control)
    )
    with np.errstate(invalid="ignore"):
        mean_old, mean_new = (total(outcome.population_mass * risk.values) / mass for risk in (old, new))
    return ReclassificationTable(cuts, persons, cases, controls, observed, mean_old, mean_new, carried)


def _net_share(counts: Ints, direction: Ints, who: str) -> Estimate:
    n = int(counts.sum())
    if not n:
        raise Undefined(f"there are no {who} by the horizon")
    return Estimate(float((counts * direction).sum() / n), lambda: np.sqrt(counts[direction != 0].sum()) / n)
