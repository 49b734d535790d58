"""In Sphinx: the chapters' numbers, references to pages that a build lacks, and every target's name."""

import json
import re
from pathlib import Path

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import docname_join

GLOSSARY = "/book/glossary"


def setup(app: Sphinx) -> None:
    app.add_config_value("riskbook_numbers", {}, "")
    app.add_config_value("riskbook_left_out", {}, "")
    app.connect("source-read", _link_to_notebooks)
    app.connect("doctree-read", _spell_out_missing)
    app.connect("env-get-updated", _renumber, priority=900)  # after Sphinx has counted from 1
    app.connect("build-finished", _write_targets)


def _link_to_notebooks(app: Sphinx, page: str, source: list[str]) -> None:
    """Point Markdown links to a chapter's source at the executed notebook that is staged in its place."""
    folder = Path(app.env.doc2path(page)).parent

    def staged(link: re.Match[str]) -> str:
        return f"]({link[1]}.ipynb" if (folder / f"{link[1]}.ipynb").exists() else link[0]

    source[0] = re.sub(r"\]\(([\w./-]+)\.md(?=[)#])", staged, source[0])


def _spell_out_missing(app: Sphinx, doctree: nodes.document) -> None:
    missing = app.config.riskbook_left_out
    for node in list(doctree.findall(pending_xref)):
        kind, target = node["reftype"], node["reftarget"]
        page = "/" + docname_join(app.env.docname, target.partition("#")[0].removesuffix(".md"))
        # A link to a file that exists, but is not built.
        if kind == "myst" and node.get("refdomain") == "doc":
            page = f"/{target}"
        name = missing.get(GLOSSARY if kind == "term" else target.lstrip("#")) or missing.get(page)
        if not name or kind not in ("doc", "ref", "numref", "eq", "term", "myst"):
            continue
        given = node.astext() if node.get("refexplicit") or kind == "term" else ""
        if kind == "numref":
            given = re.sub(r"%s|\{number\}", name.rpartition(" ")[2], given) or name
        text = f"({name})" if kind == "eq" else given
        node.replace_self(nodes.Text(text) if text else nodes.emphasis(text=name))


def _renumber(app: Sphinx, env: BuildEnvironment) -> list[str]:
    for page, number in app.config.riskbook_numbers.items():
        if page not in env.toc_secnumbers:
            continue
        for numbers in (env.toc_secnumbers[page], *env.toc_fignumbers.get(page, {}).values()):
            numbers.update({anchor: (number, *old[1:]) for anchor, old in numbers.items() if old})
        for node in (env.titles[page], *env.tocs[page].findall(nodes.reference)):
            if node.get("secnumber"):
                node["secnumber"] = [number, *node["secnumber"][1:]]
    return []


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
    targets = app.config.riskbook_left_out | {
        f"/{page}": title.astext() for page, title in env.titles.items()
    }
    for label, (page, anchor, title) in env.domaindata["std"]["labels"].items():
        targets[label] = numbered.get((page, anchor), str(title))
    for label, (page, number) in env.domaindata["math"]["objects"].items():
        targets[label] = numbered.get((page, nodes.make_id(f"equation-{label}")), str(number))
    Path(app.config.riskbook_targets).write_text(json.dumps(targets), encoding="utf-8")
