"""What the engine finds, as plain data that holds no one's row."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from riskbook.evaluation.characteristics import Characteristics
from riskbook.evaluation.curves import Curves
from riskbook.evaluation.plan import Plan
from riskbook.evaluation.scores import EVERYONE
from riskbook.io.options import OutcomeOptions
from riskbook.measures.table import ReclassificationTable
from riskbook.notes import Note


class Origin(NamedTuple):
    """Where a model's risks came from. The fields are those of `RiskModel`."""

    kind: str
    source: str | None
    refits: bool
    slow: bool


class Contrast(NamedTuple):
    """A pair of models. A difference is `of` less `against`."""

    of: str
    against: str
    nested: bool


class Group(NamedTuple):
    """Everyone (`all`) or a subgroup (`sex=F`), by one horizon. Counts are of rows, in the first imputation."""

    name: str
    by: str | None
    level: str | None
    horizon: float | None
    people: int
    cases: int
    competing: int = 0
    censored_early: int = 0
    observed_risk: float | None = None  # None over person-years
    person_years: float | None = None
    clusters: int | None = None
    sampling_strata: int | None = None
    design_df: int | None = None  # sampling units less strata
    censoring: str | None = (
        None  # if anyone is censored early or enters late: independent, risk, or a formula
    )
    unadjusted_risk: float | None = None  # the observed risk if censoring were independent, where it is not


class Omission(NamedTuple):
    """A row that has no value, and why: `reason` completes "because ..."."""

    measure: str
    model: str
    group: str
    horizon: float | None
    reason: str


class Resampling(NamedTuple):
    """What was done, over all imputations; 0 for what was not. `failed` replicates are not among those `used`."""

    folds: int = 0
    repeats: int = 0
    used: int = 0
    failed: int = 0
    imputed_in_folds: bool = False


@dataclass(frozen=True)
class Participants:
    """Who was analysed. Counts are of rows, by the last horizon; with imputations they are those of the first."""

    given: int
    missing: dict[str, int]  # by column; a row may have several gaps
    imputed: dict[str, int]
    analysed: int
    cases: int
    competing: int
    censored_early: int
    all_events: int  # over all follow-up
    observed_risk: float | None
    follow_up_quartiles: list[float] | None  # from entry
    entry_quartiles: list[float] | None
    risk_from: float  # risks are those of people who are free of the event at this time
    imputations: int
    rounds: int  # of chained equations, in each imputation that was made here


@dataclass(frozen=True, repr=False, eq=False)
class Findings:
    """The performance of some models in a cohort."""

    measures: pd.DataFrame
    heterogeneity: pd.DataFrame
    models: dict[str, str]
    origins: dict[str, Origin]
    contrasts: list[Contrast]
    groups: list[Group]
    tables: dict[tuple[str, str, float | None], ReclassificationTable]  # by of, against and horizon
    curves: Curves
    deciles: pd.DataFrame | None  # over person-years
    fits: dict[str, Any]  # fitted here or fixed, as `origins` tells
    participants: Participants
    characteristics: Characteristics
    titles: dict[str, str]  # by column, the user's words for it
    resampling: Resampling
    omissions: list[Omission]
    remarks: list[Note]  # the `notes`, as data
    options: OutcomeOptions
    plan: Plan
    fewest_rows: int  # under which a count is withheld
    source: str | None = None  # the name of the cohort's file, and how it was read
    reading: dict[str, str] = field(default_factory=dict)

    @property
    def notes(self) -> list[str]:
        return list(map(str, self.remarks))

    def has_note(self, code: str) -> bool:
        return any(each.code == code for each in self.remarks)

    @property
    def censoring(self) -> dict[float, str]:
        """For each horizon before which anyone is censored, what the whole cohort's censoring weights follow."""
        everyone = (group for group in self.groups if group.name == EVERYONE)
        return {g.horizon: g.censoring for g in everyone if g.horizon and g.censoring}

    @property
    def n(self) -> int:
        return self.participants.analysed

    @property
    def events(self) -> int:
        return self.participants.cases

    @property
    def horizon(self) -> float | list[float] | None:
        """The one horizon, or the list of several."""
        horizons = self.plan.horizons
        return list(horizons) if len(horizons) > 1 else next(iter(horizons), None)

    @property
    def apparent(self) -> bool:
        """Whether some estimates evaluate a model in the people whom it was fitted to."""
        return not self.resampling.folds and any(origin.refits for origin in self.origins.values())

    @property
    def table(self) -> ReclassificationTable | None:
        return next(iter(self.tables.values())) if len(self.tables) == 1 else None
