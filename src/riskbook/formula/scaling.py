"""`scale(x)`: learn the mean and standard deviation of `x`, and write them into the formula."""

import ast
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskbook.arrays import Floats
from riskbook.errors import InputError
from riskbook.formula.arithmetic import scaled_in
from riskbook.formula.expression import Expression
from riskbook.formula.parser import Formula
from riskbook.formula.syntax import rewritten, spell


class Scale(NamedTuple):
    centre: float
    sd: float


Scales = Mapping[str, Scale]  # by the text of what is scaled
Sample = tuple[pd.DataFrame, Floats | None]  # rows, and any sampling weights


def learn_scales(formula: Formula, samples: Iterable[Sample], fewest: int) -> dict[str, Scale]:
    """Average the means and the variances of some imputed datasets. Gaps are passed over."""
    scales: dict[str, Scale] = {}
    parts = [part for each in formula.expressions for part in scaled_in(each.node)]
    samples = list(samples) if parts else []
    for part in parts:
        if (text := spell(part)) not in scales:
            inner = Expression(text, part, _written_in(part, scales), text)
            each = [_moments(text, inner.numbers(rows), weight, fewest) for rows, weight in samples]
            mean, variance = np.mean(each, axis=0)
            scales[text] = Scale(float(mean), math.sqrt(variance))
    return scales


def with_scales(formula: Formula, scales: Scales) -> Formula:
    """The formula in which each `scale(x)` computes `(x - centre) / sd`. Its terms keep their names."""
    if not scales:
        return formula

    def scaled(each: Expression) -> Expression:
        return replace(each, node=_written_in(each.node, scales))

    terms = tuple(tuple(map(scaled, term)) for term in formula.terms)
    return replace(formula, terms=terms, offsets=tuple(map(scaled, formula.offsets)))


def _written_in(node: ast.expr, scales: Scales) -> ast.expr:
    def standardised(part: ast.expr) -> ast.expr | None:
        match part:
            case ast.Call(ast.Name("scale"), [inner]):
                centre, sd = map(ast.Constant, scales[spell(inner)])
                return ast.BinOp(ast.BinOp(_written_in(inner, scales), ast.Sub(), centre), ast.Div(), sd)
        return None

    return rewritten(node, standardised)


def _moments(text: str, values: Floats, weight: Floats | None, fewest: int) -> tuple[float, float]:
    known = ~np.isnan(values)
    values, weight = values[known], None if weight is None else weight[known]
    # The mean of a column in which only a few people stand out would tell their values.
    if not len(values) or len(values) - np.unique(values, return_counts=True)[1].max() < fewest:
        raise InputError(
            f"scale({text}) has no standard deviation to go by: {text} is the same in everyone, or in all but "
            "a few. Write the term without scale()."
        )
    mean = float(np.average(values, weights=weight))
    return mean, float(np.average((values - mean) ** 2, weights=weight)) * len(values) / (len(values) - 1)
