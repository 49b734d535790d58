"""The book's Sphinx extension, named in `_config.yml`."""

import json
import re
from functools import partial
from pathlib import Path
from typing import Any

from docutils.nodes import make_id
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinxcontrib.bibtex.plugin import register_plugin
from sphinxcontrib.bibtex.style.referencing import BracketStyle
from sphinxcontrib.bibtex.style.referencing.author_year import AuthorYearReferenceStyle


def setup(app: Sphinx) -> dict[str, Any]:
    # The chapters cite in round brackets, so the other pages do too.
    brackets = BracketStyle("(", ")")
    style: Any = partial(AuthorYearReferenceStyle, bracket_textual=brackets, bracket_parenthetical=brackets)
    register_plugin("sphinxcontrib.bibtex.style.referencing", "author_year_round", style)
    app.add_config_value("riskbook_targets", "", "")
    app.connect("config-inited", _refuse_unexecuted, priority=0)
    app.connect("source-read", _link_to_notebooks)
    app.connect("html-page-context", _mend_citation_roles)
    app.connect("build-finished", _write_targets)
    # Jupyter Book always loads Thebe, which puts an outside address and a script error in every page.
    for listeners in list(app.events.listeners.values()):
        for listener in [one for one in listeners if one.handler.__module__ == "sphinx_thebe"]:
            app.disconnect(listener.id)
    app.registry.css_files[:] = [css for css in app.registry.css_files if "thebe" not in css[0]]
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _refuse_unexecuted(app: Sphinx, config: Config) -> None:
    if not config.riskbook_targets:
        raise SystemExit(
            "The chapters must run before Jupyter Book renders them, since their sentences hold computed "
            "numbers. Use `make book` or `riskbook build`, which do both."
        )


def _link_to_notebooks(app: Sphinx, page: str, source: list[str]) -> None:
    """Point Markdown links to a chapter's source at the executed notebook that is staged in its place."""
    folder = Path(app.env.doc2path(page)).parent

    def staged(link: re.Match[str]) -> str:
        return f"]({link[1]}.ipynb" if (folder / f"{link[1]}.ipynb").exists() else link[0]

    source[0] = re.sub(r"\]\(([\w./-]+)\.md(?=[)#])", staged, source[0])


def _mend_citation_roles(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """docutils gives the entries of its bibliography a role that screen readers do not take for list items."""
    if "body" in context:
        context["body"] = context["body"].replace('role="doc-biblioentry"', 'role="listitem"')


def _write_targets(app: Sphinx, error: Exception | None) -> None:
    """Write what the pages call each page, section, figure, exercise and equation, for the notebooks."""
    if error:
        return
    env, names = app.env, app.config.numfig_format | {"displaymath": "%s"}
    numbered = {
        (page, anchor): re.sub(r"\s+", " ", names[kind] % ".".join(map(str, number)))
        for page, kinds in env.toc_fignumbers.items()
        for kind, numbers in kinds.items()
        for anchor, number in numbers.items()
    }
    targets = {f"/{page}": title.astext() for page, title in env.titles.items()}
    for label, (page, anchor, title) in env.domaindata["std"]["labels"].items():
        targets[label] = numbered.get((page, anchor), str(title))
    for label, (page, number) in env.domaindata["math"]["objects"].items():
        targets[label] = numbered.get((page, make_id(f"equation-{label}")), str(number))
    Path(app.config.riskbook_targets).write_text(json.dumps(targets), encoding="utf-8")
