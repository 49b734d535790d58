"""The book's Sphinx extension, named in `_config.yml`."""

import sys
from contextlib import chdir
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

from riskbook.book.build import build
from riskbook.book.errors import BuildError
from riskbook.book.publishing import cross_references, facades, phones, search
from riskbook.book.source import Book
from riskbook.errors import InputError, command_line


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("riskbook_targets", "", "")
    app.connect("builder-inited", _build_if_unstaged, priority=0)
    app.connect("config-inited", _add_static_files)
    app.connect("html-page-context", phones.offer_narrow_figures)
    app.add_directive("riskbook-facade", facades.Facade)
    cross_references.setup(app)
    search.setup(app)
    # Jupyter Book always loads Thebe, which puts an outside address and a script error in every page.
    for listeners in list(app.events.listeners.values()):
        for listener in [one for one in listeners if one.handler.__module__ == "sphinx_thebe"]:
            app.disconnect(listener.id)
    app.registry.css_files[:] = [css for css in app.registry.css_files if "thebe" not in css[0]]
    return {"parallel_read_safe": True, "parallel_write_safe": False}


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
    print(Path(app.outdir).with_name("html") / "index.html")
    sys.exit(0)


def _add_static_files(app: Sphinx, config: Config) -> None:
    """These go with the package, not with a copy of the book, since they must match the code that writes pages."""
    config.html_static_path = [str(Path(__file__).with_name("static")), *config.html_static_path]
    app.add_js_file("phones.js")
    app.add_css_file("phones.css", priority=900)
    app.add_css_file("search.css", priority=900)
