"""The one path from a checked cohort and named models to what is found about them."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from riskbook.cohort import Cohort
from riskbook.columns import title
from riskbook.evaluation import likelihood, notes
from riskbook.evaluation.analysis import Analysis
from riskbook.evaluation.censoring import AUTO, INDEPENDENT
from riskbook.evaluation.characteristics import describe
from riskbook.evaluation.comparison import Comparison, naming_the_model
from riskbook.evaluation.displays import Displays
from riskbook.evaluation.findings import Contrast, Findings, Origin
from riskbook.evaluation.groups import columns_of
from riskbook.evaluation.heterogeneity import heterogeneity
from riskbook.evaluation.participants import count_participants, mean_groups
from riskbook.evaluation.plan import Plan
from riskbook.evaluation.pooled import omissions, pool_tables
from riskbook.evaluation.resamplers import RESAMPLERS
from riskbook.evaluation.scores import Pair, Table
from riskbook.evaluation.targets import Horizon, PersonYears, Target
from riskbook.formula.expression import all_columns
from riskbook.formula.parser import parse
from riskbook.inference.resampling import one_blas_thread
from riskbook.io.options import OutcomeOptions
from riskbook.models.protocol import Learner, RiskModel
from riskbook.notes import Note, note, warnings_first


@one_blas_thread()
def evaluate(
    cohort: Cohort,
    models: Mapping[str, RiskModel],
    pairs: Sequence[Pair],
    options: OutcomeOptions,
    plan: Plan,
    target: type[Target] | None = None,
) -> Findings:
    """Evaluate the models, and contrast the `pairs` of them, by each horizon and in each subgroup of the plan.

    The kind of `target` is by default the event by a horizon or, for follow-up with none, its rate over person-years.
    """
    target = target or (PersonYears if options.timed and not plan.horizons else Horizon)
    comparison = Comparison(cohort, models, pairs, plan, target.measures)
    comparison.notes += [*target.check(comparison, options), *cohort.notes]
    learners, fits = _bind(comparison)

    tables, groups, displays = [], [], Displays(comparison, over_person_years=target is not Horizon)
    for analysis in _analyses(comparison, target, learners):
        table: Table = {}
        for resampler in RESAMPLERS:
            resampler(analysis, table)
        table |= likelihood.rows(comparison, analysis.learners, analysis.nested)
        tables.append(table)
        comparison.notes += _identical(analysis) if len(tables) == 1 and target is Horizon else []
        groups.append([each.describe() for each in analysis.held_out.targets])
        displays.add(analysis.held_out, analysis.imputation)

    origins = {name: Origin(m.kind, m.source, m.refits, m.slow) for name, m in models.items()}
    contrasts = [Contrast(*pair, pair in analysis.nested) for pair in pairs]
    counted = mean_groups(groups)
    measures = pool_tables(tables, target.measures, origins, contrasts, counted)
    findings = Findings(
        measures=measures,
        heterogeneity=heterogeneity(measures, counted, analysis.held_out),
        models={name: model.description for name, model in models.items()},
        origins=origins,
        contrasts=contrasts,
        groups=counted,
        tables=displays.tables(),
        curves=displays.curves(),
        deciles=displays.deciles(),
        fits=fits,
        participants=count_participants(cohort, counted),
        characteristics=describe(cohort, predictors(models), max(plan.horizons, default=None)),
        titles=_titles(cohort, plan),
        resampling=comparison.resampling,
        omissions=omissions(tables),
        remarks=[],
        options=options,
        plan=plan,
        fewest_rows=cohort.fewest_rows,
    )
    findings.remarks.extend(warnings_first([*comparison.notes, *notes.on(findings, target.measures)]))
    return findings


def predictors(models: Mapping[str, RiskModel]) -> dict[str, bool]:
    """The columns that any model needs, as in `RiskModel.columns`."""
    return all_columns(*(model.columns for model in models.values()))


def needed_columns(df: pd.DataFrame, models: Mapping[str, RiskModel], plan: Plan) -> dict[str, bool]:
    """The columns in which a gap costs a row. A gap in a `by` column only keeps it out of the subgroups."""
    needs = [columns_of(df, text) for text in (plan.within, plan.folds) if isinstance(text, str)]
    if plan.censoring not in (AUTO, INDEPENDENT):
        needs.append(parse(plan.censoring).columns)
    return all_columns(predictors(models), *needs)


def _bind(comparison: Comparison) -> tuple[dict[str, Sequence[Learner]], dict[str, RiskModel]]:
    """Return each model's learner for each dataset, and the models that the result may keep."""
    cohort, learners, fits = comparison.cohort, {}, {}
    for name, model in comparison.models.items():
        with naming_the_model(name, comparison.models):
            learners[name] = model.bind(cohort, comparison.horizons)
            comparison.notes += model.notes_on(learners[name])
            if (kept := model.summarise(learners[name], cohort)) is not None:
                fits[name] = kept
    return learners, fits


def _analyses(
    comparison: Comparison, target: type[Target], learners: Mapping[str, Sequence[Learner]]
) -> Iterator[Analysis]:
    """One for each imputed dataset; or several, if a model draws some of its own inputs."""
    datasets = comparison.cohort.datasets
    draws = max(
        model.draws_in(comparison.cohort, comparison.horizons) for model in comparison.models.values()
    )
    for imputation, dataset in enumerate(datasets):
        own = {name: each[imputation] for name, each in learners.items()}
        for _ in range(math.ceil(draws / len(datasets))):
            yield Analysis(comparison, target, dataset, own, imputation)


def _identical(analysis: Analysis) -> list[Note]:
    values = {name: prediction.values for name, prediction in analysis.apparent.predictions.items()}
    wording = "The models {of!r} and {against!r} give identical risks, so every difference is 0."
    return [
        note("identical", wording, of=of, against=against)
        for of, against in analysis.comparison.pairs
        if all(map(np.array_equal, values[of], values[against]))
    ]


def _titles(cohort: Cohort, plan: Plan) -> dict[str, str]:
    """The file's words for each column in use, groupings too, unless the user has given others."""
    groupings = (name for text in plan.by for name in columns_of(cohort.rows, text))
    return (
        {name: text for name in groupings if (text := title(cohort.rows, name))} | cohort.titles | plan.label
    )
