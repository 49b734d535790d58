"""Put each measure to each model's predictions, and to each pair's, for each target."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from riskbook.arrays import Floats
from riskbook.errors import Undefined
from riskbook.evaluation.comparison import Comparison
from riskbook.evaluation.scores import DIFFERENCE, Key, Score
from riskbook.evaluation.targets import Prediction, Target
from riskbook.measures.catalogue import Measure
from riskbook.measures.estimate import Estimate


@dataclass(frozen=True)
class Sample:
    """Each model's predictions for the rows of one dataset, and the targets that they are scored against."""

    comparison: Comparison
    targets: Sequence[Target]
    predictions: Mapping[str, Prediction]

    def keys(self) -> list[Key]:
        """Every row that the plan asks for."""
        return [
            key
            for target in self.targets
            for measure in target.measures.values()
            if self._applies(measure, target)
            for key in self._keys(measure, target)
        ]

    def score(
        self, keys: Iterable[Key], counts: Floats | None = None, with_se: Iterable[Key] = ()
    ) -> Iterator[Score]:
        """Score the `keys` in everyone, or in a batch of replicates that count each row as `counts` do.

        Those `with_se` get their analytic standard error, if they have one.
        """
        with_se = set(with_se)
        for key, target, outcome, found in self.estimates(keys, counts):
            if isinstance(found, str):
                yield Score(key, reason=found)
                continue
            value = found.estimate
            if np.ndim(value):  # a replicate may miss a whole subgroup
                value = np.where(outcome.total > 0, value, np.nan)
            se = target.standard_error(found) if key in with_se else math.nan
            yield Score(key, value, se, math.nan if found.df is None else found.df, found.caveat)

    def estimates(
        self, keys: Iterable[Key], counts: Floats | None = None
    ) -> Iterator[tuple[Key, Target, Any, Estimate | str]]:
        """Yield each key with its target, the outcome that was scored, and its estimate or why there is none."""
        targets = {(t.subgroup.name, t.horizon): t for t in self.targets}
        for place, these in groupby(keys, lambda key: (key.group, key.horizon)):
            if (target := targets.get(place)) is None:
                continue
            if target.unusable:
                yield from ((key, target, None, target.unusable) for key in these)
                continue
            outcome = target.outcome if counts is None else target.replicate(counts)
            inputs = cache(lambda name, target=target: target.select(self.predictions[name]))
            # One measure at a time, so that its vectors make room for the next one's.
            for name, same_measure in groupby(these, lambda key: key.measure):
                found = self._estimates(target.measures[name], same_measure, target, outcome, inputs)
                yield from ((key, target, outcome, estimate) for key, estimate in found)

    def _estimates(
        self, measure: Measure, keys: Iterable[Key], target: Target, outcome: Any, inputs: Any
    ) -> Iterator[tuple[Key, Estimate | str]]:
        within = target.within if "within" in measure.takes else None

        @cache
        def estimate(names: tuple[str, ...], threshold: float | None) -> Any:
            fitted = tuple(self.comparison.models[name].refits for name in names)
            settings = {"cuts": self.comparison.plan.cuts, "threshold": threshold, "within": within}
            settings["fitted"] = fitted if measure.pair else fitted[0]
            arguments = (getattr(inputs(name), part) for name in names for part in measure.inputs)
            return measure(outcome, *arguments, **{name: settings[name] for name in measure.takes})

        for key in keys:
            try:
                if measure.each:
                    found = estimate(key.models, key.threshold)[key.models.index(key.model)]
                elif measure.pair or key.model != DIFFERENCE:
                    found = estimate(key.models, key.threshold)
                else:
                    found = estimate((key.of,), key.threshold) - estimate((key.against,), key.threshold)
            except Undefined as reason:
                found = str(reason)
            yield key, found

    def _applies(self, measure: Measure, target: Target) -> bool:
        return (
            measure.rule != "likelihood"
            and self.comparison.plan.wants(measure.name)
            and (bool(self.comparison.plan.cuts) or "cuts" not in measure.takes)
            and (target.is_timed or not measure.needs_time)
        )

    def _keys(self, measure: Measure, target: Target) -> Iterator[Key]:
        scored = [
            name for name, model in self.comparison.models.items() if measure.ranks or not model.ranks_only
        ]
        pairs = [pair for pair in self.comparison.pairs if set(pair) <= set(scored)]
        for threshold in self.comparison.plan.thresholds if "threshold" in measure.takes else [None]:
            place = target.subgroup.name, target.horizon, threshold
            if not measure.pair:
                yield from (Key(measure.name, name, None, None, *place) for name in scored)
            for of, against in pairs if measure.pair or measure.difference else []:
                for model in (against, of) if measure.each else [DIFFERENCE]:
                    yield Key(measure.name, model, of, against, *place)
