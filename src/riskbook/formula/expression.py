"""A column, or a function of columns: the factors of a formula, and conditions, groups and scores."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Floats
from riskbook.errors import InputError
from riskbook.formula import arithmetic, conditions
from riskbook.formula.arithmetic import MOST_KNOTS, listed_numbers
from riskbook.formula.syntax import NotAllowed, spell

DEFAULT_KNOTS = 4
_NAME_IT = "name it in a comparison too"
_USAGE = {
    "C": 'C(x) or C(x, ref="a")',
    "cut": "cut(age, 60, 75), with the rising cut-points alone. A value on one is in the band above, "
    "unless you add right=TRUE",
    "rcs": f"rcs(x, knots=4) with 3 to {MOST_KNOTS} knots, or state them, rising: rcs(x, c(0, 1, 9))",
    "ns": f"ns(x, df=3) with 2 to {MOST_KNOTS - 1} degrees of freedom, or state the knots, rising: "
    "ns(x, knots=c(40, 60), Boundary.knots=c(20, 80))",
    "offset": 'offset(x), or for a fixed model offset("model.yml")',
}


@dataclass(frozen=True)
class Expression:
    """Arithmetic on columns, perhaps inside `C`, `cut`, `rcs`, `ns` or `offset`. Missing values stay missing.

    Attributes
    ----------
    text : str
        The whole of it, in one standard spelling.
    tree, node : ast.expr
        The whole as typed, and the arithmetic that is computed.
    inner : str
        The arithmetic, as text.
    kind : str
        `plain`, or the function around the arithmetic.
    reference : str or None
        The level that `C` names.
    points : tuple
        Cut-points or knots. A knot that is None is placed by the data.
    right : bool
        Whether a value on a cut-point is in the band below.
    model : str or None
        The fixed model that an offset names. Its values are then in the column `inner`, which a model adds.
    """

    text: str
    tree: ast.expr = field(compare=False, repr=False)
    node: ast.expr = field(compare=False, repr=False)
    inner: str = field(compare=False, repr=False)
    kind: str = field(compare=False, default="plain")
    reference: str | None = field(compare=False, default=None)
    points: tuple[float | None, ...] = field(compare=False, default=())
    right: bool = field(compare=False, default=False)
    model: str | None = field(compare=False, default=None)

    def of_model(self, name: str) -> "Expression":
        """This offset, read as that of the model called `name`."""
        column = offset_column(name)
        return replace(self, node=ast.Name(column), inner=column, model=name)

    @property
    def column(self) -> str | None:
        """The column, if its values are taken as they are."""
        return self.node.id if isinstance(self.node, ast.Name) and self.kind != "cut" else None

    @property
    def is_spline(self) -> bool:
        return self.kind in ("rcs", "ns")

    @cached_property
    def columns(self) -> dict[str, bool]:
        """The columns used, and for each whether it is read only as labels."""
        if self.model:
            return {}
        if self.kind == "C" and self.column:
            return {self.column: True}
        read = all_columns(*({name: labels} for name, labels in arithmetic.columns_in(self.node)))
        return read | {name: False for name in self.optional if name not in read}

    @cached_property
    def optional(self) -> list[str]:
        """The columns whose gaps it allows for, with `is.na`."""
        return list(arithmetic.tested_for_gaps(self.node))

    def numbers(self, df: pd.DataFrame) -> Floats:
        """Each row's value, NaN if missing. A row for which it is undefined, as log(0) is, is refused."""
        if isinstance(self.node, ast.Name):
            return columns.numbers(df, self.node.id)
        with np.errstate(all="ignore"):
            values = arithmetic.evaluate(self.node, df)
        values = values if np.ndim(values) else np.full(len(df), values)
        if not np.isfinite(values).all():
            self._refuse_undefined(df, values)
        return values

    def condition(self, df: pd.DataFrame) -> Floats:
        """1 where it holds, 0 where it does not, and NaN where a missing value leaves that unknown."""
        _check_comparisons([self], df)
        values = self.numbers(df)
        problem = f"{self.text} is not a condition. Compare it with something, as in age >= 50"
        columns.refuse_rows(df, (values != 0) & (values != 1) & ~np.isnan(values), problem, values)
        # A word for missing does no harm in a row that fails.
        if named := conditions.named_labels([self.node]):
            conditions.refuse_missing_words(df[values == 1], named, _NAME_IT)
        return values

    def levels(self, df: pd.DataFrame) -> pd.Categorical:
        """Each row's level. Only the levels that someone has are categories."""
        if self.column:
            return columns.levels(df, self.column)
        values = self.numbers(df)
        if self.kind != "cut":
            return columns.levels(pd.DataFrame({self.inner: values}), self.inner)
        band = np.searchsorted(np.array(self.points), values, "left" if self.right else "right")
        codes = np.where(np.isnan(values), -1, band)
        return pd.Categorical.from_codes(codes, pd.Index(self._bands, object)).remove_unused_categories()

    @property
    def _bands(self) -> list[str]:
        points = list(map(columns.spell, self.points))
        if self.right:
            return [f"<={points[0]}", *(f">{a} to {b}" for a, b in pairwise(points)), f">{points[-1]}"]
        return [f"<{points[0]}", *(f"{a} to <{b}" for a, b in pairwise(points)), f">={points[-1]}"]

    def _refuse_undefined(self, df: pd.DataFrame, values: Floats) -> None:
        undefined = ~np.isfinite(values)
        for name, labels in dict.fromkeys(arithmetic.columns_in(self.node)):
            if name not in self.optional:
                read = columns.levels if labels else columns.numbers
                undefined &= np.isinf(values) | pd.notna(read(df, name))
        if not undefined.any():
            return
        for part in reversed(list(ast.walk(self.node))):  # the innermost culprit first
            if isinstance(part, ast.BinOp) or (isinstance(part, ast.Call) and spell(part.func) in _PARTIAL):
                with np.errstate(all="ignore"):
                    culprit = undefined & ~np.isfinite(arithmetic.evaluate(part, df))
                if used := arithmetic.columns_in(part):
                    name = used[0][0]
                    problem = f"{spell(part)} is not a finite number for some values of {name}"
                    shown = columns.column(df, name).to_numpy()
                    columns.refuse_rows(df, culprit, f"{problem}. Correct them, or change the term", shown)
        if self.optional:
            problem = f"{self.inner} is missing where {self.optional[0]} is. Write ifelse(is.na(x), 0, x)"
            columns.refuse_rows(df, undefined, problem)
        raise InputError(f"{self.inner} is not a finite number. Change it.")


