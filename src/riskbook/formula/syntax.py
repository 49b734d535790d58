"""Read R's notation as a tree, and write a tree back. Python's parser builds it; nothing is ever executed."""

import ast
import copy
import re
from bisect import bisect_right
from collections.abc import Callable
from typing import TypeVar

from riskbook.errors import InputError

T = TypeVar("T")
MOST_CHARACTERS = 20_000

_NAME = r"[^\W\d][\w.]*"
_TOKEN = re.compile(
    rf"""(?P<keep>"[^"]*"|'[^']*'|\d[\w.]*)
      | `(?P<quoted>[^`]+)`
      | (?<=[\w)\]"'`])\s+(?P<word>and|or|in|not\ in)(?=[\s(])
      | (?P<negation>not)\s+(?=[\w`(])
      | (?:np\.)?(?P<call>{_NAME})(?=\s*(?:\(|=(?!=)))
      | (?P<name>{_NAME})
      | (?P<sign>&&?|\|\|?|!=|%in%|\S|\s)""",
    re.VERBOSE,
)
_IN_PYTHON = {
    ":": "**+",  # binds tighter than `*`; the unary plus tells it from a power
    "^": "**",
    **dict.fromkeys(["&", "&&"], " and "),
    **dict.fromkeys(["|", "||"], " or "),
    "!": " not ",
    "%in%": " in ",
    "#": "?",  # an error, where Python would skip the rest as a comment
    **{"−": "-", "–": "-", "×": "*", "·": "*", "≤": "<=", "≥": ">="},  # as pasted from a paper
    **{"is.na": "is_na", "as.factor": "factor", "as.numeric": "I", "Boundary.knots": "boundary"},
    **{"TRUE": " True ", "FALSE": " False "},
}


class Misread(InputError):
    """Text that cannot be read. `position` is where in it the trouble starts."""

    position = 0


class NotAllowed(Exception):
    """A part of a tree has no meaning where it stands."""

    def __init__(self, node: ast.expr, problem: str) -> None:
        self.node, self.problem = node, problem


def read(text: str, what: str, interpret: Callable[[ast.expr], T]) -> T:
    """Parse `text`, and `interpret` its tree. `what` is the word for it in a refusal."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The {what} has {len(text):,} characters; the limit is {MOST_CHARACTERS:,}.")
    tokens = list(_TOKEN.finditer(text))
    source, starts, hidden = _as_python(tokens)
    try:
        tree = ast.parse(source, mode="eval").body
        functions = {id(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and id(node) not in functions:
                node.id = hidden[node.id]
            elif isinstance(node, ast.Name) and node.id == _IN_PYTHON["is.na"]:
                node.id = "is.na"
        return interpret(tree)
    except NotAllowed as error:
        problem = error.problem
        offset = len(source.encode()[: error.node.col_offset].decode())
    except (SyntaxError, ValueError, KeyError, RecursionError, MemoryError) as error:
        problem = _advice({token["sign"] for token in tokens}, text)
        offset = (getattr(error, "offset", 0) or len(source)) - 1
    shown = " ".join(text.split())
    shown = shown if len(shown) <= 200 else f"{shown[:200]}..."
    misread = Misread(f"The {what} {shown!r} cannot be read: {problem}.")
    misread.position = tokens[bisect_right(starts, offset) - 1].start() if source else 0
    raise misread


def spell(node: ast.expr, *, quoted: bool = False) -> str:
    """Write a tree back as text. If `quoted`, awkward names get their backticks, so that it can be read again."""

    def in_backticks(part: ast.expr) -> ast.expr | None:
        return ast.Name(f"`{part.id}`") if isinstance(part, ast.Name) and not is_name(part.id) else None

    return ast.unparse(rewritten(node, in_backticks) if quoted else node).replace(" ** (+", ":(")


def is_name(text: str) -> bool:
    """Whether it needs no backticks."""
    return text not in _IN_PYTHON and bool(re.fullmatch(_NAME, text))


def rewritten(node: ast.expr, change: Callable[[ast.expr], ast.expr | None]) -> ast.expr:
    """Copy a tree, replacing the outermost parts for which `change` gives another. Functions' names stay."""
    if (changed := change(node)) is not None:
        return changed
    node = copy.copy(node)
    for name, value in ast.iter_fields(node):
        if isinstance(value, ast.expr) and name != "func":
            setattr(node, name, rewritten(value, change))
        elif isinstance(value, list):
            setattr(node, name, [rewritten(v, change) if isinstance(v, ast.expr) else v for v in value])
    return node


def _as_python(tokens: list[re.Match[str]]) -> tuple[str, list[int], dict[str, str]]:
    """Return Python source in which stand-ins hide the columns' names, where each token starts, and the names."""
    source, starts, hidden = "", [], dict[str, str]()
    for token in tokens:
        kind = str(token.lastgroup)
        piece = token[kind]
        if kind == "quoted" or (kind == "name" and piece not in ("TRUE", "FALSE")):
            stand_in = f"_{len(hidden)}"
            hidden[stand_in], piece = piece, f" {stand_in} "
        elif kind in ("word", "negation"):
            piece = f" {piece} "
        elif kind != "keep":
            piece = " " if piece.isspace() else _IN_PYTHON.get(piece, piece)
        starts.append(len(source))
        source += piece if source else piece.lstrip()
    return source, starts, hidden


def _advice(signs: set[str | None], text: str) -> str:
    if "~" in signs:
        return "give only the part after ~; the outcome has options of its own"
    if re.match(r"[^(<>=!]*=(?!=)", text):
        return "compare with ==, and leave out any name = before it"
    return "check its operators and brackets, and put an awkward column name in `backticks`"
