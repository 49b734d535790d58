"""A document as one HTML page that needs no other file, no network and no script."""

import re
from html import escape
from importlib import resources

from riskbook.errors import printable
from riskbook.report.document import Document
from riskbook.report.formats.markup import fragment, heading
from riskbook.report.tables import CSS

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def page(document: Document) -> str:
    title = escape(printable(document.title))
    names = list(document.sections) + (["Supplement"] if document.supplement else [])
    links = "".join(f'<li><a href="#{_anchor(name)}">{escape(name)}</a></li>' for name in names)
    body = "\n".join(
        f"<section>{heading(name, 2, _anchor(name))}\n{fragment(blocks).html}</section>"
        for name, blocks in document.sections.items()
    )
    if folded := "\n".join(
        f"<details><summary>{heading(name, 3)}</summary>\n{fragment(blocks).html}</details>"
        for name, blocks in document.supplement.items()
    ):
        body += f"\n<section>{heading('Supplement', 2, 'supplement')}\n{folded}</section>"
    css = resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="riskbook">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title>{CSS}<style>{css}</style></head>\n"
        f'<body><main><h1>{title}</h1><nav aria-label="Contents"><ul>{links}</ul></nav>\n'
        f"{body.replace(CSS, '')}\n</main></body></html>\n"
    )


def _anchor(name: str) -> str:
    return re.sub(r"\W+", "-", name.lower())
