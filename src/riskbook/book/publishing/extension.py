"""The book's Sphinx extension, named in `_config.yml`."""

import sys
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

from riskbook.book.publishing import cross_references, facades, phones, search


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("riskbook_targets", "", "")
    app.connect("builder-inited", _refuse_unstaged, priority=1)
    app.connect("config-inited", _add_static_files)
    app.connect("html-page-context", phones.offer_narrow_figures)
    app.add_directive("riskbook-facade", facades.Facade)
    cross_references.setup(app)
    search.setup(app)
    return {"parallel_read_safe": True, "parallel_write_safe": False}


def _refuse_unstaged(app: Sphinx) -> None:
    if not app.config.riskbook_targets:
        sys.exit(
            "The chapters must run before they are rendered. Use `riskbook build`, or add "
            "riskbook.book.direct_build to extra_extensions in _config.yml."
        )


def _add_static_files(app: Sphinx, config: Config) -> None:
    """These go with the package, not with a copy of the book, since they must match the code that writes pages."""
    config.html_static_path = [str(Path(__file__).with_name("static")), *config.html_static_path]
    app.add_js_file("controls.js")
    app.add_js_file("phones.js")
    app.add_css_file("phones.css", priority=900)
    app.add_css_file("search.css", priority=900)
