"""Keep a user's text from running as a formula when a CSV file is opened in a spreadsheet."""

import pandas as pd

_FORMULA = r"(?![-+]?[\d.,]+([eE][-+]?\d+)?$)\s*[-=+@]"  # a signed number is not one


def without_formulas(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with an apostrophe before each name or cell that a spreadsheet would evaluate."""
    safe = table.copy(deep=False)
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, _quoted(table.iloc[:, position]))
    safe.columns = pd.Index(_quoted(table.columns.to_series()))
    return safe


def _quoted(cells: pd.Series) -> pd.Series:
    text = cells.astype("string")
    return text.mask(text.str.match(_FORMULA, na=False), "'" + text)
