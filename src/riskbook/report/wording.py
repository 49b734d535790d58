"""A result in its user's words: the outcome, the times, the models and the groups, each spelt one way."""

from functools import cached_property
from typing import Any

import pandas as pd

from riskbook import columns
from riskbook.evaluation.findings import Contrast, Findings, Group
from riskbook.evaluation.naming import BANDS, USUAL_NAMES, is_band, name_model, name_subgroup
from riskbook.evaluation.scores import DIFFERENCE, EVERYONE
from riskbook.measures.catalogue import MEASURES, PERSON_YEARS
from riskbook.models.units import convert
from riskbook.report.prose import capital, listing

UNNAMED = "the event"
_YEAR = convert(1, "years", "days")
_VAGUE = {
    "event",
    "events",
    "status",
    "outcome",
    "cause",
    "case",
    "result",
    "y",
    "d",
    "evt",
    "fail",
    "failure",
}


class Words:
    """Reads `findings` for the sections of a report, and for its figures."""

    def __init__(self, findings: Findings) -> None:
        self.findings, self.options, self.plan = findings, findings.options, findings.plan
        self.people, self.models = findings.participants, list(findings.models)
        self.horizons = list(dict.fromkeys(group.horizon for group in findings.groups))
        self.last = self.horizons[-1]
        self.timed = self.options.timed
        self.over_person_years = self.timed and self.last is None
        self.catalogue = PERSON_YEARS if self.over_person_years else MEASURES
        self.competing = self.options.competing_code is not None
        self.free = "free of either event" if self.competing else "free of the event"
        self.selected = bool(self.options.where or self.options.landmark)
        self.weighted = self.options.weights is not None
        self.imputed = self.people.imputations > 1
        self.refitted = [name for name, origin in findings.origins.items() if origin.refits]
        self.is_update = any(findings.origins[name].kind == "update" for name in self.refitted)
        self.made_here = findings.has_note("same_people")  # a fixed model, to these people
        self.drawn = findings.has_note("pooled_draws")  # a model imputed its own inputs
        self.enter_late = any(
            g.name == EVERYONE and g.horizon and g.people < self.people.analysed for g in findings.groups
        )
        self.cross_validated = bool(self.refitted and findings.resampling.folds)

    @property
    def averages_splits(self) -> bool:
        """Whether cross-validation split each dataset several times."""
        return isinstance(self.plan.folds, int) and self.findings.resampling.repeats > self.people.imputations

    @property
    def shown_split(self) -> str:
        """Which held-out risks the tables, figures and tests have."""
        if isinstance(self.plan.folds, str):
            return ""
        return ", in one split of each imputation" if self.imputed else ", in one split"

    @cached_property
    def estimators(self) -> list[str]:
        """The models that are fitted here, but not in the bootstrap."""
        return [name for name in self.refitted if self.findings.origins[name].slow]

    @cached_property
    def rows(self) -> list[Any]:
        """The rows of `measures` as named tuples, with None for what does not apply."""
        measures = self.findings.measures
        return list(measures.astype(object).where(pd.notna(measures), None).itertuples(index=False))

    @cached_property
    def _by_key(self) -> dict[tuple, Any]:
        return {(row.measure, subject(row), row.group, row.horizon, row.threshold): row for row in self.rows}

    def row(
        self,
        measure: str,
        about: str | Contrast,
        horizon: float | None,
        group: str = EVERYONE,
        threshold: float | None = None,
    ) -> Any:
        """Return the row of a model or of a difference, or None."""
        key = about if isinstance(about, str) else (about.of, about.against)
        return self._by_key.get((measure, key, group, horizon, threshold))

    def has(self, measure: str) -> bool:
        return any(row.measure == measure for row in self.rows)

    @cached_property
    def discrimination(self) -> str | None:
        """The measure of discrimination that a summary quotes."""
        found = {row.measure for row in self.rows if row.group == EVERYONE and row.horizon == self.last}
        return next((name for name in ("auc", "c_harrell", "c_uno", "c_age") if name in found), None)

    def groups(self, horizon: float | None) -> list[Group]:
        """Everyone, and then the subgroups, by one horizon."""
        return [group for group in self.findings.groups if group.horizon == horizon]

    def title(self, column: str) -> str:
        """A column's label, or else its name."""
        return self.findings.titles.get(column, column)

    def column(self, column: str) -> str:
        """A column's name in quotes, after its label if it has one."""
        return f"“{column}”" if self.title(column) == column else f"{self.title(column)} (“{column}”)"

    def grouping(self, by: str) -> str:
        """What a set of subgroups divides people by."""
        return (
            capital(", and ".join(BANDS[part][0] for part in by.split(", ")))
            if is_band(self.findings, by)
            else self.title(by)
        )

    def group(self, group: Group) -> str:
        if group.by is None:
            return "Everyone"
        name = name_subgroup(self.findings, group)
        return capital(name) if is_band(self.findings, group.by) else name

    def model(self, name: str) -> str:
        """A model within a sentence."""
        return name_model(self.findings, name)

    @cached_property
    def reference(self) -> str:
        """The model that is in every contrast."""
        return next(name for name in self.models if all(name in pair[:2] for pair in self.findings.contrasts))

    def several(self, names: list[str]) -> str:
        """Some models within a sentence."""
        if names == self.models and len(names) > 1:
            return "both models" if len(names) == 2 else f"all {len(names)} models"
        if len(names) > 1 and not USUAL_NAMES.keys() & names:
            return f"the models {listing([f'“{name}”' for name in names])}"
        return listing([self.model(name) for name in names])

    def heading(self, about: str | tuple[str, ...]) -> str:
        """A model, or a difference between two, at the head of a column or a row."""
        if not isinstance(about, str):
            of, against = (USUAL_NAMES.get(name, name) for name in about[:2])
            return f"{capital(of) if about[0] in USUAL_NAMES else of} − {against}"
        if about not in USUAL_NAMES:
            return about
        return "Model" if self.models == ["new"] else f"{capital(USUAL_NAMES[about])} model"

    @cached_property
    def event(self) -> str:
        """What happens to a case: the column's label, or the event's own word, or the column's name."""
        column, code = self.options.event, self.options.event_code
        spelt = "1" if code is None else columns.spell(code).casefold()
        is_word = not any(map(columns.is_number, spelt.split(","))) and spelt not in columns.TRUTH
        if isinstance(code, str) and is_word and column not in self.plan.label:
            return code
        if column in self.findings.titles:
            return self.findings.titles[column]
        plain = spelt in ("1", "yes", "true") and column.replace(" ", "").isalpha() and not self.competing
        return column if plain and column.casefold() not in _VAGUE else UNNAMED

    def outcome(self, horizon: float | None) -> str:
        """The event with its horizon: "death within 10 years"."""
        return self.event if horizon is None else f"{self.event} {self.within(horizon)}"

    def within(self, horizon: float) -> str:
        from_start = self.unit and self.options.entry is None and not self.people.risk_from
        return f"{'within' if from_start else 'by'} {self.time(horizon)}"

    @cached_property
    def in_years(self) -> bool:
        """Whether times are in days, but every horizon is a whole number of years, as 1825 and 1826 are."""
        horizons = [horizon for horizon in self.horizons if horizon is not None]
        return self.options.unit == "days" and bool(horizons) and all(map(_whole_years, horizons))

    @property
    def unit(self) -> str | None:
        """The unit in which times are shown."""
        return (
            "years" if self.in_years else self.options.unit or ("years" if self.over_person_years else None)
        )

    def scaled(self, time: float) -> float:
        """A time in that unit."""
        return (_whole_years(time) or time / _YEAR) if self.in_years else time

    def time(self, time: float) -> str:
        """A time with its unit; without one, as a value of its column."""
        if self.unit is None:
            return f"{self.title(self.options.time or 'time')} = {time:.10g}"
        years = self.in_years and _whole_years(time)
        count, unit = (years, "years") if years else (time, self.options.unit or self.unit)
        return f"{count:.10g} {unit.removesuffix('s') if count == 1 else unit}"


def _whole_years(days: float) -> int:
    """The years that so many days are meant for, with or without leap days; 0 if they are not whole."""
    years = round(days / _YEAR)
    return years if abs(days - years * _YEAR) <= years / 4 + 0.5 else 0


def subject(row: Any) -> str | tuple[str, str]:
    """The model that a row is about, or the two whose difference it is."""
    return (row.of, row.against) if row.model == DIFFERENCE else row.model
