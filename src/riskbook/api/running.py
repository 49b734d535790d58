"""What `compare`, `validate` and `update` share: read the models and the cohort, and run the engine."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskbook.api.keywords import DATA_OPTIONS, among
from riskbook.api.result import Result
from riskbook.api.warning import warn
from riskbook.cohort import Cohort
from riskbook.columns import column, fold
from riskbook.errors import InputError, option
from riskbook.evaluation.censoring import AUTO, INDEPENDENT
from riskbook.evaluation.comparison import naming_the_model
from riskbook.evaluation.engine import evaluate, needed_columns
from riskbook.evaluation.groups import columns_of
from riskbook.evaluation.plan import Plan, make_plan
from riskbook.evaluation.scores import Pair
from riskbook.evaluation.targets import Target
from riskbook.formula.expression import all_columns
from riskbook.io.intake import outcome_options, read_cohort
from riskbook.io.missing import declare_missing
from riskbook.io.model_choice import ModelChoice, read_model
from riskbook.io.options import OutcomeOptions
from riskbook.io.reading import as_frame
from riskbook.measures.catalogue import MEASURES, PERSON_YEARS
from riskbook.models.given import Given
from riskbook.models.protocol import RiskModel
from riskbook.models.screening import Screening

Risks = str | Sequence[str] | ArrayLike  # a column, one for each horizon, or the values themselves


def run(
    df: Any,
    choices: Mapping[str, ModelChoice],
    keywords: Mapping[str, Any],
    pairs: Sequence[Pair] | None = None,
    target: type[Target] | None = None,
) -> Result:
    """Evaluate the named models. Without `pairs`, each is contrasted with the first."""
    options = outcome_options(among(keywords, DATA_OPTIONS))
    plan = make_plan(**keywords)
    df = as_frame(df)
    declared = declare_missing(df, options.missing)
    models = {
        name: read_model(choice, options.ties, plan.seed).suited_to(declared)
        for name, choice in choices.items()
    }
    _check_design(options, plan, by_rates=all(model.kind == "rates" for model in models.values()))
    for name in plan.label.keys() - models.keys():
        column(df, name)
    if plan.external and all(model.refits for model in models.values()):
        raise InputError(
            f"{option.external:True} vouches for a fixed model, but every model here is fitted to these people."
        )
    cohort = cohort_for(df, models, options, plan)
    first, *others = models
    pairs = [(name, first) for name in others] if pairs is None else pairs
    findings = evaluate(cohort, models, pairs, options, plan, target)
    warn(findings.remarks)
    return Result(**vars(findings))


def cohort_for(
    df: pd.DataFrame, models: Mapping[str, RiskModel], options: OutcomeOptions, plan: Plan
) -> Cohort:
    """The people to whom every one of the models gives a risk."""
    every = models.values()
    ranges = [] if plan.extrapolate else [each for model in every for each in model.stated_ranges.items()]
    imputed = [model.imputed_columns for model in every if options.impute]
    needed = all_columns(needed_columns(df, models, plan), *imputed)
    groupings = (columns_of(df, text) for text in plan.by)
    optional = all_columns(*(model.optional_columns for model in every), *groupings)

    def screen(rows: pd.DataFrame) -> Screening:
        found = []
        for name, model in models.items():
            with naming_the_model(name, models):
                found.append(model.screen(rows, plan.waived))
        return Screening.of_all(found)

    return read_cohort(df, options, needed, plan.seed, ranges, optional, screen)


def with_risks(df: Any, risks: Risks, keyword: str) -> tuple[pd.DataFrame, Given]:
    """Return the table and the model for `risk=`. Values become columns; a Series is matched by its index."""
    df = as_frame(df)
    if isinstance(risks, str):
        return df, Given("risk", (risks,) if risks in df.columns else tuple(map(str.strip, risks.split(","))))
    if isinstance(risks, list | tuple) and risks and all(isinstance(name, str) for name in risks):
        return df, Given("risk", tuple(risks))
    if isinstance(risks, pd.Series | pd.DataFrame) and not risks.index.equals(df.index):
        if not (risks.index.is_unique and df.index.is_unique and df.index.isin(risks.index).all()):
            raise InputError(
                f"The index of {keyword}= does not match the table's. Align them, "
                "or give .to_numpy() to pair by position."
            )
        risks = risks.reindex(df.index)
    values = np.asarray(risks)
    if values.ndim not in (1, 2) or len(values) != len(df):
        raise InputError(f"{keyword}= has shape {values.shape}. Give a column's name, or {len(df):,} risks.")
    by_horizon = values.reshape(len(df), -1).T
    taken, stem = set(map(fold, df.columns)), keyword
    while any(name.startswith(fold(stem)) for name in taken):
        stem += "'"
    names = tuple(f"{stem} {at + 1}" if len(by_horizon) > 1 else stem for at in range(len(by_horizon)))
    added = df.copy(deep=False)
    for name, each in zip(names, by_horizon, strict=True):
        added[name] = each
    return added, Given("risk", names)


def _check_design(options: OutcomeOptions, plan: Plan, by_rates: bool) -> None:
    """Refuse options that mean nothing together."""
    known = MEASURES | PERSON_YEARS
    if unknown := [name for name in plan.measures if name not in known]:
        raise InputError(f"{option.measures} names {unknown[0]!r}, which is not one of {', '.join(known)}.")
    modelled = plan.censoring not in (AUTO, INDEPENDENT)
    if not options.timed:
        for named, given in ((option.horizon, plan.horizons), (option.censoring, modelled)):
            if given:
                raise InputError(f"{named} applies only to follow-up, given with {option.time}.")
    elif not plan.horizons and not by_rates:
        raise InputError(
            f"Give {option.horizon}, the time by which risk is predicted, in the unit of {options.time_source}."
        )
    if (plan.ages or plan.periods) and (plan.horizons or not options.timed):
        raise InputError(
            f"{option.ages} and {option.periods} divide person-years, "
            f"so they need {option.time} and no {option.horizon}."
        )
    if modelled and not plan.horizons:
        raise InputError(
            f"{option.censoring} sets censoring weights, which exist only with {option.horizon}."
        )
