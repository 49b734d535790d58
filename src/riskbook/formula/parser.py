"""Parse a formula into terms, or a condition, group or score into an expression."""

import ast
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from riskbook.errors import InputError
from riskbook.formula.arithmetic import columns_in, scaled_in
from riskbook.formula.expression import Expression, all_columns, interpret
from riskbook.formula.syntax import NotAllowed, read, spell

MOST_COLUMNS = 500

Term = tuple[Expression, ...]  # the factors that are multiplied


@dataclass(frozen=True)
class Formula:
    """The right-hand side of a model: its terms in the order written, and offsets, whose coefficient is 1."""

    text: str
    terms: tuple[Term, ...]
    offsets: tuple[Expression, ...] = ()

    @cached_property
    def factors(self) -> list[Expression]:
        return list(dict.fromkeys(factor for term in self.terms for factor in term))

    @property
    def expressions(self) -> list[Expression]:
        return [*self.factors, *self.offsets]

    @cached_property
    def columns(self) -> dict[str, bool]:
        """The columns in which a gap costs a row, and for each whether it is read only as labels."""
        needed = {name for each in self.expressions for name in each.columns.keys() - each.optional}
        return {name: labels for name, labels in self._all_columns.items() if name in needed}

    @cached_property
    def optional_columns(self) -> dict[str, bool]:
        """The others: every expression that reads one tests it with `is.na`."""
        needed = self.columns
        return {name: labels for name, labels in self._all_columns.items() if name not in needed}

    @cached_property
    def _all_columns(self) -> dict[str, bool]:
        read = all_columns(
            *({n: v for n, v in e.columns.items() if n not in e.optional} for e in self.expressions)
        )
        return all_columns(*(each.columns for each in self.expressions)) | read

    def with_model(self, term: str, name: str) -> "Formula":
        """The formula whose offset `term`, such as `offset(pce)`, is that of the model called `name`."""
        return replace(self, offsets=tuple(e.of_model(name) if e.text == term else e for e in self.offsets))

    @cached_property
    def term_names(self) -> list[str]:
        """Each term as it could be typed."""
        return [_written(term) for term in self.terms]

    def without(self, name: str) -> "Formula":
        """The formula that lacks one of `term_names`."""
        rest = [each for each in self.term_names if each != name]
        return parse(" + ".join(rest + [_written((offset,)) for offset in self.offsets]) or "1")


def parse(text: str) -> Formula:
    """Parse `age + log(sbp) + C(grade) + smoker:age`. `1` alone is the model with no predictors."""
    if not isinstance(text, str):
        raise InputError(f"A formula must be text, such as 'age + log(sbp)', not {type(text).__name__}.")
    return _parse(text)


@lru_cache(maxsize=256)
def parse_expression(text: str, what: str = "expression", plain: bool = False) -> Expression:
    """Parse `age_out - age_in`, `sex == "F" & age >= 50` or `cut(age, 60, 75)`.

    A refusal calls it a `what`. A `plain` one gives numbers, and so cannot be `C` or `cut`.
    """

    def plain_or_levels(tree: ast.expr) -> Expression:
        refuse_scale(tree)
        expression = interpret(tree)
        if plain or expression.kind not in ("C", "cut"):
            columns_in(tree)  # which refuses all but arithmetic
        return expression

    return read(text, what, plain_or_levels)


def refuse_scale(tree: ast.expr) -> None:
    """Only a formula is fitted, and so can learn a mean."""
    for part in scaled_in(tree):
        raise NotAllowed(
            part,
            "scale() learns a mean and an SD when a formula is fitted, and nothing is fitted here. "
            "Write the numbers, as in (age - 55)/10",
        )


@lru_cache(maxsize=256)
def _parse(text: str) -> Formula:
    terms = read(text, "formula", _expand)
    offsets = tuple(term[0] for term in terms if term[0].kind == "offset")
    return Formula(text, tuple(term for term in terms if term[0].kind != "offset"), offsets)


def _written(term: Term) -> str:
    return ":".join(spell(factor.tree, quoted=True) for factor in term)


def _expand(node: ast.expr) -> list[Term]:
    match node:
        case ast.Constant(1):
            return []
        case ast.BinOp(left, ast.Add(), right):
            return _distinct(node, _expand(left) + _expand(right))
        case ast.BinOp(left, ast.Sub(), right) if not isinstance(right, ast.Constant):
            removed = set(map(frozenset, _expand(right)))
            return [term for term in _expand(left) if frozenset(term) not in removed]
        case ast.BinOp(left, ast.Mult(), right):
            first, second = _expand(left), _expand(right)
            return _distinct(node, first + second + _cross(node, first, second))
        case ast.BinOp(left, ast.Pow(), ast.UnaryOp(ast.UAdd(), right)):
            return _distinct(node, _cross(node, _expand(left), _expand(right)))
        case ast.BinOp(ast.BinOp() as left, ast.Pow(), ast.Constant(2)):
            terms = _expand(left)
            return _distinct(node, terms + _cross(node, terms, terms))
        case ast.Name() | ast.Call() | ast.Subscript():
            return [(interpret(node),)]
    raise NotAllowed(
        node,
        f"{spell(node)} is not a term. Join terms with +, * or :, put arithmetic and conditions inside I(...), "
        "as in I(age**2), and write no constants; the intercept is automatic",
    )


def _cross(node: ast.expr, first: list[Term], second: list[Term]) -> list[Term]:
    if not (first and second) or any(term[0].kind == "offset" for term in first + second):
        raise NotAllowed(node, "neither 1 nor an offset can be part of an interaction")
    _limit(node, len(first) * len(second) // 4)
    return [tuple(dict.fromkeys(a + b)) for a in first for b in second]


def _distinct(node: ast.expr, terms: list[Term]) -> list[Term]:
    first_spelling: dict[frozenset[Expression], Term] = {}
    for term in terms:
        first_spelling.setdefault(frozenset(term), term)
    _limit(node, len(first_spelling))
    return list(first_spelling.values())


def _limit(node: ast.expr, terms: int) -> None:
    if terms > MOST_COLUMNS:
        raise NotAllowed(node, f"it expands to more than the limit of {MOST_COLUMNS} terms")
