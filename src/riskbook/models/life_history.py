"""Life histories: one row per woman, checked once and held as arrays."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskbook.arrays import Bools, Floats, Ints
from riskbook.columns import fold, has_column, levels, numbers
from riskbook.errors import InputError
from riskbook.models.rules import Rule, enforce
from riskbook.outcome.person_time import PersonTime

HORMONES = ("none", "estrogen", "combined", "other")
NONE, ESTROGEN, COMBINED, OTHER = range(4)
MENOPAUSES = ("natural", "surgical")
OLDEST = 110
INCH = 2.54

# Generous limits, there to catch a missing-value code or a wrong unit.
_RANGES = {
    "age": (18, OLDEST, "years"),
    "menarche": (6, 25, "years"),
    "menopause": (15, 70, "years (the expected age, if it is still to come)"),
    "height": (110, 220, "cm"),
    "weight_young": (25, 300, "kg"),
    "weight_midlife": (25, 300, "kg"),
    "weight": (25, 300, "kg"),
    "alcohol_premenopause": (0, 300, "g a day"),
    "alcohol": (0, 300, "g a day"),
    "estrogen_years": (0, 80, "years"),
    "combined_years": (0, 80, "years"),
    "other_years": (0, 80, "years"),
}
_FLAGS = ("bbd", "family_history")
# What every history must have, and whether it is a word. The births may be blank.
REQUIRED = dict.fromkeys([*_RANGES, *_FLAGS], False) | {
    "menopause_type": True,
    "current_hormones": True,
}


class Histories(NamedTuple):
    """Checked life histories. Every field has one row per woman; ages are in years."""

    age: Floats
    menarche: Floats
    births: Floats  # (women, most births), ascending, padded with infinity
    menopause: Floats
    surgical: Bools
    inches: Floats
    bmi_young: Floats  # from menarche to 30
    bmi_midlife: Floats  # from 30 to menopause
    bmi: Floats  # after menopause
    alcohol_premenopause: Floats
    alcohol: Floats
    bbd: Floats
    family_history: Floats
    past_years: Floats  # (women, 4): years of use before `age`, by position in HORMONES
    current_hormones: Ints
    future_hormones: Ints  # taken without a break from `age`, or from menopause if that is later
    future_years: Floats

    @property
    def parity(self) -> Ints:
        """The number of births by `age`."""
        return (self.births <= self.age[:, None]).sum(axis=1)

    def with_future(self, hormones: Ints, years: Floats) -> "Histories":
        """Return the same women with another course of future hormone use."""
        return self._replace(future_hormones=hormones, future_years=years)

    def rewound(self, age: float) -> "Histories":
        """Return the same women at an `age` before menopause, with their past hormone use as one course to come."""
        past = self.past_years
        return self._replace(age=np.full(len(past), age), past_years=np.zeros_like(past)).with_future(
            past.argmax(axis=1), past.sum(axis=1)
        )

    def take(self, women: Ints) -> "Histories":
        """Return the women at these positions."""
        return Histories(*(field[women] for field in self))  # type: ignore[arg-type]


class PersonYears(NamedTuple):
    """Follow-up cut into years: one row for each year that a woman begins."""

    woman: Ints  # her position among the histories
    year: Ints  # 0 in her first year
    age: Floats  # at the start of the year
    exposure: Floats  # the part of the year for which she was followed
    case: Floats  # 1 if the year ended in breast cancer

    def by_woman(self, values: Floats) -> Floats:
        """Add up a value of each person-year over each woman's years."""
        return np.bincount(self.woman, values).astype(float, copy=False)


