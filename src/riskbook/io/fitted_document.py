"""A Cox or logistic model as the JSON of a model file, in any of its formats."""

import math
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, model_validator

from riskbook.cohort import FEWEST
from riskbook.errors import InputError
from riskbook.formula.design import Design
from riskbook.formula.parser import parse
from riskbook.formula.scaling import Scale, with_scales
from riskbook.models.fitted.disclosure import guess_disclosure_risk, with_shareable
from riskbook.models.fitted.model import Model
from riskbook.models.fitted.offset import Offset
from riskbook.models.fitted.prediction import CoxEquation, Equation, Hazard, LogisticEquation
from riskbook.models.ranges import Range
from riskbook.models.units import Unit
from riskbook.notes import from_text
from riskbook.solvers.newton import INTERCEPT


class Part(BaseModel):
    """A part of a file, in which nothing is unknown, infinite or of the wrong type."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True)


class _Baseline(Part):
    """One stratum's cumulative hazard, a step function, for someone at the centre."""

    time: list[NonNegativeFloat]
    cumulative_hazard: list[NonNegativeFloat]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.time) != len(self.cumulative_hazard):
            raise ValueError("time and cumulative_hazard differ in length")
        if (np.diff(self.time) <= 0).any() or (np.diff(self.cumulative_hazard) < 0).any():
            raise ValueError("time and cumulative_hazard must rise")
        return self


class _Hazard(Part):
    coefficients: dict[str, float]
    centre: dict[str, float]
    baselines: list[_Baseline]


class _Equation(Part):
    """A logistic model's `coefficients`; or a Cox model's hazard of the `event`, and of any `competing` one."""

    coefficients: dict[str, float] | None = None
    event: _Hazard | None = None
    competing: _Hazard | None = None


class _Uncertainty(Part):
    se: NonNegativeFloat | None = None
    df: PositiveFloat | None = None


class _ChiSquare(Part):
    chisq: NonNegativeFloat
    df: PositiveFloat


class _Range(Part):
    low: float
    high: float
    strict: bool = False


class _Scale(Part):
    centre: float
    sd: PositiveFloat


class _Fitted(Part):
    kind: Literal["cox", "logistic"]
    formula: str
    levels: dict[str, list[str]]
    knots: dict[str, list[float]]
    scales: dict[str, _Scale] = {}
    dropped: list[str] = []
    pinned: dict[str, float] = {}
    ranges: dict[str, _Range] = {}
    strata: str | None = None
    strata_levels: list[str] = []
    strata_last_times: list[NonNegativeFloat] = []
    labels: dict[str, dict[str, str]] = {}
    time_unit: Unit | None = None
    risk_from: NonNegativeFloat = 0.0
    sound_from: NonNegativeFloat = 0.0
    ties: Literal["efron", "breslow"] | None = None
    last_time: NonNegativeFloat | None = None
    n: int
    events: int
    competing_events: int | None = None
    loglik: float
    r2: float | None = None
    bic: float | None = None
    uncertainty: dict[str, _Uncertainty]
    competing_uncertainty: dict[str, _Uncertainty] | None = None
    proportional_hazards: dict[str, _ChiSquare] = {}
    notes: list[str] = []
    equations: Annotated[list[_Equation], Field(min_length=1)]


_COPIED: tuple[str, ...] = (
    "kind",
    "strata",
    "strata_levels",
    "labels",
    "time_unit",
    "risk_from",
    "sound_from",
    "ties",
)
_COPIED += ("n", "events", "competing_events", "loglik", "r2", "bic")


def to_document(model: Model) -> dict[str, Any]:
    """The fields of the model's file. They are those of `model.shareable`."""
    model = model.shareable
    design = model.design
    emptied = [factor for factor, levels in design.levels.items() if not levels]
    if model.strata and not model.strata_levels:
        emptied.append(model.strata)
    if emptied:
        raise InputError(
            f"The model cannot be saved: every level of {emptied[0]} has fewer than {FEWEST} people, or is set "
            "against one that has, so the file would tell of them. Merge levels, and fit it again."
        )
    own, *rival = map(_write_uncertainty, model.estimates)
    return _Fitted(
        formula=model.formula,
        levels=design.levels,
        knots=design.knots,
        scales={text: _Scale(**each._asdict()) for text, each in design.scales.items()},
        dropped=design.dropped,
        pinned=design.pinned,
        ranges={name: _Range(**each._asdict()) for name, each in model.ranges.items()},
        strata_last_times=model.last_times if model.strata else [],
        last_time=model.last_time,
        uncertainty=own,
        competing_uncertainty=rival[0] if rival else None,
        equations=[_write_equation(equation, design.matrix_names) for equation in model.equations],
        proportional_hazards={term: _ChiSquare(chisq=x, df=df) for term, (x, df) in model.ph_tests.items()},
        notes=model.notes,
        **{name: getattr(model, name) for name in _COPIED},
    ).model_dump(exclude_defaults=True)


