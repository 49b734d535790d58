"""Make a fitted model fit to share: the one place that decides what it may tell of single people.

An exact Cox baseline jumps by 1 / Σ exp(xβ) over those at risk, so two jumps in a row give one person's
exp(xβ), and with it her predictors. A level, a stratum, a mean or a spline's last knot can single her out too.
"""

import math
import re
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskbook.arrays import Bools, Floats
from riskbook.cohort import FEWEST
from riskbook.columns import is_number
from riskbook.formula.design import Design
from riskbook.formula.expression import Expression
from riskbook.models.fitted.knots import with_round_ends
from riskbook.models.fitted.model import Model
from riskbook.models.fitted.prediction import CoxEquation, Equation, Hazard, LogisticEquation
from riskbook.notes import Note, note
from riskbook.rounding import round_down, round_up
from riskbook.solvers.newton import INTERCEPT

BLUR = 10  # people: rounding leaves the size of each risk set uncertain by at least so many
FINEST = 2.0**-10  # relative step of the cumulative hazard, however many are at risk
TIME_DIGITS = 5


class DisclosureRisk(NamedTuple):
    """Where an exact model rests on few people, and so what must be hidden.

    Attributes
    ----------
    levels : dict
        By factor, those that only a few people have.
    columns : dict
        The design's columns in which all but a few people have one value, and that value.
    strata : list of str
        Those of only a few people.
    splines : list of str
        Those whose outer knots are one person's values.
    steps : list
        For each equation and cause: at each step of the baseline, how many fail and how many are at risk.
    """

    levels: dict[str, list[str]]
    columns: dict[str, float]
    strata: list[str]
    splines: list[str]
    steps: list[list[tuple[Floats, Floats]]]


def with_shareable(model: Model, disclosure: DisclosureRisk) -> Model:
    """Give an exact model its `shareable` twin, whose risks are all but the same."""
    marked = replace(model, design=replace(model.design, rare=disclosure.levels))
    return replace(model, conceal=partial(_conceal, marked, disclosure))


def _conceal(model: Model, disclosure: DisclosureRisk) -> Model:
    for spline in disclosure.splines:
        model = with_round_ends(model, spline)
    design = _without_rare(model.design, disclosure.columns)
    strata = [s for s, level in enumerate(model.strata_levels or [""]) if level not in disclosure.strata]
    rare = {level for levels in (*model.design.rare.values(), disclosure.strata) for level in levels}
    withheld = _account(model, design, disclosure)
    return replace(
        model,
        design=design,
        offset=model.offset and model.offset.shareable,
        equations=[
            _equation(equation, model.design, design, strata, steps)
            for equation, steps in zip(model.equations, disclosure.steps, strict=True)
        ],
        estimates=[each.loc[each.index.isin([INTERCEPT, *design.names])] for each in _shifted(model, design)],
        last_times=[float(round_up(model.last_times[s], 3)) for s in strata if model.timed],
        strata_levels=[level for level in model.strata_levels if level not in disclosure.strata],
        labels={
            name: {code: label for code, label in coded.items() if label not in rare}
            for name, coded in model.labels.items()
        },
        ranges={name: each for name, each in model.ranges.items() if name not in design.pinned},
        ph_tests=_without_withheld(model, design),
        remarks=[each for each in model.remarks if not _names_any(each, rare)] + withheld,
    )


def _without_withheld(model: Model, shown: Design) -> dict[str, tuple[float, float]]:
    """The tests of proportional hazards, less those that would tell when the few people of a withheld column fail."""
    by_term = model.design.names_by_term
    tests = {
        term: test for term, test in model.ph_tests.items() if {*by_term.get(term, ())} <= {*shown.names}
    }
    return tests if tests.keys() & by_term.keys() else {}


def guess_disclosure_risk(model: Model) -> DisclosureRisk:
    """What to hide of an exact model whose people are gone, as in format 1. It errs towards hiding."""
    hazards = [e.hazards if isinstance(e, CoxEquation) else [] for e in model.equations]
    steps = [
        [_guess_risk_sets(h, model.events / (int(np.count_nonzero(each[0].jump)) or 1)) for h in each]
        for each in hazards
    ]
    columns, strata = {}, []
    if model.timed:
        first, at_risk = hazards[0][0], steps[0][0][1]
        # A yes/no column's centre times n is a count.
        for name, count in zip(model.design.names, first.centre * model.n, strict=True):
            if abs(count - round(count)) < 1e-6 and 0 < min(count, model.n - count) < FEWEST - 0.5:
                columns[name] = float(2 * count > model.n)
        sizes = [at_risk[span].max(initial=0) for span in first.spans]
        strata = [level for level, size in zip(model.strata_levels, sizes, strict=False) if size < 2 * FEWEST]
    else:
        # Among k people a logistic coefficient's variance is at least 4 / k.
        levels = model.se[model.se.index.str.contains("[", regex=False) & (model.se > 1)].index
        columns = {name: 0.0 for name in levels if not any(spline in name for spline in model.design.knots)}
    design = model.design
    rare = {
        f.text: _guess_rare_levels(model, f, columns)
        for f in design.formula.factors
        if f.text in design.levels
    }
    splines = [f.text for f in design.formula.factors if f.kind == "ns"]
    return DisclosureRisk(rare, columns, strata, splines, steps)


