"""What every model that comes ready-made shares: it is carried to a cohort, and must suit it."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from riskbook.arrays import Floats
from riskbook.cohort import Cohort, Dataset
from riskbook.columns import refuse_rows
from riskbook.errors import InputError, option
from riskbook.models.protocol import Learner, RiskModel, constant
from riskbook.models.units import convert
from riskbook.models.waivers import Waiver, Waivers
from riskbook.notes import Note, note, warning

OTHER_UNIT = 4  # follow-up and hazard that are both out by this factor point to another unit of time


class FixedModel(RiskModel):
    """A model that learns nothing from the cohort in which it is evaluated.

    Attributes
    ----------
    time_unit : str or None
        The unit of its horizons, if that is known.
    risk_from : float
        The time from which its risks run: 0, or the landmark that it was fitted with.
    """

    time_unit: str | None = None
    risk_from: float = 0.0

    @property
    def timed(self) -> bool:
        """Whether its risks are by a horizon. A logistic model's are not."""
        return True

    @property
    def last_time(self) -> float | None:
        """Its longest horizon, if it has one."""
        return None

    @property
    def has_competing(self) -> bool | None:
        """Whether its risks allow for competing events. None if it does not say."""
        return None

    @property
    def offset_horizon(self) -> float | None:
        """The horizon of the risk that stands for it in a formula's offset."""
        return self.last_time

    @property
    def shareable(self) -> "FixedModel":
        """The model as a file or a result may hold it."""
        return self

    def suited_to(self, df: pd.DataFrame) -> "FixedModel":
        return self

    def summarise(self, learners: Sequence[Learner], cohort: Cohort) -> "FixedModel | None":
        return self.shareable

    @abstractmethod
    def predict_risk(self, df: pd.DataFrame, horizon: float | None = None) -> pd.Series:
        """Each row's risk by `horizon`, in the model's unit of time. It is NaN where a predictor is missing."""

    def risks(self, df: pd.DataFrame, horizons: Sequence[float | None], start: float = 0.0) -> list[Floats]:
        """For each horizon, the risks of people who are free of any event at `start`."""
        risks = [self._risk_by(df, horizon) for horizon in horizons]
        if start <= self.risk_from:
            return risks
        if self.has_competing or not self.timed:
            raise InputError(
                f"This model gives risks from time 0, and cannot start them later. Leave out {option.landmark}."
            )
        before = self._risk_by(df, start)
        return [1 - (1 - risk) / np.maximum(1 - before, np.finfo(float).tiny) for risk in risks]

    def _risk_by(self, df: pd.DataFrame, horizon: float | None) -> Floats:
        return self.predict_risk(df, horizon).to_numpy(float)

    def check_rows(self, df: pd.DataFrame, waived: Waivers) -> list[Note]:
        """Refuse predictors that the model was not made for, and return notes on the rest."""
        return []

    def check_people(self, cohort: Cohort, waived: Waivers) -> list[Note]:
        """Refuse, or note, a cohort that the model was fitted to."""
        return []

    def check(self, cohort: Cohort, waived: Waivers) -> list[Note]:
        return self._check_outcome(cohort, waived) + self.check_people(cohort, waived)

    def _check_outcome(self, cohort: Cohort, waived: Waivers) -> list[Note]:
        notes = self.check_rows(cohort.rows, waived)
        if cohort.datasets[0].outcome.is_binary:
            return notes
        if not self.timed:
            if Waiver.HORIZON not in waived:
                raise InputError(
                    "The model was made for a binary outcome, and does not say by what time its risks are. "
                    f"If they are by this horizon, give {option.allow:horizon}."
                )
            return [
                *notes,
                note("untimed_model", "A logistic model's risks were taken as risks by the horizon."),
            ]
        if Waiver.UNITS not in waived:
            self._check_unit(cohort)
        if self.time_unit and cohort.time_unit not in (None, self.time_unit):
            wording = "Horizons were converted from {unit} to the model's {model_unit}."
            notes.append(note("units_converted", wording, unit=cohort.time_unit, model_unit=self.time_unit))
        return notes + self._check_competing(cohort, waived)

    def bind(self, cohort: Cohort, horizons: Sequence[float]) -> Sequence[Learner]:
        own: list[float | None] = [None]
        if self.timed and not cohort.datasets[0].outcome.is_binary:
            own = [convert(horizon, cohort.time_unit, self.time_unit) for horizon in horizons]
        elif len(horizons) > 1:
            raise InputError(
                "A logistic model gives one risk, so it cannot serve several horizons. Give one."
            )
        start = convert(cohort.risk_from, cohort.time_unit, self.time_unit)
        if start < self.risk_from * (1 - 1e-9):
            raise InputError(
                f"The model's risks run from time {self.risk_from:g}, for people who are free of the event then. "
                f"Give {option.landmark:{convert(self.risk_from, self.time_unit, cohort.time_unit):g}}."
            )
        return [
            constant(in_order(self.risks(dataset.rows, own, start), dataset)) for dataset in cohort.datasets
        ]

    def _check_unit(self, cohort: Cohort) -> None:
        """Where either unit is unstated, refuse follow-up that is plainly counted in another."""
        outcome = cohort.datasets[0].outcome
        if (self.time_unit and cohort.time_unit) or not self.last_time or outcome.is_binary:
            return
        last = float(outcome.timeline.sorted_time[-1])
        longer = last / self.last_time
        if 1 / OTHER_UNIT < longer < OTHER_UNIT:
            return
        for horizon in min(self.last_time, last) / 2.0 ** np.arange(4):  # a stratum may end sooner
            with suppress(InputError):
                expected = np.nanmean(self.risks(cohort.datasets[0].rows, [horizon], cohort.risk_from)[0])
                break
        else:
            return  # it has no risk by then; the horizon that is asked for will be checked in its turn
        observed = outcome.at(horizon).observed_risk
        if (expected > OTHER_UNIT * observed) if longer > 1 else (observed > OTHER_UNIT * expected):
            unit = f" {self.time_unit}" if self.time_unit else ""
            raise InputError(
                f"The model and this cohort seem to count time in different units. The model reaches to "
                f"{self.last_time:g}{unit} and this follow-up to {last:g}, and by {horizon:g} it expects a risk of "
                f"{expected:.1%} where {observed:.1%} is observed. State {option.time_unit} here"
                f"{'' if unit else ' and for the model (when fitting it, or as time_unit in its file)'}, and times "
                f"are converted. If the units are the same, give {option.allow:units}."
            )

    def _check_competing(self, cohort: Cohort, waived: Waivers) -> list[Note]:
        here = cohort.datasets[0].outcome.timeline.has_competing
        if self.has_competing in (None, here):
            return []
        problem = (
            "The model ignores competing events, but this outcome has them, so its risks are too high by design."
            if here
            else "The model allows for competing events, but this outcome has none: if they were coded as "
            "censoring, the observed risk is too high."
        )
        if Waiver.COMPETING in waived:
            return [warning("competing_mismatch", problem)]
        remedy = (
            f"Count them as censoring with {option.censor_code}, or allow for them with `riskbook update`."
            if here
            else f"Name them with {option.competing_code}."
        )
        raise InputError(
            f"{problem} {remedy} To evaluate the model as it stands, give {option.allow:competing}."
        )


class Withheld(FixedModel):
    """Stands, in a result, for a model that cannot predict without the rows of the people it was made from."""

    kind = "withheld"

    def __init__(self, description: str, columns: dict[str, bool]) -> None:
        self._description, self._columns = description, columns

    @property
    def description(self) -> str:
        return self._description

    @property
    def columns(self) -> dict[str, bool]:
        return self._columns

    def predict_risk(self, df: pd.DataFrame, horizon: float | None = None) -> pd.Series:
        raise InputError(
            f"The {self.description} holds people's rows, so a result does not keep it. "
            "Predict with the model that riskbook.update returned."
        )


def refuse_unscored(df: pd.DataFrame, risk: Floats) -> None:
    problem = f"The model gives no risk for some rows. Fill in their predictors, or leave them out with {option.where}"
    refuse_rows(df, np.isnan(risk), problem)


def in_order(risks: list[Floats], dataset: Dataset) -> list[Floats]:
    """Put the risks of a dataset's rows in the order of its outcome. None may be missing."""
    refuse_unscored(dataset.rows, np.sum(risks, axis=0))
    return [risk.take(dataset.order) for risk in risks]
