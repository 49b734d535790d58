"""The keys of an equation, and the model that they describe."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveFloat, ValidationError

from riskbook import columns
from riskbook.errors import InputError, did_you_mean
from riskbook.formula.arithmetic import labels_in
from riskbook.formula.definitions import Definitions, parse_with
from riskbook.formula.expression import Expression
from riskbook.formula.syntax import Misread, is_name
from riskbook.models.equations.conversions import Conversion, Entry, Linked, Points, Survival
from riskbook.models.equations.groups import Group
from riskbook.models.equations.printed import PrintedModel
from riskbook.models.equations.score import Score
from riskbook.models.ranges import Range
from riskbook.models.units import Unit, standard_unit

MOST_GROUPS = MOST_DEFINITIONS = 100
CONVERSIONS = ("survival", "link", "risks")
NO_BASELINE = (
    "the score has no baseline, so it gives no risk. Add the baseline survival, as survival: {10: 0.98}; or "
    "link: logit, for a logistic model; or risks:, for a table of points; or age: and rates:, for a registry's rates"
)
_EXAMPLES = {
    "survival": "{5: 0.95, 10: 0.9}: each horizon, and the survival at a score of 0, between 0 and 1",
    "risks": '{0: 0.002, 1: 0.013, ">=2": 0.04}: the risk for each number of points',
    "horizon": "10: the one time by which the risks are",
    "ranges": "{tc: [100, 400]}",
    "levels": "{grade: [1, 2, 3]}",
    "define": "{ln_age: ln(age)}, or each name on a line of its own if its expression has a comma",
    "groups": 'and below it, for each, - where: sex == "female" with its own score',
    "where": 'sex == "female", in quotes if it starts with a sign of YAML\'s',
    "score": "0.08*age + 0.8*smoker - 4.4, in quotes if it starts with a sign of YAML's",
}

Keys = tuple[str | int, ...]


def _in_lower_case(value: Any) -> Any:
    return value.casefold() if isinstance(value, str) else value


class _Shared(BaseModel):
    """The keys that may stand at the top or in a group."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    where: str | None = None
    define: Annotated[dict[str, str], Field(max_length=MOST_DEFINITIONS)] = {}
    score: str | None = None
    survival: dict[PositiveFloat, Annotated[float, Field(gt=0, lt=1)]] = {}
    link: Annotated[Literal["logit", "probit", "cloglog"] | None, BeforeValidator(_in_lower_case)] = None
    risks: dict[str, str] = {}
    horizon: PositiveFloat | None = None


class _Group(_Shared):
    note: str | None = None


class Fields(_Shared):
    """The keys of an equation file. The YAML is read as text alone, so that a level called no stays a word."""

    name: str | None = None
    groups: Annotated[list[_Group], Field(min_length=1, max_length=MOST_GROUPS)] = []
    ranges: dict[str, tuple[float, float]] = {}
    levels: dict[str, list[str]] = {}
    time_unit: Annotated[Unit | None, BeforeValidator(standard_unit)] = None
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


def read_fields(given: Mapping[str, Any]) -> Fields:
    try:
        return Fields.model_validate(given)
    except ValidationError as error:
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    keys = first["loc"]
    in_group = keys[0] == "groups" and len(keys) > 2
    key, known = str(keys[2 * in_group]), list((_Group if in_group else Fields).model_fields)
    if first["type"] != "extra_forbidden":
        example = f". Write {key}: {_EXAMPLES[key]}" if key in _EXAMPLES else ""
        raise Mistake(f"in {key}, {first['msg'][0].lower()}{first['msg'][1:]}{example}", *keys)
    if key in Fields.model_fields:
        raise Mistake(f"{key} holds for every group. Move it to the top", *keys)
    raise Mistake(f"{key!r} is not a key.{did_you_mean(key, known)} The keys are {', '.join(known)}", *keys)


def printed_model(fields: Fields, file: str | None) -> PrintedModel:
    """The model of an equation in which each group has `survival`, a `link` or `risks`."""
    found = [_conversion(fields, part, keys) for part, keys in _parts(fields)]
    horizons = found[0][1]
    for (_, own), (_, keys) in zip(found, _parts(fields), strict=True):
        if own != horizons:
            raise Mistake("every group must give risks by the same horizons as the first", *keys)
    if not horizons and (fields.time_unit or fields.competing is not None):
        key = "time_unit" if fields.time_unit else "competing"
        raise Mistake("time_unit and competing describe risks by a time. Add that, as horizon: 10", key)
    score = read_score(fields)
    return PrintedModel(
        name=fields.name or (file or "an equation" if fields.groups else score.text),
        score=score,
        conversions=[conversion for conversion, _ in found],
        horizons=horizons,
        time_unit=fields.time_unit,
        competing=fields.competing,
        file=file,
    )


