"""The options that say how a table records the outcome. Checking them needs no data and no pandas."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

from riskbook.errors import InputError

Code = str | float | bool
Codes = Code | Sequence[Code]
MissingCodes = Mapping[str, Codes] | Sequence[str] | str


@dataclass(frozen=True)
class OutcomeOptions:
    """Every keyword of `compare`, `validate` and `fit` that describes the data.

    Attributes
    ----------
    event, time
        Columns of the outcome. With neither `time` nor dates it is binary.
    horizon
        The time by which risks are predicted, in the unit of follow-up.
    event_code, competing_code, censor_code
        Values of the event column: one, a list, or text with commas.
    weights, entry, strata
        Columns of sampling weights, of times of delayed entry, and of strata.
    ties
        "efron" or "breslow".
    imputation, id
        Columns that number stacked imputations, and that identify people.
    start, end, date_format, time_unit
        Two date columns in place of `time`; their `strftime` format, or "excel", "sas" or "stata" for
        counts of days; and the unit of follow-up, "years" (if not given), "months" or "days".
    missing
        Values that mean missing: ``{"age": [99, -9]}``, or ``["age=99,-9"]`` as on the command line.
    """

    event: str
    time: str | None = None
    horizon: float | None = None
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
    time_unit: str | None = None
    missing: MissingCodes | None = None

    def __post_init__(self) -> None:
        if self.ties not in ("efron", "breslow"):
            raise InputError(f"--ties must be efron or breslow, not {self.ties!r}.")
        if self.time_unit not in (None, "years", "months", "days"):
            raise InputError(f"--time-unit must be years, months or days, not {self.time_unit!r}.")
        if self.horizon is not None and not (isinstance(self.horizon, Real) and 0 < self.horizon < math.inf):
            raise InputError(f"--horizon must be a positive number, not {self.horizon!r}.")
        if (self.start is None) != (self.end is None):
            raise InputError("Follow-up from dates needs both --start and --end.")
        if self.time is not None and self.start is not None:
            raise InputError("Give follow-up either as --time or as the dates --start and --end, not both.")
        if self.time == self.event:
            raise InputError(f"--time and --event both name column {self.event!r}. They must differ.")
        if self.start is None:
            self._refuse_given(("date_format", "time_unit"), "dates, given with --start and --end")
        if not self.timed:
            self._refuse_given(
                ("horizon", "competing_code", "entry", "strata"), "follow-up, given with --time"
            )

    @property
    def timed(self) -> bool:
        """Whether the outcome is a time to an event, and not binary."""
        return self.time is not None or self.start is not None

    @property
    def unit(self) -> str | None:
        """The unit of follow-up, which is known only if that comes from dates."""
        return None if self.start is None else self.time_unit or "years"

    @property
    def time_source(self) -> str:
        """Where follow-up comes from, for a message."""
        if self.start is None:
            return f"column {self.time!r}"
        return f"{self.unit} from {self.start!r} to {self.end!r}"

    def require_horizon(self) -> None:
        """Refuse follow-up without a horizon, which every analysis of risks needs."""
        if self.timed and self.horizon is None:
            raise InputError(
                f"Give --horizon, the time by which risk is predicted, in the unit of {self.time_source}."
            )

    def _refuse_given(self, names: tuple[str, ...], needed: str) -> None:
        for name in names:
            if getattr(self, name) is not None:
                raise InputError(f"--{name.replace('_', '-')} applies only to {needed}.")
