"""The values of a predictor that a model was made for, and whether a cohort's are like them."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Bools, Floats
from riskbook.cohort import FEWEST
from riskbook.errors import InputError, option
from riskbook.models.waivers import Waiver, Waivers
from riskbook.notes import Note, note

FEWEST_FOR_RANGE = 50  # fewer people say little of what is usual
MOST_OUTLIERS = 0.05  # of people; more than that are no accident
MOST_CODES = 10  # whole numbers that span no more than this are taken for codes
_SAMPLE = 20_000  # rows that place a percentile well enough


class Range(NamedTuple):
    """From `low` to `high`. A `strict` range was meant to hold everyone; any other, nearly everyone."""

    low: float
    high: float
    strict: bool = False

    @property
    def span(self) -> str:
        return f"{self.low:g} to {self.high:g}"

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
            # One stray code casts doubt on the meaning of all the others; one stray measurement does not.
            are_codes = self.high - self.low <= MOST_CODES and (values % 1 == 0).all()
            tolerated = 0 if are_codes else max(MOST_OUTLIERS, 1 / len(values))
            return bool(far > tolerated or outside > 0.25)
        return bool(far > 0.15 or (outside > 0.8 and len(values) >= FEWEST_FOR_RANGE))


def learn_range(values: Floats, fewest: int = FEWEST) -> Range | None:
    """The 1st to the 99th percentile, rounded outward. At least `fewest` values lie at or beyond each end."""
    if np.isnan(low := values.min()):
        known = values[~np.isnan(values)]
        return learn_range(known, fewest) if len(known) else None
    high = values.max()
    if (low, high) in ((0, 1), (1, 2)) and ((values == low) | (values == high)).all():
        return Range(float(low), float(high), strict=True)  # yes and no, which files code either way
    if len(values) < FEWEST_FOR_RANGE * fewest / FEWEST:
        return None
    sample = np.sort(values[:: len(values) // _SAMPLE + 1])
    beyond = max(fewest - 1, len(sample) // 100)
    low, high = sample[beyond], sample[-1 - beyond]
    return Range(*widened(low, high)) if low < high else None


def widened(low: float, high: float) -> tuple[float, float]:
    """Round outward, by up to a twentieth of the width. A positive end stays positive."""
    step = (high - low) / 20
    return _round_down(low, min(step, low) if low > 0 else step), -_round_down(-high, step) + 0.0


def check_ranges(df: pd.DataFrame, ranges: Mapping[str, Range], waived: Waivers) -> list[Note]:
    """Refuse predictors, or else single rows, that lie far outside their ranges. Note those that lie outside."""
    known = _known(df, ranges)
    if Waiver.RANGES not in waived:
        refuse_other_scales(df, ranges)
        for name in (name for name in known if ranges[name].strict):
            problem = f"{_far_outside(name, ranges[name])}. Correct it, or give {option.extrapolate:True}"
            values = columns.numbers(df, name)
            columns.refuse_rows(df, ranges[name].far_outside(values), problem, values)
    notes = []
    for name, values in known.items():
        if (share := float(ranges[name].outside(values).mean())) > (0 if ranges[name].strict else 0.1):
            wording = "For {share:.0%} of people" if share >= 0.01 else "For under 1% of people"
            wording += ", {column} is outside the range that the model was made for, {span}."
            notes.append(note("outside_range", wording, share=share, column=name, span=ranges[name].span))
    return notes


def find_outliers(
    df: pd.DataFrame, ranges: Iterable[tuple[str, Range]], among: Bools
) -> tuple[Bools, list[Note]]:
    """Mark the few rows that lie far outside a stated range, and count them. Many are left for `check_ranges`."""
    outliers, notes = np.zeros(len(df), bool), []
    for name, stated in ranges:
        values = columns.numbers(df, name)
        far = among & stated.far_outside(values)
        if far.any() and not stated.excludes(values[among & ~np.isnan(values)]):
            outliers |= far
            wording = "1 row was" if far.sum() == 1 else "{rows:,} rows were"
            wording += (
                " left out of every model: {reason}. To keep such rows, give {option.extrapolate:True}."
            )
            notes.append(note("outliers", wording, rows=int(far.sum()), reason=_far_outside(name, stated)))
    return outliers, notes


def refuse_other_scales(df: pd.DataFrame, ranges: Mapping[str, Range], way_out: str | None = None) -> None:
    """Refuse the predictors that, as a whole, are in other units or codes than their ranges."""
    excluded = [
        f"{name} runs from {values.min():g} to {values.max():g}, with median {np.median(values):g}, "
        f"but the model was made for {ranges[name].span}"
        for name, values in _known(df, ranges).items()
        if ranges[name].excludes(values)
    ]
    if excluded:
        raise InputError(
            f"Here {'; and '.join(excluded)}. Check the units and codes. "
            f"If the model is meant for these people all the same, {way_out or f'give {option.extrapolate:True}'}."
        )


def _known(df: pd.DataFrame, names: Iterable[str]) -> dict[str, Floats]:
    """The values of each column that has any."""
    by_column = {name: columns.numbers(df, name) for name in names}
    return {name: kept for name, values in by_column.items() if len(kept := values[~np.isnan(values)])}


def _far_outside(name: str, stated: Range) -> str:
    return f"{name} is far outside the range that the model was made for, {stated.span}"


def _round_down(value: float, at_most: float) -> float:
    """Round down to a multiple of 1, 2 or 5 times a power of ten, the largest that is `at_most`."""
    power = math.floor(math.log10(at_most))
    step = max(each * 10.0**power for each in (1, 2, 5) if each == 1 or each * 10.0**power <= at_most)
    return round(math.floor(value / step + 1e-9) * step, -power) + 0.0
