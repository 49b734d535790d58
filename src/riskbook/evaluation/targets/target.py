"""What the engine asks of a target, whatever its kind."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from riskbook.arrays import Floats
from riskbook.cohort import Dataset
from riskbook.evaluation.comparison import Comparison
from riskbook.evaluation.findings import Group
from riskbook.evaluation.groups import Subgroup
from riskbook.io.options import OutcomeOptions
from riskbook.measures.catalogue import Measure
from riskbook.measures.estimate import Estimate
from riskbook.notes import Note


@dataclass(frozen=True, eq=False)
class Prediction:
    """What a learner gave for every row of a dataset.

    Attributes
    ----------
    values : list
        The risks by each horizon, perhaps for a batch of replicates. Over person-years, one `Projection`.
    ranks : list, optional
        For each horizon, what orders people better than the risks do.
    like : Prediction, optional
        One whose recalibration fits are good starting values for this one's.
    """

    values: Sequence[Any]
    ranks: Sequence[Floats] | None = None
    like: "Prediction | None" = None


class Target(ABC):
    """The outcome of one subgroup, as its measures take it.

    Attributes
    ----------
    measures : dict
        Those that are defined for this kind of target.
    is_resampled : bool
        Whether the bootstrap can give its measures standard errors.
    within
        The groups within which a measure of discrimination compares people.
    unusable : str or None
        Why nothing can be measured here.
    """

    measures: ClassVar[Mapping[str, Measure]]
    is_resampled: bool = False
    subgroup: Subgroup
    horizon: float | None
    is_timed: bool
    outcome: Any
    within: Any
    unusable: str | None

    @classmethod
    @abstractmethod
    def check(cls, comparison: Comparison, options: OutcomeOptions) -> list[Note]:
        """Refuse options and models that do not suit this kind of target, and return notes on the rest."""

    @classmethod
    @abstractmethod
    def each(
        cls,
        comparison: Comparison,
        dataset: Dataset,
        groups: list[Subgroup],
        predictions: Mapping[str, Prediction],
    ) -> Sequence[Self]:
        """The targets of one dataset, everyone's first."""

    @abstractmethod
    def select(self, prediction: Prediction) -> Any:
        """The part of a prediction that concerns this target. It has the attributes in `Measure.inputs`."""

    @abstractmethod
    def describe(self) -> Group:
        """Count its people and cases."""

    def replicate(self, counts: Floats) -> Any:
        """Its outcome in a resample, or a batch of them, that counts each row of the dataset so often."""
        raise NotImplementedError

    def unit_influence(self, estimate: Estimate) -> Floats | None:
        """Each sampling unit's influence on an estimate, if it has an influence function."""
        return estimate.influence

    def standard_error(self, estimate: Estimate) -> float:
        """An estimate's analytic standard error under the sampling design; NaN if it has none."""
        if (influence := self.unit_influence(estimate)) is not None:
            return math.sqrt(influence @ influence)
        return math.nan if estimate.se is None else estimate.se

    def _free_single_cluster(self) -> None:
        """Within one centre there is nothing to cluster, so its people are taken to be independent."""
        if (sampling := self.outcome.sampling) and sampling.units == 1:
            self.outcome, self.is_resampled = self.outcome.with_sampling(None), False

    def _count_units(self) -> dict[str, Any]:
        """The fields of its `Group` that describe the sampling design."""
        if not (sampling := self.outcome.sampling):
            return {}
        return {
            "clusters": sampling.units if sampling.is_clustered else None,
            "sampling_strata": sampling.strata if sampling.is_stratified else None,
            "design_df": sampling.df,
        }
