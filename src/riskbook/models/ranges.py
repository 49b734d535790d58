"""The values of a predictor that a model was made for, and whether a cohort's are like them."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Bools, Floats
from riskbook.errors import InputError
from riskbook.models.design import FEWEST

FEWEST_FOR_RANGE = 50  # fewer people say little of what is usual
_SAMPLE = 20_000  # rows that place a percentile well enough


class Range(NamedTuple):
    """From `low` to `high`. A `strict` range was meant to hold everyone; any other, nearly everyone."""

    low: float
    high: float
    strict: bool = False

    def outside(self, values: Floats) -> Bools:
        return (values < self.low) | (values > self.high)

    def far_outside(self, values: Floats) -> Bools:
        """More than its own width away, or half that if strict; or positive and under half of the least."""
        margin = (self.high - self.low) * (0.5 if self.strict else 1)
        tiny = (values > 0) & (values < self.low / 2)
        return (values < self.low - margin) | (values > self.high + margin) | tiny

    def excludes(self, values: Floats) -> bool:
        """Whether these values, as a whole, are in another unit or of other people."""
        outside, far = self.outside(values).mean(), self.far_outside(values).mean()
        if self.strict:
            return bool(far > 0 or outside > 0.25)
        return bool(far > 0.15 or (outside > 0.8 and len(values) >= FEWEST_FOR_RANGE))


def learn_range(values: Floats) -> Range | None:
    """The 1st to the 99th percentile, rounded outward. Several people lie at or beyond each end."""
    low, high = values.min(), values.max()
    if (low, high) in ((0, 1), (1, 2)) and ((values == low) | (values == high)).all():
        return Range(float(low), float(high), strict=True)  # yes and no, which files code either way
    if len(values) < FEWEST_FOR_RANGE:
        return None
    sample = np.sort(values[:: len(values) // _SAMPLE + 1])
    beyond = max(FEWEST - 1, len(sample) // 100)
    low, high = sample[beyond], sample[-1 - beyond]
    return Range(*widened(low, high)) if low < high else None


def widened(low: float, high: float) -> tuple[float, float]:
    """Round outward, by up to a twentieth of the width. A positive end stays positive."""
    step = (high - low) / 20
    return _round_down(low, min(step, low) if low > 0 else step), -_round_down(-high, step) + 0.0


def check_ranges(df: pd.DataFrame, ranges: Mapping[str, Range], extrapolate: bool) -> list[str]:
    """Refuse predictors that lie far outside their ranges, and note those of which many lie outside."""
    notes, excluded = [], []
    for name, made_for in ranges.items():
        values = columns.numbers(df, name)
        if not len(values := values[~np.isnan(values)]):
            continue
        span = f"{made_for.low:g} to {made_for.high:g}"
        if made_for.excludes(values) and not extrapolate:
            here = f"{values.min():g} to {values.max():g}, with median {np.median(values):g}"
            excluded.append(f"{name} runs from {here}, but the model was made for {span}")
        elif (share := made_for.outside(values).mean()) > (0 if made_for.strict else 0.1):
            notes.append(
                f"For {f'{share:.0%}' if share >= 0.01 else 'under 1%'} of people, {name} is outside the range "
                f"that the model was made for, {span}."
            )
    if excluded:
        raise InputError(
            f"Here {'; and '.join(excluded)}. Check the units and codes. "
            "If the model is meant for these people all the same, give --extrapolate."
        )
    return notes


def _round_down(value: float, at_most: float) -> float:
    """Round down to a multiple of 1, 2 or 5 times a power of ten, the largest that is `at_most`."""
    power = math.floor(math.log10(at_most))
    step = max(each * 10.0**power for each in (1, 2, 5) if each == 1 or each * 10.0**power <= at_most)
    return round(math.floor(value / step + 1e-9) * step, -power) + 0.0
