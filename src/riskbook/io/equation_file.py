"""An equation file: a model as its paper prints it, in YAML. A mistake is reported with its line."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveFloat, ValidationError

from riskbook import columns
from riskbook.errors import InputError, did_you_mean
from riskbook.formula.arithmetic import labels_in
from riskbook.formula.parser import parse_expression
from riskbook.formula.syntax import Misread
from riskbook.models.equations.printed import PrintedModel
from riskbook.models.equations.score import Score
from riskbook.models.fixed import FixedModel
from riskbook.models.ranges import Range
from riskbook.models.units import Unit, standard_unit

MOST_BYTES = 100_000
_TABLES = ("rates", "deaths", "population", "coefficients", "hormone_use")
_ANY_SCORE = {"name", "score", "ranges", "levels"}
# Each kind of equation, by the key that marks it, and the other keys that it may have.
_KINDS = {
    "coefficients": {"name", "hormone_use", "rates", "deaths", "population", "time_unit", "decimal"},
    "survival": _ANY_SCORE | {"time_unit", "competing"},
    "link": _ANY_SCORE | {"horizon", "time_unit", "competing"},
    "rates": _ANY_SCORE | {"age", "deaths", "population", "time_unit", "decimal"},
}
_EXAMPLES = {
    "survival": "{5: 0.95, 10: 0.9}: each horizon, and the survival at a score of 0, between 0 and 1",
    "horizon": "10: the one time by which the risks are",
    "ranges": "{tc: [100, 400]}",
    "levels": "{grade: [1, 2, 3]}",
    "score": "0.08*age + 0.8*smoker - 4.4, in quotes if it starts with a sign of YAML's",
}


def _in_lower_case(value: Any) -> Any:
    return value.casefold() if isinstance(value, str) else value


class Fields(BaseModel):
    """The keys of an equation file. The YAML is read as text alone, so that a level called no stays a word."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    name: str | None = None
    score: str | None = None
    ranges: dict[str, tuple[float, float]] = {}
    levels: dict[str, list[str]] = {}
    survival: dict[PositiveFloat, Annotated[float, Field(gt=0, lt=1)]] = {}
    link: Annotated[Literal["logit", "probit", "cloglog"] | None, BeforeValidator(_in_lower_case)] = None
    time_unit: Annotated[Unit | None, BeforeValidator(standard_unit)] = None
    horizon: PositiveFloat | None = None
    competing: bool | None = None
    age: str | None = None
    rates: str | None = None
    deaths: str | None = None
    population: str | None = None
    coefficients: str | None = None
    hormone_use: str | None = None
    decimal: Literal[".", ","] | None = None


class Mistake(ValueError):
    """Something wrong with an equation. `keys` lead to it, and `position` is its place within their text."""

    def __init__(self, problem: str, *keys: str | int, position: int | None = None) -> None:
        super().__init__(problem)
        self.keys, self.position = keys, position


