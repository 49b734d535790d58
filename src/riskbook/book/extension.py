"""The book's Sphinx extension, named in `_config.yml`."""

from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("riskbook_edition", "", "env")
    app.connect("config-inited", _refuse_unexecuted, priority=0)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _refuse_unexecuted(app: Sphinx, config: Config) -> None:
    if not config.riskbook_edition:
        raise SystemExit(
            "The chapters must run before Jupyter Book renders them, since their sentences hold computed "
            "numbers. Use `make book` or `riskbook build`, which do both."
        )
