"""Read a column whose levels an equation lists, however those are commonly spelt."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.formula.words import meaning


def other_spellings(present: Iterable[str], listed: list[str]) -> dict[str, str]:
    """The listed level for each of `Female`, `F` and `woman`.

    There are none unless every level is then listed: beside an unknown `H`, an `M` may be *mujer*.
    """
    shared = Counter(map(meaning, listed))
    meant = {meaning(level): level for level in listed if shared[meaning(level)] == 1}
    found = {level: meant.get(meaning(level), "") for level in present if level not in listed}
    return found if all(found.values()) else {}


def as_listed(df: pd.DataFrame, name: str, listed: list[str]) -> pd.Categorical:
    """The column in the `listed` spellings. A row with any other level is refused."""
    found = columns.levels(df, name)
    spelt = other_spellings(found.categories, listed)
    place = pd.Index(listed).get_indexer(pd.Index([spelt.get(level, level) for level in found.categories]))
    codes = np.append(place, -1)[found.codes]
    problem = f"{name} has a level that the equation does not list; its levels are {', '.join(listed[:12])}"
    columns.refuse_rows(df, (codes < 0) & (found.codes >= 0), problem, found)
    return pd.Categorical.from_codes(codes, pd.Index(listed, dtype=object))
