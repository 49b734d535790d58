"""Synthetic Nurses' Health Study (NHS) and California Teachers Study (CTS).

The true mechanism, whose numbers are in `data/nhs-cts/`:

1. Postmenopausal women aged 47–74 enter with a life history.
2. Hormone use after baseline follows the two-part model that is used to impute it, the same in both cohorts.
   It is the only exposure that drifts: weight, alcohol, benign disease and family history stay as at baseline.
3. Breast cancer follows the log-incidence model, year by year, given the true hormone use. The cohorts differ
   in the intercept and in four coefficients, and the CTS has a curve in age that the model lacks.
4. Death depends on age alone, and loss on nothing. Follow-up ends after 14 years.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from riskbook.analyses.rosner.life_courses import draw_baseline
from riskbook.analyses.simulation import check_size_and_seed
from riskbook.arrays import Floats
from riskbook.models.gail import death_rate
from riskbook.models.hormone_use import UseModels, predictors
from riskbook.models.life_history import HORMONES, Histories, PersonYears, read_histories, split_years
from riskbook.models.rosner_colditz.log_incidence import LogIncidence, coefficient_table
from riskbook.resources import locate

COHORTS = ("nhs", "cts")
N_NHS = 45_742
N_CTS = round(N_NHS * 288_111 / 540_617)  # not published: the same mean follow-up gives its person-years
MOST_WOMEN = 5_000_000
YEARS = 14
FUTURE = ["future_hormones", "future_years"]
EXITS = ("breast cancer", "death", "lost", "end of study")
BLOCK = 50_000  # women at a time, to bound the memory that their years take


class Mechanism(NamedTuple):
    """The truth behind one synthetic cohort."""

    cohort: str
    recipe: pd.Series
    use_models: UseModels
    model: LogIncidence

    def rate(self, histories: Histories, years: PersonYears) -> Floats:
        """Return the true incidence in each person-year."""
        decades = (years.age - 65) / 10
        age_curve = decades * (self.recipe["age_slope"] + self.recipe["age_curvature"] * decades)
        return np.exp(self.model.log_rate(histories, years.woman, years.year) + age_curve)

    def simulate(self, n: int, seed: int) -> pd.DataFrame:
        """Draw a cohort, with each woman's true hormone use for as long as she was followed."""
        check_size_and_seed(n, seed, MOST_WOMEN)
        rng = np.random.default_rng([seed, 1 + COHORTS.index(self.cohort)])
        women = draw_baseline(self.recipe, n, rng)
        blocks = [self._follow(women.iloc[start : start + BLOCK], rng) for start in range(0, n, BLOCK)]
        return women.join(pd.concat(blocks))

    def _follow(self, women: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        histories, n = read_histories(women, future=False), len(women)
        kind, duration = self.use_models.courses(predictors(histories), rng)
        duration = _round_up(duration)
        years = split_years(histories.age, np.full(n, YEARS))
        times = np.array(
            [
                _first_event(self.rate(histories.with_future(kind, duration), years), rng),
                _first_event(self.recipe["mortality"] * death_rate(years.age), rng),
                rng.exponential(1 / self.recipe["loss"], n),
                np.full(n, YEARS),
            ]
        )
        time, reason = _round_up(times.min(axis=0)), times.argmin(axis=0)
        columns = {
            "future_hormones": pd.Categorical.from_codes(kind, HORMONES),
            "future_years": np.minimum(duration, time),
            "time": time,
            "event": (reason == 0).astype(np.int64),
            "exit": pd.Categorical.from_codes(reason, EXITS),
        }
        return pd.DataFrame(columns, index=women.index)


def simulate_nhs(n: int = N_NHS, seed: int = 1) -> pd.DataFrame:
    """Draw a synthetic Nurses' Health Study, 1994–2008.

    Returns
    -------
    DataFrame
        One row per woman: her life history at baseline; the hormones that she took while followed
        (`future_hormones`, `future_years`); `time` in years; `event`, 1 for breast cancer; and `exit`,
        the reason why follow-up ended.

    Examples
    --------
    >>> nhs = riskbook.simulate_nhs(n=500, seed=2)
    >>> len(nhs), "future_hormones" in nhs
    (500, True)
    """
    return mechanism("nhs").simulate(n, seed)


def simulate_cts(n: int | None = None, seed: int = 1) -> pd.DataFrame:
    """Draw a synthetic California Teachers Study, 1995–2009: as `simulate_nhs`, without the future hormone use.

    By default the size is derived from the paper's person-years.

    Examples
    --------
    >>> cts = riskbook.simulate_cts(n=500, seed=2)
    >>> len(cts), "future_hormones" in cts
    (500, False)
    """
    return mechanism("cts").simulate(N_CTS if n is None else n, seed).drop(columns=FUTURE)


def read_recipe() -> pd.DataFrame:
    """Return the generator's settings by name, with columns nhs, cts, standing and meaning."""
    return pd.read_csv(locate("data", "nhs-cts", "recipe.csv"), index_col="name", encoding="utf-8")


def mechanism(cohort: str, recipe: pd.Series | None = None) -> Mechanism:
    """Return the truth behind "nhs" or "cts", from its column of the recipe or from a changed copy."""
    recipe = read_recipe()[cohort] if recipe is None else recipe
    return Mechanism(cohort, recipe, _true_use_models(recipe), _true_model(recipe))


def _true_model(recipe: pd.Series) -> LogIncidence:
    table = coefficient_table().set_index("term")
    scaled = table["standing"].eq("illustrative")
    scaled[["natural_menopause_years", "surgical_menopause_years"]] = False
    coef = table["coefficient"] * np.where(scaled, recipe["spread"], 1)
    coef.update(recipe[table.index[table["standing"] != "illustrative"]])
    return LogIncidence(coef)


def _true_use_models(recipe: pd.Series) -> UseModels:
    models = UseModels.from_table(pd.read_csv(locate("data", "nhs-cts", "hormone_use.csv"), encoding="utf-8"))
    return models._replace(use=[use._replace(coef=recipe["predictability"] * use.coef) for use in models.use])


def _first_event(rate: Floats, rng: np.random.Generator) -> Floats:
    """Draw each woman's time to an event whose rate is constant within each of her years; infinite if none."""
    rate = rate.reshape(-1, YEARS)
    remaining = rng.exponential(size=(len(rate), 1)) - rate.cumsum(axis=1)
    time = (1 + remaining / rate).clip(0, 1).sum(axis=1)
    return np.where(remaining[:, -1] > 0, np.inf, time)


def _round_up(years: Floats) -> Floats:
    """Keep three decimals, without moving a time into another year or to 0."""
    return np.ceil(1000 * years) / 1000
