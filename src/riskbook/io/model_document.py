"""Any fixed model as the fields of a model file. An update, or an offset, holds the model that it rests on."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat

from riskbook.errors import InputError
from riskbook.io import fitted_document
from riskbook.io.equation_file import SCORE_KEYS
from riskbook.io.equation_keys import Fields, printed_model, read_score
from riskbook.io.fitted_document import Part
from riskbook.io.shipped import ILLUSTRATIVE, NEEDS_COEFFICIENTS, load_shipped, shipped_name
from riskbook.models.equations.printed import PrintedModel
from riskbook.models.fitted.model import Model
from riskbook.models.fitted.offset import Offset
from riskbook.models.fixed import FixedModel
from riskbook.models.given import Given, RiskColumns
from riskbook.models.units import Unit
from riskbook.models.updated import Shift, UpdatedModel


class _Shift(Part):
    horizon: PositiveFloat | None = None
    intercept: float
    slope: PositiveFloat
    margin: Annotated[float, Field(gt=0, lt=0.5)]


class _Update(Part):
    kind: Literal["update"]
    n: int
    events: int
    competing: bool | None = None
    time_unit: Unit | None = None
    risk_from: NonNegativeFloat = 0.0
    shifts: Annotated[list[_Shift], Field(min_length=1)]
    base: dict[str, Any]


class _Offset(Part):
    term: str
    name: str
    model: dict[str, Any]


class _Columns(Part):
    kind: Literal["risk", "survival"]
    columns: Annotated[list[str], Field(min_length=1)]
    horizons: list[PositiveFloat]


_COPIED = ("n", "events", "competing", "time_unit", "risk_from")


def to_document(model: FixedModel) -> dict[str, Any]:
    """The fields that describe a model, as it may be shared."""
    match model.shareable:
        case Model(offset=Offset(term, name, base)) as fitted:
            offset = _Offset(term=term, name=name, model=to_document(base))
            return fitted_document.to_document(fitted) | {"offset": offset.model_dump()}
        case Model() as fitted:
            return fitted_document.to_document(fitted)
        case UpdatedModel() as updated:
            horizons: list[float | None] = [*updated.horizons] or [None]
            return _Update(
                kind="update",
                shifts=[
                    _Shift(horizon=h, **s._asdict()) for h, s in zip(horizons, updated.shifts, strict=True)
                ],
                base=to_document(updated.base),
                **{name: getattr(updated, name) for name in _COPIED},
            ).model_dump(exclude_defaults=True)
        case PrintedModel() as printed:
            return {"kind": "equation", **printed.score.typed, "name": printed.name}
        case RiskColumns(given, times):
            return {"kind": given.kind, "columns": list(given.names), "horizons": times}
    if shipped := shipped_name(model):
        return {"kind": "shipped", "name": shipped}
    from riskbook.io import rates  # slow to import, and seldom needed

    if isinstance(model, rates.RateEquation):
        score = {key: value for key, value in model.score.typed.items() if key in SCORE_KEYS}
        return {"kind": "rates", "carried": rates.to_document(model)} | score
    raise InputError(
        f"{model.description} cannot be saved inside a model file. Fit it with `riskbook fit`, "
        "or write its score in an equation file."
    )


def from_document(document: dict[str, Any], version: int) -> FixedModel:
    """The model that these fields describe. A ValueError says what is wrong with them."""
    fields = {key: value for key, value in document.items() if key != "kind"}
    match document.get("kind"):
        case "update":
            return _read_update(_Update.model_validate(document), version)
        case "equation":
            return printed_model(Fields.model_validate(fields), None)
        case "risk" | "survival":
            file = _Columns.model_validate(document)
            if len(file.columns) != max(len(file.horizons), 1):
                raise ValueError("there must be one column for each horizon")
            return RiskColumns(Given(file.kind, tuple(file.columns)), file.horizons)
        case "shipped":
            name = str(fields.get("name"))
            return load_shipped(ILLUSTRATIVE if version < 3 and name == NEEDS_COEFFICIENTS else name)
        case "rates":
            from riskbook.io import rates

            carried = fields.pop("carried", None)
            return rates.from_document(carried, read_score(Fields.model_validate(fields)))
    offset = None
    if "offset" in document:
        part = _Offset.model_validate(document["offset"])
        offset = Offset(part.term, part.name, from_document(part.model, version))
    own = {key: value for key, value in document.items() if key != "offset"}
    return fitted_document.from_document(own, version, offset)


def _read_update(file: _Update, version: int) -> UpdatedModel:
    horizons = [shift.horizon for shift in file.shifts if shift.horizon is not None]
    if len(file.shifts) != max(len(horizons), 1) or horizons != sorted(set(horizons)):
        raise ValueError("the horizons of its shifts must rise")
    return UpdatedModel(
        base=from_document(file.base, version),
        horizons=horizons,
        shifts=[Shift(shift.intercept, shift.slope, shift.margin) for shift in file.shifts],
        **{name: getattr(file, name) for name in _COPIED},
    )
