"""The fitted models of future hormone use (Tables 8 and 9)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from riskbook.analyses.rosner.study import Study
from riskbook.measures.discrimination import auc
from riskbook.models.hormone_use import PREDICTORS, TYPES, predictors
from riskbook.models.life_history import HORMONES, NONE, Histories, PersonYears
from riskbook.outcome import Outcome


def use_model_table(study: Study, hormones: str) -> pd.DataFrame:
    """Return the coefficients and standard errors of any use and of ln(years), for "estrogen" or "combined"."""
    position = TYPES.index(HORMONES.index(hormones))
    names = ["intercept", *PREDICTORS, "log_sd"]
    columns = {}
    for part, models in study.use_models._asdict().items():
        coef, covariance = models[position]
        columns[part, "estimate"] = pd.Series(coef, index=names[: len(coef)])
        columns[part, "se"] = pd.Series(np.sqrt(covariance.diagonal()), index=names[: len(coef)])
    return pd.DataFrame(columns).reindex(names)


def ever_use_c(study: Study) -> pd.Series:
    """Return the c-statistic of each type's logistic model, in the cohort that fitted it."""
    histories = study.histories["nhs"]
    chances = study.use_models.probability(predictors(histories))
    return pd.Series(
        {
            HORMONES[kind]: auc(Outcome.binary(histories.future_hormones == kind), chance).estimate
            for kind, chance in zip(TYPES, chances, strict=True)
        }
    )


def share_on_hormones(versions: Sequence[Histories], years: PersonYears) -> pd.Series:
    """Return the share of those still followed who are on hormones, by use at baseline and by year.

    It is the mean over `versions` of the histories, such as their imputations.
    """
    on = np.mean([h.future_years[years.woman] > years.year for h in versions], axis=0)
    user = versions[0].current_hormones[years.woman] != NONE
    return pd.Series(on).groupby([user, years.year]).mean()
