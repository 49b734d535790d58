"""A result in its user's words: the outcome, the times, the models and the groups, each spelt one way."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import pandas as pd

from riskbook import columns
from riskbook.errors import InputError
from riskbook.evaluation.findings import Findings, Group
from riskbook.evaluation.naming import BANDS, USUAL_NAMES, is_band, name_model
from riskbook.evaluation.scores import DIFFERENCE, EVERYONE
from riskbook.measures.catalogue import MEASURES, PERSON_YEARS
from riskbook.models.units import convert
from riskbook.report.digits import unit
from riskbook.report.prose import capital, grouped, listing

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
        shared = Counter(findings.titles.values())  # a label that two columns have would merge their rows
        self.titles = {
            c: text if shared[text] == 1 else f"{text} ({c})" for c, text in findings.titles.items()
        }
        self.horizons = list(dict.fromkeys(group.horizon for group in findings.groups))
        self.times = [horizon for horizon in self.horizons if horizon is not None]
        self.last = self.horizons[-1]
        self.everyone, *self.subgroups = self.groups(self.last)
        self.rows, self.heterogeneity = _records(findings.measures), _records(findings.heterogeneity)
        self.overall = [row for row in self.rows if (row.group, row.horizon) == (EVERYONE, self.last)]
        self._by_key = {(r.measure, r.subject, r.group, r.horizon, r.threshold): r for r in self.rows}
        self.has_intervals = any(row.lower is not None for row in self.rows)
        self.timed = self.options.timed
        self.over_person_years = self.timed and self.last is None
        self.catalogue = PERSON_YEARS if self.over_person_years else MEASURES
        self.competing = self.options.competing_code is not None
        self.free = "free of either event" if self.competing else "free of the event"
        self.method = "Aalen–Johansen" if self.competing else "Kaplan–Meier"
        self.left_out = self.people.given - self.people.analysed
        self.weighted = self.options.weights is not None
        self.imputed = self.people.imputations > 1
        self.refitted = [name for name, origin in findings.origins.items() if origin.refits]
        self.fixed = [name for name in self.models if name not in self.refitted]
        self.estimators = [name for name in self.refitted if findings.origins[name].slow]  # not bootstrapped
        self.is_update = any(findings.origins[name].kind == "update" for name in self.refitted)
        self.made_here = findings.has_note("same_people")  # a fixed model, to these people
        self.drawn = findings.has_note("pooled_draws")  # a model imputed its own inputs
        self.enter_late = any(
            g.name == EVERYONE and g.horizon and g.people < self.people.analysed for g in findings.groups
        )
        self.cross_validated = bool(self.refitted and findings.resampling.folds)
        # With each term left out in turn, a report is about the full model, and the others only measure its terms.
        self.each_term = len(findings.contrasts) > 1 and len({pair.of for pair in findings.contrasts}) == 1
        self.featured = self.models[:1] if self.each_term else self.models
        self.pairs = [] if self.each_term else findings.contrasts
        self.subjects = [*self.featured, *(pair[:2] for pair in self.pairs)]
        self.internal_external = self.cross_validated and self.plan.folds in self.plan.by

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
    def measures(self) -> list[str]:
        """Those that a report shows, in the catalogue's order. It has one version of each, unless more were chosen."""
        found = {row.measure for row in self.rows}
        seconds = {name for name, measure in self.catalogue.items() if measure.topic == "paper"}
        if "nri" in found:
            seconds.add("nri_km")
        return [name for name in self.catalogue if name in found - seconds.difference(self.plan.measures)]

    @cached_property
    def leading(self) -> list[str]:
        """The measures by which subgroups and horizons are compared."""
        return self.having(self.discrimination, "oe_ratio", "calibration_slope")

    def label(self, measure: str) -> str:
        """A measure at the head of a row, a column or an axis, with its unit."""
        label = self.catalogue[measure].label
        return f"{label} (df)" if label.endswith("χ²") else label + unit(measure)[-1]

    def is_apparent(self, row: Any) -> bool:
        """Whether a row evaluates a model in the people that it was fitted to."""
        return any(
            not self.cross_validated if name in self.refitted else self.made_here
            for name in {row.model, row.of, row.against} & set(self.models)
        )

    def row(
        self,
        measure: str,
        about: str | tuple,
        horizon: float | None,
        group: str = EVERYONE,
        threshold: float | None = None,
    ) -> Any:
        """Return the row of a model or of a difference, or None."""
        key = about if isinstance(about, str) else about[:2]
        return self._by_key.get((measure, key, group, horizon, threshold))

    def has(self, measure: str) -> bool:
        return measure in self.measures

    def check(self, measures: Iterable[str]) -> None:
        """Refuse a name that is no measure's."""
        if unknown := [name for name in measures if name not in self.catalogue]:
            known = ", ".join(self.catalogue)
            raise InputError(f"There is no measure {unknown[0]!r}. The measures are {known}.")

    def having(self, *measures: str | None) -> list[str]:
        """Those of some measures that the report shows, each once."""
        return [name for name in dict.fromkeys(measures) if name and self.has(name)]

    def rows_of(self, measure: str, about: Iterable[Any]) -> dict[Any, Any]:
        """Everyone's rows by the last horizon, for those of some models or contrasts that have one."""
        return {each: row for each in about if (row := self.row(measure, each, self.last))}

    @cached_property
    def discrimination(self) -> str | None:
        """The measure of discrimination that a summary quotes."""
        found = {row.measure for row in self.overall}
        return next((name for name in ("auc", "c_harrell", "c_uno", "c_age") if name in found), None)

    def groups(self, horizon: float | None) -> list[Group]:
        """Everyone, and then the subgroups, by one horizon."""
        return [group for group in self.findings.groups if group.horizon == horizon]

    def title(self, column: str) -> str:
        """A column's label, or else its name."""
        return self.titles.get(column, column)

    def column(self, column: str) -> str:
        """A column's name in quotes, after its label if it has one."""
        return f"“{column}”" if self.title(column) == column else f"{self.title(column)} (“{column}”)"

    def grouping(self, by: str) -> str:
        """What a set of subgroups divides people by."""
        if is_band(self.findings, by):
            return capital(", and ".join(BANDS[part][0] for part in by.split(", ")))
        return self.titles.get(by, ":".join(map(self.title, by.split(":"))))

    def groupings(self, horizon: float | None) -> dict[str, list[Group]]:
        return grouped(self.groups(horizon)[1:], lambda group: group.by or "")

    def model(self, name: str) -> str:
        """A model within a sentence."""
        is_full = self.each_term and name in self.featured
        return "the full model" if is_full else name_model(self.findings, name)

    def short(self, name: str) -> str:
        """The same in a list of several."""
        return self.model(name) if name in USUAL_NAMES or self.each_term else f"“{name}”"

    @cached_property
    def reference(self) -> str:
        """The model that is in every contrast."""
        return next(name for name in self.models if all(name in pair[:2] for pair in self.findings.contrasts))

    def several(self, names: list[str]) -> str:
        """Some models within a sentence."""
        if names == self.models and len(names) > 1:
            return "both models" if len(names) == 2 else f"all {len(names)} models"
        if len(names) > 1 and not USUAL_NAMES.keys() & names:
            return f"the models {listing(f'“{name}”' for name in names)}"
        return listing(map(self.model, names))

    def heading(self, about: str | tuple[str, ...]) -> str:
        """A model, or a difference between two, at the head of a column or a row."""
        if not isinstance(about, str):
            of, against = (USUAL_NAMES.get(name, name) for name in about[:2])
            return f"{capital(of) if about[0] in USUAL_NAMES else of} − {against}"
        if about not in USUAL_NAMES:
            return "Full model" if self.each_term and about in self.featured else about
        return "Model" if self.models == ["new"] else f"{capital(USUAL_NAMES[about])} model"

    @cached_property
    def event(self) -> str:
        """What happens to a case: the column's label, or the event's own word, or the column's name."""
        column, code = self.options.event, self.options.event_code
        spelt = "1" if code is None else columns.spell(code).casefold()
        is_word = not any(map(columns.is_number, spelt.split(","))) and spelt not in columns.TRUTH
        if isinstance(code, str) and is_word and column not in self.plan.label:
            return code
        if column in self.titles:
            return self.titles[column]
        plain = spelt in ("1", "yes", "true") and column.replace(" ", "").isalpha() and not self.competing
        return column if plain and column.casefold() not in _VAGUE else UNNAMED

    def outcome(self, horizon: float | None) -> str:
        """The event with its horizon: "death within 10 years"."""
        return self.event if horizon is None else f"{self.event} {self.within(horizon)}"

    def within(self, *horizons: float) -> str:
        from_start = self.unit and self.options.entry is None and not self.people.risk_from
        return listing(f"{'within' if from_start else 'by'} {self.time(horizon)}" for horizon in horizons)

    @cached_property
    def in_years(self) -> bool:
        """Whether times are in days, but every horizon is a whole number of years, as 1825 and 1826 are."""
        return self.options.unit == "days" and bool(self.times) and all(map(_whole_years, self.times))

    @property
    def unit(self) -> str | None:
        """The unit in which times are shown."""
        given = self.options.unit
        return "years" if self.in_years or (self.over_person_years and not given) else given

    def scaled(self, time: float) -> float:
        """A time in that unit."""
        return (_whole_years(time) or time / _YEAR) if self.in_years else time

    def time(self, time: float) -> str:
        """A time with its unit; without one, as a value of its column, but not of a whole expression."""
        if self.unit is None:
            name = self.title(self.options.time or "time")
            return f"time {time:.10g}" if re.search("[+*/,]| - ", name) else f"{name} = {time:.10g}"
        years = self.in_years and _whole_years(time)
        count, unit = (years, "years") if years else (time, self.options.unit or self.unit)
        return f"{count:.10g} {unit.removesuffix('s') if count == 1 else unit}"


def by_horizon(curve: pd.DataFrame, horizon: float | None) -> pd.DataFrame:
    return curve if horizon is None else curve[curve["horizon"] == horizon]


def _records(table: pd.DataFrame) -> list[Any]:
    """A table's rows as named tuples, with None for what does not apply.

    A row's `subject` is the model that it is about, or the two whose difference it is.
    """
    pairs = zip(table["model"], table["of"], table["against"], strict=True)
    subjects = [(of, against) if model == DIFFERENCE else model for model, of, against in pairs]
    known = table.astype(object).where(pd.notna(table), None)
    return list(known.assign(subject=pd.Series(subjects, table.index, object)).itertuples(index=False))


def _whole_years(days: float) -> int:
    """The years that so many days are meant for, with or without leap days; 0 if they are not whole."""
    years = round(days / _YEAR)
    return years if abs(days - years * _YEAR) <= years / 4 + 0.5 else 0
