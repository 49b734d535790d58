"""Save a model as versioned, readable JSON; and load one from such a file, an equation file or a shipped name."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from riskbook.errors import InputError
from riskbook.io import fitted_document
from riskbook.io.output import write_text
from riskbook.models.fitted import Model

FORMAT, VERSION = "riskbook model", 2
MOST_BYTES = 1_000_000_000


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model from `riskbook.fit` as JSON. The file holds no patient's row."""
    if not isinstance(model, Model):
        raise InputError(f"Only a model from riskbook.fit can be saved, not {type(model).__name__}.")
    document = {"format": FORMAT, "version": VERSION} | fitted_document.to_document(model)
    write_text(Path(path), json.dumps(document, indent=1, ensure_ascii=False) + "\n")


def load_model(path: str | os.PathLike[str]) -> Any:
    """Read a model that `save_model` or `riskbook fit` wrote. A damaged or newer file is refused."""
    try:
        if Path(path).stat().st_size > MOST_BYTES:
            raise ValueError(f"it is larger than the limit of {MOST_BYTES:,} bytes")
        document = json.loads(Path(path).read_bytes())
        if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
            raise ValueError(f'it lacks "format": "{FORMAT}"')
        if not (isinstance(version := document.pop("version", None), int) and version > 0):
            raise ValueError("it has no version")
        if version <= VERSION:
            return replace(fitted_document.from_document(document, version), file=Path(path).name)
    except OSError as error:
        raise InputError(f"The model file {path} cannot be read: {error.strerror}.") from None
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (ValueError, RecursionError) as error:
        problem = str(error).rstrip(".")
    else:
        raise InputError(
            f"The model file {path} has format version {version}, and this riskbook reads up to {VERSION}. "
            "Upgrade riskbook."
        )
    raise InputError(
        f"The model file {path} is damaged or is not a model ({problem}). Make it with `riskbook fit`."
    )
