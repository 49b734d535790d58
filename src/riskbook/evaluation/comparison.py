"""The cohort, the models and the plan of one call."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from riskbook.arrays import lazy
from riskbook.cohort import Cohort
from riskbook.errors import InputError
from riskbook.evaluation.censoring import CensoringModel
from riskbook.evaluation.findings import Resampling
from riskbook.evaluation.plan import Plan
from riskbook.evaluation.scores import Key, Pair
from riskbook.measures.catalogue import Measure
from riskbook.models.protocol import RiskModel
from riskbook.notes import Note


@dataclass
class Comparison:
    """What is the same in every imputed dataset; and a record, in `notes` and `resampling`, of what was done."""

    cohort: Cohort
    models: Mapping[str, RiskModel]
    pairs: Sequence[Pair]
    plan: Plan
    measures: Mapping[str, Measure]
    notes: list[Note] = field(default_factory=list)
    resampling: Resampling = field(default_factory=Resampling)

    @property
    def horizons(self) -> Sequence[float]:
        """As `RiskModel.bind` takes them."""
        return [1] if self.cohort.datasets[0].outcome.is_binary else self.plan.horizons

    @lazy
    def censoring(self) -> CensoringModel:
        return CensoringModel(self.cohort, self.plan.censoring)

    @lazy
    def is_cross_validated(self) -> bool:
        return bool(self.plan.folds) and any(model.refits for model in self.models.values())

    def measure(self, key: Key) -> Measure:
        return self.measures[key.measure]

    def refits(self, key: Key) -> bool:
        """Whether a row describes a model that learns from these people."""
        return any(self.models[name].refits for name in key.subjects)

    def is_slow(self, key: Key) -> bool:
        """Whether a row rests on a model that the bootstrap cannot refit, and whose full fit may be perfect."""
        return any(self.models[name].slow for name in key.models)


@contextmanager
def naming_the_model(name: str, models: Mapping[str, RiskModel]) -> Iterator[None]:
    """Among several models, say which one is refused."""
    try:
        yield
    except InputError as error:
        if len(models) > 1:
            error.args = (f"In the model {name!r}: {error.args[0]}",)
        raise
