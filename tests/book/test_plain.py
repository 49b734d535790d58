import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from riskbook.book.publishing.plain import plain_notebook

TARGETS = {"eq-a": "2.1", "fig-a": "Fig. 2.3", "ex-a": "Exercise 2.1", "/book/glossary": "Glossary"}


@pytest.mark.parametrize(
    ("myst", "plain"),
    [
        (
            "By {eq}`eq-a`, {numref}`fig-a` and {numref}`Figure %s <fig-a>`.",
            "By (2.1), Fig. 2.3 and Figure 2.3.",
        ),
        ("See {doc}`../book/glossary` or [this](../book/glossary.md#c).", "See *Glossary* or this."),
        (
            "A {term}`cases <case>`, {math}`x < 1`, {py:func}`riskbook.fit`.",
            "A cases, $x < 1$, `riskbook.fit`.",
        ),
        ("$$ x = 1 $$ (eq-a)", r"$$ x = 1 \tag{2.1} $$"),
        ("```{math}\n:label: eq-a\nx = 1\n```", "$$\nx = 1 \\tag{2.1} $$"),
        ("(sec-a)=\n## Heading\n% unseen\nText", "## Heading\nText"),
        (
            "::::{admonition} Aim\n:class: tip\n:::{note}\nIn\n:::\n::::",
            "> **Aim**\n> \n> > **Note**\n> > \n> > In",
        ),
        ("```{exercise} Sum\n:label: ex-a\nAdd.\n```", "### Exercise 2.1: Sum\n\nAdd."),
        ("```{list-table}\n* - a\n  - b\n* - 1\n  - 2\n```", "| a | b |\n| --- | --- |\n| 1 | 2 |"),
        *[
            (text, text)
            for text in ("$E[x](t)$ and `f[0](x)`", "[site](https://example.org)", "$$ x $$ (say) so")
        ],
    ],
)
def test_myst_becomes_ordinary_markdown(myst, plain):
    notebook = new_notebook(cells=[new_markdown_cell(myst)])
    assert plain_notebook(notebook, TARGETS, folded=True).cells[0].source == plain
