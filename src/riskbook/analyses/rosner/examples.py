"""Made-up life histories, for worked examples and incidence curves."""

import pandas as pd

from riskbook.errors import InputError
from riskbook.models.rosner_colditz.log_incidence import LogIncidence

REFERENCE = {
    "age": 60,
    "menarche": 13,
    "menopause": 50,
    "menopause_type": "natural",
    "height": 164,
    "weight_young": 58,
    "weight_midlife": 60,
    "weight": 66,
    "alcohol_premenopause": 0,
    "alcohol": 0,
    "bbd": 0,
    "family_history": 0,
    "estrogen_years": 0,
    "combined_years": 0,
    "other_years": 0,
    "current_hormones": "none",
    "future_hormones": "none",
    "future_years": 0,
}
CURVE_AGES = range(30, 81)


def woman(births: tuple[float, ...] = (), **changes: float | str) -> pd.DataFrame:
    """Return a table of one life history: the `REFERENCE` woman, with `births` at these ages and any changes."""
    if unknown := [name for name in changes if name not in REFERENCE]:
        raise InputError(
            f"A life history has no field {unknown[0]!r}. Choose from births, {', '.join(REFERENCE)}."
        )
    ages = {f"birth{k}": age for k, age in enumerate(births or [float("nan")], start=1)}
    return pd.DataFrame([REFERENCE | ages | changes])


def incidence_curve(model: LogIncidence, births: tuple[float, ...] = (), **changes: float | str) -> pd.Series:
    """Return the incidence per 100,000 years of such a `woman`, at each age from 30 to 80.

    Any `future_hormones` start at her menopause.
    """
    rates = model.incidence(woman(births, age=CURVE_AGES[0], **changes), len(CURVE_AGES))
    return pd.Series(1e5 * rates.to_numpy()[0], index=pd.Index(CURVE_AGES, name="age"))
