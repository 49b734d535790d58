"""Three real, public cohorts that ship with the book. data/cohorts/README.md has their sources."""

import pandas as pd

from riskbook.errors import InputError
from riskbook.resources import locate

EXAMPLES = ("flchain", "rotterdam", "gbsg")


def load_example(name: str) -> pd.DataFrame:
    """Return a cohort of R's survival package, with its columns and values unchanged. Times are in days.

    Parameters
    ----------
    name
        "flchain": 7,874 residents of Olmsted County, with serum free light chains and deaths
        (`futime`, `death`). "rotterdam": 2,982 women with breast cancer (`rtime`, `recur`; `dtime`,
        `death`). "gbsg": 686 women with node-positive breast cancer (`rfstime`, `status`).

    Examples
    --------
    >>> len(riskbook.load_example("gbsg"))
    686
    """
    if name not in EXAMPLES:
        raise InputError(f"There is no example {name!r}. Choose one of {', '.join(EXAMPLES)}.")
    return pd.read_csv(locate("data", "cohorts", f"{name}.csv"), encoding="utf-8")
