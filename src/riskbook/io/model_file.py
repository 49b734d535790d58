"""Save a model as versioned, readable JSON; and load one from such a file, an equation file or a shipped name."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from riskbook.errors import InputError
from riskbook.io import shipped
from riskbook.io.equation_file import read_equation
from riskbook.io.model_document import from_document, to_document
from riskbook.io.output import File, write_files
from riskbook.models.equations.printed import PrintedModel
from riskbook.models.fitted.model import Model
from riskbook.models.fixed import FixedModel
from riskbook.models.updated import UpdatedModel

FORMAT, VERSION = "riskbook model", 3
MOST_BYTES = 1_000_000_000


def save_model(model: FixedModel, path: str | os.PathLike[str]) -> None:
    """Write a model from `fit`, `update` or `load_model` as JSON, from which nobody's predictors can be recovered.

    A Cox model's baseline is rounded, by a small share of its standard error, and whatever rests on fewer than
    five people is withheld.

    Examples
    --------
    >>> model = riskbook.fit(riskbook.load_example("gbsg"), "age + nodes", time="rfstime", event="status")
    >>> riskbook.save_model(model, "model.json")
    >>> riskbook.load_model("model.json").formula
    'age + nodes'
    """
    write_files([model_file(model, path)])


def model_file(model: FixedModel, path: str | os.PathLike[str]) -> File:
    """The file that `save_model` writes."""
    if not isinstance(model, FixedModel):
        raise InputError(f"Only a model from riskbook can be saved, not {type(model).__name__}.")
    document = {"format": FORMAT, "version": VERSION} | to_document(model)
    return File(Path(path), f"{json.dumps(document, indent=1, ensure_ascii=False)}\n".encode(), "model")


def load_model(path: str | os.PathLike[str]) -> Any:
    """Read a model file, an equation file (`.yml`), or a shipped model, such as `pce` or `gail`.

    Each kind of model has `predict_risk(df, horizon)`. A damaged or newer file is refused.

    Examples
    --------
    >>> riskbook.load_model("reynolds").survival
    {8.0: 0.989057, 10.0: 0.98634}
    """
    if path in (*shipped.NAMES, shipped.NEEDS_COEFFICIENTS):
        return shipped.load_shipped(str(path))
    path = Path(path)
    try:
        return read_equation(path) if path.suffix.lower() in (".yml", ".yaml") else _read_saved(path)
    except OSError as error:
        raise InputError(f"The model file {path} cannot be read: {error.strerror}.") from None


def _read_saved(path: Path) -> FixedModel:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"it is larger than the limit of {MOST_BYTES:,} bytes")
        document = json.loads(path.read_bytes())
        if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
            raise ValueError(f'it lacks "format": "{FORMAT}"')
        if not (isinstance(version := document.pop("version", None), int) and version > 0):
            raise ValueError("it has no version")
        if version <= VERSION:
            model = from_document(document, version)
            return (
                replace(model, file=path.name)
                if isinstance(model, Model | PrintedModel | UpdatedModel)
                else model
            )
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        problem = str(error).rstrip(".")
    else:
        raise InputError(
            f"The model file {path} has format version {version}, and this riskbook reads up to {VERSION}. "
            "Upgrade riskbook."
        )
    raise InputError(
        f"The model file {path} is damaged or is not a model ({problem}). Make it with `riskbook fit`; "
        "or, if it is an equation file, end its name in .yml."
    )
