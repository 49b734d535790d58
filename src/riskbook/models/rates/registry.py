"""A registry's rates by age: checked once, and then looked up."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from riskbook.arrays import Floats, Ints
from riskbook.columns import levels, numbers
from riskbook.errors import InputError
from riskbook.models.rules import Rule, about, enforce
from riskbook.outcome.person_time import DECIMALS, PersonTime
from riskbook.resources import locate

PER = 100_000
END_OF_LIFE = 130
MIDDLE_AGE, FEWEST_DEATHS = 40, 20  # per 100,000: no population dies more slowly than this from that age on
_RATE = re.compile(r"[-+]?[.,]?\d")


@dataclass(frozen=True)
class Rates:
    """Events per person-year, constant within bands of age.

    Attributes
    ----------
    edges : ndarray
        Band `k` is the ages `[edges[k], edges[k + 1])`.
    rate : ndarray
        By band, NaN where the registry gives none; or by population (rows) and band.
    name : str
        For messages.
    """

    edges: Floats
    rate: Floats
    name: str

    @classmethod
    def from_table(
        cls, table: pd.DataFrame, name: str = "the table of rates", *, deaths: bool = False
    ) -> Self:
        """Check a table of `age_from`, `age_to` (inclusive, or blank for no end) and `rate_per_100000`.

        A band whose rate is blank, or withheld with a word or a mark such as Suppressed or *, has none.
        """
        with about(name):
            written = levels(table, "rate_per_100000", labelled=False)
            table = table[written.isin([text for text in written.categories if _RATE.match(text)])]
            first, last, rate = (numbers(table, x) for x in ("age_from", "age_to", "rate_per_100000"))
            if not len(table):
                raise InputError("There are no rates. Give one for each band of age.")
            last = np.where(np.isnan(last) & (first == first.max()), END_OF_LIFE, last)
            whole = f"a whole age from 0 to {END_OF_LIFE}"
            rules = [
                Rule(~np.isin(first, np.arange(END_OF_LIFE + 1)), "age_from", whole),
                Rule(~((last >= first) & (last % 1 == 0)), "age_to", "a whole age, at least age_from"),
                Rule(~((rate >= 0) & (rate <= PER)), "rate_per_100000", f"from 0 to {PER:,}; check its unit"),
            ]
            enforce(table, None, rules)
            first, last, rate = (x[np.argsort(first)] for x in (first, last.clip(max=END_OF_LIFE), rate))
            _refuse_overlap(first, last)
            _refuse_other_unit(first, rate, deaths)
        edges = np.union1d(first, last + 1)
        by_band = np.full(len(edges) - 1, np.nan)
        by_band[np.searchsorted(edges, first)] = rate / PER
        return cls(edges, by_band, name)

    def band(self, age: Floats) -> Ints:
        """Number the band that holds each age. The first and the last take the ages beyond them."""
        return np.searchsorted(self.edges[1:-1], age + 10.0 ** -(DECIMALS + 1), "right")

    def on(self, edges: Floats) -> "Rates":
        """The same rates, in finer bands."""
        return Rates(edges, np.take(self.rate, self.band(edges[:-1]), axis=-1), self.name)

    def require(self, time: PersonTime, remedy: str) -> None:
        """Refuse follow-up at an age that has no rate."""
        bounds = np.r_[-np.inf, self.edges, np.inf]
        absent = np.r_[True, np.isnan(np.atleast_2d(self.rate)[0]), True]
        first, last = time.age + time.start, time.last_age
        for low, high in zip(bounds[:-1][absent], bounds[1:][absent], strict=True):
            if (there := (last >= low) & (first < high)).any():
                lowest = np.floor(max(low, first[there].min()))
                highest = min(high - 1, np.floor(last[there].max()))
                ages = f"age {lowest:g}" if lowest == highest else f"ages {lowest:g} to {highest:g}"
                raise InputError(
                    f"There is no rate in {self.name} for {ages}, which {there.sum():,} of {len(time):,} people "
                    f"reach; the rates run from {self.edges[0]:g} to {self.edges[-1] - 1:g}. {remedy}"
                )


def shipped_table(name: str) -> pd.DataFrame:
    """Read a table of `data/breast-cancer`."""
    # pandas's quicker parser loses digits of rates such as 0.000000000000099483924.
    return pd.read_csv(
        locate("data", "breast-cancer", f"{name}.csv"), encoding="utf-8", float_precision="round_trip"
    )


def seer_table() -> pd.DataFrame:
    """Return the SEER rates of breast cancer that Rosner et al. (2013) print, for ages 45 to 87."""
    return shipped_table("seer_rates").drop(columns="standing")


def _refuse_overlap(first: Floats, last: Floats) -> None:
    for k in np.flatnonzero(first[1:] <= last[:-1])[:1]:
        raise InputError(
            f"The bands {first[k]:g}-{last[k]:g} and {first[k + 1]:g}-{last[k + 1]:g} overlap. Give each age one "
            "rate, for one sex and period; age_to is inclusive, as in 50-54 and 55-59."
        )


def _refuse_other_unit(first: Floats, rate: Floats, deaths: bool) -> None:
    if deaths and not rate.any():
        return
    if rate.max() < 1:
        raise InputError(
            f"The highest rate_per_100000 is {rate.max():g}, which looks like the wrong unit. If the rates are per "
            f"person-year, multiply them by {PER:,}."
        )
    for k in np.flatnonzero(deaths & (first >= MIDDLE_AGE) & (rate > 0) & (rate < FEWEST_DEATHS))[:1]:
        raise InputError(
            f"The rate_per_100000 of death at age {first[k]:g} is {rate[k]:g}, which looks like the wrong unit. "
            "If the rates are per 1,000, multiply them by 100."
        )