def read_equation(path: Path) -> FixedModel:
    """Read an equation file. The tables that it names lie beside it."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"The equation file {path} is larger than the limit of {MOST_BYTES:,} bytes.")
    content, root = path.read_bytes(), None
    try:
        root = yaml.compose(content, yaml.BaseLoader)
        if not isinstance(root, yaml.MappingNode):
            raise Mistake("write each part as key: value, starting with score: and then survival: or link:")
        _refuse_repeated_keys(root)
        return _model(_fields(yaml.load(content, yaml.BaseLoader)), path)
    except Mistake as error:
        line, problem = _line(root, error, content), str(error)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        line = mark.line + 1 if mark else 1
        problem = (
            f"this is not YAML ({error.problem}). Indent with spaces, put a space after each colon, close each "
            "bracket, and write a long score under `score: >`"
        )
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"The equation file {path} is not YAML text. Save it as UTF-8.") from None
    raise InputError(f"The equation file {path} has a mistake on line {line}: {problem.rstrip('.')}.")


def printed_model(fields: Fields, file: str | None) -> PrintedModel:
    """The model of an equation with `survival` or a `link`."""
    if bool(fields.survival) == bool(fields.link):
        raise Mistake("give survival: {10: 0.98}, with a horizon and its baseline survival", "survival")
    if fields.link and fields.horizon is None and (fields.time_unit or fields.competing is not None):
        raise Mistake("time_unit and competing describe risks by a time. Add that, as horizon: 10", "link")
    survival = dict(sorted(fields.survival.items()))
    if sorted(survival.values(), reverse=True) != list(survival.values()):
        raise Mistake("survival must fall with time. Give the share who are free of the event", "survival")
    score = read_score(fields)
    return PrintedModel(
        name=fields.name or score.text,
        score=score,
        survival=survival,
        link=fields.link,
        horizon=fields.horizon,
        time_unit=fields.time_unit,
        competing=fields.competing,
        file=file,
    )


def read_score(fields: Fields) -> Score:
    """The score, with its `ranges` and `levels`."""
    if not fields.score:
        raise Mistake(f"there is no score. Write score: {_EXAMPLES['score']}", "score")
    try:
        expression = parse_expression(fields.score, "score", plain=True)
    except InputError as error:
        position = error.position if isinstance(error, Misread) else 0
        raise Mistake(str(error), "score", position=len("".join(fields.score[:position].split()))) from None
    used = [*expression.columns, *filter(None, [fields.age])]
    for key, by_column in (("ranges", fields.ranges), ("levels", fields.levels)):
        for name in by_column.keys() - used:
            raise Mistake(
                f"{key} names {name!r}, which the score does not use.{did_you_mean(name, used)}", key, name
            )
    for name, (low, high) in fields.ranges.items():
        if low >= high:
            raise Mistake(f"the range of {name} must be [lowest, highest]", "ranges", name)
    levels = {name: list(map(columns.spell, known)) for name, known in fields.levels.items()}
    for name, label in labels_in(expression.node):
        if label not in levels.get(name, [label]):
            raise Mistake(
                f"the score has the level {label!r} of {name}, but this list lacks it", "levels", name
            )
    ranges = {name: Range(low, high, strict=True) for name, (low, high) in fields.ranges.items()}
    return Score(" ".join(fields.score.split()), expression, ranges, levels)


def score_fields(score: Score) -> dict[str, Any]:
    """The keys from which `read_score` makes this score."""
    ranges = {name: (each.low, each.high) for name, each in score.ranges.items()}
    return {"score": score.text, "ranges": ranges, "levels": score.levels}


def _fields(given: Mapping[str, Any]) -> Fields:
    for key in (key for key in given if key not in Fields.model_fields):
        known = list(Fields.model_fields)
        raise Mistake(f"{key!r} is not a key.{did_you_mean(key, known)} The keys are {', '.join(known)}", key)
    try:
        return Fields.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0])
        example = f". Write {key}: {_EXAMPLES[key]}" if key in _EXAMPLES else ""
        raise Mistake(
            f"in {key}, {first['msg'][0].lower()}{first['msg'][1:]}{example}", *first["loc"]
        ) from None


def _model(fields: Fields, path: Path) -> FixedModel:
    given = [key for key in Fields.model_fields if key in fields.model_fields_set]
    kind = next((kind for kind in _KINDS if kind in given), None)
    if kind is None:
        raise Mistake(
            "the score has no baseline, so it gives no risk. Add the baseline survival, as survival: {10: 0.98}; "
            "or link: logit, for a logistic model; or age: and rates:, for a registry's rates",
            "score",
        )
    for key in (key for key in given if key not in {kind, *_KINDS[kind]}):
        raise Mistake(f"{key} does not go with {kind}. Remove one of them", key)
    if kind in ("survival", "link"):
        return printed_model(fields, path.name)

    from riskbook.io import rates  # slow to import, and seldom needed

    if fields.time_unit not in (None, "years"):
        raise Mistake("a model that is carried by rates counts in years", "time_unit")
    paths = {key: _table(getattr(fields, key), key, path) for key in _TABLES}
    tables: dict[str, Any] = {key: at and rates.TableFile(at, fields.decimal) for key, at in paths.items()}
    if kind == "coefficients":
        return rates.rosner_colditz_model(name=fields.name, source=path.name, **tables)
    if not fields.age:
        raise Mistake("rates are by age, so add age:, the column of age at entry", "rates")
    del tables["coefficients"], tables["hormone_use"]
    return rates.rates_model(read_score(fields), name=fields.name, age=fields.age, source=path.name, **tables)


def _table(name: str | None, key: str, beside: Path) -> Path | None:
    if name is not None and not (beside.parent / name).is_file():
        raise Mistake(f"there is no file {beside.parent / name}. Put it beside the equation file", key)
    return None if name is None else beside.parent / name


def _refuse_repeated_keys(root: yaml.MappingNode) -> None:
    """YAML would keep the last without a word."""
    inner = [((key.value,), node) for key, node in root.value if isinstance(node, yaml.MappingNode)]
    for outer, node in [((), root), *inner]:
        keys = [str(key.value) if isinstance(key, yaml.ScalarNode) else "" for key, _ in node.value]
        seen = set()
        for key in keys:
            if columns.spell(key) in seen:
                raise Mistake(f"{key} is given twice. Keep one", *outer, key)
            seen.add(columns.spell(key))


def _line(root: yaml.Node | None, mistake: Mistake, content: bytes) -> int:
    """Follow a mistake's keys as far as the file has them."""
    node, line = root, 0
    for key in mistake.keys:
        entries = node.value if isinstance(node, yaml.MappingNode) else []
        if not (found := [entry for entry in entries if entry[0].value == str(key)]):
            return line + 1
        line, node = found[-1][0].start_mark.line, found[-1][1]
    if mistake.position is None or not isinstance(node, yaml.ScalarNode):
        return line + 1
    # Folding changes only the spaces, so the other characters are counted off, line by line.
    left, is_block = mistake.position, node.style in (">", "|")
    lines = content.decode(errors="replace").splitlines()
    for line in range(node.start_mark.line + is_block, min(node.end_mark.line + 1, len(lines))):
        start = node.start_mark.column if line == node.start_mark.line else 0
        if (left := left - len(re.sub(r"\s", "", lines[line][start:]))) < 0:
            break
    return line + 1
