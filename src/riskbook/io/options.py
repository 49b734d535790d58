"""The options that say how a table records the outcome. Checking them needs no data and no pandas."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from riskbook.errors import InputError, option
from riskbook.models.units import standard_unit
from riskbook.options import REQUIRED, declare

Code = str | float | bool
Codes = Code | Sequence[Code]
MissingCodes = Mapping[str, Codes] | Sequence[str] | str

MOST_IMPUTATIONS = 200
FEWEST_CLUSTERS = 10
TIME_UNITS = ("hours", "days", "months", "years")


@dataclass(frozen=True)
class OutcomeOptions:
    """The options of `compare`, `validate`, `fit` and `update` that describe the data."""

    # fmt: off
    event: str = declare(
        "COL", "The column that says who had the event. Unless it is 0/1, yes/no or true/false, name the event's code.",
        default=REQUIRED)
    time: str | None = declare(
        "COL", "The length of follow-up: a column, or an expression such as age_out - age_in. With neither this nor "
        "dates, the outcome is binary.")
    event_code: Codes | None = declare("V,V", "The values that mark the event.", typed=list[str])
    competing_code: Codes | None = declare(
        "V,V", 'The values that mark a competing event; "other" for every value that is not named.', typed=list[str])
    censor_code: Codes | None = declare(
        "V,V", 'The values that mark censoring, if there are several; "blank" for a blank.', typed=list[str])
    weights: str | None = declare("COL", "Sampling weights: the inverse of each person's chance of being sampled.")
    entry: str | None = declare("COL", "The time of delayed entry, on the scale of follow-up.")
    strata: str | None = declare("COL", "Groups that each have their own baseline hazard in a Cox model.")
    cluster: str | None = declare(
        "COL", "Rows that belong together, such as a family, a hospital or one person's visits. They go whole into "
        "folds and resamples, and standard errors allow for them.")
    sampling_strata: str | None = declare(
        "COL", "The strata within which a survey or a case-cohort study drew its sample. Resamples stay within "
        "them, and standard errors allow for them.")
    ties: str = declare("efron|breslow", 'How a Cox model treats tied times: "efron" or "breslow".', default="efron")
    imputation: str | None = declare("COL", "The column that numbers stacked imputations, which are then pooled.")
    id: str | None = declare(
        "COL", 'The column that identifies people, if its name does not show that; or "none" if every row is a '
        "different person.")
    start: str | None = declare("COL", "The date on which follow-up starts, where its length is not given.")
    end: str | None = declare("COL", "The date of the event or of last contact.")
    date_format: str | None = declare(
        "FORMAT", 'The format of those dates, such as %d/%m/%Y; or "excel", "sas" or "stata" for counts of days.')
    time_zone: str | None = declare(
        "ZONE", "Where dates that are stored as instants were recorded, such as Europe/Berlin. It decides their day.")
    time_unit: str | None = declare(
        "hours|days|months|years", "The unit of follow-up and of the horizons: hours, days, months or years. Between "
        "dates the default is years.")
    missing: MissingCodes | None = declare(
        "COL=V,V", 'Values that mean missing, such as "age=99,-9"; * is every column. The value "blank" vouches for a '
        "column that is refused for its gaps, or for what looks like such a code.", typed=list[str])
    where: str | Sequence[str] | None = declare(
        "CONDITION", """Keep only the rows that meet a condition, such as 'PARAMCD == "OS"'.""", typed=list[str])
    censor_at: float | None = declare("T", "Cut follow-up at this time: later events count as censored.", typed=float)
    landmark: float | None = declare(
        "T", "Let risks run from this time, for those who are still free of the event then.", typed=float)
    impute: int | None = declare("N", "Fill gaps in the predictors so many times, and pool the results.", typed=int)
    # fmt: on

    def __post_init__(self) -> None:
        if self.ties not in ("efron", "breslow"):
            raise InputError(f"{option.ties} must be efron or breslow, not {self.ties!r}.")
        object.__setattr__(self, "time_unit", standard_unit(self.time_unit))
        if self.time_unit not in (None, *TIME_UNITS):
            raise InputError(
                f"{option.time_unit} must be hours, days, months or years, not {self.time_unit!r}."
            )
        self._check_window()
        self._check_impute()
        if (self.start is None) != (self.end is None):
            raise InputError(f"Follow-up from dates needs both {option.start} and {option.end}.")
        if self.time is not None and self.start is not None:
            raise InputError(
                f"Give follow-up either as {option.time} or as the dates {option.start} and {option.end}, not both."
            )
        if self.time == self.event:
            raise InputError(
                f"{option.time} and {option.event} both name column {self.event!r}. They must differ."
            )
        if self.start is None:
            self._refuse_given(
                ("date_format", "time_zone"), f"dates, given with {option.start} and {option.end}"
            )
        if not self.timed:
            timed = ("competing_code", "entry", "strata", "time_unit", "censor_at", "landmark")
            self._refuse_given(timed, f"follow-up, given with {option.time}")

    @property
    def timed(self) -> bool:
        """Whether the outcome is a time to an event, and not binary."""
        return self.time is not None or self.start is not None

    @property
    def conditions(self) -> list[str]:
        if self.where is None:
            return []
        given: Sequence[Any] = self.where if isinstance(self.where, list | tuple) else [self.where]
        if not all(isinstance(each, str) for each in given):
            raise InputError(f'{option.where} must be a condition in text, such as "age >= 50".')
        return list(given)

    @property
    def unit(self) -> str | None:
        """The unit of follow-up, if it was stated or comes from dates."""
        return self.time_unit or (None if self.start is None else "years")

    @property
    def time_source(self) -> str:
        """Where follow-up comes from, for a message."""
        if self.start is None:
            return f"column {self.time!r}"
        return f"{self.unit} from {self.start!r} to {self.end!r}"

    def _check_window(self) -> None:
        for named, value in ((option.censor_at, self.censor_at), (option.landmark, self.landmark)):
            if value is not None and not (isinstance(value, Real) and 0 < value < math.inf):
                raise InputError(f"{named} must be a positive number, not {value!r}.")
        if (self.landmark or 0) >= (self.censor_at or math.inf):
            raise InputError(
                f"{option.landmark:{self.landmark:g}} must come before {option.censor_at:{self.censor_at:g}}."
            )

    def _check_impute(self) -> None:
        if not self.impute:
            return
        if not (isinstance(self.impute, Integral) and 2 <= self.impute <= MOST_IMPUTATIONS):
            raise InputError(
                f"{option.impute} must be a whole number from 2 to {MOST_IMPUTATIONS}, such as 20, not {self.impute!r}."
            )
        if self.imputation is not None:
            raise InputError(
                f"{option.impute} makes imputations, and {option.imputation} reads yours. Give one of them."
            )

    def _refuse_given(self, names: tuple[str, ...], needed: str) -> None:
        for name in names:
            if getattr(self, name) is not None:
                raise InputError(f"{getattr(option, name)} applies only to {needed}.")
