"""Everything that a build makes from its executed chapters."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from riskbook.book.execution import Run
from riskbook.book.publishing.citing import cite_in_chapter
from riskbook.book.publishing.pdf import find_browser, print_book
from riskbook.book.publishing.plain import plain_notebook
from riskbook.book.publishing.render import render
from riskbook.book.source import Book
from riskbook.report.references import read_bibliography


class Products:
    """The pages, notebooks, results and PDF of one edition.

    Create it before the chapters run, so that a broken bibliography or a missing browser is found early.
    """

    def __init__(self, book: Book, toc: Mapping[str, Any], edition: str, *, pdf: bool) -> None:
        self.book, self.toc, self.edition, self.pdf = book, toc, edition, pdf
        self.bibliography = read_bibliography(sorted(book.root.glob("book/*.bib")))
        self.config = book.settings("_config.yml")
        if edition != "reader":
            self.config["title"] += f" ({edition} edition)"
        if pdf:
            find_browser()

    def make(self, notebooks: Mapping[str, NotebookNode], scratch: Path) -> Path:
        """Work in the empty folder `scratch`, and return the folder in it that holds the finished files."""
        print("Rendering the pages", file=sys.stderr)
        for name, notebook in notebooks.items():
            cite_in_chapter(notebook, self.bibliography, name)
        site = render(self.book, notebooks, self.bibliography, self.config, self.toc, scratch / "stage")
        finished = scratch / "finished"
        (finished / "notebooks").mkdir(parents=True)
        html = site.html.rename(finished / "html")

        for name, notebook in notebooks.items():
            text = nbformat.writes(plain_notebook(notebook, site.targets, folded=self.edition == "reader"))
            for folder in (finished / "notebooks", html / "_sources/chapters"):  # the download button's
                (folder / f"{name}.ipynb").write_text(text, encoding="utf-8")
            script = f"saveNotebook({json.dumps(name + '.ipynb')}, {json.dumps(text)});"  # see book.js
            (html / f"_sources/chapters/{name}.ipynb.js").write_text(script, encoding="utf-8")
        runs = {name: Run(notebook) for name, notebook in notebooks.items()}
        _write_json(finished / "results.json", {name: run.values for name, run in runs.items()})
        if self.edition == "teacher":
            _write_json(finished / "answers.json", {name: run.answers for name, run in runs.items()})
        if self.pdf:
            print("Printing the PDF", file=sys.stderr)
            print_book(html, self.config, self.toc, finished / "book.pdf")
        return finished


def _write_json(path: Path, content: Any) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
