"""An equation file: a model as its paper prints it, in YAML. A mistake is reported with its line."""

from pathlib import Path
from typing import Any

from riskbook.io.equation_keys import NO_BASELINE, Fields, Mistake, printed_model, read_fields, read_score
from riskbook.io.equation_text import EquationText
from riskbook.models.fixed import FixedModel

_TABLES = ("rates", "deaths", "population", "coefficients", "hormone_use")
SCORE_KEYS = {"define", "score", "ranges", "levels"}
_PRINTED = SCORE_KEYS | {
    "name",
    "where",
    "groups",
    "survival",
    "link",
    "risks",
    "horizon",
    "time_unit",
    "competing",
}
# Each kind of equation, by the key that marks it, and the other keys that it may have.
_KINDS = {
    "coefficients": {"name", "hormone_use", "rates", "deaths", "population", "time_unit", "decimal"},
    **dict.fromkeys(["groups", "survival", "link", "risks"], _PRINTED),
    "rates": SCORE_KEYS | {"name", "age", "deaths", "population", "time_unit", "decimal"},
}


def read_equation(path: Path) -> FixedModel:
    """Read an equation file. The tables that it names lie beside it, and so does a file that it includes."""
    texts = [own := EquationText(path)]
    try:
        if "include" in own.keys:
            texts.append(_included(own))
        keys = {key: value for text in texts for key, value in text.keys.items() if key != "include"}
        return _model(read_fields(keys), path)
    except Mistake as error:
        text = next((text for text in texts if error.keys[0] in text.keys), own)
        raise text.refusal(str(error), error.keys, error.position) from None


def _included(own: EquationText) -> EquationText:
    name = own.keys["include"]
    if not (isinstance(name, str) and name.lower().endswith((".yml", ".yaml"))):
        raise Mistake("include names one other equation file, as in include: shared.yml", "include")
    other = EquationText(_beside(own.path, name, "include"))
    if "include" in other.keys:
        raise Mistake(f"{name} includes a file in its turn, which it may not", "include")
    for key in sorted(own.keys.keys() & other.keys.keys()):
        raise Mistake(f"{key} is given in {name} too. Keep one", key)
    return other


def _model(fields: Fields, path: Path) -> FixedModel:
    given = [key for key in Fields.model_fields if key in fields.model_fields_set]
    kind = next((kind for kind in _KINDS if kind in given), None)
    if kind is None:
        raise Mistake(NO_BASELINE, "score")
    for key in (key for key in given if key not in {kind, *_KINDS[kind]}):
        raise Mistake(f"{key} does not go with {kind}. Remove one of them", key)
    if _KINDS[kind] is _PRINTED:
        return printed_model(fields, path.name)

    from riskbook.io import rates  # slow to import, and seldom needed

    if fields.time_unit not in (None, "years"):
        raise Mistake("a model that is carried by rates counts in years", "time_unit")
    tables: dict[str, Any] = {
        key: None if name is None else rates.TableFile(_beside(path, name, key), fields.decimal)
        for key, name in ((key, getattr(fields, key)) for key in _TABLES)
    }
    if kind == "coefficients":
        return rates.rosner_colditz_model(name=fields.name, source=path.name, **tables)
    if not fields.age:
        raise Mistake("rates are by age, so add age:, the column of age at entry", "rates")
    del tables["coefficients"], tables["hormone_use"]
    return rates.rates_model(read_score(fields), name=fields.name, age=fields.age, source=path.name, **tables)


def _beside(path: Path, name: str, key: str) -> Path:
    if not (path.parent / name).is_file():
        raise Mistake(f"there is no file {path.parent / name}. Put it beside the equation file", key)
    return path.parent / name
