"""A fitted model as versioned, readable JSON."""

import json
import math
import os
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    ValidationError,
    model_validator,
)

from riskbook.errors import InputError
from riskbook.io.output import write_text
from riskbook.models.design import Design
from riskbook.models.equations import CoxEquation, Equation, Hazard, LogisticEquation
from riskbook.models.fitted import Model
from riskbook.models.formula import parse
from riskbook.solvers.newton import INTERCEPT

FORMAT, VERSION = "riskbook model", 1
MOST_BYTES = 1_000_000_000


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True)


class _Baseline(_Part):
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


class _Hazard(_Part):
    coefficients: dict[str, float]
    centre: dict[str, float]
    baselines: list[_Baseline]


class _Equation(_Part):
    """A logistic model's `coefficients`; or a Cox model's hazard of the `event`, and of any `competing` one."""

    coefficients: dict[str, float] | None = None
    event: _Hazard | None = None
    competing: _Hazard | None = None


class _Uncertainty(_Part):
    se: NonNegativeFloat
    df: PositiveFloat | None = None


class _File(_Part):
    format: Literal["riskbook model"]
    version: Literal[1]
    kind: Literal["cox", "logistic"]
    formula: str
    levels: dict[str, list[str]]
    knots: dict[str, list[float]]
    strata: str | None = None
    strata_levels: list[str] = []
    labels: dict[str, dict[str, str]] = {}
    time_unit: Literal["years", "months", "days"] | None = None
    ties: Literal["efron", "breslow"] | None = None
    last_time: NonNegativeFloat | None = None
    n: int
    events: int
    loglik: float
    r2: float | None = None
    bic: float | None = None
    uncertainty: dict[str, _Uncertainty]
    notes: list[str] = []
    equations: Annotated[list[_Equation], Field(min_length=1)]


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model from `riskbook.fit` as JSON. The file holds no patient's row."""
    if not isinstance(model, Model):
        raise InputError(f"Only a model from riskbook.fit can be saved, not {type(model).__name__}.")
    document = _File(
        format="riskbook model",
        version=1,
        kind="cox" if model.kind == "cox" else "logistic",
        formula=model.formula,
        levels=model.design.levels,
        knots=model.design.knots,
        uncertainty={
            str(term): _Uncertainty(se=se, df=None if math.isinf(df) else df)
            for term, se, df in zip(model.se.index, model.se, model.df, strict=True)
        },
        equations=[_write_equation(equation, model.design.names) for equation in model.equations],
        **{name: getattr(model, name) for name in _COPIED},
    )
    write_text(Path(path), document.model_dump_json(indent=1, exclude_none=True) + "\n")


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model that `save_model` or `riskbook fit` wrote. A damaged or newer file is refused."""
    try:
        if Path(path).stat().st_size > MOST_BYTES:
            raise ValueError(f"it is larger than the limit of {MOST_BYTES:,} bytes")
        document = json.loads(Path(path).read_bytes())
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise ValueError(f'it lacks "format": "{FORMAT}"')
        if not (isinstance(version := document.get("version"), int) and version > VERSION):
            return _read(_File.model_validate(document))
    except OSError as error:
        raise InputError(f"The model file {path} cannot be read: {error.strerror}.") from None
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (ValueError, RecursionError) as error:
        problem = str(error).rstrip(".")
    else:
        raise InputError(
            f"The model file {path} has format version {version}, and this riskbook reads version {VERSION}. "
            "Upgrade riskbook."
        )
    raise InputError(
        f"The model file {path} is damaged or is not a model ({problem}). Make it with `riskbook fit`."
    )


_COPIED: tuple[str, ...] = ("strata", "strata_levels", "labels", "time_unit", "ties", "last_time")
_COPIED += ("n", "events", "loglik", "r2", "bic", "notes")


def _write_equation(equation: Equation, names: list[str]) -> _Equation:
    def by_term(values: np.ndarray) -> dict[str, float]:
        return dict(zip(names, values.tolist(), strict=True))

    def hazard(cause: Hazard) -> _Hazard:
        spans = [slice(first + 1, last) for first, last in pairwise(cause.bounds)]
        baselines = [
            _Baseline(time=cause.time[s].tolist(), cumulative_hazard=cause.jump[s].cumsum().tolist())
            for s in spans
        ]
        return _Hazard(coefficients=by_term(cause.coef), centre=by_term(cause.centre), baselines=baselines)

    if isinstance(equation, LogisticEquation):
        return _Equation(coefficients={INTERCEPT: equation.intercept} | by_term(equation.coef))
    return _Equation(
        event=hazard(equation.event), competing=hazard(equation.competing) if equation.competing else None
    )


def _read(file: _File) -> Model:
    design = Design(parse(file.formula), file.levels, file.knots)
    for factor in design.formula.factors:
        knots, levels = file.knots.get(factor.label, []), file.levels.get(factor.label, [])
        if (
            len(knots) != (factor.setting if factor.kind in ("rcs", "ns") else 0)
            or (np.diff(knots) <= 0).any()
        ):
            raise ValueError(f"the knots of {factor.label} do not match the formula")
        if len(set(levels)) != len(levels) or (factor.kind == "C" and not levels):
            raise ValueError(f"the levels of {factor.label} are missing or repeated")
    if (file.kind == "cox") != (file.last_time is not None) or bool(file.strata) != bool(file.strata_levels):
        raise ValueError("last_time or strata does not match the kind of model")

    terms = pd.Index([INTERCEPT] * (file.kind == "logistic") + design.names, name="term")
    equations = [_read_equation(equation, file, list(terms)) for equation in file.equations]
    own = [e.event.coef if isinstance(e, CoxEquation) else np.r_[e.intercept, e.coef] for e in equations]
    uncertainty = _in_order(file.uncertainty, list(terms))
    return Model(
        design=design,
        equations=equations,
        coef=pd.Series(np.mean(own, axis=0), terms, name="coef"),
        se=pd.Series([each.se for each in uncertainty], terms, float, name="se"),
        df=pd.Series([each.df or math.inf for each in uncertainty], terms, float, name="df"),
        **{name: getattr(file, name) for name in _COPIED},
    )


def _read_equation(equation: _Equation, file: _File, terms: list[str]) -> Equation:
    def hazard(cause: _Hazard) -> Hazard:
        if len(cause.baselines) != max(len(file.strata_levels), 1):
            raise ValueError("there must be one baseline for each stratum")
        return Hazard(
            coef=np.array(_in_order(cause.coefficients, terms), float),
            centre=np.array(_in_order(cause.centre, terms), float),
            bounds=np.cumsum([0, *(len(each.time) + 1 for each in cause.baselines)]),
            time=np.concatenate([[-np.inf, *each.time] for each in cause.baselines]),
            jump=np.concatenate([np.diff([0.0, 0.0, *each.cumulative_hazard]) for each in cause.baselines]),
        )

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
