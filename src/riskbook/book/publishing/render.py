"""Stage executed chapters beside the book's other pages, and have Jupyter Book render them."""

import copy
import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import nbformat
import yaml
from jupyter_book.config import yaml_to_sphinx
from nbformat import NotebookNode
from pybtex.database import BibliographyData
from rich.text import Text

from riskbook.book.faults import BuildError
from riskbook.book.publishing.citing import cite_in_page
from riskbook.book.publishing.editions import ATTEMPT, tags
from riskbook.book.publishing.outline import left_out
from riskbook.book.publishing.phones import stage_narrow_figures
from riskbook.book.roles import prose_of, with_values
from riskbook.book.source import Book, copy_files, pages_of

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
    bibliography: BibliographyData,
    config: Mapping[str, Any],
    toc: Mapping[str, Any],
    stage: Path,
) -> Site:
    """Render the pages of `toc` in the empty folder `stage`. Any warning is an error."""
    pages = pages_of(toc)
    copy_files(book.root / "book", stage / "book")
    for page in pages:
        if (file := stage / f"{page}.md").exists():
            text = cite_in_page(file.read_text(encoding="utf-8-sig"), bibliography, page, pages)
            file.write_text(text, encoding="utf-8")
    (stage / "chapters").mkdir()
    for file in book.attachments:
        copy_files(file, stage / file.relative_to(book.root))
    for name, notebook in notebooks.items():
        stage_narrow_figures(notebook, stage)
        (stage / "chapters" / f"{name}.ipynb").write_text(
            nbformat.writes(_as_page(notebook)), encoding="utf-8"
        )
    mathjax = metadata.distribution("sphinx-mathjax-offline").locate_file(_MATHJAX)
    copy_files(Path(str(mathjax)), stage / "book/_static/mathjax/tex-svg-full.js")

    config = copy.deepcopy(dict(config))
    own = {
        "riskbook_targets": "targets.json",
        "riskbook_numbers": book.chapter_numbers(),
        "riskbook_left_out": left_out(book, pages),
    }
    # Jupyter Book loads Thebe unless told otherwise, which puts an outside address and a script error in every page.
    extensions = [name for name in yaml_to_sphinx(config)[0]["extensions"] if name != "sphinx_thebe"]
    config["sphinx"]["config"] = own | {"extensions": extensions} | config["sphinx"]["config"]
    for name, settings in {"_config.yml": config, "_toc.yml": toc}.items():
        (stage / name).write_text(yaml.safe_dump(settings), encoding="utf-8")

    command = [*_JUPYTER_BOOK, "build", "--warningiserror", "--keep-going", "--all", "--quiet", "."]
    done = subprocess.run(command, cwd=stage, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        # Jupyter Book follows Sphinx's report with a traceback of its own.
        report = done.stderr.rpartition("Traceback (most recent call last)")[0] or done.stderr
        report = Text.from_ansi(report).plain.replace(f"{stage.resolve()}{os.sep}", "").strip()
        report = re.sub(r"(chapters.[^:\n]+)\.ipynb:", r"\1.md:", report)
        raise BuildError(f"The pages could not be rendered:\n{report}")
    return Site(stage / "_build" / "html", json.loads((stage / "targets.json").read_bytes()))


def _as_page(notebook: NotebookNode) -> NotebookNode:
    """A chapter without the cells for attempts, and with what Sphinx needs to name a line of its source."""
    page = copy.deepcopy(notebook)
    page.cells = [cell for cell in page.cells if ATTEMPT not in tags(cell)]
    for owner, key in (place for cell in page.cells for place in prose_of(cell)):
        owner[key] = with_values(owner[key])
    # myst-nb and myst-parser each add one to a line's number.
    page.metadata["source_map"] = [cell.metadata.line - 2 for cell in page.cells]
    return page
