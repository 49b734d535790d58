"""The data of the whole cohort's tables and figures, from the held-out predictions and averaged over imputations."""

from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np
import pandas as pd

from riskbook.evaluation.comparison import Comparison
from riskbook.evaluation.curves import Curves, Tracer
from riskbook.evaluation.sample import Sample
from riskbook.evaluation.scores import EVERYONE
from riskbook.evaluation.targets import Target
from riskbook.measures.person_years import FEWEST_FOR_DECILES, deciles
from riskbook.measures.table import ReclassificationTable, reclassification_table

TableKey = tuple[str, str, float | None]  # of, against and horizon


class Displays:
    """By a horizon, curves and reclassification tables; over person-years, observed and expected cases by decile."""

    def __init__(self, comparison: Comparison, over_person_years: bool) -> None:
        self._comparison, self._over_person_years = comparison, over_person_years
        self._tracer = Tracer(comparison.plan, len(comparison.cohort.datasets))
        self._tables: dict[TableKey, list[ReclassificationTable]] = {}
        self._deciles: dict[str, list[pd.DataFrame]] = {}

    def add(self, sample: Sample, imputation: int) -> None:
        for target in (target for target in sample.targets if target.subgroup.name == EVERYONE):
            if self._over_person_years:
                self._add_deciles(sample, target)
            else:
                self._add_risks(sample, target, imputation)

    def curves(self) -> Curves:
        return self._tracer.curves()

    def tables(self) -> dict[TableKey, ReclassificationTable]:
        return {key: _mean_table(tables) for key, tables in self._tables.items()}

    def deciles(self) -> pd.DataFrame | None:
        if not self._over_person_years:
            return None
        if not self._deciles:
            return pd.DataFrame(columns=["model", "decile", "person_years", "observed", "expected"])
        means = {
            name: pd.concat(each).groupby("decile").sum() / len(each) for name, each in self._deciles.items()
        }
        return pd.concat(means, names=["model"]).reset_index()

    def _add_risks(self, sample: Sample, target: Target, imputation: int) -> None:
        models, cuts = self._comparison.models, self._comparison.plan.cuts
        selected = {name: target.select(prediction) for name, prediction in sample.predictions.items()}
        risks = {name: each.risks for name, each in selected.items() if not models[name].ranks_only}
        ranks = {name: each.ranks for name, each in selected.items()}
        self._tracer.trace(target.outcome, target.horizon, risks, ranks, imputation)
        for of, against in self._comparison.pairs:
            if cuts and {of, against} <= risks.keys():
                table = reclassification_table(target.outcome, risks[against], risks[of], cuts)
                self._tables.setdefault((of, against, target.horizon), []).append(table)

    def _add_deciles(self, sample: Sample, target: Target) -> None:
        if len(target.outcome) < FEWEST_FOR_DECILES or self._comparison.plan.measures == ("c_age",):
            return
        for name, prediction in sample.predictions.items():
            hazards = target.select(prediction)
            self._deciles.setdefault(name, []).append(
                deciles(target.outcome, hazards.expected, hazards.initial_rate)
            )


def _mean_table(tables: Sequence[ReclassificationTable]) -> ReclassificationTable:
    """Average the imputations' tables; a cell's risks are weighted by its people in each."""
    if len(tables) == 1:
        return tables[0]
    stacked = {f.name: np.array([getattr(table, f.name) for table in tables]) for f in fields(tables[0])}
    people = stacked["persons"]
    with np.errstate(invalid="ignore"):
        risks = {
            name: np.nansum(stacked[name] * people, axis=0) / people.sum(axis=0)
            for name in ("observed", "mean_old", "mean_new")
        }
    counts = {name: stacked[name].mean(axis=0) for name in ("persons", "cases", "controls")}
    return replace(tables[0], **counts, **risks, carried=stacked["carried"].max(axis=0))
