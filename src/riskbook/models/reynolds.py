"""The Reynolds Risk Score for women (Ridker et al., JAMA 2007;297:611)."""

from collections.abc import Mapping
from functools import cache
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskbook.arrays import Floats
from riskbook.models.extrapolation import extrapolate
from riskbook.resources import locate

# Each predictor's term in a formula, in the order of Cook and Ridker's tables.
TERMS = {
    "age": "age",
    "hba1c": "diabetes:hba1c",
    "smoker": "smoker",
    "sbp": "log(sbp)",
    "hdl": "log(hdl)",
    "tc": "log(tc)",
    "hscrp": "log(hscrp)",
    "parental_mi": "parental_mi",
}
Women: TypeAlias = pd.DataFrame | Mapping[str, ArrayLike]


def formula(without: str | None = None) -> str:
    """Return the formula of the full model, or of the model without one predictor."""
    return " + ".join(term for name, term in TERMS.items() if name != without)


def coefficients() -> pd.Series:
    """Return the published coefficients, indexed by predictor."""
    return _constants()[list(TERMS)]


def score(women: Women, coef: pd.Series | None = None) -> Floats:
    """Sum coefficient × term for each woman, by default with the published coefficients."""
    coef = coefficients() if coef is None else coef
    return np.asarray(sum(coef[name] * _term(women, name) for name in TERMS))


def reynolds_risk(women: Women, horizon: float = 10) -> Floats:
    """Return the published score's risk of a cardiovascular event.

    Parameters
    ----------
    women : DataFrame or mapping
        age (years), sbp (mm Hg), tc and hdl (mg/dL), hscrp (mg/L), hba1c (%, read only with diabetes),
        and diabetes, smoker and parental_mi (0 or 1).
    horizon : float
        In years. The score is for 8; other horizons assume a constant hazard, as its authors do for 10.
    """
    constants = _constants()
    return extrapolate(1 - constants["survival_8y"] ** np.exp(score(women) - constants["centre"]), 8, horizon)


def _term(women: Women, name: str) -> Floats:
    values = np.asarray(women[name], np.float64)
    if name == "hba1c":
        return np.where(women["diabetes"], values, 0)
    return np.log(values) if TERMS[name].startswith("log") else values


@cache
def _constants() -> pd.Series:
    return pd.read_csv(locate("data", "reynolds", "coefficients.csv"), index_col=0, encoding="utf-8")["value"]
