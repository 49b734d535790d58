"""What each subgroup's censoring weights follow, as the `censoring` option asks."""

from collections.abc import Iterable

from riskbook.arrays import Floats
from riskbook.cohort import Cohort, Dataset
from riskbook.evaluation.groups import Subgroup
from riskbook.formula.design import Design
from riskbook.formula.parser import parse
from riskbook.inference.censoring_strata import (
    EVIDENCE,
    dependence,
    linear_predictors,
    refuse_unfollowed,
    strata,
)
from riskbook.inference.delayed_entry import with_entry_weights
from riskbook.outcome import Outcome

AUTO, INDEPENDENT, BY_RISK = "auto", "independent", "risk"


class CensoringModel:
    """Gives each subgroup its outcome by a horizon. The first imputed dataset decides for all of them."""

    def __init__(self, cohort: Cohort, setting: str) -> None:
        self._setting = setting
        self._design = None if setting in (AUTO, INDEPENDENT) else Design.learn(parse(setting), cohort.rows)
        self._depends: dict[tuple[str, float], bool] = {}

    def adjust(
        self,
        outcome: Outcome,
        dataset: Dataset,
        group: Subgroup,
        risks: Iterable[Floats],
        scores: Iterable[Floats],
    ) -> tuple[Outcome, str | None]:
        """Return the group's outcome with its weights, and what they follow: `independent`, `risk` or the formula.

        That is None if nobody is censored early or enters late.
        """
        is_delayed = outcome.timeline.entry is not None
        if not (is_delayed or outcome.censored_early.any()):
            return outcome, None
        if self._setting == INDEPENDENT and not is_delayed:
            return outcome, INDEPENDENT
        predictors = linear_predictors(len(outcome), risks, scores)
        if is_delayed:
            outcome = with_entry_weights(outcome, predictors)
        if self._design is not None:
            rows = dataset.order if group.rows is None else dataset.order[group.rows]
            predictors = linear_predictors(len(outcome), [], self._design.matrix(dataset.rows).T[:, rows])

        decided = group.name, outcome.horizon
        if self._setting == INDEPENDENT or not (self._depends.get(decided, True) and predictors.size):
            return outcome, INDEPENDENT
        p, score = dependence(outcome, predictors)
        if not self._depends.setdefault(decided, self._setting != AUTO or p < EVIDENCE):
            return outcome, INDEPENDENT
        refuse_unfollowed(outcome.timeline, score)
        way = BY_RISK if self._setting == AUTO else self._setting
        return outcome.with_censoring_strata(strata(outcome, score)), way
