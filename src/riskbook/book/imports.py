"""Which of riskbook a chapter may use, so that an edited copy survives an upgrade."""

import ast
from collections.abc import Iterator
from importlib import import_module

from riskbook.book.parameters import code_cells, python_in
from riskbook.book.roles import expressions_in

FACADES = (
    "riskbook",
    "riskbook.measures",
    "riskbook.book.chapter",
    "riskbook.analyses.papers",
    "riskbook.analyses.cook_ridker",
    "riskbook.analyses.rosner",
    "riskbook.analyses.pitfalls",
    "riskbook.analyses.scorecard",
)
MOST_IMPORTS = 4


def import_statements(text: str) -> list[ast.Import | ast.ImportFrom]:
    """The statements by which a chapter imports riskbook."""
    return [
        node
        for node in _nodes(text)
        if isinstance(node, ast.Import | ast.ImportFrom)
        and any(path.partition(".")[0] == "riskbook" for path in _imported(node).values())
    ]


def undocumented_names(text: str) -> list[str]:
    """The dotted name of all that a chapter takes from riskbook, but that no facade lists in `__all__`."""
    bound = {name: path for node in import_statements(text) for name, path in _imported(node).items()}
    used = list(bound.values())
    for node in _nodes(text):
        if isinstance(node, ast.Attribute) and (owner := bound.get(ast.unparse(node.value))) in FACADES:
            used.append(f"{owner}.{node.attr}")
    return [path for path in dict.fromkeys(used) if path.startswith("riskbook") and not _is_documented(path)]


def _is_documented(path: str) -> bool:
    module, _, name = path.rpartition(".")
    return path in FACADES or (module in FACADES and name in getattr(import_module(module), "__all__", ()))


def _imported(node: ast.Import | ast.ImportFrom) -> dict[str, str]:
    """Each name that a statement binds, with the dotted name of what it stands for."""
    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
    return {alias.asname or alias.name: prefix + alias.name for alias in node.names}


def _nodes(text: str) -> Iterator[ast.AST]:
    for code in [*(cell["code"] for cell in code_cells(text)), *expressions_in(text)]:
        try:
            yield from ast.walk(ast.parse(python_in(code).strip()))
        except SyntaxError:
            continue  # running the chapter reports it, with its place