def read_histories(df: pd.DataFrame, *, future: bool | Bools = True) -> Histories:
    """Check a table of life histories, whose columns the manual's page on breast cancer models lists.

    Parameters
    ----------
    df : DataFrame
        One row per woman. A column `id`, if there is one, names her in errors.
    future : bool or array of bool
        For whom to read `future_hormones` and `future_years`. The others use no hormones after baseline until
        a course is imputed.

    Raises
    ------
    InputError
        If a history is impossible. The message names the women and the fields.
    """
    planned = bool(np.any(future))
    if planned and not has_column(df, "future_hormones"):
        raise InputError(
            "The histories have no column future_hormones. State future use in future_hormones and "
            'future_years, or have it imputed by riskbook.predict(df, "rosner-colditz-illustrative", horizon=10).'
        )
    x = {name: np.array(numbers(df, name)) for name in (*_RANGES, *_FLAGS)}
    births = {name: numbers(df, name) for name in _birth_columns(df)}
    choices = {"menopause_type": MENOPAUSES, "current_hormones": HORMONES}
    choices |= {"future_hormones": HORMONES} if planned else {}
    codes = {name: _codes(df, name, words) for name, words in choices.items()}
    if planned:
        codes["future_hormones"] = np.where(future, codes["future_hormones"], NONE)
        x["future_years"] = np.where(future, np.nan_to_num(numbers(df, "future_years")), 0)
    unlisted = [Rule(codes[name] < 0, name, f"one of {', '.join(words)}") for name, words in choices.items()]
    enforce(df, "id", [*unlisted, *range_rules(x), *_order_rules(x, births), *_hormone_rules(x, codes)])

    square_metres, never = (x["height"] / 100) ** 2, np.zeros(len(df))
    return Histories(
        age=x["age"],
        menarche=x["menarche"],
        births=np.nan_to_num(np.column_stack(list(births.values())), nan=np.inf),
        menopause=x["menopause"],
        surgical=codes["menopause_type"] == MENOPAUSES.index("surgical"),
        inches=x["height"] / INCH,
        bmi_young=x["weight_young"] / square_metres,
        bmi_midlife=x["weight_midlife"] / square_metres,
        bmi=x["weight"] / square_metres,
        alcohol_premenopause=x["alcohol_premenopause"],
        alcohol=x["alcohol"],
        bbd=x["bbd"],
        family_history=x["family_history"],
        past_years=np.column_stack([never, *(x[f"{kind}_years"] for kind in HORMONES[1:])]),
        current_hormones=codes["current_hormones"],
        future_hormones=codes.get("future_hormones", never.astype(np.int64)),
        future_years=x.get("future_years", never),
    )


def read_person_years(df: pd.DataFrame) -> PersonYears:
    """Cut a cohort's follow-up, in its columns `age`, `time` (years) and `event` (0 or 1), into years."""
    age, time, event = (numbers(df, name) for name in ("age", "time", "event"))
    rules = [
        Rule(
            ~((time > 0) & (age + time <= OLDEST)),
            "time",
            f"a positive number of years, ending by age {OLDEST}",
        ),
        Rule((event != 0) & (event != 1), "event", "0 or 1"),
    ]
    enforce(df, "id", rules)
    return split_years(age, time, event)


def split_years(age: Floats, time: Floats, event: Floats | float = 0.0) -> PersonYears:
    """Cut each woman's `time`, which starts at `age`, into years. Her `event` falls in the last."""
    years = PersonTime.of(age, time, event).years()
    woman, year = years.person.astype(np.int64), years.year.astype(np.int64)
    return PersonYears(
        woman, year, age[woman] + year, np.minimum(time[woman] - year, 1), years.case.astype(float)
    )


def _birth_columns(df: pd.DataFrame) -> list[str]:
    """Return birth1, birth2 and so on: as many as the table has, so that a gap is refused as missing."""
    count = sum(bool(re.fullmatch(r"birth\d+", fold(name))) for name in df.columns)
    return [f"birth{k + 1}" for k in range(max(count, 1))]


def _codes(df: pd.DataFrame, name: str, words: tuple[str, ...]) -> Ints:
    """Number each value by its place among `words`, whatever its case; -1 for any other."""
    factor = levels(df, name)
    return np.r_[pd.Index(words).get_indexer([fold(label) for label in factor.categories]), -1][factor.codes]


def range_rules(x: dict[str, Floats]) -> Iterator[Rule]:
    """Yield the limits of whichever columns of a life history are in `x`."""
    for name, values in x.items():
        if name in _RANGES:
            least, most, unit = _RANGES[name]
            yield Rule(~((values >= least) & (values <= most)), name, f"from {least} to {most} {unit}")
        elif name in _FLAGS:
            yield Rule((values != 0) & (values != 1), name, "0 or 1")


def _order_rules(x: dict[str, Floats], births: dict[str, Floats]) -> Iterator[Rule]:
    yield Rule(x["menarche"] > x["age"], "menarche", "no later than age")
    yield Rule(x["menopause"] <= x["menarche"], "menopause", "later than menarche")
    earlier, previous = "menarche", x["menarche"]
    for name, birth in births.items():
        yield Rule(birth < previous, name, f"no earlier than {earlier}")
        yield Rule(np.isnan(previous) & ~np.isnan(birth), name, f"blank when {earlier} is")
        yield Rule(birth > x["menopause"], name, "no later than menopause")
        earlier, previous = name, birth


def _hormone_rules(x: dict[str, Floats], codes: dict[str, Ints]) -> Iterator[Rule]:
    unused = np.maximum(x["age"] - x["menopause"], 0)
    for name in (f"{kind}_years" for kind in HORMONES[1:]):
        unused = unused - x[name]
        yield Rule(unused < -1e-9, name, "within the years since menopause, all types together")
    early = (codes["current_hormones"] > NONE) & (x["age"] < x["menopause"])
    yield Rule(early, "current_hormones", "none before menopause")
    if "future_years" in x:
        years, user = x["future_years"], codes["future_hormones"] != NONE
        yield Rule(user & ~(years > 0), "future_years", "positive unless future_hormones is none")
        yield Rule(~user & (years != 0), "future_years", "0 when future_hormones is none")
