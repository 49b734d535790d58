"""A Sphinx extension, named in `_config.yml`, by which plain `jupyter-book build .` builds the reader's edition.

It has to take over the build and exit: Sphinx has no hook that could stage other sources, or write the notebooks and
results all or none, and by itself would publish chapters that have not run, with the teacher's notes in them.
"""

import sys
from contextlib import chdir
from pathlib import Path

from sphinx.application import Sphinx

from riskbook.book.build import build
from riskbook.book.faults import BuildError
from riskbook.book.source import Book
from riskbook.errors import InputError, command_line


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", _build_if_unstaged, priority=0)
    return {"parallel_read_safe": True}


def _build_if_unstaged(app: Sphinx) -> None:
    """Under plain `jupyter-book build`, no chapter has run. Do the whole of `riskbook build` in its place."""
    if app.config.riskbook_targets:
        return
    if app.builder.name != "html":
        sys.exit(f"This book has no {app.builder.name} form. For a PDF, use `riskbook build --pdf`.")
    try:
        with chdir(app.srcdir), command_line():
            build(Book(Path(app.srcdir)), Path(app.outdir).parent)
    except (BuildError, InputError) as error:
        sys.exit(f"Error: {error}")
    print(Path(app.outdir, "index.html"))
    sys.exit(0)
