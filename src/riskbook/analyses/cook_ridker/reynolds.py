"""The terms of the Reynolds Risk Score, from which the synthetic cohort draws its events."""

from collections.abc import Mapping
from functools import cache
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskbook.analyses.cook_ridker.protocol import TERMS
from riskbook.arrays import Floats
from riskbook.io.model_file import load_model

Women: TypeAlias = pd.DataFrame | Mapping[str, ArrayLike]
LOGGED = [name for name, term in TERMS.items() if term.startswith("log")]


@cache
def coefficients() -> pd.Series:
    """Return the published coefficients, indexed by predictor, from the shipped equation."""
    # A coefficient is what the score gains when that term alone goes from 0 to 1.
    terms = pd.DataFrame(np.eye(len(TERMS) + 1, len(TERMS)), columns=list(TERMS))  # the last row is all 0
    women = terms.assign(diabetes=1, **{name: np.exp(terms[name]) for name in LOGGED})
    scores = load_model("reynolds").score.values(women)
    return pd.Series(scores[:-1] - scores[-1], list(TERMS)).round(10)


def score(women: Women, coef: pd.Series) -> Floats:
    """Sum coefficient × term for each woman."""
    return np.asarray(sum(coef[name] * _term(women, name) for name in TERMS))


def _term(women: Women, name: str) -> Floats:
    values = np.asarray(women[name], np.float64)
    if name == "hba1c":
        return np.where(women["diabetes"], values, 0)
    return np.log(values) if name in LOGGED else values
