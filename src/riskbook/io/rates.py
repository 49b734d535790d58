"""From the files that an equation file names to a model that is carried by a registry's rates."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from riskbook.errors import InputError
from riskbook.io.layout import DoubtfulPoint, doubtful_point
from riskbook.io.reading import DELIMITED, WORKBOOKS, read_table
from riskbook.models.equations.rate_equation import RateEquation, read_sample
from riskbook.models.equations.score import Score
from riskbook.models.hormone_use import UseModels
from riskbook.models.published.gail_model import Gail
from riskbook.models.published.rosner_colditz_model import RosnerColditz
from riskbook.models.rates.baseline import Population
from riskbook.models.rates.rate_model import RateModel
from riskbook.models.rates.registry import Rates
from riskbook.models.rosner_colditz.log_incidence import LogIncidence
from riskbook.models.rules import about

SHIPPED: dict[str, Callable[[], RateModel]] = {"gail": Gail, "rosner-colditz-illustrative": RosnerColditz}
T = TypeVar("T")


class TableFile(NamedTuple):
    """A table that an equation file names, and the `decimal` mark that it states."""

    path: Path
    decimal: str | None

    @property
    def name(self) -> str:
        return self.path.name

    def read(self) -> pd.DataFrame:
        is_written_out = self.path.suffix.lower() in DELIMITED + WORKBOOKS
        try:
            return read_table(self.path, decimal=self.decimal if is_written_out else None)
        except InputError as error:
            if not isinstance(error.__cause__, DoubtfulPoint):
                raise
            raise doubtful_point(
                f"{error.__cause__.example} in {self.name}", "the equation file decimal:"
            ) from None


def rates_model(
    score: Score,
    *,
    name: str | None,
    age: str,
    rates: TableFile,
    deaths: TableFile | None,
    population: TableFile | None,
    source: str | None,
) -> RateEquation:
    """Read the tables of an equation whose `score` is a log relative risk."""
    incidence = _rates(rates)
    sample = read_sample(population.name, population.read(), score, incidence) if population else None
    mortality = _rates(deaths, deaths=True) if deaths else None
    return RateEquation(score, age, incidence, mortality, sample, name=name, source=source)


def rosner_colditz_model(
    *,
    name: str | None,
    coefficients: TableFile,
    hormone_use: TableFile | None,
    rates: TableFile | None,
    deaths: TableFile | None,
    population: TableFile | None,
    source: str | None,
) -> RosnerColditz:
    """Read a user's own coefficients, and whichever other parts of the shipped model they replace."""
    return RosnerColditz(
        _built(coefficients, LogIncidence.from_table),
        _rates(rates) if rates else None,
        _rates(deaths, deaths=True) if deaths else None,
        (population.name, population.read()) if population else None,
        (f"the model in {hormone_use.name}", _built(hormone_use, UseModels.from_table))
        if hormone_use
        else None,
        name=name or f"Rosner–Colditz log-incidence model of {coefficients.name}",
        source=source,
    )


def to_document(model: RateModel) -> dict[str, Any]:
    """Return all of an equation but its score, as JSON. Of its population only the baseline is kept."""
    if not isinstance(model, RateEquation) or model.population is None:
        raise InputError(f"{model.description} cannot be saved inside a model file. Keep its own files.")

    def spell(rates: Rates | None) -> dict[str, Any] | None:
        if rates is None:
            return None
        rate = [None if np.isnan(value) else value for value in rates.rate.tolist()]
        return {"name": rates.name, "edges": rates.edges.tolist(), "rate": rate}

    population = model.population._asdict() | {"baseline": spell(model.population.baseline)}
    tables = {"rates": spell(model.rates), "deaths": spell(model.deaths), "population": population}
    return {"name": model.name, "age": model.age, **tables}


def from_document(document: Mapping[str, Any], score: Score) -> RateEquation:
    """Undo `to_document`. A damaged one raises KeyError, TypeError or ValueError."""

    def read(part: Mapping[str, Any]) -> Rates:
        edges, rate = np.array(part["edges"], float), np.array(part["rate"], float)
        rising = edges.ndim == 1 and len(edges) > 1 and (np.diff(edges) > 0).all()
        if not rising or rate.shape != (len(edges) - 1,) or (np.isinf(rate) | (rate < 0)).any():
            raise ValueError("the rates do not fit their bands of age")
        return Rates(edges, rate, str(part["name"]))

    sample = document["population"]
    population = Population(str(sample["name"]), read(sample["baseline"]), float(sample["mean_score"]))
    deaths = None if document["deaths"] is None else read(document["deaths"])
    return RateEquation(
        score, str(document["age"]), read(document["rates"]), deaths, population, name=document["name"]
    )


def _rates(file: TableFile, *, deaths: bool = False) -> Rates:
    return Rates.from_table(file.read(), file.name, deaths=deaths)


def _built(file: TableFile, build: Callable[[pd.DataFrame], T]) -> T:
    table = file.read()
    with about(file.name):
        return build(table)
