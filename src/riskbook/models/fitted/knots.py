"""Draw a fitted spline again with round outer knots, since `ns` puts those at two people's own values."""

from dataclasses import replace

import numpy as np

from riskbook.arrays import Floats
from riskbook.formula.design import Design
from riskbook.formula.expression import Expression
from riskbook.models.fitted.model import Model
from riskbook.models.fitted.prediction import CoxEquation, Equation, LogisticEquation
from riskbook.models.ranges import widened
from riskbook.solvers.splines import spline_columns


def with_round_ends(model: Model, spline: str) -> Model:
    """Move the outer knots that the data placed, and change the coefficients so that the curve stays."""
    design = model.design
    factor = next(each for each in design.formula.factors if each.text == spline)
    knots = list(design.knots[spline])
    for end, value in zip((0, -1), widened(knots[0], knots[-1]), strict=True):
        knots[end] = value if factor.points[end] is None else knots[end]
    change = _change_of_columns(design, factor, knots)
    constant, linear = change[0, 1:], change[1:, 1:]

    def moved(equation: Equation) -> Equation:
        if isinstance(equation, LogisticEquation):
            return LogisticEquation(
                equation.intercept + float(constant @ equation.coef), linear @ equation.coef
            )
        hazards = (
            replace(h, coef=linear @ h.coef, centre=(h.centre - constant) @ np.linalg.inv(linear))
            for h in equation.hazards
        )
        return CoxEquation(*hazards)

    terms = slice(int(model.timed), 1 + len(design.names))  # a Cox model has no intercept
    own = change[terms, terms]
    return replace(
        model,
        design=replace(design, knots=design.knots | {spline: knots}),
        equations=list(map(moved, model.equations)),
        estimates=[
            each.assign(coef=own @ each["coef"].to_numpy(), se=each["se"] * abs(own.diagonal()))
            for each in model.estimates
        ],
    )


def _change_of_columns(design: Design, factor: Expression, knots: list[float]) -> Floats:
    """The matrix by which a constant and the columns with these `knots` give a constant and the old columns."""
    old = np.array(design.knots[factor.text])
    # As many people lie between one pair of knots as between another, so each pair gets as many points.
    grid = np.interp(np.linspace(0, len(old) - 1, 50 * len(old)), np.arange(len(old)), old)
    before, after = (
        np.vstack([np.ones(len(grid)), spline_columns(grid, np.array(each))]) for each in (old, knots)
    )
    parts = ["", factor.inner, *(f"{factor.text}[{j}]" for j in range(1, len(old) - 1))]
    place = {name: j for j, name in enumerate(["", *design.matrix_names])}
    change = np.eye(len(place))
    for term, columns in design.parts.items():
        for column in columns if factor in term else ():
            at = term.index(factor)
            if (j := place.get(":".join(column))) is None:
                continue
            # The same product with each other part of the spline, or with none, where the design has it.
            kin = [
                place.get(":".join(filter(None, (*column[:at], part, *column[at + 1 :])))) for part in parts
            ]
            held = {k: row for k, row in enumerate(kin) if row is not None}
            weights = np.linalg.lstsq(after[list(held)].T, before[parts.index(column[at])])[0]
            change[list(held.values()), j] = weights
    return change
