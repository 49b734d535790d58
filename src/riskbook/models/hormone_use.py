"""Impute hormone use after baseline: who takes which type, and for how long (Rosner et al. 2013, Appendix 2)."""

from collections.abc import Iterator
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from scipy import special

from riskbook.arrays import Floats, Ints
from riskbook.columns import column, numbers
from riskbook.errors import InputError
from riskbook.models.life_history import (
    COMBINED,
    ESTROGEN,
    HORMONES,
    NONE,
    Histories,
    PersonYears,
    split_years,
)
from riskbook.models.rosner_colditz.log_incidence import LogIncidence, fit_person_years
from riskbook.models.rules import Rule, enforce
from riskbook.solvers.censored import fit_censored_normal
from riskbook.solvers.glm import fit_logistic

CAP = 12.0  # years: the questionnaires follow hormone use no further
TYPES = (ESTROGEN, COMBINED)
PREDICTORS = (
    "surgical_menopause",
    "years_since_menopause",
    "current_estrogen",
    "current_combined",
    "years_of_current_use",
    "past_user",
    "births",
    "bmi_above_25",
    "alcohol",
)
ROWS = ("intercept", *PREDICTORS, "log_sd")
BURN_IN, SPACING = 10, 5  # sweeps of the chain before its first imputation, and between imputations
CASE_PROPOSALS = 5  # in each sweep: the outcome rejects many more of a case's proposals than of anyone else's
T = TypeVar("T")


class Coefficients(NamedTuple):
    """Coefficients, the intercept first, and their covariance."""

    coef: Floats
    covariance: Floats

    def drawn(self, rng: np.random.Generator) -> "Coefficients":
        """Draw coefficients from their large-sample posterior."""
        return self._replace(coef=rng.multivariate_normal(self.coef, self.covariance, method="cholesky"))


