"""The files that a reader may name in the chapters' parameters `coefficients` and `seer_rates`."""

import numpy as np
import pandas as pd

from riskbook.analyses.rosner.life_courses import AGES
from riskbook.analyses.rosner.nhs_cts import YEARS, simulate_nhs
from riskbook.errors import InputError
from riskbook.io.reading import read_table
from riskbook.models.life_history import read_histories
from riskbook.models.rates.registry import Rates, seer_table
from riskbook.models.rosner_colditz.log_incidence import LogIncidence
from riskbook.models.rules import about

SPREADS = (0.001, 1.5)  # standard deviations of ln RR among women of one age; the book's give about 0.4
FURTHEST = 15  # times SEER's rates, up or down: no country is so far off, and a wrong unit is further


def supplied_model(coefficients: str | None) -> LogIncidence | None:
    """Read a file of `term` and `coefficient`, if one is named. Relative risks that cannot be judged are refused."""
    if coefficients is None:
        return None
    with about(f"coefficients={coefficients!r}"):
        model = LogIncidence.from_table(read_table(coefficients))
        women = simulate_nhs(500)
        spread = pd.Series(model.by_year(read_histories(women), 1)[:, 0]).groupby(women["age"]).std().median()
        if spread < SPREADS[0]:
            raise InputError("Women of one age all get the same risk. Give their risk factors an effect.")
        if spread > SPREADS[1]:
            raise InputError(
                f"The log relative risks of women of one age have a standard deviation of {spread:.3g}, and the "
                f"limit is {SPREADS[1]:g}. Check that each is a log relative risk, per unit of its term."
            )
    return model


def supplied_rates(seer_rates: str | None) -> pd.DataFrame:
    """Read a file of a registry's rates, or else SEER's. It must cover the ages that the cohorts reach."""
    if seer_rates is None:
        return seer_table()
    ages = np.arange(AGES[0], AGES[-1] + YEARS)
    with about(f"seer_rates={seer_rates!r}"):
        table = read_table(seer_rates)
        theirs, seer = Rates.from_table(table), Rates.from_table(seer_table())
        inside = (ages >= theirs.edges[0]) & (ages < theirs.edges[-1])
        ratio = inside * theirs.rate[theirs.band(ages)] / seer.rate[seer.band(ages)]
        if len(absent := ages[~(ratio > 0)]):
            raise InputError(
                f"Age {absent[0]} has no rate above 0. Give one for every age from {ages[0]} to {ages[-1]}."
            )
        if not 1 / FURTHEST < (typical := np.median(ratio)) < FURTHEST:
            raise InputError(f"The rates are {typical:.2g} times SEER's. Give them per 100,000 person-years.")
    return table.sort_values("age_from")
