"""The ``{eval}`` roles, which put computed values into a chapter's prose.

For the book, a value stays marked with the role that gave it. A page then shows the value, and a notebook
gets the role back, so that its sentences can follow a later run.
"""

import re
from collections.abc import Iterator
from typing import Any

_ROLE = re.compile(r"\{eval\}(`+)(.+?)\1", re.DOTALL)
# Private-use characters enclose the role and its value. The role is in hexadecimal, so it is not read as Markdown.
_MARKED = re.compile("\ue000([0-9a-f]+)\ue001(.*?)\ue002", re.DOTALL)
_MARKS = re.compile("\ue000[0-9a-f]+\ue001|\ue002")


def prose_of(cell: Any) -> list[tuple[Any, str]]:
    """Where a cell may hold roles, as (owner, key): its text, or its figure's caption and alt text."""
    if cell.cell_type == "markdown":
        return [(cell, "source")]
    options = cell.metadata.get("mystnb", {})
    places = [(options.get("figure", {}), "caption"), (options.get("image", {}), "alt")]
    return [(owner, key) for owner, key in places if key in owner]


def expressions_in(text: str) -> list[str]:
    """The expression in each role of `text`."""
    return [role[2].replace("\n", " ") for role in _ROLE.finditer(text)]


def expressions_of(cell: Any) -> list[str]:
    """The expression in each role of a cell."""
    return [expression for owner, key in prose_of(cell) for expression in expressions_in(owner[key])]


def filled(text: str, values: Iterator[str], marked: bool = False) -> str:
    """`text` with the next of `values` in place of each role."""
    if marked:
        return _ROLE.sub(lambda role: f"\ue000{role[0].encode().hex()}\ue001{next(values)}\ue002", text)
    return _ROLE.sub(lambda _: next(values), text)


def with_values(marked: str) -> str:
    """Marked text as a reader sees it."""
    return _MARKS.sub("", marked)


def with_roles(marked: str) -> str:
    """Marked text as its author wrote it."""
    return with_values(_MARKED.sub(lambda found: bytes.fromhex(found[1]).decode(), marked))


def split_at_values(marked: str) -> tuple[str, str, str]:
    """The paragraphs before the first value, those from the first to the last value, and those after it."""
    found = list(_MARKED.finditer(marked))
    if not found:
        return with_values(marked), "", ""
    # A blank line divides paragraphs unless it is inside a fenced block, a formula or a list.
    breaks = [
        gap.start()
        for gap in re.finditer(r"\n\n(?=\S)(?![-*] |\d+\. )", marked)
        if not any(marked.count(fence, 0, gap.start()) % 2 for fence in ("```", "$$"))
    ]
    first = max((at for at in breaks if at < found[0].start()), default=0)
    last = min((at for at in breaks if at >= found[-1].end()), default=len(marked))
    return marked[:first].strip("\n"), marked[first:last].strip("\n"), marked[last:].strip("\n")
