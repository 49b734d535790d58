"""The terms of the Reynolds Risk Score, from which the synthetic cohort draws its events."""

import re
from collections.abc import Mapping
from functools import cache
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskbook.analyses.cook_ridker.design import TERMS
from riskbook.arrays import Floats
from riskbook.io.model_file import load_model

Women: TypeAlias = pd.DataFrame | Mapping[str, ArrayLike]


@cache
def coefficients() -> pd.Series:
    """Return the published coefficients, indexed by predictor, from the shipped equation."""
    terms = re.findall(r"([-+]?) ?([\d.]+)\*([^-+]+)", load_model("reynolds").score.text)
    found = {name: float(sign + size) for sign, size, term in terms for name in re.findall(r"\w+", term)}
    return pd.Series(found, name="value")[list(TERMS)].rename_axis("name")


def score(women: Women, coef: pd.Series) -> Floats:
    """Sum coefficient × term for each woman."""
    return np.asarray(sum(coef[name] * _term(women, name) for name in TERMS))


def _term(women: Women, name: str) -> Floats:
    values = np.asarray(women[name], np.float64)
    if name == "hba1c":
        return np.where(women["diabetes"], values, 0)
    return np.log(values) if TERMS[name].startswith("log") else values
