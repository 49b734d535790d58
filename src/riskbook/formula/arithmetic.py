"""What a formula, a condition or a score may do with columns. Anything that is not listed here is refused.

Every value is a float. A condition is 1 or 0, and NaN is missing.
"""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Bools
from riskbook.errors import InputError, option
from riskbook.formula.links import LINKS
from riskbook.formula.syntax import NotAllowed, spell
from riskbook.solvers.splines import spline_columns

MOST_KNOTS = 20

LevelReader = Callable[[str], pd.Categorical]


def _choose(condition: Any, yes: Any, no: Any) -> Any:
    return np.where(np.isnan(condition), np.nan, np.where(condition != 0, yes, no))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "I": np.positive,
    "log": np.log,
    "ln": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    **{name: link.score for name, link in LINKS.items()},
    "pmin": np.minimum,
    "pmax": np.maximum,
    "ifelse": _choose,
}
_ARGUMENTS = {"pmin": 2, "pmax": 2, "ifelse": 3}  # the rest take one
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
_KEEP_GAPS = (ast.Add, ast.Sub, ast.Mult, ast.Div)  # these give NaN for NaN by themselves


def columns_in(node: ast.expr) -> list[tuple[str, bool]]:
    """Check an expression, and list the columns whose values it reads, each with whether that is as labels."""
    if found := _label_test(node):
        return [(found[0], True)]
    if spline := _spline_term(node):
        return columns_in(spline[0])
    match node:
        case ast.Name(name):
            return [(name, False)]
        case ast.Constant(int() | float() as number) if abs(number) < 1e300:
            return []
        case ast.BinOp(_, ast.Pow(), ast.UnaryOp(ast.UAdd())):
            pass  # this is `a:b`, which belongs between terms
        case ast.UnaryOp(ast.UAdd() | ast.USub() | ast.Not(), operand):
            return columns_in(operand)
        case ast.Compare(left, [ast.In() | ast.NotIn()], [right]) if listed_numbers(right):
            return columns_in(left)
        case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]) if (
            type(operator) in _OPERATORS
        ):
            return columns_in(left) + columns_in(right)
        case ast.BoolOp(_, operands):
            return [used for operand in operands for used in columns_in(operand)]
        case ast.Call(ast.Name("is.na"), [ast.Name()], []):
            return []
        case ast.Call(ast.Name("scale"), [inner], []):
            return columns_in(inner)
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            if len(arguments) == _ARGUMENTS.get(name, 1):
                return [used for argument in arguments for used in columns_in(argument)]
    raise NotAllowed(node, f"{spell(node)} is not allowed. {_hint(node)}")


def evaluate(node: ast.expr, df: pd.DataFrame) -> Any:
    """Compute an expression that `columns_in` has accepted."""
    return _evaluate(node, df, level_reader(df))


def level_reader(df: pd.DataFrame) -> LevelReader:
    """`columns.levels`, which reads each column once however many labels it is compared with."""
    return cache(partial(columns.levels, df))


