"""A formula as a model: fitted to each imputation and pooled, and fitted again in each fold and replicate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self, cast

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Floats, Ints
from riskbook.cohort import Cohort, Dataset
from riskbook.formula.arithmetic import columns_in
from riskbook.formula.design import Design
from riskbook.formula.expression import all_columns
from riskbook.formula.parser import Formula, parse
from riskbook.formula.scaling import Sample, learn_scales
from riskbook.inference.pooling import pool, pool_chi_squares
from riskbook.models.fitted import estimability
from riskbook.models.fitted.disclosure import DisclosureRisk, with_shareable
from riskbook.models.fitted.model import GLOBAL, Model, refuse_short_strata
from riskbook.models.fitted.offset import Offset
from riskbook.models.fitted.regression import Fit, Regression
from riskbook.models.fixed import FixedModel, refuse_unscored
from riskbook.models.protocol import Learner, RiskModel
from riskbook.models.ranges import learn_range
from riskbook.models.waivers import Waivers
from riskbook.notes import Note
from riskbook.outcome import COMPETING, EVENT
from riskbook.solvers.cox import CoxSolution
from riskbook.solvers.newton import INTERCEPT, Unfittable

_ESTIMATES = pd.Index(["coef", "se", "df"])


class FormulaRegression(Regression):
    """The regression of a design, in one imputed dataset."""

    def __init__(self, design: Design, dataset: Dataset, ties: str, horizons: Sequence[float]) -> None:
        x = design.matrix(dataset.rows, dataset.order)
        # Were a published score absent from the competing event's model, any marker would stand in for age there.
        competes = any(offset.model for offset in design.formula.offsets)
        super().__init__(x, design.names, dataset.outcome, dataset.stratum, ties, horizons, competes)
        self.design = design
        self.names_in_refits = [design.of_rare_levels.get(name, name) for name in self.names]


@dataclass(frozen=True)
class FormulaModel(RiskModel):
    """A Cox model, or a logistic one for a binary outcome, with these terms."""

    formula: Formula
    ties: str = "efron"
    offset: Offset | None = None  # the fixed model that the formula names
    kind = "formula"
    refits: ClassVar[bool] = True
    vectorised: ClassVar[bool] = True
    has_likelihood: ClassVar[bool] = True

    @property
    def description(self) -> str:
        return self.formula.text

    @property
    def columns(self) -> dict[str, bool]:
        return all_columns(self.formula.columns, self.built_on.columns if self.built_on else {})

    @property
    def optional_columns(self) -> dict[str, bool]:
        return all_columns(self.formula.optional_columns, super().optional_columns)

    @property
    def built_on(self) -> FixedModel | None:
        return self.offset.model if self.offset else None

    def suited_to(self, df: pd.DataFrame) -> Self:
        offset = self.offset and self.offset.suited_to(df)
        if offset and offset.is_a_column_of(df):
            return replace(self, formula=parse(self.formula.text), offset=None)
        return replace(self, offset=offset)

    def check(self, cohort: Cohort, waived: Waivers) -> list[Note]:
        if not (base := self.built_on):
            return []
        return base.check_rows(cohort.rows, waived) + base.check_people(cohort, waived)

    def bind(self, cohort: Cohort, horizons: Sequence[float]) -> list[FormulaRegression]:
        cohort = replace(cohort, datasets=list(map(self._with_offset, cohort.datasets)))
        first = cohort.datasets[0]
        if first.stratum is not None and horizons:
            name, ends = str(cohort.strata_column), _last_times(cohort)
            refuse_short_strata(name, cohort.strata, ends, first.stratum, max(horizons))
        scales = learn_scales(self.formula, map(_sample, cohort.datasets), cohort.fewest_rows)
        fewest = cohort.fewest_rows * (len(cohort.rows) // cohort.n)
        design = Design.learn(self.formula, cohort.rows, fewest, scales)
        estimability.refuse_repeated_terms(design)
        regression = self._estimable(design, first, horizons)
        design = regression.design
        return [
            regression,
            *(FormulaRegression(design, dataset, self.ties, horizons) for dataset in cohort.datasets[1:]),
        ]

    def check_folds(self, learner: FormulaRegression, fold: Ints, cohort: Cohort) -> None:
        estimability.refuse_unseen_in_folds(learner, fold, cohort.strata_column)

    def fit(self, cohort: Cohort) -> Model:
        """The exact model of everyone."""
        regressions = self.bind(cohort, [])
        return self._model(regressions, cohort, _ph_tests(regressions))

    def notes_on(self, learners: Sequence[FormulaRegression]) -> list[Note]:
        offset = [self.offset.described(learners[0].outcome)] if self.offset else []
        return learners[0].design.notes + offset

    def summarise(self, learners: Sequence[Learner], cohort: Cohort) -> Model:
        """The model of everyone, from what `bind` gave, as a result may hold it."""
        return self._model(cast(Sequence[FormulaRegression], learners), cohort, {}).shareable

    def _with_offset(self, dataset: Dataset) -> Dataset:
        """The offset is computed from each dataset's own values, imputed or not."""
        if self.offset is None:
            return dataset
        rows = self.offset.added_to(dataset.rows, not dataset.outcome.is_binary)
        refuse_unscored(rows, rows[self.offset.column].to_numpy())
        return replace(dataset, rows=rows)

    def _estimable(self, design: Design, dataset: Dataset, horizons: Sequence[float]) -> FormulaRegression:
        """Fit the design; or, as R does, what is left of it without the columns that others give."""
        regression = FormulaRegression(design, dataset, self.ties, horizons)
        try:
            _ = regression.fit
        except Unfittable:
            dropped, pinned = estimability.redundant_columns(design, regression.x, dataset.stratum)
            if dropped or pinned:
                fewer = replace(design, dropped=design.dropped + dropped, pinned=design.pinned | pinned)
                return self._estimable(fewer, dataset, horizons)
            estimability.refuse_level_without_events(design, dataset)
            raise
        return regression

    def _model(
        self,
        regressions: Sequence[FormulaRegression],
        cohort: Cohort,
        ph_tests: dict[str, tuple[float, float]],
    ) -> Model:
        design, outcome = regressions[0].design, regressions[0].outcome
        fits = [regression.fit for regression in regressions]
        terms = pd.Index([INTERCEPT, *design.names] if outcome.is_binary else design.names, name="term")
        events, competing = (int((outcome.timeline.status == cause).sum()) for cause in (EVENT, COMPETING))
        sizes = [cohort.n] if outcome.is_binary else [events, competing][: len(fits[0].solutions)]
        likelihood = outcome.is_simple_sample
        used = [*self.formula.columns, *self.formula.optional_columns, *filter(None, [cohort.strata_column])]
        read = (
            each
            for each in self.formula.expressions
            if not (each.model or (each.kind == "C" and each.column))
        )
        uses = [use for each in read for use in columns_in(each.node)]
        numeric = dict.fromkeys(name for name, labels in uses if not (labels or name in design.levels))
        exact = Model(
            kind="logistic" if outcome.is_binary else "cox",
            design=design,
            offset=self.offset,
            equations=[fit.equation for fit in fits],
            estimates=[_pooled(fits, cause, terms, size) for cause, size in enumerate(sizes)],
            n=cohort.n,
            events=events,
            competing_events=competing or None,
            loglik=float(np.mean([fit.loglik for fit in fits])),
            r2=float(np.mean([fit.r2 for fit in fits])) if likelihood else None,
            bic=float(np.mean([fit.bic for fit in fits])) if likelihood else None,
            last_times=[] if outcome.is_binary else _last_times(cohort),
            time_unit=cohort.time_unit,
            risk_from=cohort.risk_from,
            sound_from=cohort.risk_sets_thin_until or 0.0,
            ties=None if outcome.is_binary else self.ties,
            strata=cohort.strata_column,
            strata_levels=cohort.strata,
            labels={name: labels for name in used if (labels := columns.value_labels(cohort.rows, name))},
            ranges={
                name: found
                for name in numeric
                if (found := learn_range(columns.numbers(cohort.datasets[0].rows, name), cohort.fewest_rows))
            },
            ph_tests=ph_tests,
            remarks=cohort.notes + self.notes_on(regressions),
        )
        return with_shareable(exact, _disclosure_risk(regressions, cohort))


