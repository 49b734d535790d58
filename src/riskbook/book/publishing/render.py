"""Stage executed chapters beside the book's other pages, and have Jupyter Book render them."""

import copy
import json
import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode
from rich.text import Text

from riskbook.book.errors import BuildError
from riskbook.book.publishing.editions import ATTEMPT, tags
from riskbook.book.source import Book, copy_files

_MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"  # fonts and TeX extensions are inside
_JUPYTER_BOOK = [sys.executable, "-X", "utf8", "-c", "from jupyter_book.cli.main import main; main()"]


@dataclass(frozen=True)
class Site:
    """A folder of rendered pages, and what they call each label and page."""

    html: Path
    targets: dict[str, str]


def render(
    book: Book,
    notebooks: Mapping[str, NotebookNode],
    config: Mapping[str, Any],
    toc: Mapping[str, Any],
    stage: Path,
    partial: bool,
) -> Site:
    """Render the pages of `toc` in the empty folder `stage`.

    Any warning is an error, except that a `partial` book may refer to pages that it lacks.
    """
    copy_files(book.root / "book", stage / "book")
    (stage / "chapters").mkdir()
    for file in book.attachments:
        copy_files(file, stage / file.relative_to(book.root))
    for name, notebook in notebooks.items():
        page = NotebookNode(notebook, cells=[cell for cell in notebook.cells if ATTEMPT not in tags(cell)])
        (stage / "chapters" / f"{name}.ipynb").write_text(nbformat.writes(page), encoding="utf-8")
    mathjax = metadata.distribution("sphinx-mathjax-offline").locate_file(_MATHJAX)
    copy_files(Path(str(mathjax)), stage / "book/_static/mathjax/tex-svg-full.js")

    config = copy.deepcopy(dict(config))
    config["bibtex_bibfiles"] = [f"book/{file.name}" for file in sorted(stage.glob("book/*.bib"))]
    sphinx = config["sphinx"]["config"]
    sphinx["riskbook_targets"] = "targets.json"
    if partial:
        sphinx["suppress_warnings"] = [*sphinx.get("suppress_warnings", []), "ref", "myst.xref_missing"]
    for name, settings in {"_config.yml": config, "_toc.yml": toc}.items():
        (stage / name).write_text(yaml.safe_dump(settings), encoding="utf-8")

    command = [*_JUPYTER_BOOK, "build", "--warningiserror", "--keep-going", "--all", "--quiet", "."]
    done = subprocess.run(command, cwd=stage, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        # Jupyter Book follows Sphinx's report with a traceback of its own.
        report = done.stderr.rpartition("Traceback (most recent call last)")[0] or done.stderr
        report = Text.from_ansi(report).plain.replace(f"{stage.resolve()}{os.sep}", "").strip()
        raise BuildError(f"The pages could not be rendered:\n{report}")
    return Site(stage / "_build" / "html", json.loads((stage / "targets.json").read_bytes()))