def _evaluate(node: ast.expr, df: pd.DataFrame, levels_of: LevelReader) -> Any:
    if found := _label_test(node):
        name, labels, wanted = found
        levels = _levels(levels_of, name, labels)
        return np.array([*((level in labels) == wanted for level in levels.categories), np.nan]).take(
            levels.codes
        )
    if spline := _spline_term(node):
        inner, knots, bend = spline
        values = np.broadcast_to(_evaluate(inner, df, levels_of), len(df))
        return np.where(np.isnan(values), np.nan, spline_columns(np.array(values), np.array(knots))[bend])
    match node:
        case ast.Name(name):
            return columns.numbers(df, name, finite=False)  # as in pmin(onset, end); the result is checked
        case ast.Constant(int() | float() as number):
            return np.float64(number)
        case ast.UnaryOp(ast.UAdd(), operand):
            return _evaluate(operand, df, levels_of)
        case ast.UnaryOp(ast.USub(), operand):
            return -_evaluate(operand, df, levels_of)
        case ast.UnaryOp(_, operand):
            return _choose(_evaluate(operand, df, levels_of), 0.0, 1.0)
        case ast.Compare(left, [ast.In() | ast.NotIn() as operator], [right]):
            values = _evaluate(left, df, levels_of)
            inside = np.isin(values, listed_numbers(right), invert=isinstance(operator, ast.NotIn))
            return np.where(np.isnan(values), np.nan, inside)
        case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
            a, b = _evaluate(left, df, levels_of), _evaluate(right, df, levels_of)
            values = _OPERATORS[type(operator)](a, b)
            return values if isinstance(operator, _KEEP_GAPS) else np.where(np.isnan(a + b), np.nan, values)
        case ast.BoolOp(operator, operands):
            # As in R, one false settles an `and`, and one true an `or`, whatever else is missing.
            settles = float(isinstance(operator, ast.Or))
            truths = [_choose(_evaluate(operand, df, levels_of), 1.0, 0.0) for operand in operands]
            settled = reduce(np.logical_or, (truth == settles for truth in truths))
            return np.where(settled, settles, reduce(np.minimum, truths))
        case ast.Call(ast.Name("is.na"), [ast.Name(name)]):
            return 1.0 * _is_missing(df, name)
        case ast.Call(ast.Name(name), arguments):
            return FUNCTIONS[name](*(_evaluate(argument, df, levels_of) for argument in arguments))
    raise AssertionError(spell(node))


def tested_for_gaps(node: ast.expr) -> Iterator[str]:
    """Yield each column that is inside `is.na`."""
    for part in ast.walk(node):
        match part:
            case ast.Call(ast.Name("is.na"), [ast.Name(name)]):
                yield name


