"""Keep a user's text from running as a formula when a CSV file is opened in a spreadsheet."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_FORMULA = r"^[\p{Z}\p{Cc}]*[-=+@]"  # after any spaces or control characters
_SIGNED_NUMBER = r"^[-+][\d.,]+([eE][-+]?\d+)?$"


def without_formulas(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with an apostrophe before each name or cell that a spreadsheet would evaluate."""
    safe = table.copy(deep=False)
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, _quoted(table.iloc[:, position]))
    safe.columns = pd.Index(_quoted(table.columns.to_series()))
    return safe


def _quoted(cells: pd.Series) -> pd.Series:
    text = cells.astype("string[pyarrow]")
    formula, number = (pc.match_substring_regex(pa.array(text), each) for each in (_FORMULA, _SIGNED_NUMBER))
    is_formula = pc.and_not(formula, number).fill_null(False).to_numpy(zero_copy_only=False)
    return text.mask(is_formula, "'" + text) if is_formula.any() else text