def from_document(document: dict[str, Any], version: int, offset: Offset | None = None) -> Model:
    """The model that these fields describe. A ValueError says what is wrong with them."""
    file = _Fitted.model_validate(document)
    design = _read_design(file, offset)
    strata = len(file.strata_levels)
    if (
        (file.kind == "cox") != (file.last_time is not None)
        or bool(file.strata) != bool(strata)
        or len(file.strata_last_times) not in (0, strata)
    ):
        raise ValueError("last_time or strata does not match the kind of model")

    intercept = [INTERCEPT] if file.kind == "logistic" else []
    equations = [_read_equation(each, file, intercept + design.matrix_names) for each in file.equations]
    coefs = [
        [h.coef for h in e.hazards] if isinstance(e, CoxEquation) else [np.r_[e.intercept, e.coef]]
        for e in equations
    ]
    if len(set(map(len, coefs))) > 1:
        raise ValueError("only some of its equations have a competing event")
    terms = pd.Index(intercept + design.names, name="term")
    unknown = dict.fromkeys(terms, _Uncertainty())
    uncertainties = [file.uncertainty, file.competing_uncertainty or unknown]
    model = Model(
        design=design,
        offset=offset,
        equations=equations,
        estimates=[
            _read_estimates(coef, uncertainty, terms)
            for coef, uncertainty in zip(np.mean(coefs, axis=0), uncertainties, strict=False)
        ],
        last_times=file.strata_last_times
        or ([] if file.last_time is None else [file.last_time] * max(strata, 1)),
        ranges={name: Range(each.low, each.high, each.strict) for name, each in file.ranges.items()},
        ph_tests={term: (each.chisq, each.df) for term, each in file.proportional_hazards.items()},
        remarks=list(map(from_text, file.notes)),
        **{name: getattr(file, name) for name in _COPIED},
    )
    return with_shareable(model, guess_disclosure_risk(model)) if version == 1 else model


def _write_uncertainty(estimates: pd.DataFrame) -> dict[str, _Uncertainty]:
    return {
        str(term): _Uncertainty(se=None if math.isnan(se) else se, df=None if math.isinf(df) else df)
        for term, se, df in zip(estimates.index, estimates["se"], estimates["df"], strict=True)
    }


def _read_estimates(coef: np.ndarray, by_term: dict[str, _Uncertainty], terms: pd.Index) -> pd.DataFrame:
    uncertainty = _in_order(by_term, list(terms))
    se, df = [each.se for each in uncertainty], [each.df or math.inf for each in uncertainty]
    return pd.DataFrame({"coef": coef[: len(terms)], "se": se, "df": df}, terms, dtype=float)


def _read_design(file: _Fitted, offset: Offset | None) -> Design:
    formula = parse(file.formula)
    formula = formula.with_model(offset.term, offset.name) if offset else formula
    scales = {text: Scale(each.centre, each.sd) for text, each in file.scales.items()}
    if [each.text for each in formula.offsets if each.model] != ([offset.term] if offset else []):
        raise ValueError("the model of its offset does not match the formula")
    for factor in formula.factors:
        knots, levels = file.knots.get(factor.text, []), file.levels.get(factor.text, [])
        if len(knots) != len(factor.points) * factor.is_spline or (np.diff(knots) <= 0).any():
            raise ValueError(f"the knots of {factor.text} do not match the formula")
        if len(set(levels)) != len(levels) or (factor.kind in ("C", "cut") and not levels):
            raise ValueError(f"the levels of {factor.text} are missing or repeated")
    return Design(
        with_scales(formula, scales),
        file.levels,
        file.knots,
        dropped=file.dropped,
        pinned=file.pinned,
        scales=scales,
    )


def _write_equation(equation: Equation, names: list[str]) -> _Equation:
    def by_term(values: np.ndarray) -> dict[str, float]:
        return dict(zip(names, values.tolist(), strict=True))

    def hazard(cause: Hazard) -> _Hazard:
        baselines = [
            _Baseline(time=cause.time[s].tolist(), cumulative_hazard=cause.jump[s].cumsum().tolist())
            for s in cause.spans
        ]
        return _Hazard(coefficients=by_term(cause.coef), centre=by_term(cause.centre), baselines=baselines)

    if isinstance(equation, LogisticEquation):
        return _Equation(coefficients={INTERCEPT: equation.intercept} | by_term(equation.coef))
    return _Equation(
        event=hazard(equation.event), competing=hazard(equation.competing) if equation.competing else None
    )


def _read_equation(equation: _Equation, file: _Fitted, terms: list[str]) -> Equation:
    def hazard(cause: _Hazard) -> Hazard:
        if len(cause.baselines) != max(len(file.strata_levels), 1):
            raise ValueError("there must be one baseline for each stratum")
        coef, centre = (
            np.array(_in_order(each, terms), float) for each in (cause.coefficients, cause.centre)
        )
        return Hazard.of(coef, centre, [(each.time, each.cumulative_hazard) for each in cause.baselines])

    if file.kind == "logistic" and equation.coefficients is not None:
        intercept, *coef = _in_order(equation.coefficients, terms)
        return LogisticEquation(intercept, np.array(coef, float))
    if file.kind == "cox" and equation.event is not None:
        return CoxEquation(hazard(equation.event), hazard(equation.competing) if equation.competing else None)
    raise ValueError(f"an equation is not that of a {file.kind} model")


def _in_order(by_term: dict, terms: list[str]) -> list:
    if odd := by_term.keys() ^ set(terms):
        raise ValueError(f"its terms differ from the formula's in {', '.join(sorted(odd))}")
    return [by_term[term] for term in terms]