def _sample(dataset: Dataset) -> Sample:
    weight = dataset.outcome.weight
    return dataset.rows, None if weight is None else weight[np.argsort(dataset.order)]


def _last_times(cohort: Cohort) -> list[float]:
    """The end of follow-up in each stratum."""
    dataset = cohort.datasets[0]
    if dataset.stratum is None:
        return [float(dataset.outcome.timeline.sorted_time[-1])]
    return pd.Series(dataset.outcome.timeline.time).groupby(dataset.stratum).max().tolist()


def _pooled(fits: list[Fit], cause: int, terms: pd.Index, size: int) -> pd.DataFrame:
    solutions = [fit.solutions[cause] for fit in fits]
    own = slice(len(terms))  # less any coefficient of the offset
    coefs = np.array([s.coef[own] for s in solutions])
    if fits[0].outcome.is_binary:  # the solver saw a centred offset
        coefs[:, 0] -= [fit.mean_offset or 0.0 for fit in fits]
    pooled = pool(coefs, [s.se[own] for s in solutions], size - len(terms))
    sampling = fits[0].outcome.sampling
    df = pooled.df if sampling is None else np.minimum(pooled.df, sampling.df)
    return pd.DataFrame(np.column_stack([pooled.estimate, pooled.se, df]), terms, _ESTIMATES)


