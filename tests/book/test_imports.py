from importlib import import_module

import pytest

from riskbook.book.imports import FACADES, import_statements, undocumented_names
from riskbook.resources import locate


def chapter(*cells, prose=""):
    return "".join(f"```{{code-cell}}\n{code}\n```\n\n" for code in cells) + prose


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (chapter("%time 1\nimport riskbook, numpy.linalg", "riskbook.compare(numpy.linalg.x)"), []),
        (chapter("from riskbook import measures", "measures.auc"), []),
        (chapter("from riskbook.book.chapter import (\n    show as table,\n    start,\n)"), []),
        (chapter("import riskbook as rb", "rb.solvers.glm"), ["riskbook.solvers"]),
        (
            chapter("from riskbook import measures", prose="{eval}`measures.pairs`"),
            ["riskbook.measures.pairs"],
        ),
        (chapter("def f():\n    from riskbook.report.tables import show"), ["riskbook.report.tables.show"]),
        (chapter("import riskbook.solvers.cox"), ["riskbook.solvers.cox"]),
    ],
)
def test_only_a_facades_own_names_are_documented(text, names):
    assert undocumented_names(text) == names


def test_imports_are_counted_in_every_cell():
    assert (
        len(import_statements(chapter("import os, riskbook", "import re", "from riskbook import fit"))) == 2
    )


@pytest.mark.parametrize("facade", FACADES)
def test_a_facade_has_each_name_that_it_lists_and_the_manual_documents_it(facade):
    module = import_module(facade)
    assert [name for name in module.__all__ if not hasattr(module, name)] == []
    if facade == "riskbook":
        manual = locate("book/manual/python.md").read_text(encoding="utf-8")
        assert [name for name in module.__all__ if f"riskbook.{name}" not in manual] == []
    else:
        assert f"riskbook-facade:: {facade}\n" in locate("book/manual/chapter-api.md").read_text(
            encoding="utf-8"
        )
