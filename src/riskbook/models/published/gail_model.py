"""`gail` as a model that `predict`, `validate` and `compare` take, on the NCI's columns or on life histories."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from riskbook.arrays import Floats
from riskbook.columns import column, has_column, levels, listed, numbers
from riskbook.errors import InputError
from riskbook.formula.words import meaning
from riskbook.models import gail
from riskbook.models.life_history import range_rules
from riskbook.models.rates.forecast import Forecast
from riskbook.models.rates.rate_model import RateModel, Use
from riskbook.models.rules import Rule, enforce
from riskbook.models.waivers import Waivers
from riskbook.notes import Note, note
from riskbook.outcome.person_time import PersonTime

RACE = "Race"


class Gail(RateModel):
    """The NCI's Breast Cancer Risk Assessment Tool, on its own columns. A horizon takes the place of T2."""

    name = "Gail model, as in the NCI's Breast Cancer Risk Assessment Tool"
    age = "T1"

    def __init__(self) -> None:
        self.rates, self.deaths = gail.by_race("incidence"), gail.by_race("competing_mortality")

    @property
    def columns(self) -> dict[str, bool]:
        # Codes, among which 99 is no error.
        return {name: name != self.age for name in gail.COLUMNS if name != "T2"}

    def suited_to(self, df: pd.DataFrame) -> RateModel:
        if has_column(df, "N_Biop") or not has_column(df, "menarche"):
            return Gail()
        if RACE not in df.columns and has_column(df, RACE):  # a column `race` has codes of its own
            found = levels(df, RACE).categories
            if any(meaning(level) != "white" for level in found):
                raise InputError(
                    f"Column {column(df, RACE).name!r} has {listed(found)}, and Gail's rates depend on race. Add a "
                    f"column named exactly {RACE} with the NCI's codes, or of 1s to give everyone white women's rates."
                )
        return GailOnHistories(RACE in df.columns)

    def forecasts(self, df: pd.DataFrame, time: PersonTime, rng: np.random.Generator) -> Iterator[Forecast]:
        yield gail.gail_forecast(*self._answers(df))

    def outlooks(
        self, df: pd.DataFrame, span: int, followed: PersonTime | None
    ) -> Iterator[tuple[float, Forecast]]:
        yield 1.0, gail.gail_forecast(*self._answers(df))

    def notes(self, df: pd.DataFrame, waived: Waivers, use: Use) -> list[Note]:
        return gail.note_unknowns(df)

    def _answers(self, df: pd.DataFrame) -> list[Floats]:
        answers = [numbers(df, name) for name in self.columns]
        enforce(df, "ID", gail.nci_rules(*answers))
        return answers


class GailOnHistories(Gail):
    """The same, with the NCI's answers taken from life histories as Rosner et al. (2013) take them."""

    age = "age"

    def __init__(self, has_race: bool) -> None:
        super().__init__()
        self._has_race = has_race

    @property
    def columns(self) -> dict[str, bool]:
        race = [RACE] if self._has_race else []
        return dict.fromkeys(["age", "menarche", "bbd", "family_history", *race], False)

    def notes(self, df: pd.DataFrame, waived: Waivers, use: Use) -> list[Note]:
        wording = (
            "For the Gail model, benign breast disease counts as one biopsy with atypia unknown, and a family "
            "history as one relative. "
        )
        if self._has_race:
            wording += "Column {race} was read as the NCI's codes."
        else:
            wording += "Every woman was given the rates of white women, for want of a column {race} of the NCI's codes."
        return [note("gail_answers", wording, race=RACE)]

    def _answers(self, df: pd.DataFrame) -> list[Floats]:
        x = {name: numbers(df, name) for name in (*self.columns, "birth1")}
        race = x.get(RACE, np.full(len(df), float(gail.WHITE)))
        rules = [
            *range_rules(x),
            Rule(x["birth1"] < x["menarche"], "birth1", "no earlier than menarche, or blank"),
            Rule(~np.isin(race, np.arange(1, gail.RACES + 1)), RACE, "a code from 1 to 11"),
        ]
        enforce(df, "id", rules)
        first_birth = np.where(x["birth1"] <= x["age"], x["birth1"], gail.NO_BIRTHS)
        atypia = np.full(len(df), float(gail.UNKNOWN))
        return [x["age"], x["bbd"], atypia, x["menarche"], first_birth, x["family_history"], race]
