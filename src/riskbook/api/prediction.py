"""Give each person's risk."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.api.keywords import DATA_OPTIONS, among, with_options
from riskbook.api.warning import warn
from riskbook.arrays import Floats, Ints
from riskbook.errors import InputError, option
from riskbook.evaluation.plan import make_plan
from riskbook.formula.design import gaps
from riskbook.io.missing import declare_missing, refuse_placeholders
from riskbook.io.model_choice import ModelChoice, read_model
from riskbook.io.options import OutcomeOptions
from riskbook.io.reading import as_frame
from riskbook.io.shipped import NAMES
from riskbook.models.fixed import FixedModel
from riskbook.models.screening import Screening
from riskbook.models.units import HOURS_IN, convert, standard_unit
from riskbook.notes import Note, note, warning

if TYPE_CHECKING:
    from narwhals.typing import IntoDataFrame

T = TypeVar("T")


@with_options("horizon", "landmark", "time_unit", "missing", "extrapolate", "allow")
def predict(df: "IntoDataFrame", model: ModelChoice, **options: Any) -> pd.DataFrame:
    """Predict each row's risk from a fixed model. No outcome is needed.

    A logistic model takes no horizon; nor need a model that has only one. Times are in the model's unit, unless
    `time_unit` gives another.

    Parameters
    ----------
    df : DataFrame
        One row for each person.
    model : str or model
        A fitted or updated model, a model or equation file, or a shipped name.
    **options

    Returns
    -------
    DataFrame
        With the index of `df`: `risk`, or `risk_5` and `risk_10` for several horizons. A row that cannot be
        scored has NaN; ``attrs["notes"]`` counts such rows, and says why.

    Examples
    --------
    >>> riskbook.predict(riskbook.simulate_whs(100), "reynolds", horizon=[8, 10]).columns.tolist()
    ['risk_8', 'risk_10']
    """
    table, notes = risks_and_notes(df, model, **options)
    table.attrs["notes"] = list(map(str, notes))
    warn(notes)
    return table


def risks_and_notes(
    df: "IntoDataFrame", model: ModelChoice, **options: Any
) -> tuple[pd.DataFrame, list[Note]]:
    """What `predict` returns, with its notes as data."""
    data = OutcomeOptions("event", "time", **among(options, DATA_OPTIONS))  # checks those that it is given
    missing, time_unit = data.missing, data.time_unit
    people = declare_missing(as_frame(df), missing)
    fixed = read_fixed(model).suited_to(people)
    plan = make_plan(**options)
    horizons = plan.horizons
    own = _in_unit_of(fixed, horizons, standard_unit(time_unit))
    start = max(_in_unit_of(fixed, (data.landmark or 0.0,), time_unit)[0] or 0.0, fixed.risk_from)
    if data.landmark and not (own[0] and start < min(filter(None, own))):
        raise InputError(
            f"Give a {option.horizon} after {option.landmark:{data.landmark:g}}: both count from time 0."
        )
    if data.landmark and _in_unit_of(fixed, (data.landmark,), time_unit)[0] != start:
        raise InputError(
            f"The model's risks run from time {start:g}, so {option.landmark} cannot be earlier."
        )
    if not len(people):
        raise InputError("The table has no rows.")

    scorable = _ScorableRows(_with_factors(people, fixed.columns))

    def find_gaps(rows: pd.DataFrame) -> dict[str, np.ndarray]:
        refuse_placeholders(rows, fixed.columns | fixed.optional_columns, missing)
        return gaps(rows, fixed.columns)

    scorable.leave_out_gaps(scorable.passing(find_gaps))
    scorable.leave_out(scorable.passing(lambda rows: fixed.screen(rows, plan.waived)))
    notes = scorable.passing(lambda rows: fixed.check_rows(rows, plan.waived))
    found = scorable.passing(lambda rows: fixed.risks(rows, own, start if data.landmark else 0.0))
    risks: Floats = np.full((len(people), len(own)), np.nan)
    risks[scorable.kept] = np.transpose(found)

    names = [f"risk_{columns.spell(each)}" for each in horizons] if len(horizons) > 1 else ["risk"]
    table = pd.DataFrame(risks, people.index, names)
    if unknown := int(np.isnan(found).any(axis=0).sum()):
        wording = _rows_have(unknown) + " no risk, for a missing value."
        scorable.notes.append(note("no_risk", wording, rows=unknown))
    if start:
        wording = "Risks run from time {start:g}, for people who are then free of the event."
        notes.append(note("landmark", wording, start=data.landmark or start))
    return table, scorable.notes + notes


def read_fixed(model: ModelChoice) -> FixedModel:
    """Read a model that needs no outcome to give risks."""
    found = read_model(model)
    if not isinstance(found, FixedModel):
        raise InputError(
            f"{found.description!r} is not a model or equation file, nor one of {', '.join(NAMES)}. "
            "A formula must be fitted first, with `riskbook fit`."
        )
    return found


class _ScorableRows:
    """The rows that can be scored, and notes on those that cannot. If none can, that is a refusal."""

    def __init__(self, df: pd.DataFrame) -> None:
        self._rows, self.notes = df, list[Note]()
        self.kept: Ints = np.arange(len(df))

    def passing(self, step: Callable[[pd.DataFrame], T]) -> T:
        """Take a step, leaving out the rows that it refuses."""
        while True:
            try:
                return step(self._rows)
            except columns.BadRows as refusal:
                if len(refusal.rows) != len(self.kept) or refusal.rows.all():
                    raise
                count = int(refusal.rows.sum())
                wording = _rows_have(count) + " no risk. {reason}"
                self.notes.append(warning("rows_refused", wording, rows=count, reason=str(refusal)))
                self._keep(~refusal.rows)

    def leave_out_gaps(self, missing: dict[str, np.ndarray]) -> None:
        if not missing:
            return
        lost = np.any(list(missing.values()), axis=0)
        where = ", ".join(f"{name} ({gap.sum():,})" for name, gap in missing.items())
        if lost.all():
            raise InputError(f"No row can be scored: there are missing values in {where}.")
        count = int(lost.sum())
        wording = _rows_have(count) + " no risk, for a missing value in {where}."
        self.notes.append(note("incomplete_rows", wording, rows=count, where=where))
        self._keep(~lost)

    def leave_out(self, screening: Screening) -> None:
        everyone = np.ones(len(self.kept), bool)
        left, notes = screening.apply(everyone, "1 row has no risk", "{rows:,} rows have no risk")
        if notes:
            self.notes += notes
            self._keep(left)

    def _keep(self, rows: np.ndarray) -> None:
        self._rows, self.kept = self._rows[rows], self.kept[rows]


def _with_factors(df: pd.DataFrame, used: dict[str, bool]) -> pd.DataFrame:
    """Turn text that is read only as labels into factors, once, for every check that follows."""
    df = df.copy(deep=False)
    for series in (columns.column(df, name) for name, labels in used.items() if labels):
        if series.dtype == object or isinstance(series.dtype, pd.StringDtype):
            df[series.name] = columns.levels(df, str(series.name))
    return df


def _rows_have(count: int) -> str:
    """The opening of a note whose fact `rows` is `count`."""
    return "1 row has" if count == 1 else "{rows:,} rows have"


def _in_unit_of(model: FixedModel, horizons: tuple[float, ...], unit: str | None) -> list[float | None]:
    if unit is not None and unit not in HOURS_IN:
        raise InputError(f"{option.time_unit} must be one of {', '.join(HOURS_IN)}, not {unit!r}.")
    if unit is not None and model.time_unit is None:
        raise InputError(
            f"The model does not say in what unit it counts time, so {unit} cannot be converted. Leave out "
            f"{option.time_unit}, and give {option.horizon} in the model's own."
        )
    return [convert(horizon, unit, model.time_unit) for horizon in horizons] or [None]
