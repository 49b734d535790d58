"""A view is one group of people by one horizon. It puts each measure to each model, and to each pair."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from riskbook.arrays import Floats, Ints
from riskbook.errors import Undefined
from riskbook.evaluation.groups import Subgroup
from riskbook.evaluation.plan import Plan
from riskbook.evaluation.scores import DIFFERENCE, EVERYONE, Key, Pair
from riskbook.io.horizon import thin_until
from riskbook.measures.catalogue import MEASURES, Measure
from riskbook.measures.estimate import Estimate
from riskbook.measures.risk import Risk
from riskbook.measures.within import Within
from riskbook.models.candidate import Candidate
from riskbook.models.design import FEWEST
from riskbook.outcome import Outcome
from riskbook.vectors import pick

Answers = dict[Key, Estimate | str]  # an estimate, or the reason why there is none


class Prediction(NamedTuple):
    """One model's risks for each horizon; and `ranks`, if those order people better than the risks do."""

    risks: Sequence[Floats]
    ranks: Sequence[Floats] | None = None


class Seen(NamedTuple):
    """A prediction as one view sees it. Indexed by `Measure.ranks`, it gives what that measure should judge."""

    risks: Risk
    ranks: Risk


class Question(NamedTuple):
    """One call of a measure, and the rows that it answers."""

    measure: Measure
    models: tuple[str, ...]
    options: dict[str, Any]
    keys: tuple[Key, ...]


@dataclass(frozen=True)
class View:
    """`at` is the horizon's place among a prediction's. `refusal` says why nothing can be measured here."""

    group: Subgroup
    horizon: float | None
    at: int
    outcome: Outcome
    within: Within | None
    refusal: str | None

    def own(self, values: Floats) -> Floats:
        """The group's part of a value for each row of the cohort."""
        return values if self.group.rows is None else pick(np.asarray(values), self.group.rows)

    def see(
        self, predictions: Mapping[str, Prediction], like: Mapping[str, Seen] | None = None
    ) -> dict[str, Seen]:
        seen = {}
        for name, (risks, ranks) in predictions.items():
            risk = Risk(self.own(risks[self.at]), like[name].risks if like else None)
            seen[name] = Seen(risk, risk if ranks is None else Risk(self.own(ranks[self.at])))
        return seen


def make_view(group: Subgroup, horizon: float | None, at: int, outcome: Outcome, within: Ints | None) -> View:
    """Narrow the cohort's outcome by a horizon, and its codes for `--within`, to a group."""
    if group.rows is not None:
        outcome, within = outcome.among(group.rows), None if within is None else within[group.rows]
    bands = None if within is None else Within(outcome, within)
    return View(group, horizon, at, outcome, bands, None if group.name == EVERYONE else _too_small(outcome))


def _too_small(outcome: Outcome) -> str | None:
    if outcome.case.sum() < FEWEST:
        return f"the subgroup has under {FEWEST} cases"
    if outcome.timeline.sorted_time[-1] < outcome.horizon:
        return "nobody in the subgroup is followed to the horizon"
    if thin_until(outcome) is not None:
        return "an event came while only a handful of the subgroup had entered"
    return None


class Questions:
    """Every row that the plan asks of a view: the calls that answer them, and the differences that follow."""

    def __init__(self, calls: list[Question], differences: dict[Key, tuple[Key, Key]]) -> None:
        self.calls, self.differences = calls, differences

    @classmethod
    def of(
        cls, view: View, models: Mapping[str, Candidate], pairs: Sequence[Pair], plan: Plan
    ) -> "Questions":
        calls: list[Question] = []
        differences = {}
        for measure in MEASURES.values():
            if not _applies(measure, view.outcome, plan):
                continue
            for threshold in plan.thresholds if "threshold" in measure.takes else (None,):
                row = Key(measure.name, DIFFERENCE, None, None, view.group.name, view.horizon, threshold)
                settings = {"cuts": plan.cuts, "threshold": threshold, "within": view.within}
                calls += _calls(measure, row, settings, models, pairs)
                for of, against in pairs if measure.difference else ():
                    sides = row._replace(model=of), row._replace(model=against)
                    differences[row._replace(of=of, against=against)] = sides
        return cls(calls, differences)

    def only(self, wanted: Iterable[Key]) -> "Questions":
        """Those needed for the `wanted` rows."""
        needed = set(wanted)
        differences = {key: sides for key, sides in self.differences.items() if key in needed}
        needed.update(side for sides in differences.values() for side in sides)
        return Questions([call for call in self.calls if needed.intersection(call.keys)], differences)

    def answer(
        self, outcome: Outcome, seen: Mapping[str, Seen], with_error: Callable[[Key], bool] = lambda _: True
    ) -> Answers:
        """Take one measure at a time, and keep only its numbers, so that its vectors make room for the next."""
        answers: Answers = {}
        for name, calls in groupby(self.calls, lambda call: call.measure.name):
            found: Answers = {}
            for measure, models, options, keys in calls:
                function: Callable[..., Any] = measure.function  # type: ignore[assignment]
                try:
                    value = function(outcome, *[seen[model][measure.ranks] for model in models], **options)
                except Undefined as reason:
                    found.update(dict.fromkeys(keys, str(reason)))
                else:
                    found.update(zip(keys, value if len(keys) > 1 else [value], strict=True))
            for key, sides in self.differences.items():
                of, against = map(found.get, sides) if key.measure == name else (None, None)
                if isinstance(of, Estimate) and isinstance(against, Estimate):
                    found[key] = of - against
            while found:
                each = found.pop(key := next(iter(found)))
                answers[key] = each if isinstance(each, str) else each.settled(with_error(key))
        return answers


class Judged(NamedTuple):
    """A view, with the full fits' risks, and those that the estimates judge: the first split's, if there is one."""

    view: View
    questions: Questions
    full: dict[str, Seen]
    held_out: dict[str, Seen]


def _applies(measure: Measure, outcome: Outcome, plan: Plan) -> bool:
    return (
        callable(measure.function)
        and plan.wants(measure.name)
        and (bool(plan.cuts) or "cuts" not in measure.takes)
        and not (measure.needs_time and outcome.is_binary)
    )


def _calls(
    measure: Measure,
    row: Key,
    settings: dict[str, Any],
    models: Mapping[str, Candidate],
    pairs: Sequence[Pair],
) -> Iterator[Question]:
    names: tuple[str, ...]
    for names in [pair[::-1] for pair in pairs] if measure.pair else [(name,) for name in models]:
        if not measure.ranks and any(models[name].ranks_only for name in names):
            continue
        refits = tuple(models[name].refits for name in names)
        options = {
            key: (settings | {"fitted": refits if measure.pair else refits[0]})[key] for key in measure.takes
        }
        about = row._replace(against=names[0], of=names[-1]) if measure.pair else row
        each = measure.each or not measure.pair
        yield Question(
            measure, names, options, tuple(about._replace(model=n) for n in names) if each else (about,)
        )
