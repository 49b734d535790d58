"""Every measure of every model in one copy of a cohort: apparent, held out, and in the bootstrap."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

import numpy as np

from riskbook.arrays import Floats
from riskbook.cohort import Copy
from riskbook.evaluation.plan import Plan
from riskbook.evaluation.replicates import Replicates
from riskbook.evaluation.scores import Key, Pair, Scores, Value
from riskbook.evaluation.views import Answers, Judged, Prediction, Questions, Seen, View
from riskbook.inference.resampling import bootstrap_batches
from riskbook.measures.catalogue import MEASURES
from riskbook.measures.estimate import Estimate
from riskbook.models.candidate import Candidate, Learner

Predictions = Mapping[str, Prediction]


class Performance:
    """The models' performance in each view of one copy. `splits` gives the held-out predictions of each repeat."""

    def __init__(
        self,
        copy: Copy,
        views: Sequence[View],
        models: Mapping[str, Candidate],
        pairs: Sequence[Pair],
        plan: Plan,
        full: Predictions,
        splits: Iterable[Predictions],
    ) -> None:
        self._copy, self._models, self._plan, self.scores = copy, models, plan, Scores()
        splits = iter(splits)
        first = next(splits, None)
        self.judged: list[Judged] = []
        for view in views:
            questions = Questions.of(view, models, pairs, plan)
            if view.refusal:
                self.scores.undefined |= {key: view.refusal for call in questions.calls for key in call.keys}
            else:
                seen = view.see(full)
                self.judged.append(Judged(view, questions, seen, seen | view.see(first or {})))
        apparent = self._answer(
            (each.full for each in self.judged), partial(self._needs_error, first is None)
        )
        held_out = apparent
        if first is not None:
            held_out = self._answer((each.held_out for each in self.judged), partial(self._needs_error, True))
        repeats = {key: [found.estimate] for key, found in held_out.items() if isinstance(found, Estimate)}
        for predictions in splits:
            again = self._answer(
                (each.full | each.view.see(predictions) for each in self.judged), lambda _: False
            )
            for key, found in again.items():
                if isinstance(found, Estimate) and key in repeats:
                    repeats[key].append(found.estimate)
        self._spread: dict[Key, float] = {}
        for key in held_out | apparent:
            self._record(key, apparent.get(key), held_out.get(key), repeats.get(key, []), first is not None)

    def _answer(self, seen: Iterable[Mapping[str, Seen]], with_error: Callable[[Key], bool]) -> Answers:
        answers: Answers = {}
        for each, risks in zip(self.judged, seen, strict=True):
            answers |= each.questions.answer(each.view.outcome, risks, with_error)
        return answers

    def _refits(self, key: Key) -> bool:
        return any(self._models[name].refits for name in key.models)

    def _validated(self, key: Key) -> bool:
        return self._refits(key) and MEASURES[key.measure].rule == "held out"

    def _needs_error(self, held_out: bool, key: Key) -> bool:
        """A validated row has the error of its held-out risks, and only beside the bootstrap's."""
        return not self._validated(key) or (held_out and self._plan.bootstrap > 0)

    def _slow(self, key: Key) -> bool:
        return any(self._models[name].slow for name in key.models)

    def _record(
        self,
        key: Key,
        apparent: Estimate | str | None,
        held_out: Estimate | str | None,
        repeats: list[float],
        split: bool,
    ) -> None:
        """Choose a row's estimate, and its standard error with the risks held fixed if that is analytic."""
        rule, refits = MEASURES[key.measure].rule, self._refits(key)
        validated = self._validated(key)
        # A flexible model's full fit may separate everyone, and still have held-out values. A formula's cannot.
        found = held_out if validated and (isinstance(apparent, Estimate) or self._slow(key)) else apparent
        if not isinstance(found, Estimate):
            if found:
                self.scores.undefined[key] = found
            return
        value = Value(found.estimate, df=math.nan if found.df is None else found.df, caveat=found.caveat)
        mean = sum(repeats) / len(repeats) if repeats else math.nan
        if refits and found.df is None:
            value = value._replace(apparent=getattr(apparent, "estimate", math.nan))
        if validated:
            value, self._spread[key] = (
                value._replace(estimate=mean),
                float(np.std(repeats, ddof=len(repeats) > 1)),
            )
        elif refits and split and rule == "paper":
            value = value._replace(held_out=mean)
        if found.se is not None:
            value = value._replace(se=found.se)
        self.scores.values[key] = value

    def resample(self, learners: Mapping[str, Learner], replicates: int, stream: int) -> None:
        """Complete the standard errors, and correct for optimism. `stream` gives each copy its own resamples."""
        values = {key: value for key, value in self.scores.values.items() if math.isnan(value.df)}
        fixed = [key for key, value in values.items() if math.isnan(value.se)]
        refitted = [key for key in values if self._refits(key) and not self._slow(key)]
        if not replicates:
            return
        quick = {
            name: learners[name] for name, model in self._models.items() if model.refits and not model.slow
        }
        work = Replicates(self._copy, self.judged, quick, fixed, refitted)
        seed, n = (self._plan.seed, stream), len(self._copy.outcome)
        batches = bootstrap_batches(work, n, replicates if fixed or refitted else 0, seed, self._plan.jobs)
        self.scores.failures = [reason for _, reasons in batches for reason in reasons]
        table = np.hstack([np.empty((len(fixed) + 2 * len(refitted), 0)), *(part for part, _ in batches)])
        when_fixed, in_resample, in_cohort = np.split(table, [len(fixed), len(fixed) + len(refitted)])
        for key, row in zip(fixed, when_fixed, strict=True):
            values[key] = values[key]._replace(se=_summary(row)[1])
        for key, spread in self._spread.items():
            values[key] = values[key]._replace(
                se=math.hypot(values[key].se, self._split_weight(key) * spread)
            )
        for key, row, tested in zip(refitted, in_resample, in_cohort, strict=True):
            measure, value = MEASURES[key.measure], values[key]
            corrected = np.clip(value.apparent - _summary(row - tested)[0], *measure.range_of(key.model))
            se = value.se if measure.rule == "paper" else np.maximum(value.se, _summary(row)[1])
            values[key] = value._replace(se=float(se), corrected=float(corrected))
        self.scores.values |= values

    def _split_weight(self, key: Key) -> float:
        """How much of the spread over splits joins the standard error with the held-out risks fixed.

        Held-out risks share their training data, which that error misses, and which the spread of a smooth
        measure reflects. In any other it is mostly noise, and is added only if there are no refits to go by.
        """
        measure, folds = MEASURES[key.measure], self._plan.folds
        if not folds:
            return math.nan if self._slow(key) else 0.0
        smooth = not (measure.pair or measure.folded or {"cuts", "threshold"}.intersection(measure.takes))
        if smooth and isinstance(folds, int):
            return math.sqrt((min(folds, len(self._copy.outcome)) - 1) / 2)
        return float(self._slow(key))


def _summary(draws: Floats) -> tuple[float, float]:
    """The mean and the standard deviation of the replicates that gave a value, if they are a majority."""
    usable = draws[np.isfinite(draws)]
    return (
        (float(usable.mean()), float(usable.std(ddof=1)))
        if 2 * len(usable) > len(draws)
        else (math.nan, math.nan)
    )
