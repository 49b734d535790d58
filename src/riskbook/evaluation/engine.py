"""The one path from a checked cohort and named models to what is found about them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from riskbook.arrays import Ints
from riskbook.cohort import Cohort
from riskbook.columns import title
from riskbook.errors import InputError
from riskbook.evaluation import censoring, notes
from riskbook.evaluation.assessment import Assessment, ByHorizon
from riskbook.evaluation.characteristics import describe
from riskbook.evaluation.findings import Contrast, Findings, Omission, Origin
from riskbook.evaluation.groups import Subgroup, columns_of, read_groups, subgroups
from riskbook.evaluation.participants import count_participants
from riskbook.evaluation.plan import Plan
from riskbook.evaluation.rows import mean_table, measures_frame
from riskbook.evaluation.scores import Pair
from riskbook.io.options import OutcomeOptions
from riskbook.measures.catalogue import MEASURES, PERSON_YEARS
from riskbook.models.candidate import Candidate
from riskbook.models.expression import all_columns
from riskbook.models.formula import parse


def predictors(models: Mapping[str, Candidate]) -> dict[str, bool]:
    """The columns that any model needs, as in `Candidate.columns`."""
    return all_columns(*(model.columns for model in models.values()))


def needed_columns(df: pd.DataFrame, models: Mapping[str, Candidate], plan: Plan) -> dict[str, bool]:
    """The columns in which a gap costs a row. A gap in a `--by` column only keeps it out of the subgroups."""
    needs = [columns_of(df, text) for text in (plan.within, plan.folds) if isinstance(text, str)]
    if plan.censoring not in (censoring.AUTO, censoring.INDEPENDENT):
        needs.append(parse(plan.censoring).columns)
    return all_columns(predictors(models), *needs)


def evaluate(
    cohort: Cohort,
    models: Mapping[str, Candidate],
    pairs: Sequence[Pair],
    options: OutcomeOptions,
    plan: Plan,
) -> Findings:
    """Judge the models, and contrast the `pairs` of them, by each horizon and in each group of the plan."""
    if plan.measures and (unknown := [name for name in plan.measures if name not in MEASURES | PERSON_YEARS]):
        raise InputError(
            f"measures= names {unknown[0]!r}, which is not one of {', '.join(MEASURES | PERSON_YEARS)}."
        )
    groupings, said = zip(*(subgroups(copy, plan.by) for copy in cohort.copies), strict=True)
    within = (
        [read_groups(c, plan.within, "--within").codes.astype(np.int64) for c in cohort.copies]
        if plan.within
        else None
    )
    if options.timed and not plan.horizons:
        declared, found = PERSON_YEARS, _by_person_years(cohort, models, pairs, groupings, within, plan)
    else:
        declared, found = MEASURES, ByHorizon(cohort, models, pairs, options, plan).assess(groupings, within)

    origins = {name: Origin(m.kind, m.source, m.refits, m.slow) for name, m in models.items()}
    contrasts = [Contrast(*pair, pair in found.nested) for pair in pairs]
    undefined = {key: reason for each in found.scores for key, reason in each.undefined.items()}
    findings = Findings(
        measures=measures_frame(found.scores, declared, origins, contrasts, found.groups),
        models={name: model.description for name, model in models.items()},
        origins=origins,
        contrasts=contrasts,
        groups=found.groups,
        tables={key: mean_table(tables) for key, tables in found.tables.items()},
        curves=found.curves,
        deciles=found.deciles,
        fits=found.fits,
        participants=count_participants(cohort, found.groups),
        characteristics=describe(cohort, predictors(models), max(plan.horizons, default=None)),
        titles=_titles(cohort, plan),
        censoring=found.censoring,
        resampling=found.resampling,
        omissions=list(
            dict.fromkeys(
                Omission(k.measure, k.model, k.group, k.horizon, why) for k, why in undefined.items()
            )
        ),
        notes=[],
        options=options,
        plan=plan,
    )
    failures = [reason for each in found.scores for reason in each.failures]
    findings.notes.extend(
        notes.in_order([*found.notes, *cohort.notes, *said[0], *notes.on(findings, declared, failures)])
    )
    return findings


def _titles(cohort: Cohort, plan: Plan) -> dict[str, str]:
    """The file's words for each column in use, groupings too, unless the user has given others."""
    groupings = (name for text in plan.by for name in columns_of(cohort.rows, text))
    return (
        {name: text for name in groupings if (text := title(cohort.rows, name))} | cohort.titles | plan.label
    )


def _by_person_years(
    cohort: Cohort,
    models: Mapping[str, Candidate],
    pairs: Sequence[Pair],
    groupings: Sequence[list[Subgroup]],
    within: list[Ints] | None,
    plan: Plan,
) -> Assessment:
    from riskbook.evaluation import over_person_years

    said = over_person_years.check(cohort, models, plan, plan.waived)
    scores, groups, deciles = over_person_years.assess(cohort, models, pairs, groupings, plan, within)
    fits = {name: kept for name, model in models.items() if (kept := model.summarise([], cohort))}
    return Assessment(scores, groups, said, fits=fits, deciles=deciles)
