"""The inputs that are assumed and not published, gathered from the data files that say so."""

import inspect

import pandas as pd

from riskbook.analyses.rosner import life_courses
from riskbook.models.rosner_colditz import terms
from riskbook.resources import locate

# Where the log-incidence model's terms are centred, before and after the menopause.
CENTRES = {"bmi": (terms.BMI_BEFORE, terms.BMI_AFTER), "inches": (terms.INCHES_BEFORE, terms.INCHES_AFTER)}


def life_course_source() -> str:
    """Return the code that draws the life histories, whose numbers are all illustrative."""
    return inspect.getsource(life_courses)


def inputs() -> dict[str, pd.DataFrame]:
    """Return, as text, each file under `data/` that has a `standing` column, by its path there."""
    tables = {}
    for file in sorted(locate("data").rglob("*.csv")):
        if "standing" in pd.read_csv(file, nrows=0, encoding="utf-8"):
            name = file.relative_to(locate("data")).as_posix()
            tables[name] = pd.read_csv(file, dtype=str, keep_default_na=False, encoding="utf-8")
    return tables


def standings(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Count each file's rows by standing."""
    counts = pd.DataFrame({name: table["standing"].value_counts() for name, table in tables.items()}).T
    known = ["published", "illustrative", "tuned"]
    return counts.reindex(columns=[*known, *counts.columns.difference(known)]).fillna(0).astype(int)