class UseModels(NamedTuple):
    """For oestrogen alone and then with progestin: the log odds of any use, and ln(years) among users."""

    use: list[Coefficients]
    duration: list[Coefficients]  # the last coefficient is the log of the residual standard deviation

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> "UseModels":
        """Read coefficients, which are taken as known, from a table like that of `to_table`."""
        terms = column(table, "term")
        if sorted(map(str, terms)) != sorted(ROWS):
            raise InputError(f"Column 'term' must list each of these once: {', '.join(ROWS)}.")
        order, models = pd.Index(terms).get_indexer(ROWS), cls([], [])
        for kind in TYPES:
            for part, ending, rows in (
                (models.use, "use", order[:-1]),
                (models.duration, "log_years", order),
            ):
                name = f"{HORMONES[kind]}_{ending}"
                coef = numbers(table, name)[rows]
                enforce(table.iloc[rows], "term", [Rule(np.isnan(coef), name, "a number")])
                part.append(Coefficients(coef, np.zeros((len(coef), len(coef)))))
        return models

    def to_table(self) -> pd.DataFrame:
        """Return the coefficients: a row for each `term`, and a column for each of the four models."""
        table = pd.DataFrame({"term": ROWS})
        for kind, use, duration in zip(TYPES, self.use, self.duration, strict=True):
            table[f"{HORMONES[kind]}_use"] = np.r_[use.coef, np.nan]
            table[f"{HORMONES[kind]}_log_years"] = duration.coef
        return table

    def drawn(self, rng: np.random.Generator) -> "UseModels":
        """Draw the parameters of all four models."""
        return UseModels(*([model.drawn(rng) for model in models] for models in self))

    def probability(self, x: Floats) -> Floats:
        """Return the chance of any use, (types, women), from the `predictors`."""
        return special.expit([model.coef[0] + x @ model.coef[1:] for model in self.use])

    def courses(self, x: Floats, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """Draw each woman's type and years of use. A woman who draws both types keeps the longer."""
        user = rng.random((len(TYPES), len(x))) < self.probability(x)
        log_years = [rng.normal(b[0] + x @ b[1:-1], np.exp(b[-1])) for b, _ in self.duration]
        estrogen, combined = user * np.exp(log_years)
        kind = np.where(user.any(axis=0), np.where(estrogen > combined, ESTROGEN, COMBINED), NONE)
        return kind, np.minimum(np.maximum(estrogen, combined), CAP)

    def chances(self, x: Floats, span: int) -> Iterator[tuple[int, float, Floats]]:
        """Yield each type and length of course that the next `span` years can tell apart, and each woman's chance.

        This is the distribution that `courses` draws from, with a course ending in the middle of its last year.
        """
        use, last = self.probability(x), int(min(span, CAP))
        means, sds = zip(*((b[0] + x @ b[1:-1], [np.exp(b[-1])]) for b, _ in self.duration), strict=True)
        earlier = 1 - use  # by type, the chance of a course no longer than those so far
        yield NONE, 0.0, earlier.prod(axis=0)
        for years in range(1, last + 1):
            longer = special.ndtr((np.array(means) - np.log(years)) / sds) * (years < last)
            now = 1 - use * longer
            other_is_shorter = (earlier + now)[::-1] / 2
            for kind, chance in zip(TYPES, (now - earlier) * other_is_shorter, strict=True):
                yield kind, years - 0.5 * (years < last), chance
            earlier = now


def predictors(h: Histories) -> Floats:
    """Return the `PREDICTORS`, all known at baseline, as (women, predictors)."""
    return np.array(
        [
            h.surgical,
            np.maximum(h.age - h.menopause, 0),
            h.current_hormones == ESTROGEN,
            h.current_hormones == COMBINED,
            h.past_years[np.arange(len(h.age)), h.current_hormones],
            (h.current_hormones == NONE) & h.past_years.any(axis=1),
            h.parity,
            h.bmi - 25,
            h.alcohol,
        ]
    ).T


def fit_use_models(histories: Histories, time: Floats, *, censoring: bool = True) -> UseModels:
    """Fit the models in a cohort that recorded its hormone use while it was followed.

    Parameters
    ----------
    histories : Histories
        With the observed future use.
    time : ndarray
        Years of follow-up. Use is unseen after a diagnosis, death or loss, and beyond 12 years.
    censoring : bool
        Treat a course that was still running then as censored. If false, as in the paper, its
        duration is taken as complete, and the imputed courses are too short.
    """
    x, years = predictors(histories), histories.future_years
    running = censoring & (years >= np.minimum(time, CAP))
    models = UseModels([], [])
    for kind in TYPES:
        user = histories.future_hormones == kind
        logistic = fit_logistic(x, user, PREDICTORS)
        models.use.append(Coefficients(logistic.coef, logistic.covariance))
        models.duration.append(
            Coefficients(*fit_censored_normal(x[user], np.log(years[user]), running[user], PREDICTORS))
        )
    return models


def impute(
    models: UseModels,
    histories: Histories,
    imputations: int,
    rng: np.random.Generator,
    *,
    proper: bool = True,
) -> list[Histories]:
    """Complete the histories `imputations` times from baseline data alone, as a prediction must.

    A `proper` imputation draws the models' parameters afresh each time; the paper holds them fixed.
    Coefficients fitted to these histories are biased towards 0: see `impute_with_outcome`.
    """
    x = predictors(histories)
    return [
        histories.with_future(*(models.drawn(rng) if proper else models).courses(x, rng))
        for _ in range(imputations)
    ]


def impute_with_outcome(
    models: UseModels, histories: Histories, years: PersonYears, imputations: int, rng: np.random.Generator
) -> list[tuple[Histories, LogIncidence]]:
    """Complete the histories given who developed breast cancer and when, and fit the model to each.

    For estimating coefficients only: a prediction made from these histories has seen its own outcome.
    """
    return kept(list(outcome_chain(models, histories, years, imputations, rng)))


def kept(chain: list[T]) -> list[T]:
    """Return the sweeps of an `outcome_chain` that serve as imputations."""
    return chain[BURN_IN::SPACING]


def outcome_chain(
    models: UseModels, histories: Histories, years: PersonYears, imputations: int, rng: np.random.Generator
) -> Iterator[tuple[Histories, LogIncidence]]:
    """Yield completed histories and their fit: first imputed without the outcome, then after each sweep.

    A sweep draws the log-incidence coefficients given the courses of hormone use, then the courses given
    the coefficients, from (use model) × (her Poisson likelihood). The imputation is therefore compatible
    with the model that is fitted to it (Bartlett et al. 2015). The use models' parameters are drawn
    anew after each imputation.
    """
    x = predictors(histories)
    cases = years.woman[years.case > 0]
    case_years = split_years(histories.age[cases], years.by_woman(years.exposure)[cases], 1.0)
    drawn = models.drawn(rng)
    histories = histories.with_future(*drawn.courses(x, rng))
    fit = fit_person_years(histories, years)
    yield histories, fit
    for sweep in range(BURN_IN + SPACING * (imputations - 1)):
        if sweep >= BURN_IN and (sweep - BURN_IN) % SPACING == 0:
            drawn = models.drawn(rng)
        assert fit.covariance is not None
        model = LogIncidence(fit.coef + Coefficients(np.zeros(len(fit.coef)), fit.covariance).drawn(rng).coef)
        kind, duration = _metropolis(model, drawn, histories, x, years, 1, rng)
        affected = histories.with_future(kind, duration).take(cases)
        kind[cases], duration[cases] = _metropolis(
            model, drawn, affected, x[cases], case_years, CASE_PROPOSALS, rng
        )
        histories = histories.with_future(kind, duration)
        fit = fit_person_years(histories, years, start=fit)
        yield histories, fit


def _metropolis(
    model: LogIncidence,
    models: UseModels,
    histories: Histories,
    x: Floats,
    years: PersonYears,
    proposals: int,
    rng: np.random.Generator,
) -> tuple[Ints, Floats]:
    """Propose courses from the use models, and accept each by the ratio of her Poisson likelihoods."""

    def loglik(kind: Ints, duration: Floats) -> Floats:
        log_rate = model.log_rate(histories.with_future(kind, duration), years.woman, years.year)
        return years.by_woman(years.case * log_rate - years.exposure * np.exp(log_rate))

    kind, duration = histories.future_hormones, histories.future_years
    held = loglik(kind, duration)
    for _ in range(proposals):
        new_kind, new_duration = models.courses(x, rng)
        offered = loglik(new_kind, new_duration)
        accept = rng.exponential(size=len(x)) > held - offered
        kind, duration = np.where(accept, new_kind, kind), np.where(accept, new_duration, duration)
        held = np.where(accept, offered, held)
    return kind, duration