def with_gaps_recorded(df: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """Add a record of some columns' gaps, by which `is.na` knows them after they have been imputed."""
    recorded = df.copy(deep=False)
    for name in names:
        recorded[gap_record(name)] = _is_missing(df, name)
    return recorded


def gap_record(name: str) -> str:
    """The name of that record."""
    return f"is.na({columns.fold(name)})"


def _is_missing(df: pd.DataFrame, name: str) -> Bools:
    if gap_record(name) in df.columns:
        return df[gap_record(name)].to_numpy(bool)
    series = columns.coded(df, name)
    return np.asarray(
        pd.isna(columns.predictor(df, name, finite=False) if series.dtype.kind == "O" else series)
    )


def scaled_in(node: ast.expr) -> Iterator[ast.expr]:
    """Yield whatever is inside `scale`, the innermost first."""
    for part in reversed(list(ast.walk(node))):
        match part:
            case ast.Call(ast.Name("scale"), [inner]):
                yield inner


def labels_in(node: ast.expr) -> Iterator[tuple[str, str]]:
    """Yield each column that is compared with a label, and the label."""
    for part in ast.walk(node):
        if found := _label_test(part):
            yield from ((found[0], label) for label in found[1])


def refuse_absent_label(
    levels_of: LevelReader, name: str, label: str, remedy: str = "Check the spelling"
) -> None:
    """Refuse a label that nobody has: a comparison with it is false for everyone, which hides a slip."""
    levels = list(_levels(levels_of, name, [label]).categories)
    if label not in levels:
        near = "".join(f" Did you mean {level!r}?" for level in alike(label, levels)[:1])
        raise InputError(
            f"Nobody has the level {label!r} of {name}, whose levels are {columns.listed(levels, 12)}.{near} "
            f"{remedy}."
        )


def alike(label: str, levels: list[str]) -> list[str]:
    """The levels that are `label` in another case, or of which one is the other's initial: F and female."""

    def same(short: str, long: str) -> bool:
        return short == long or (len(long) > 3 and long.isalpha() and short == long[0])

    return [level for level in levels if same(*sorted((label.casefold(), level.casefold()), key=len))]


def listed_numbers(node: ast.expr) -> list[float]:
    """The numbers of `c(0, 1, 9)` or of a single number; none if it is anything else."""
    values = _listed(node)
    is_numbers = all(isinstance(value, int | float) and abs(value) < 1e300 for value in values)
    return list(map(float, values)) if is_numbers else []


def _listed(node: ast.expr) -> list[Any]:
    match node:
        case ast.Call(ast.Name("c"), items, []) | ast.List(items) | ast.Tuple(items):
            pass
        case _:
            items = [node]
    try:
        values = [ast.literal_eval(item) for item in items]
    except (ValueError, TypeError):
        return []
    return values if all(isinstance(value, str | int | float) for value in values) else []


def _label_test(node: ast.AST) -> tuple[str, list[str], bool] | None:
    """For `g == "a"` or `g %in% c("a", "b")`: the column, the labels, and whether having one is true."""
    match node:
        case ast.Compare(ast.Name(name), [ast.Eq() | ast.NotEq() as test], [ast.Constant(str() as label)]):
            return name, [columns.spell(label)], isinstance(test, ast.Eq)
        case ast.Compare(ast.Name(name), [ast.In() | ast.NotIn() as test], [right]):
            if any(isinstance(value, str) for value in _listed(right)):
                return name, list(map(columns.spell, _listed(right))), isinstance(test, ast.In)
    return None


def _spline_term(node: ast.expr) -> tuple[ast.expr, list[float], int] | None:
    """For `rcs(x, c(0, 1, 9))[1]`: what is bent, the knots, and which of the bends it is."""
    match node:
        case ast.Subscript(
            ast.Call(ast.Name("rcs"), [inner, *rest], keywords), ast.Constant(int() as number)
        ):
            given = [*rest, *(keyword.value for keyword in keywords)]
            knots = listed_numbers(given[0]) if len(given) == 1 else []
            if 1 <= number <= len(knots) - 2 and len(knots) <= MOST_KNOTS and (np.diff(knots) > 0).all():
                return inner, knots, number
    return None


def _hint(node: ast.expr) -> str:
    match node:
        case ast.Compare(_, [_, _, *_]):
            return "Join two comparisons with &, as in 20 < size & size <= 50"
        case ast.Call(ast.Name("rcs" | "ns")) | ast.Subscript(ast.Call(ast.Name("rcs" | "ns"))):
            return (
                "Inside arithmetic, give a spline's rising knots and the number of the nonlinear term, "
                "as in rcs(nodes, c(0, 1, 9))[1]"
            )
        case ast.Call(ast.Name("C" | "factor" | "cut")):
            return (
                'Inside arithmetic, write each level as a condition: (grade == "3"), (size > 20 & size <= 50)'
            )
        case ast.Call(ast.Name("strata" | "strat")):
            return f"Give the column to {option.strata} instead"
        case ast.Call(ast.Name("is.na")):
            return "Give it one column, as in is.na(crp)"
        case ast.Call(ast.Name("scale")):
            return "Give it one expression, as in scale(log(crp)). For a stated centre and SD, write I((x - 50)/10)"
        case ast.Tuple():
            return "Write a decimal with a point, and no separator of thousands"
        case ast.Constant(str()):
            return "Text can only be compared with a column, by ==, != or %in%"
    return (
        f"Use columns, numbers, + - * / ^, comparisons, & | ! %in%, and these functions: {', '.join(FUNCTIONS)}, "
        "is.na. A formula may also have scale, C, cut, rcs, ns or offset"
    )


def _levels(levels_of: LevelReader, name: str, labels: list[str]) -> pd.Categorical:
    levels = levels_of(name)
    words = [label for label in labels if any(map(str.isalpha, label))]  # a band such as >=3 is no word
    if (
        len(words) == len(labels)
        and len(levels.categories)
        and all(map(columns.is_number, levels.categories))
    ):
        raise InputError(
            f"Column {name!r} holds numbers, so none of them is {words[0]!r}. Compare it with a code, "
            "or give every code a label."
        )
    return levels
