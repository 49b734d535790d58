"""From whatever a user gives as a model to what the engine can evaluate."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from riskbook.errors import InputError
from riskbook.formula.parser import Formula, parse
from riskbook.io.shipped import NAMES, NEEDS_COEFFICIENTS
from riskbook.models.fitted.formula_model import FormulaModel
from riskbook.models.fitted.offset import Offset
from riskbook.models.fixed import FixedModel
from riskbook.models.given import Given
from riskbook.models.protocol import RiskModel

# A formula, `risk(p)`, a file or a shipped name; a fitted model; or an unfitted estimator with its columns.
ModelChoice: TypeAlias = str | os.PathLike[str] | RiskModel | tuple[Any, Sequence[str]] | Any

MOST_MODELS = 200
RESERVED = ("difference", "treat all", "treat none")
_GIVEN = re.compile(r"\s*(risk|survival|score)\s*\((.*)\)\s*", re.DOTALL)
_PIECE = re.compile(r"`[^`]*`|.", re.DOTALL)
# A name ends at the first = outside brackets and quotes, where no formula has one.
_NAMED = re.compile(r"""\s*((?:[^=()`"]|\([^=()]*\))+?)\s*(?<![<>!])=(?!=)(.*)""", re.DOTALL)


def read_model(choice: ModelChoice, ties: str = "efron", seed: int = 1) -> RiskModel:
    """Ask each of the `READERS` in turn. What none knows can only be a fitted model of lifelines."""
    for read in READERS:
        if (model := read(choice, ties, seed)) is not None:
            return model
    from riskbook.models.adapters.lifelines_model import LifelinesModel

    return LifelinesModel(choice)


def _ours(choice: ModelChoice, ties: str, seed: int) -> RiskModel | None:
    return choice if isinstance(choice, RiskModel) else None


def _columns(choice: ModelChoice, ties: str, seed: int) -> RiskModel | None:
    if not (isinstance(choice, str) and (given := _GIVEN.fullmatch(choice))):
        return None
    names = tuple(re.sub(r"^`([^`]*)`$", r"\1", each.strip()) for each in _arguments(given[2]))
    if not names:
        raise InputError(f"{choice!r} names no column. Write {given[1]}(COLUMN).")
    return Given(given[1], names)


def _arguments(text: str) -> list[str]:
    """Split at the commas that are outside brackets and backticks."""
    found, depth = [""], 0
    for piece in _PIECE.findall(text):
        depth += (piece == "(") - (piece == ")")
        if piece == "," and not depth:
            found.append("")
        else:
            found[-1] += piece
    return list(filter(None, found))


def _stored(choice: ModelChoice, ties: str, seed: int) -> RiskModel | None:
    if not (isinstance(choice, os.PathLike) or (isinstance(choice, str) and _is_stored(choice))):
        return None
    from riskbook.io.model_file import load_model  # pydantic is slow to import

    return load_model(choice)


def _estimator(choice: ModelChoice, ties: str, seed: int) -> RiskModel | None:
    if not (isinstance(choice, tuple | list) and len(choice) == 2 and hasattr(choice[0], "fit")):
        return None
    from riskbook.models.adapters.estimators import read_estimator

    return read_estimator(choice[0], [choice[1]] if isinstance(choice[1], str) else choice[1], seed)


def _formula(choice: ModelChoice, ties: str, seed: int) -> RiskModel | None:
    return formula_model(parse(choice), ties) if isinstance(choice, str) else None


def formula_model(formula: Formula, ties: str) -> FormulaModel:
    """The model of a formula, with any fixed model that it names: `offset(pce)`, or `offset("model.yml")`."""
    named = {
        each.text: name
        for each in formula.offsets
        # Unquoted, score2-low has been read as a subtraction.
        if (name := each.inner.replace(" - ", "-")) in NAMES or (name := each.model or "")
    }
    if not named:
        return FormulaModel(formula, ties)
    if len(named) > 1:
        raise InputError(f"A formula can have one model as its offset, but this has {' and '.join(named)}.")
    [(term, name)] = named.items()
    if not isinstance(model := _stored(name, ties, 1), FixedModel):
        raise InputError(
            f"{term} names no model or equation file, nor one of {', '.join(NAMES)}. A column takes no quotes."
        )
    return FormulaModel(formula.with_model(term, name), ties, Offset(term, name, model))


# Each returns the model that a choice names, or None if it is of another kind. Any text is a formula, so that is last.
READERS: list[Callable[[ModelChoice, str, int], RiskModel | None]] = [
    _ours,
    _columns,
    _stored,
    _estimator,
    _formula,
]


def by_name(choices: Mapping[str, ModelChoice] | Sequence[ModelChoice] | str) -> dict[str, ModelChoice]:
    """Name the models. In a list, text may be `NAME=MODEL`; or a model goes by its own text or its file's name."""
    pairs = (
        list(choices.items())
        if isinstance(choices, Mapping)
        else list(map(_named, [choices] if isinstance(choices, str) else choices))
    )
    names = [str(name) for name, _ in pairs]
    if not 0 < len(names) <= MOST_MODELS:
        raise InputError(f"Give from 1 to {MOST_MODELS} models, not {len(names):,}.")
    for name in names:
        if names.count(name) > 1 or name in RESERVED or not name.strip():
            raise InputError(
                f"A model cannot be called {name!r}: each needs a name of its own, other than {', '.join(RESERVED)}."
            )
    return dict(zip(names, (choice for _, choice in pairs), strict=True))


def split_name(choice: ModelChoice) -> tuple[str | None, ModelChoice]:
    """Part `NAME=MODEL`. Anything else has no name."""
    named = _NAMED.fullmatch(choice) if isinstance(choice, str) and not os.path.isfile(choice) else None  # noqa: PTH113
    return (named[1], named[2].strip()) if named else (None, choice)


def _named(choice: ModelChoice) -> tuple[str, ModelChoice]:
    name, choice = split_name(choice)
    if not isinstance(choice, str | os.PathLike):
        raise InputError('Give the models by name: models={"old": ..., "new": ...}.')
    return name or (Path(choice).stem if _is_stored(str(choice)) else str(choice).strip()), choice


def _is_stored(text: str) -> bool:
    """Whether text names a shipped model or a file. `os.path` takes a formula that is too long for a path calmly."""
    is_file = bool(set(text) & set("./\\")) and os.path.isfile(text)  # noqa: PTH113
    return (
        is_file or text in (*NAMES, NEEDS_COEFFICIENTS) or text.lower().endswith((".json", ".yml", ".yaml"))
    )
