"""Names that stand for parts of an expression, as under `define` in an equation file."""

import ast
from collections.abc import Mapping
from itertools import islice

from riskbook.formula.arithmetic import columns_in
from riskbook.formula.expression import Expression
from riskbook.formula.parser import refuse_scale
from riskbook.formula.syntax import NotAllowed, read, rewritten, spell

MOST_PARTS = 10_000  # names, numbers and operations, once every definition is written out

Definitions = Mapping[str, Expression]


def parse_with(text: str, what: str, defined: Definitions) -> Expression:
    """Parse arithmetic, in which each `defined` name gives way to what it stands for. It need use no column."""

    def definition(part: ast.expr) -> ast.expr | None:
        return defined[part.id].node if isinstance(part, ast.Name) and part.id in defined else None

    def written_out(tree: ast.expr) -> Expression:
        refuse_scale(tree)
        columns_in(tree)
        whole = rewritten(tree, definition)
        parts = (part for part in ast.walk(whole) if isinstance(part, ast.expr))
        if defined and any(islice(parts, MOST_PARTS, None)):
            raise NotAllowed(tree, f"with its definitions written out, it has over {MOST_PARTS:,} parts")
        try:
            columns_in(whole)
        except NotAllowed:  # its culprit is not in this text
            raise NotAllowed(
                tree, "only a column, not a defined name, can go in is.na() or equal text"
            ) from None
        return Expression(" ".join(text.split()), tree, whole, spell(whole))

    return read(text, what, written_out)