def read_score(fields: Fields) -> Score:
    """The scores of the groups, with the `ranges` and `levels`."""
    shared = _definitions(fields.define, {}, ())
    where = None if fields.where is None else _parsed(fields.where, "condition", shared, "where")
    score = Score(
        groups=[_group(fields, part, shared, keys) for part, keys in _parts(fields)],
        where=where,
        ranges={name: Range(low, high, strict=True) for name, (low, high) in fields.ranges.items()},
        levels={name: list(dict.fromkeys(map(columns.spell, each))) for name, each in fields.levels.items()},
        typed=fields.model_dump(exclude_defaults=True),
    )
    if not (used := list(score.whole.columns)):
        raise Mistake("the score uses no column", "score")
    used += filter(None, [fields.age])
    for key, by_column in (("ranges", fields.ranges), ("levels", fields.levels)):
        for name in by_column.keys() - used:
            raise Mistake(
                f"{key} names {name!r}, which the score does not use.{did_you_mean(name, used)}", key, name
            )
    for name, (low, high) in fields.ranges.items():
        if low >= high:
            raise Mistake(f"the range of {name} must be [lowest, highest]", "ranges", name)
    for name, label in labels_in(score.whole.node):
        if label not in score.levels.get(name, [label]):
            raise Mistake(
                f"the score has the level {label!r} of {name}, but this list lacks it", "levels", name
            )
    return score


def _parts(fields: Fields) -> list[tuple[_Group, Keys]]:
    """The groups, with the keys that lead to each. Without any, there is one that takes all from the top."""
    return [(group, ("groups", at)) for at, group in enumerate(fields.groups)] or [(_Group(), ())]


def _group(fields: Fields, part: _Group, shared: Definitions, keys: Keys) -> Group:
    defined = _definitions(part.define, shared, keys)
    if keys and not part.where:
        raise Mistake(f"a group must say who is in it. Write where: {_EXAMPLES['where']}", *keys)
    if not (text := part.score or fields.score):
        raise Mistake(f"there is no score. Write score: {_EXAMPLES['score']}", *keys, "score")
    return Group(
        where=_parsed(part.where, "condition", defined, *keys, "where") if part.where else None,
        score=_parsed(text, "score", defined, *(keys if part.score else ()), "score"),
        defined={name: defined[name].text for name in part.define},
        note=part.note and " ".join(part.note.split()),
    )


def _definitions(texts: Mapping[str, str], earlier: Definitions, keys: Keys) -> Definitions:
    defined = dict(earlier)
    for name, text in texts.items():
        at = (*keys, "define", name)
        if not is_name(name):
            raise Mistake(f"{name!r} cannot be a name. Write define: {_EXAMPLES['define']}", *at)
        if name in defined:
            raise Mistake(f"{name} is already defined at the top. Choose another name", *at)
        for user in (user for user, each in defined.items() if name in each.columns):
            raise Mistake(f"{user} uses {name} before it is defined. Define {name} first, or rename it", *at)
        defined[name] = _parsed(text, "definition", defined, *at)
    return defined


def _parsed(text: str, what: str, defined: Definitions, *keys: str | int) -> Expression:
    try:
        return parse_with(text, what, defined)
    except InputError as error:
        position = error.position if isinstance(error, Misread) else 0
        raise Mistake(str(error), *keys, position=len("".join(text[:position].split()))) from None


def _conversion(fields: Fields, group: _Group, keys: Keys) -> tuple[Conversion, list[float]]:
    """A group's own way to a risk, or else that of the top; and its horizons."""
    part, at = (group, keys) if group.model_fields_set.intersection(CONVERSIONS) else (fields, ())
    kinds, horizon = (
        [key for key in CONVERSIONS if key in part.model_fields_set],
        group.horizon or fields.horizon,
    )
    if not kinds:
        raise Mistake(NO_BASELINE, *keys, "score")
    if len(kinds) > 1:
        raise Mistake(f"{kinds[1]} does not go with {kinds[0]}. Remove one of them", *at, kinds[1])
    if part.link or part.risks:
        return Linked(part.link) if part.link else _points(part.risks, at), [horizon] if horizon else []
    if not part.survival:
        raise Mistake(f"give {kinds[0]}: {_EXAMPLES[kinds[0]]}", *at, kinds[0])
    survival = dict(sorted(part.survival.items()))
    if sorted(survival.values(), reverse=True) != list(survival.values()):
        raise Mistake(
            "survival must fall with time. Give the share who are free of the event", *at, "survival"
        )
    if horizon and list(survival) != [horizon]:
        raise Mistake(
            "survival has other horizons than this. Remove it", *(keys if group.horizon else ()), "horizon"
        )
    return Survival(survival), list(survival)


def _points(risks: Mapping[str, str], keys: Keys) -> Points:
    entries = {}
    for points, risk in risks.items():
        try:
            entries[points] = Entry.read(points, risk)
        except ValueError as error:
            raise Mistake(str(error), *keys, "risks", points) from None
    for first, second in pairwise(sorted(entries, key=entries.__getitem__)):
        if entries[second].low <= entries[first].high:
            raise Mistake(
                f"the points {first} and {second} overlap. Give each score one risk", *keys, "risks", second
            )
    return Points(entries)
