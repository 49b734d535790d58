"""Carry a model between files whose labelled codes differ, as when 1 is "never" in one and "current" in another."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.errors import InputError
from riskbook.models.ranges import Range

Labels = dict[str, dict[str, str]]  # by column, the label of each code


def recode(df: pd.DataFrame, fitted: Labels, ranges: Mapping[str, Range]) -> pd.DataFrame:
    """Return the table with each of the `fitted` columns in the codes, and under the labels, that it had then.

    Labels and text are matched by their words. Codes with no label are taken as they are. A column
    that had no labels, and whose range was 0 to 1, takes the labels yes and no as 1 and 0, whatever their codes.
    """
    for name in [
        name for name, (low, high, _) in ranges.items() if (low, high) == (0, 1) and name not in fitted
    ]:
        answers = columns.value_labels(df, name).values()
        if answers and all(answer.casefold() in columns.TRUTH for answer in answers):
            fitted = fitted | {name: {str(columns.TRUTH[answer.casefold()]): answer for answer in answers}}
    if not fitted:
        return df
    recoded = df.copy(deep=False)
    for name, known in fitted.items():
        series = columns.coded(df, name)
        rows, values = columns.distinct(series)
        labels = columns.defined_labels(df, name)
        is_text = not any(value in known or columns.is_number(value) for value in values)
        words = {value: labels.get(value, value) for value in values if is_text or value in labels}
        codes = _translate(name, values, words, known)
        stored = np.array([*codes, np.nan], float if all(map(columns.is_number, codes)) else object)
        recoded[series.name] = stored[rows]
        columns.attach_labels(recoded, series.name, {code: code for code in codes} | known, keep_codes=True)
    return recoded


def _translate(name: str, values: list[str], words: Mapping[str, str], known: Mapping[str, str]) -> list[str]:
    code_of = {label.casefold(): code for code, label in known.items()}
    found = {value: code_of.get(word.casefold()) for value, word in words.items()}
    if len(found) == len(values) and all(found.values()):
        return [str(code) for code in found.values()]
    for value, code in found.items():
        if code != value and (code or value in known or not columns.is_number(value)):
            here = words[value] if words[value] == value else f"{value} = {words[value]}"
            raise InputError(
                f"Column {name!r} has {here!r}, but the model was fitted with "
                f"{columns.listed(f'{code} = {label}' for code, label in known.items())}. "
                "Give the column the same labels, so that its values can be matched."
            )
    return values
