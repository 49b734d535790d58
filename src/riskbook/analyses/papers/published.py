"""The numbers that the two papers print."""

import pandas as pd

from riskbook.errors import InputError
from riskbook.resources import locate

KEY = ["where", "quantity", "subject"]


def published(paper: str) -> pd.DataFrame:
    """Return one paper's rows of `data/published.csv`.

    Parameters
    ----------
    paper : {"cook-ridker-2009", "rosner-2013"}

    Returns
    -------
    DataFrame
        Columns paper, where, quantity, subject, value and role. `value` is text, whose digits are the
        printed precision.
    """
    rows = pd.read_csv(locate("data", "published.csv"), dtype=str, encoding="utf-8")
    papers = list(rows["paper"].unique())
    if paper not in papers:
        raise InputError(f"There are no published values for {paper!r}. Choose from {', '.join(papers)}.")
    return rows[rows["paper"] == paper].reset_index(drop=True)


def printed(paper: str) -> pd.Series:
    """Return a paper's values as text, indexed by (where, quantity, subject).

    Beyond `published`, they include the unscored values of `data/PAPER/further.csv`, such as P values.
    """
    tables = [published(paper)]
    further = locate("data", paper, "further.csv")
    if further.exists():
        tables.append(pd.read_csv(further, dtype=str, encoding="utf-8"))
    return pd.concat(tables).set_index(KEY)["value"].sort_index()


def decimals(value: str) -> int:
    """Count the digits that a printed value has after its decimal point."""
    return len(value.partition(".")[2])


def keyed(where: str, table: pd.DataFrame) -> pd.Series:
    """Index a table of subjects (rows) by quantities (columns) as the published values are."""
    index = pd.MultiIndex.from_product([[where], table.columns, table.index], names=KEY)
    return pd.Series(table.to_numpy(float).ravel(order="F"), index)
