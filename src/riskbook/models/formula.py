"""Parse a formula into terms. Python's parser builds the tree; nothing in it is ever executed."""

import ast
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NoReturn

from riskbook.errors import InputError
from riskbook.models import transforms

MOST_CHARACTERS = 20_000
MOST_COLUMNS = 500
DEFAULT_KNOTS, MOST_KNOTS = 4, 20

_TOKEN = re.compile(
    r"""(?P<keep>"[^"]*"|'[^']*'|\d[\w.]*)
      | `(?P<quoted>[^`]+)`
      | (?:np\.)?(?P<call>[^\W\d][\w.]*)(?=\s*(?:\(|=(?!=)))
      | (?P<name>[^\W\d][\w.]*)
      | (?P<operator>[:^\s])""",
    re.VERBOSE,
)
# `:` becomes an operator that binds tighter than `*`; the unary plus tells it from a power.
_OPERATORS = {":": "**+", "^": "**"}


@dataclass(frozen=True)
class Factor:
    """A column, perhaps transformed.

    Attributes
    ----------
    label, inner : str
        The factor as written; and the same without the `C(...)` or spline around it.
    kind : str
        `plain`, `C`, `rcs` or `ns`.
    setting : str, int or None
        The reference level, or the number of knots.
    """

    label: str
    inner: str = field(compare=False)
    node: ast.expr = field(compare=False)
    kind: str = field(compare=False, default="plain")
    setting: str | int | None = field(compare=False, default=None)


Term = tuple[Factor, ...]


@dataclass(frozen=True)
class Formula:
    """The right-hand side of a model: its terms, in the order written."""

    text: str
    terms: tuple[Term, ...]

    @property
    def factors(self) -> list[Factor]:
        return list(dict.fromkeys(factor for term in self.terms for factor in term))

    @property
    def columns(self) -> dict[str, bool]:
        """The columns used, and for each whether it is read only as labels."""
        as_labels: dict[str, bool] = {}
        for factor in self.factors:
            declared = factor.kind == "C" and isinstance(factor.node, ast.Name)
            for name, is_label in transforms.columns_in(factor.node):
                as_labels[name] = as_labels.get(name, True) and (declared or is_label)
        return as_labels


@lru_cache(maxsize=256)
def parse(text: str) -> Formula:
    """Parse `age + log(sbp) + C(grade) + smoker:age`. `1` alone is the model with no predictors."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The formula has {len(text):,} characters; the limit is {MOST_CHARACTERS:,}.")
    names: list[str] = []

    def disguise(token: re.Match[str]) -> str:
        if token.lastgroup in ("quoted", "name"):
            names.append(token[token.lastgroup])
            return f" _{len(names) - 1} "
        return _OPERATORS.get(token[0], " ") if token["operator"] else token["keep"] or token["call"]

    source = _TOKEN.sub(disguise, text).strip()
    try:
        if "~" in source:
            raise InputError("give only the part after ~; the outcome has options of its own")
        if "#" in re.sub(r""""[^"]*"|'[^']*'""", "", source):
            raise SyntaxError
        tree = ast.parse(source, mode="eval").body
        functions = {id(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and id(node) not in functions:
                node.id = names[int(node.id[1:])]
        return Formula(text, tuple(_expand(tree)))
    except InputError as error:
        problem = str(error)
    except (SyntaxError, ValueError, IndexError, RecursionError, MemoryError):
        problem = "check its operators and brackets, and put an awkward column name in `backticks`"
    raise InputError(f"The formula {text[:200]!r} cannot be read: {problem}.")


def _expand(node: ast.expr) -> list[Term]:
    match node:
        case ast.Constant(1):
            return []
        case ast.BinOp(left, ast.Add(), right):
            return _distinct(_expand(left) + _expand(right))
        case ast.BinOp(left, ast.Sub(), right) if not isinstance(right, ast.Constant):
            removed = set(map(frozenset, _expand(right)))
            return [term for term in _expand(left) if frozenset(term) not in removed]
        case ast.BinOp(left, ast.Mult(), right):
            first, second = _expand(left), _expand(right)
            return _distinct(first + second + _cross(first, second))
        case ast.BinOp(left, ast.Pow(), ast.UnaryOp(ast.UAdd(), right)):
            return _distinct(_cross(_expand(left), _expand(right)))
        case ast.BinOp(ast.BinOp() as left, ast.Pow(), ast.Constant(2)):
            terms = _expand(left)
            return _distinct(terms + _cross(terms, terms))
        case ast.Name() | ast.Call():
            return [(_factor(node),)]
    raise InputError(
        f"{transforms.spell(node)} is not a term. Join terms with +, * or :, put arithmetic inside I(...), "
        "as in I(age**2), and write no constants; the intercept is automatic"
    )


def _cross(first: list[Term], second: list[Term]) -> list[Term]:
    if not (first and second):
        raise InputError("1 cannot be part of an interaction")
    if len(first) * len(second) > 4 * MOST_COLUMNS:
        _too_many()
    return [tuple(dict.fromkeys(a + b)) for a in first for b in second]


def _distinct(terms: list[Term]) -> list[Term]:
    first_spelling: dict[frozenset[Factor], Term] = {}
    for term in terms:
        first_spelling.setdefault(frozenset(term), term)
    if len(first_spelling) > MOST_COLUMNS:
        _too_many()
    return list(first_spelling.values())


def _too_many() -> NoReturn:
    raise InputError(f"it expands to more than the limit of {MOST_COLUMNS} terms")


def _factor(node: ast.expr) -> Factor:
    label = transforms.spell(node)
    match node:
        case ast.Call(ast.Name("C" | "factor" | "rcs" | "ns" as name), [inner, *rest], keywords):
            kind: str = "C" if name == "factor" else name
            setting = _setting(label, kind, [*rest, *(keyword.value for keyword in keywords)], keywords)
        case _:
            kind, inner, setting = "plain", node, None
    if not transforms.columns_in(inner):
        raise InputError(f"{label} uses no column")
    return Factor(label, transforms.spell(inner), inner, kind, setting)


def _setting(label: str, kind: str, given: list[ast.expr], keywords: list[ast.keyword]) -> str | int | None:
    keyword = {"C": "ref", "rcs": "knots", "ns": "df"}[kind]
    if not given:
        return None if kind == "C" else DEFAULT_KNOTS
    if len(given) == 1 and all(k.arg == keyword for k in keywords) and isinstance(given[0], ast.Constant):
        value = given[0].value
        if kind == "C":
            return str(value)
        if isinstance(value, int) and 3 <= value + (kind == "ns") <= MOST_KNOTS:
            return value + (kind == "ns")
    raise InputError(
        f'{label} has a wrong setting. Write C(x, ref="a"), rcs(x, knots=4) with 3 to {MOST_KNOTS} knots, '
        f"or ns(x, df=3) with 2 to {MOST_KNOTS - 1} degrees of freedom"
    )