_PARTIAL = arithmetic.FUNCTIONS.keys() - {"I", "abs", "pmin", "pmax", "ifelse"}  # not defined everywhere


def offset_column(model: str) -> str:
    return f"offset of {model}"


def check_values(expressions: Sequence[Expression], df: pd.DataFrame) -> None:
    """Refuse a table whose values the conditions in these expressions would misread."""
    _check_comparisons(expressions, df)
    conditions.refuse_missing_words(df, conditions.named_labels(each.node for each in expressions), _NAME_IT)


def _check_comparisons(expressions: Sequence[Expression], df: pd.DataFrame) -> None:
    named, levels_of = conditions.named_labels(each.node for each in expressions), arithmetic.level_reader(df)
    for name, labels in named.items():
        for label in labels:
            arithmetic.refuse_absent_label(levels_of, name, label)
    conditions.refuse_other_spellings(df, named, _NAME_IT)
    for each in expressions:
        conditions.refuse_other_truths(df, each.node)


def all_columns(*used: dict[str, bool]) -> dict[str, bool]:
    """Merge accounts of columns. One is read only as labels if every account says so."""
    merged: dict[str, bool] = {}
    for each in used:
        merged |= {name: labels and merged.get(name, True) for name, labels in each.items()}
    return merged


def interpret(tree: ast.expr) -> Expression:
    """Check a tree, and make it an expression."""
    match tree:
        case ast.Call(ast.Name("offset"), [ast.Constant(str() as name)], []) if name:
            return Expression(spell(tree), tree, tree, name, "offset").of_model(name)
        case ast.Call(ast.Name(name), [node, *arguments], keywords) if name in _USAGE or name == "factor":
            kind = "C" if name == "factor" else name
            settings = _settings(kind, arguments, {str(each.arg): each.value for each in keywords})
            if settings is None:
                raise NotAllowed(tree, f"{spell(tree)} has a wrong setting. Write {_USAGE[kind]}")
        case _:
            kind, node, settings = "plain", tree, {}
    if not (arithmetic.columns_in(node) or any(arithmetic.tested_for_gaps(node))):
        raise NotAllowed(tree, f"{spell(tree)} uses no column")
    return Expression(spell(tree), tree, node, spell(node), kind, **settings)


def _settings(kind: str, arguments: list[ast.expr], named: dict[str, ast.expr]) -> dict | None:
    """The fields that a function's further arguments set, or None if they are wrong."""
    if kind == "cut":
        return _cut_points(arguments, named)
    first = {"C": "ref", "rcs": "knots", "ns": "df"}.get(kind, "")
    if len(arguments) + (first in named) > 1:
        return None
    named |= dict(zip([first], arguments, strict=False))
    if kind in ("rcs", "ns"):
        knots = (_rcs_knots if kind == "rcs" else _ns_knots)({k: listed_numbers(v) for k, v in named.items()})
        is_sound = 3 <= len(knots) <= MOST_KNOTS and _rise([knot for knot in knots if knot is not None])
        return {"points": tuple(knots)} if is_sound else None
    if kind == "C" and named.keys() == {"ref"} and isinstance(named["ref"], ast.Constant):
        return {"reference": columns.spell(named["ref"].value)}
    return None if named else {}


def _cut_points(arguments: list[ast.expr], named: dict[str, ast.expr]) -> dict | None:
    # R's cut(x, c(...)) lists the ends too and is closed on the right, so that spelling is refused.
    points = [listed_numbers(each) if not isinstance(each, ast.Call) else [] for each in arguments]
    right = listed_numbers(named.pop("right", ast.Constant(False)))
    if named or right not in ([0], [1]) or {len(each) for each in points} != {1}:
        return None
    flat = tuple(each[0] for each in points)
    return {"points": flat, "right": bool(right[0])} if _rise(list(flat)) else None


def _rcs_knots(given: dict[str, list[float]]) -> list[float | None]:
    knots = given.pop("knots", [DEFAULT_KNOTS])
    return [] if given else _unplaced(knots[0]) if len(knots) == 1 else [*knots]


def _ns_knots(given: dict[str, list[float]]) -> list[float | None]:
    ends = given.pop("boundary", _unplaced(2))
    if "knots" in given:
        inside: list[float | None] = [*given.pop("knots")]
    else:
        df = given.pop("df", [DEFAULT_KNOTS - 1])
        inside = _unplaced(df[0] - 1) if len(df) == 1 else []
    return [] if given or len(ends) != 2 else [ends[0], *inside, ends[1]]


def _unplaced(count: float) -> list[float | None]:
    return [None] * int(count) if count % 1 == 0 and count <= MOST_KNOTS else []


def _rise(points: list[float]) -> bool:
    return all(a < b for a, b in pairwise(points))
