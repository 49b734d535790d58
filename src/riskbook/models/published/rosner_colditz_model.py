"""`rosner-colditz-illustrative` as a model that `predict`, `validate` and `compare` take, on life histories."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from riskbook.arrays import Bools, Floats
from riskbook.columns import has_column, levels, numbers
from riskbook.models import gail
from riskbook.models.hormone_use import UseModels, predictors
from riskbook.models.life_history import NONE, REQUIRED, Histories, read_histories
from riskbook.models.rates.baseline import Population, carry, note_case_mix, single_ages
from riskbook.models.rates.forecast import Forecast
from riskbook.models.rates.rate_model import RateModel, Use
from riskbook.models.rates.registry import Rates, seer_table, shipped_table
from riskbook.models.rosner_colditz.log_incidence import LogIncidence, coefficient_table
from riskbook.models.rules import Rule, about, enforce
from riskbook.models.waivers import Waivers
from riskbook.notes import Note, note
from riskbook.outcome.person_time import PersonTime

NURSES = "1,000 synthetic nurses"
PREMENOPAUSAL = 45  # under this age, a blank age at menopause more likely means "not yet" than "not known"


class RosnerColditz(RateModel):
    """The log-incidence model's relative risks, carried by a registry's rates as in Rosner et al. (2013).

    Parameters
    ----------
    incidence : LogIncidence, optional
        By default the book's coefficients, most of which are illustrative. The intercept plays no part.
    rates, deaths : Rates or DataFrame, optional
        By default SEER's rates as the paper prints them, and the NCI's rates of death for white women.
    population : (str, DataFrame), optional
        A name for a sample of the women whom the rates describe, and their life histories. Without it a cohort's
        cases give the case mix; but risks by a horizon under the default rates take that of synthetic nurses.
    hormone_use : (str, UseModels), optional
        A name for the models of hormone use after baseline, and the models. By default, the synthetic nurses'.
    """

    age = "age"

    def __init__(
        self,
        incidence: LogIncidence | None = None,
        rates: Rates | pd.DataFrame | None = None,
        deaths: Rates | None = None,
        population: tuple[str, pd.DataFrame] | None = None,
        hormone_use: tuple[str, UseModels] | None = None,
        *,
        name: str | None = None,
        source: str | None = None,
    ) -> None:
        self.incidence = incidence or LogIncidence.from_table()
        self.rates = Rates.from_table(rates) if isinstance(rates, pd.DataFrame) else rates or _seer_rates()
        self.deaths = deaths or gail.white_deaths()
        caution = (
            ", with illustrative coefficients: not for clinical use" if self._note_coefficients() else ""
        )
        self.name, self._source = (name or "Rosner–Colditz log-incidence model") + caution, source
        self._use_name, self._use_models = hormone_use or (
            "an illustrative model that was fitted to the synthetic Nurses' Health Study",
            UseModels.from_table(shipped_table("hormone_use")),
        )
        self._default_rates = rates is None
        self._population = self._read_sample(*population) if population else None  # its rows are not kept

    @property
    def source(self) -> str | None:
        return self._source

    @property
    def columns(self) -> dict[str, bool]:
        return dict(REQUIRED)

    def suited_to(self, df: pd.DataFrame) -> RateModel:
        """Refuse to lose the young for a blank that only says that their menopause is still to come."""
        if has_column(df, "menopause") and has_column(df, "age"):
            blank = np.isnan(numbers(df, "menopause")) & (numbers(df, "age") < PREMENOPAUSAL)
            enforce(
                df, "id", [Rule(blank, "menopause", "the age to assume, such as 51, if it is still to come")]
            )
        return self

    def takes_case_mix(self, use: Use) -> bool:
        return not self._population

    def imputes(self, df: pd.DataFrame) -> bool:
        return not _stated(df).all()

    def futures(self, df: pd.DataFrame, rng: np.random.Generator) -> Iterator[Histories]:
        """Yield the histories without end, each time with a new draw of the hormone use that they do not state."""
        stated = _stated(df)
        histories = read_histories(df, future=stated)
        while True:
            yield self._draw(histories, stated, rng)

    def forecasts(self, df: pd.DataFrame, time: PersonTime, rng: np.random.Generator) -> Iterator[Forecast]:
        for histories in self.futures(df, rng):
            score = self.incidence.by_year(histories, time.span)
            yield Forecast(self._baseline, score) if self._population else carry(self.rates, score, time)

    def outlooks(
        self, df: pd.DataFrame, span: int, followed: PersonTime | None
    ) -> Iterator[tuple[Floats, Forecast]]:
        # Use that was recorded during follow-up stops at a diagnosis, so in a cohort it would give the outcome away.
        stated = _stated(df) & (followed is None)
        histories = read_histories(df, future=stated)
        if self._sample(Use.HORIZON):
            baseline = self._baseline
        else:
            drawn = self._draw(histories, stated, np.random.default_rng(1))
            score = self.incidence.by_year(drawn, followed.span if followed else 1)
            baseline = carry(self.rates, score, followed).baseline
        certain = [(NONE, 0.0, np.ones(len(df)))]
        for kind, years, chance in (
            certain if stated.all() else self._use_models.chances(predictors(histories), span)
        ):
            score = self.incidence.by_year(_fill(histories, stated, kind, years), span)
            yield chance, Forecast(baseline, score)

    def notes(self, df: pd.DataFrame, waived: Waivers, use: Use) -> list[Note]:
        mix = note_case_mix(self.rates, self._sample(use))
        return [*self._note_coefficients(), mix, *self._note_hormones(_stated(df), use)]

    def _note_hormones(self, stated: Bools, use: Use) -> Iterator[Note]:
        wording = "Hormone use after baseline was imputed"
        if stated.any() and use is Use.HORIZON:
            unused = (
                "Column future_hormones was not used: a risk by a horizon is predicted from baseline alone."
            )
            yield note("hormones_unused", unused)
        elif stated.any():
            given = "Hormone use after baseline is that of future_hormones in {stated:,} of {rows:,} rows."
            yield note("hormones_stated", given, stated=int(stated.sum()), rows=len(stated))
            if stated.all():
                return
            wording += " in the others"
        wording += ", without the outcome, from {source}. "
        if use is Use.PERSON_YEARS:
            yield note("pooled_draws", wording + "Results are pooled over the draws.", source=self._use_name)
        else:
            wording += "A woman's risk is the mean over the courses that she may take."
            yield note("hormones_averaged", wording, source=self._use_name)

    def _note_coefficients(self) -> list[Note]:
        table = coefficient_table().set_index("term")
        illustrative = table["coefficient"][table["standing"].eq("illustrative") & table["coefficient"].ne(0)]
        kept = np.isclose(self.incidence.coef[illustrative.index], illustrative, rtol=1e-9, atol=0).sum()
        if not kept:
            return []
        which = "Most" if kept == len(illustrative) else f"{kept}"
        wording = "{which} of the Rosner–Colditz coefficients are the book's illustrative ones: not for clinical use."
        return [note("illustrative", wording, which=which)]

    def _sample(self, use: Use) -> str | None:
        """The name of the women who give the case mix, unless the cohort's cases do."""
        if self._population:
            return self._population.name
        return NURSES if self._default_rates and use is not Use.PERSON_YEARS else None

    def _draw(self, histories: Histories, stated: Bools, rng: np.random.Generator) -> Histories:
        return _fill(histories, stated, *self._use_models.courses(predictors(histories), rng))

    @cached_property
    def _baseline(self) -> Rates:
        return (self._population or self._read_sample(NURSES, shipped_table("population"))).baseline

    def _read_sample(self, name: str, sample: pd.DataFrame) -> Population:
        """Find the baseline that a sample gives, each of its women counting at every age of her life."""
        with about(name):
            stated = _stated(sample)
            histories = self._draw(read_histories(sample, future=stated), stated, np.random.default_rng(1))
            return Population.of(name, self.rates, self.incidence.by_age(histories, single_ages(self.rates)))


def _seer_rates() -> Rates:
    """The paper's rates, which are for ages 45 to 87, and the NCI's for white women at the other ages from 20 to 89."""
    paper, nci = Rates.from_table(seer_table()), gail.by_race("average_incidence")
    edges = np.union1d(nci.edges[(nci.edges < paper.edges[0]) | (nci.edges > paper.edges[-1])], paper.edges)
    printed = (edges[:-1] >= paper.edges[0]) & (edges[:-1] < paper.edges[-1])
    rate = np.where(printed, paper.on(edges).rate, nci.on(edges).rate[0])
    return Rates(edges, rate, "SEER's rates (the 2013 paper's from 45 to 87, the NCI's at other ages)")


def _stated(df: pd.DataFrame) -> Bools:
    """Whose hormone use after baseline the table gives."""
    return (
        levels(df, "future_hormones").codes >= 0
        if has_column(df, "future_hormones")
        else np.zeros(len(df), bool)
    )


def _fill(histories: Histories, stated: Bools, kind: np.ndarray | int, years: Floats | float) -> Histories:
    """Give a course of hormones to the women whose own is not stated."""
    return histories.with_future(
        np.where(stated, histories.future_hormones, kind), np.where(stated, histories.future_years, years)
    )
