"""The options that say how a table records the outcome. Checking them needs no data and no pandas."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypedDict

from riskbook.errors import InputError
from riskbook.models.units import standard_unit

Code = str | float | bool
Codes = Code | Sequence[Code]
MissingCodes = Mapping[str, Codes] | Sequence[str] | str

MOST_IMPUTATIONS = 200
TIME_UNITS = ("hours", "days", "months", "years")


class DataKeywords(TypedDict, total=False):
    """The fields of `OutcomeOptions`, for a function that takes them as keywords."""

    event: str
    time: str | None
    event_code: Codes | None
    competing_code: Codes | None
    censor_code: Codes | None
    weights: str | None
    entry: str | None
    strata: str | None
    ties: str
    imputation: str | None
    id: str | None
    start: str | None
    end: str | None
    date_format: str | None
    time_zone: str | None
    time_unit: str | None
    missing: MissingCodes | None
    where: str | Sequence[str] | None
    censor_at: float | None
    landmark: float | None
    impute: int | None


@dataclass(frozen=True)
class OutcomeOptions:
    """Every keyword of `compare`, `validate`, `fit` and `update` that describes the data.

    Attributes
    ----------
    event, time
        Columns of the outcome. `time` may be an expression of columns, such as ``"age_out - age_in"``.
        With neither `time` nor dates the outcome is binary.
    event_code, competing_code, censor_code
        Values of the event column: one, a list, or text with commas. ``censor_code="blank"`` reads a
        blank as censoring, and ``competing_code="other"`` makes every value that is not named compete.
    weights, entry, strata
        Columns of sampling weights, of times of delayed entry, and of strata.
    ties
        "efron" or "breslow".
    imputation, id
        Columns that number stacked imputations, and that identify people. ``id="none"`` says that every
        row is a different person.
    start, end, date_format
        Two date columns in place of `time`; and their `strftime` format, or "excel", "sas" or "stata" for
        counts of days.
    time_zone
        Where dates that are stored as instants were recorded, such as "Europe/Berlin". It decides their day.
    time_unit
        "hours", "days", "months" or "years": the unit of `time`, or in which to count between the dates
        (years, if not given).
    missing
        Values that mean missing: ``{"age": [99, -9]}``, or ``["age=99,-9"]`` as on the command line. ``"blank"``
        vouches for a column that is refused for its gaps, or for a value that looks like such a code.
    where
        A condition that rows must meet, such as ``'PARAMCD == "OS"'``, or a list of them.
    censor_at
        The time at which follow-up is cut: later events count as censored there.
    landmark
        The time from which risks run, for those who are still followed and free of the event then.
    impute
        The number of imputations with which to fill gaps in the predictors.
    """

    event: str
    time: str | None = None
    event_code: Codes | None = None
    competing_code: Codes | None = None
    censor_code: Codes | None = None
    weights: str | None = None
    entry: str | None = None
    strata: str | None = None
    ties: str = "efron"
    imputation: str | None = None
    id: str | None = None
    start: str | None = None
    end: str | None = None
    date_format: str | None = None
    time_zone: str | None = None
    time_unit: str | None = None
    missing: MissingCodes | None = None
    where: str | Sequence[str] | None = None
    censor_at: float | None = None
    landmark: float | None = None
    impute: int | None = None

    def __post_init__(self) -> None:
        if self.ties not in ("efron", "breslow"):
            raise InputError(f"--ties must be efron or breslow, not {self.ties!r}.")
        object.__setattr__(self, "time_unit", standard_unit(self.time_unit))
        if self.time_unit not in (None, *TIME_UNITS):
            raise InputError(f"--time-unit must be hours, days, months or years, not {self.time_unit!r}.")
        self._check_window()
        self._check_impute()
        if (self.start is None) != (self.end is None):
            raise InputError("Follow-up from dates needs both --start and --end.")
        if self.time is not None and self.start is not None:
            raise InputError("Give follow-up either as --time or as the dates --start and --end, not both.")
        if self.time == self.event:
            raise InputError(f"--time and --event both name column {self.event!r}. They must differ.")
        if self.start is None:
            self._refuse_given(("date_format", "time_zone"), "dates, given with --start and --end")
        if not self.timed:
            timed = ("competing_code", "entry", "strata", "time_unit", "censor_at", "landmark")
            self._refuse_given(timed, "follow-up, given with --time")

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
            raise InputError('--where must be a condition in text, such as "age >= 50".')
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
        for option, value in (("--censor-at", self.censor_at), ("--landmark", self.landmark)):
            if value is not None and not (isinstance(value, Real) and 0 < value < math.inf):
                raise InputError(f"{option} must be a positive number, not {value!r}.")
        if (self.landmark or 0) >= (self.censor_at or math.inf):
            raise InputError(f"--landmark {self.landmark:g} must come before --censor-at {self.censor_at:g}.")

    def _check_impute(self) -> None:
        if not self.impute:
            return
        if not (isinstance(self.impute, Integral) and 2 <= self.impute <= MOST_IMPUTATIONS):
            raise InputError(
                f"--impute must be a whole number from 2 to {MOST_IMPUTATIONS}, such as 20, not {self.impute!r}."
            )
        if self.imputation is not None:
            raise InputError("--impute makes imputations, and --imputation reads yours. Give one of them.")

    def _refuse_given(self, names: tuple[str, ...], needed: str) -> None:
        for name in names:
            if getattr(self, name) is not None:
                raise InputError(f"--{name.replace('_', '-')} applies only to {needed}.")
