"""Give a phone the narrow copy of each figure. `static/phones.js` fits tables and formulas to its screen."""

import base64
import hashlib
import re
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from riskbook.book.narrow_figure import NARROW, picture

_FOLDER = "_static/narrow"
_IMAGE = re.compile(r'<img [^>]*src="(?P<root>[./]*)_images/(?P<file>\w+\.png)"[^>]*>')


def stage_narrow_figures(notebook: NotebookNode, stage: Path) -> None:
    """Move each narrow copy out of `notebook`, into a file with the name that Sphinx gives its wide figure."""
    folder = stage / "book" / _FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if (narrow := output.get("metadata", {}).pop(NARROW, None)) and "image/png" in output.data:
            name = hashlib.sha256(base64.b64decode(output.data["image/png"])).hexdigest()
            (folder / f"{name}.png").write_bytes(base64.b64decode(narrow))


def offer_narrow_figures(app: Any, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    """In Sphinx: let the browser choose between a figure and its narrow copy."""

    def either(image: re.Match[str]) -> str:
        narrow = f"{_FOLDER}/{image['file']}"
        return (
            picture(image[0], image["root"] + narrow)
            if Path(app.srcdir, "book", narrow).exists()
            else image[0]
        )

    if "body" in context:
        context["body"] = _IMAGE.sub(either, context["body"])
