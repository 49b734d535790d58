"""The arithmetic that a formula may do on columns. Anything that is not listed here is refused."""

import ast
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.errors import InputError

FUNCTIONS: dict[str, Any] = {
    "I": np.positive,
    "log": np.log,
    "ln": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "pmin": np.minimum,
    "pmax": np.maximum,
}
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


def spell(node: ast.expr) -> str:
    """Write an expression back as text."""
    return ast.unparse(node).replace(" ** (+", ":(")


def columns_in(node: ast.expr) -> list[tuple[str, bool]]:
    """Check an expression, and list its columns, each with whether it is compared with a label."""
    match node:
        case ast.Name(name):
            return [(name, False)]
        case ast.Constant(int() | float() as number) if abs(number) < 1e300:
            return []
        case ast.Compare(ast.Name(name), [ast.Eq() | ast.NotEq()], [ast.Constant(str())]):
            return [(name, True)]
        case ast.UnaryOp(ast.USub(), operand):
            return columns_in(operand)
        case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]) if (
            type(operator) in _OPERATORS
        ):
            return columns_in(left) + columns_in(right)
        case ast.Call(ast.Name(name), arguments, []) if (
            name in FUNCTIONS and len(arguments) == FUNCTIONS[name].nin
        ):
            return [used for argument in arguments for used in columns_in(argument)]
    raise InputError(
        f"{spell(node)} is not allowed. A formula may use columns, arithmetic inside I(...), and these functions: "
        f"{', '.join(FUNCTIONS)}; and, outermost, C, rcs and ns"
    )


def evaluate(node: ast.expr, df: pd.DataFrame) -> Any:
    """Compute an expression that `columns_in` has accepted."""
    match node:
        case ast.Name(name):
            return _numbers(df, name)
        case ast.Constant(int() | float() as number):
            return np.float64(number)
        case ast.Compare(ast.Name(name), [operator], [ast.Constant(str() as label)]):
            return 1.0 * _OPERATORS[type(operator)](_has_label(df, name, label), True)
        case ast.UnaryOp(_, operand):
            return -evaluate(operand, df)
        case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
            a, b = evaluate(left, df), evaluate(right, df)
            return np.where(np.isnan(a) | np.isnan(b), np.nan, _OPERATORS[type(operator)](a, b))
        case ast.Call(ast.Name(name), arguments):
            return FUNCTIONS[name](*(evaluate(argument, df) for argument in arguments))
    raise AssertionError(spell(node))


def _has_label(df: pd.DataFrame, name: str, label: str) -> Any:
    levels = columns.levels(df, name)
    if not columns.is_number(label) and all(map(columns.is_number, levels.categories)):
        raise InputError(
            f"Column {name!r} holds numbers, so none of them is {label!r}. Compare it with a code, "
            "or give every code a label."
        )
    return np.asarray(levels == label)


def _numbers(df: pd.DataFrame, name: str) -> Any:
    values = columns.predictor(df, name)
    return columns.numbers(df, name) if isinstance(values, pd.Categorical) else values
