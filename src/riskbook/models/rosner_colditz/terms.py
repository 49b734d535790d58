"""The terms of the Rosner–Colditz model: what a life history has added up to by a given year."""

import numpy as np

from riskbook.arrays import Floats, Ints, kernel
from riskbook.models.life_history import COMBINED, ESTROGEN, OTHER, Histories

TERMS = (
    "premenopause_years",
    "natural_menopause_years",
    "surgical_menopause_years",
    "first_birth_delay",
    "birth_index",
    "bbd",
    "bbd_x_menarche",
    "bbd_x_premenopause_years",
    "bbd_x_postmenopause_years",
    "estrogen_years",
    "combined_years",
    "other_years",
    "current_use",
    "past_use",
    "bmi1",
    "bmi2",
    "height1",
    "height2",
    "alcohol1",
    "alcohol2",
    "alcohol3",
    "family_history",
)
BMI_BEFORE, BMI_AFTER = 21.8, 24.4  # centres, before and after menopause
INCHES_BEFORE, INCHES_AFTER = 64.5, 64.4
DRINKING_AGE, MIDLIFE = 18, 30


def terms(histories: Histories, woman: Ints, year: Ints) -> Floats:
    """Return the design, (rows, terms) in Fortran order, for each `woman` at `year` years from baseline."""
    columns = np.empty((len(TERMS), len(woman)))
    _fill(columns, histories, woman, year)
    return columns.T


@kernel
def _fill(x: Floats, h: Histories, woman: Ints, year: Ints) -> None:
    for row in range(len(woman)):
        i = woman[row]
        age = h.age[i] + year[row]
        fertile_until = min(age, h.menopause[i])
        before, after = fertile_until - h.menarche[i], age - fertile_until
        young = min(before, MIDLIFE - h.menarche[i])

        birth_index = 0.0
        for k in range(h.births.shape[1]):
            birth_index += max(fertile_until - h.births[i, k], 0.0)

        kind, elapsed = h.future_hormones[i], age - max(h.age[i], h.menopause[i])
        taken = min(max(elapsed, 0.0), h.future_years[i])
        current = 0 <= elapsed < h.future_years[i]
        estrogen = h.past_years[i, ESTROGEN] + taken * (kind == ESTROGEN)
        combined = h.past_years[i, COMBINED] + taken * (kind == COMBINED)
        other = h.past_years[i, OTHER] + taken * (kind == OTHER)
        on = estrogen + combined + other
        off = after - on

        x[0, row] = before
        x[1, row] = after * (not h.surgical[i])
        x[2, row] = after * h.surgical[i]
        x[3, row] = h.births[i, 0] - h.menarche[i] if h.births[i, 0] <= age else 0.0
        x[4, row] = birth_index
        x[5, row] = h.bbd[i]
        x[6, row] = h.bbd[i] * h.menarche[i]
        x[7, row] = h.bbd[i] * before
        x[8, row] = h.bbd[i] * after
        x[9, row] = estrogen
        x[10, row] = combined
        x[11, row] = other
        x[12, row] = current
        x[13, row] = on > 0 and not current
        x[14, row] = (
            (h.bmi_young[i] - BMI_BEFORE) * young
            + (h.bmi_midlife[i] - BMI_BEFORE) * (before - young)
            + (h.bmi[i] - BMI_AFTER) * on
        )
        x[15, row] = (h.bmi[i] - BMI_AFTER) * off
        x[16, row] = (h.inches[i] - INCHES_BEFORE) * before + (h.inches[i] - INCHES_AFTER) * on
        x[17, row] = (h.inches[i] - INCHES_AFTER) * off
        x[18, row] = h.alcohol_premenopause[i] * max(fertile_until - DRINKING_AGE, 0.0)
        x[19, row] = h.alcohol[i] * on
        x[20, row] = h.alcohol[i] * off
        x[21, row] = h.family_history[i]
