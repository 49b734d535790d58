"""Keep a value from falling, unseen, on the wrong side of a condition."""

import ast
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import product

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.errors import InputError, option
from riskbook.formula import arithmetic
from riskbook.formula.syntax import spell
from riskbook.formula.words import are_opposites, is_reference, meaning, missing_words, resemble
from riskbook.notes import Note, note

SOME, SEVERAL, MANY = 10, 20, 100  # people

Named = Mapping[str, list[str]]  # by column, the labels that it is compared with


def named_labels(nodes: Iterable[ast.expr]) -> dict[str, list[str]]:
    named: dict[str, list[str]] = {}
    for name, label in dict.fromkeys(pair for node in nodes for pair in arithmetic.labels_in(node)):
        named.setdefault(name, []).append(label)
    return named


def refuse_other_truths(df: pd.DataFrame, *nodes: ast.expr) -> None:
    """A condition is 0 or 1. R would take any other number for true, and so the 2 of 1 = yes, 2 = no."""
    for text, condition in {spell(c, quoted=True): c for node in nodes for c in _conditions(node)}.items():
        with np.errstate(all="ignore"):
            values = np.atleast_1d(arithmetic.evaluate(condition, df))
        if len(others := values[(values != 0) & (values != 1) & ~np.isnan(values)]):
            raise InputError(
                f"{text} is used as a condition, which is 0 or 1, but it is {others[0]:g} in some rows. "
                f"Recode it, or compare it with the code for yes, as in {text} == 1."
            )


def refuse_other_spellings(df: pd.DataFrame, named: Named, way_out: str) -> None:
    """Refuse Female or woman where the comparison is with female."""
    for name, labels in named.items():
        meant = {meaning(label): label for label in labels}
        for level in _unnamed(df, name, labels):
            if label := meant.get(meaning(level)):
                raise InputError(
                    f"Column {name!r} has {level!r}, which would not count as {label!r}. "
                    f"Spell them alike. If they differ, {way_out}."
                )


def refuse_missing_words(df: pd.DataFrame, named: Named, way_out: str) -> None:
    """Refuse the rows in which a word such as [Not Available] would count as a no."""
    for name, labels in named.items():
        found = columns.levels(df, name)
        if words := [word for word in missing_words(found.categories) if word not in labels]:
            problem = (
                f"Column {name!r} has {columns.listed(words)}, which looks like a code for a missing value. Declare "
                f'it with {option.missing:"{name}={",".join(words)}"}. If it is a real value, {way_out}'
            )
            columns.refuse_rows(df, found.isin(words), problem)


def refuse_absent_labels(df: pd.DataFrame, named: Named, way_out: str) -> None:
    """Refuse a label that a fixed model tests for, but that nobody has.

    A few people may lack it by chance. Among them it is refused only if they may have it under another name:
    one that looks like it, or one of several that the model does not know, where a factor has one reference.
    """
    levels_of = arithmetic.level_reader(df)
    for name, labels in named.items():
        unnamed = [level for level in levels_of(name).categories if level not in labels]
        if (
            len(unnamed) == len(labels) == 1
            and is_reference(unnamed[0], labels)
            and not unnamed[0].isdecimal()
        ):
            continue  # a cohort of men, for an equation that names women
        for label in labels:
            if len(df) >= (SOME if len(unnamed) > 1 else MANY) or arithmetic.alike(label, unnamed):
                remedy = f"Spell it alike in the model and the data. If nobody here is of it, {way_out}"
                arithmetic.refuse_absent_label(levels_of, name, label, remedy)


def refuse_unnamed_levels(df: pd.DataFrame, named: Named, way_out: str) -> None:
    """Refuse levels that an equation never names, unless they can be trusted to be its reference."""
    for name, labels in named.items():
        present = list(columns.levels(df, name).categories)
        unnamed = [level for level in present if level not in labels]
        if _is_doubtful(unnamed, labels, len(present) - len(unnamed)):
            raise InputError(
                f"Column {name!r} has {columns.listed(unnamed)}, which the equation never names and would treat as "
                f"its reference level. It names {columns.listed(labels)}: spell them alike. "
                f"If that is right, {way_out}."
            )


def note_references(df: pd.DataFrame, named: Named, fewest: int) -> Iterator[Note]:
    """Say which levels an equation takes, on trust, for its reference. Those of under `fewest` people go unnamed."""
    for name, labels in named.items():
        counts = columns.levels(df, name).value_counts()
        trusted = [level for level in counts.index if level not in labels and not is_reference(level, labels)]
        if trusted:
            shown = columns.listed(level for level in trusted if counts[level] >= fewest)
            wording = (
                "In {column}, whatever is not {named}, such as {others}, was taken as the reference level."
                if shown
                else "In {column}, whatever is not {named} was taken as the reference level."
            )
            yield note("reference_level", wording, column=name, named=columns.listed(labels), others=shown)


def refuse_other_codes(df: pd.DataFrame, node: ast.expr, vouched: Collection[str]) -> None:
    """Refuse a two-valued column whose codes do not seem to be an equation's: 1 and 2 for 0 and 1, or the reverse."""
    uses = Counter(name for name, is_label in arithmetic.columns_in(node) if not is_label)
    compared, codes = Counter[str](), dict[str, set[float]]()
    for part in ast.walk(node):
        match part:
            case ast.Compare(ast.Name(name), [test], [right]) if numbers := arithmetic.listed_numbers(right):
                compared[name] += 1
                if isinstance(test, ast.Eq | ast.NotEq | ast.In | ast.NotIn):
                    codes.setdefault(name, set()).update(numbers)
    for name in (name for name in uses if name not in vouched and len(df) >= SEVERAL):
        values = columns.numbers(df, name)
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        if not low < high or ((values > low) & (values < high)).any():
            continue
        if (low, high) == (1, 2) and uses[name] > compared[name]:
            problem = "but the equation takes it as a number, as it would a 0 for no and a 1 for yes"
        elif name in codes and codes[name].isdisjoint((low, high)):
            problem = f"but the equation tests for {columns.listed(sorted(codes[name]))}"
        else:
            continue
        raise InputError(
            f"Column {name!r} holds only {low:g} and {high:g}, {problem}. Recode it. If it is right, state its "
            f"`ranges` in the equation file, or give {option.allow:levels}."
        )


def _is_doubtful(unnamed: list[str], labels: list[str], found: int) -> bool:
    """Whether some of the `unnamed` levels may be one of the `labels`, of which so many were `found`."""
    if len(unnamed) <= 1:
        return bool(unnamed) and not found and not is_reference(unnamed[0], labels)
    pairs = product(unnamed, labels)
    return found < len(labels) or any(are_opposites(*pair) or resemble(*pair) for pair in pairs)


def _unnamed(df: pd.DataFrame, name: str, labels: list[str]) -> list[str]:
    return [level for level in columns.levels(df, name).categories if level not in labels]


def _conditions(node: ast.expr) -> Iterator[ast.expr]:
    """The parts that are read as true or false, and that are not so by their form."""
    for part in ast.walk(node):
        match part:
            case ast.Call(ast.Name("ifelse"), [condition, *_]) | ast.UnaryOp(ast.Not(), condition):
                operands = [condition]
            case ast.BoolOp(_, operands):
                pass
            case _:
                continue
        yield from (each for each in operands if not isinstance(each, ast.Compare | ast.BoolOp))
