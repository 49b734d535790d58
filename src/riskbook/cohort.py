"""The people who are analysed. Their rows have been checked, so nothing that takes a cohort checks them again."""

from dataclasses import dataclass, field

import pandas as pd

from riskbook.arrays import Bools, Ints
from riskbook.notes import Note
from riskbook.outcome import Outcome

FEWEST = 5  # people, for a level, stratum or subgroup to be named or described in what is shared


@dataclass(frozen=True)
class Dataset:
    """The complete rows of one imputation, or of the whole table if there are none.

    Attributes
    ----------
    rows : pandas.DataFrame
        In the user's order, for messages.
    order, outcome, stratum
        The outcome and the strata are those of `rows.iloc[order]`, which is in time order, so that every
        later pass reads memory in sequence.
    imputed : dict or None
        By column, which of the `rows` hold an imputed value. None if stacked imputations do not show that.
    """

    rows: pd.DataFrame
    order: Ints
    outcome: Outcome
    stratum: Ints | None
    imputed: dict[str, Bools] | None = field(default_factory=dict)


@dataclass(frozen=True)
class Cohort:
    """The rows that have the outcome and every column in use, and an account of the others.

    Attributes
    ----------
    rows : pandas.DataFrame
        Those from which a formula learns its levels and knots: of every dataset, if they came stacked.
    datasets : list of Dataset
    strata : list of str
        The names that `Dataset.stratum` numbers.
    given : int
        The rows that were offered, less any that a condition or the landmark rules out.
    missing, imputed : dict
        By column, how many rows were left out for a gap in it, and how many values were filled in.
    time_unit : str or None
    risk_from : float
        The time from which risks run: 0, or the landmark, which everyone here has passed free of the event.
        Times and horizons keep their origin.
    titles : dict
        By column, the description that its file gave it.
    left_out : pandas.DataFrame or None
        The rows that were left out for a gap. None if there are none, or if imputations came stacked.
    strata_column : str or None
    risk_sets_thin_until : float or None
        If early events happen while only a handful have entered, the landmark that would leave them out.
    seed : int
        For whatever is imputed.
    rounds : int
        Of chained equations, in each imputation that was made here.
    selected_by : list of str
        The columns that `where` chose these people by.
    rows_per_person : int
        Of those who have most: 1, unless clusters may be people.
    """

    rows: pd.DataFrame
    datasets: list[Dataset]
    strata: list[str]
    given: int
    missing: dict[str, int]
    notes: list[Note]
    imputed: dict[str, int] = field(default_factory=dict)
    time_unit: str | None = None
    titles: dict[str, str] = field(default_factory=dict)
    risk_from: float = 0.0
    left_out: pd.DataFrame | None = None
    strata_column: str | None = None
    risk_sets_thin_until: float | None = None
    seed: int = 1
    rounds: int = 0
    selected_by: list[str] = field(default_factory=list)
    rows_per_person: int = 1

    @property
    def n(self) -> int:
        return len(self.datasets[0].outcome)

    @property
    def fewest_rows(self) -> int:
        """So many rows belong to at least `FEWEST` people."""
        return FEWEST * self.rows_per_person
