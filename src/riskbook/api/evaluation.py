"""The one path that `compare` and `validate` share: rows, risks, measures, result."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from riskbook.api import fitting
from riskbook.api.result import Participants, Result
from riskbook.cohort import Cohort, Copy
from riskbook.columns import refuse_rows
from riskbook.errors import InputError, warning
from riskbook.evaluation import notes
from riskbook.evaluation.curves import Curves
from riskbook.evaluation.likelihood import add_likelihood_rows, nested
from riskbook.evaluation.performance import assess
from riskbook.evaluation.plan import Plan, replicates_each
from riskbook.evaluation.rows import mean_table, measures_frame
from riskbook.io.cohort import read_cohort
from riskbook.io.follow_up import OutcomeOptions, read_risk
from riskbook.measures.risk import Risk
from riskbook.measures.table import reclassification_table
from riskbook.models.design import Design
from riskbook.models.fitted import Model
from riskbook.models.foreign import LifelinesModel
from riskbook.models.formula import Formula


@dataclass(frozen=True)
class RiskColumn:
    """Risks that are already in the table."""

    name: str

    @property
    def columns(self) -> dict[str, bool]:
        return {self.name: False}

    def predict_risk(self, df: pd.DataFrame, horizon: float | None) -> np.ndarray:
        return read_risk(df, self.name)


Fixed = RiskColumn | Model | LifelinesModel


def fixed_model(model: Any) -> Model | LifelinesModel:
    return model if isinstance(model, Model) else LifelinesModel(model)


def evaluate(
    df: pd.DataFrame,
    formulas: Mapping[str, Formula],
    fixed: Mapping[str, Fixed],
    options: OutcomeOptions,
    plan: Plan,
) -> Result:
    """Judge models, which are either all `formulas` to fit or all `fixed`."""
    options.require_horizon()
    used: dict[str, bool] = {}
    for source in (*formulas.values(), *fixed.values()):
        used |= {name: labels and used.get(name, True) for name, labels in source.columns.items()}
    _check_units(fixed, options)
    cohort = read_cohort(df, options, used)

    designs = {name: Design.learn(formula, cohort.rows) for name, formula in formulas.items()}
    if designs and designs["old"].within(designs["new"]) and designs["new"].within(designs["old"]):
        designs["new"] = designs["old"]  # another order of terms would differ by rounding, and so move people
    regressions = {name: fitting.regressions(design, cohort, options) for name, design in designs.items()}

    share = replace(plan, bootstrap=replicates_each(plan.bootstrap, len(cohort.copies)))
    judged, performances = [], []
    for number, copy in enumerate(cohort.copies):
        fitted = {name: each[number] for name, each in regressions.items()}
        risks = {name: Risk(model.risk(model.fit)) for name, model in fitted.items()}
        risks |= {name: _predict(source, copy, options) for name, source in fixed.items()}
        performances.append(assess(copy, risks, fitted, share, number))
        if fitted:
            add_likelihood_rows(performances[-1], fitted, designs)
        judged.append((copy, risks))

    is_nested = bool(designs and nested(designs))
    measures = measures_frame(performances, bool(designs), is_nested)
    table = None
    if plan.cuts:
        table = mean_table(
            [reclassification_table(c.outcome, r["old"], r["new"], plan.cuts) for c, r in judged]
        )
    return Result(
        measures=measures,
        table=table,
        curves=Curves([(copy.outcome, risks) for copy, risks in judged], plan),
        notes=notes.warnings_first(
            [
                *notes.on_risks(judged[0][1], measures),
                *_on_models(fixed, cohort),
                *cohort.notes,
                *notes.on_design(cohort.copies[0], options, bool(designs)),
                *notes.on_method(options, bool(designs), is_nested, share.bootstrap * len(cohort.copies)),
                *notes.on_gaps(performances, measures, share.bootstrap),
                *(notes.on_table(table, measures) if table else ()),
            ]
        ),
        participants=Participants.of(cohort),
        models={name: formula.text for name, formula in formulas.items()}
        | {name: f"column {s.name}" if isinstance(s, RiskColumn) else s.formula for name, s in fixed.items()},
        fits={
            name: fitting.summarise(designs[name], each, cohort, options)
            for name, each in regressions.items()
        },
        options=options,
        plan=plan,
    )


def _check_units(fixed: Mapping[str, Fixed], options: OutcomeOptions) -> None:
    for model in fixed.values():
        if isinstance(model, Model) and options.unit and model.time_unit not in (None, options.unit):
            raise InputError(
                f"The model counts time in {model.time_unit}, but this follow-up is in {options.unit}. "
                f"Give --time-unit {model.time_unit}, and the horizon in {model.time_unit}."
            )


def _predict(source: Fixed, copy: Copy, options: OutcomeOptions) -> Risk:
    timeless = isinstance(source, Model) and source.kind == "logistic"
    risk = np.asarray(source.predict_risk(copy.rows, None if timeless else options.horizon))
    refuse_rows(copy.rows, np.isnan(risk), "The model gives no risk for some rows. Check their predictors")
    return Risk(risk.take(copy.order))


def _on_models(fixed: Mapping[str, Fixed], cohort: Cohort) -> Iterator[str]:
    """Warn of a fitted model that does not suit this cohort."""
    outcome = cohort.copies[0].outcome
    for name, model in fixed.items():
        if isinstance(model, RiskColumn):
            continue
        which = f"The {name} model" if len(fixed) == 2 else "The model"
        if (model.n, model.events) == (cohort.n, outcome.timeline.event.sum()):
            yield warning(
                f"{which} seems to have been fitted to these very people, so its results are optimistic and its "
                "intervals too narrow. Give compare the formulas, and it will refit them in the bootstrap."
            )
        if model.has_competing != outcome.timeline.has_competing:
            yield warning(
                f"{which} {'allows for' if model.has_competing else 'ignores'} competing events, but this outcome "
                f"{'has none' if model.has_competing else 'has them'}: predicted and observed risk differ in meaning."
            )
        if isinstance(model, Model) and model.kind == "logistic" and not outcome.is_binary:
            yield f"{which} is logistic; its risks were taken as risks by the horizon."