def _ph_tests(regressions: Sequence[FormulaRegression]) -> dict[str, tuple[float, float]]:
    """The test of proportional hazards for each term that has one, and for all, pooled over the imputations."""
    design, found = regressions[0].design, {}
    if regressions[0].outcome.is_binary or not design.names:
        return {}
    tests = [regression.fit.proportional_hazards for regression in regressions]
    for term, names in (design.names_by_term | {GLOBAL: design.names}).items():
        statistics, dfs = zip(*(test.test(map(design.names.index, names)) for test in tests), strict=True)
        if not math.isnan(sum(statistics)):
            found[term] = pool_chi_squares(statistics, sum(dfs) / len(dfs))[:2]
    return found


def _disclosure_risk(regressions: Sequence[FormulaRegression], cohort: Cohort) -> DisclosureRisk:
    first, fewest = regressions[0], cohort.fewest_rows
    sizes = [] if first.stratum is None else np.bincount(first.stratum).tolist()
    return DisclosureRisk(
        levels=first.design.rare,
        columns={
            name: usual
            for name, column in zip(first.names, first.x.T, strict=True)
            if (usual := _value_of_all_but_a_few(column, fewest)) is not None
        },
        strata=[level for level, size in zip(cohort.strata, sizes, strict=True) if size < fewest],
        splines=[factor.text for factor in first.design.formula.factors if factor.kind == "ns"],
        steps=[
            [
                _risk_sets(each, cohort.rows_per_person)
                for each in regression.fit.solutions
                if isinstance(each, CoxSolution)
            ]
            for regression in regressions
        ],
    )


def _value_of_all_but_a_few(column: Floats, fewest: int) -> float | None:
    """The value from which under `fewest` rows differ. In a tiny cohort, a measurement has none."""
    first = np.sort(column[: 2 * fewest - 1])
    usual = float(first[len(first) // 2])  # if there is such a value, most of these have it
    if np.count_nonzero(differs := column != usual) >= fewest:
        return None
    few = column[differs]
    is_group = len(column) - len(few) >= 2 * fewest or len(set(few[:fewest])) == 1
    return usual if is_group else None


def _risk_sets(solution: CoxSolution, rows_per_person: int) -> tuple[Floats, Floats]:
    """How many people fail at each step, and how many are at risk, at the least."""
    steps = solution.steps
    change = -np.bincount(steps.exit, minlength=len(steps))
    if steps.entry is None:  # everyone enters at their stratum's first step
        change[steps.bounds[:-1]] -= np.add.reduceat(change, steps.bounds[:-1])
    else:
        change += np.bincount(steps.entry, minlength=len(steps))
    failing = np.bincount(steps.exit[steps.failures], minlength=len(steps))
    return failing / rows_per_person, (change.cumsum() - change) / rows_per_person