def _guess_rare_levels(model: Model, factor: Expression, columns: dict[str, float]) -> list[str]:
    levels = model.design.levels[factor.text]
    names = [f"{factor.inner}[{level}]" for level in levels]
    if set(names[1:]) <= set(model.coef.index):
        if model.timed:
            is_reference_rare = (1 - model.centre[names[1:]].sum()) * model.n < FEWEST - 0.5
        else:
            is_reference_rare = set(names[1:]) <= columns.keys()
        if is_reference_rare:
            return levels  # every coefficient is then about those few
    return [level for level, name in zip(levels, names, strict=True) if name in columns]


def _guess_risk_sets(hazard: Hazard, ties: float) -> tuple[Floats, Floats]:
    failing = np.full(len(hazard.jump), max(ties, 1.0))
    to_come = np.repeat(hazard.bounds[1:], np.diff(hazard.bounds)) - np.arange(len(hazard.jump))
    return failing, failing * np.maximum(1 / np.where(hazard.jump > 0, hazard.jump, np.inf), to_come)


def _names_any(remark: Note, levels: set[str]) -> bool:
    """Whether a fact, such as the user's condition, names a level. The one fact of a stored note is its whole text."""
    facts = [fact for fact in remark.facts.values() if not isinstance(fact, Real)]
    words = (level for level in levels if not is_number(level))
    return any(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", str(fact)) for word in words for fact in facts)


def _without_rare(design: Design, rare_columns: dict[str, float]) -> Design:
    levels = {
        factor: [level for level in known if level not in design.rare.get(factor, [])]
        for factor, known in design.levels.items()
    }
    kept = set(design.all_names) - design.of_rare_levels.keys()
    dropped = [name for name in design.dropped if name in kept]
    pinned = {name: value for name, value in (design.pinned | rare_columns).items() if name in kept}
    return replace(design, levels=levels, rare={}, dropped=dropped, pinned=pinned)


def _account(model: Model, design: Design, disclosure: DisclosureRisk) -> list[Note]:
    factors = [f.inner for f in design.formula.factors if model.design.rare.get(f.text)]
    what = [f"a level of {name}" for name in factors]
    what += [f"a stratum of {model.strata}"] if disclosure.strata else []
    what += [f"the coefficient of {name}" for name in design.pinned if name in disclosure.columns]
    wording = "What rests on fewer than {fewest} people is withheld, and the model gives such people no risk: {what}."
    return [note("withheld", wording, fewest=FEWEST, what=", ".join(what))] if what else []


def _values_withheld(exact: Design, design: Design) -> tuple[Bools, Floats]:
    """Which columns of the exact design stay, and the value at which each of the others is held."""
    stays = np.isin(exact.matrix_names, design.matrix_names)
    return stays, np.array([design.pinned.get(name, 0.0) for name in exact.matrix_names])


def _shifted(model: Model, design: Design) -> list[pd.DataFrame]:
    """The estimates, with the columns that are held at a value moved into a logistic model's intercept."""
    estimates = [each.copy() for each in model.estimates]
    if not model.timed:
        held = pd.Series(design.pinned, dtype=float).reindex(model.coef.index, fill_value=0.0)
        estimates[0].loc[INTERCEPT, "coef"] += held @ model.coef
    return estimates


def _equation(
    equation: Equation, exact: Design, design: Design, strata: list[int], steps: list[tuple[Floats, Floats]]
) -> Equation:
    stays, held = _values_withheld(exact, design)
    if isinstance(equation, LogisticEquation):
        return LogisticEquation(equation.intercept + float(held @ equation.coef), equation.coef[stays])
    hazards = []
    for hazard, (failing, at_risk) in zip(equation.hazards, steps, strict=True):
        centre = np.where(stays, list(map(_round_centre, hazard.centre, hazard.coef)), held)
        jump = hazard.jump * np.exp((centre - hazard.centre) @ hazard.coef)
        # One person's share of a jump is 1 / at_risk of it. Half of one event is the most that is ever needed.
        grain = jump / np.maximum(failing, 1) * np.minimum(BLUR / np.maximum(at_risk, 1), 0.5)
        spans = hazard.spans
        baselines = [_round_baseline(hazard.time[spans[s]], jump[spans[s]], grain[spans[s]]) for s in strata]
        hazards.append(Hazard.of(hazard.coef[stays], centre[stays], baselines))
    return CoxEquation(*hazards)


def _round_centre(mean: float, coef: float) -> float:
    """One digit of a mean, so 0 or 1 for a share; and more only where the coefficient makes that too far off."""
    digits = -math.floor(math.log10(max(abs(mean), 1)))
    return round(float(mean), max(digits, math.ceil(math.log10(abs(coef) / 10)) if coef else digits)) + 0.0


def _round_baseline(time: Floats, jump: Floats, grain: Floats) -> tuple[Floats, Floats]:
    """Round the cumulative hazard to steps of at least `grain`, and keep the times at which it still rises."""
    time, cumulative, grain = time[jump > 0], jump.cumsum()[jump > 0], grain[jump > 0]
    # Steps are powers of two, so that their size tells next to nothing.
    step = np.exp2(np.ceil(np.log2(np.maximum(grain, cumulative * FINEST / 2))))
    rounded = np.maximum.accumulate(np.rint(cumulative / step) * step)
    time = round_down(time, TIME_DIGITS)
    last_of_its_time = np.flatnonzero(np.diff(time, append=np.inf))
    time, rounded = time[last_of_its_time], rounded[last_of_its_time]
    rises = np.diff(rounded, prepend=0.0) > 0
    return time[rises], rounded[rises]
