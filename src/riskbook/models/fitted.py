"""A fitted model, apart from the people it was fitted to."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from riskbook import columns
from riskbook.arrays import Floats
from riskbook.errors import InputError
from riskbook.models.coding import Labels, recode
from riskbook.models.design import Design, encode, gaps
from riskbook.models.equations import CoxEquation, Equation
from riskbook.outcome.timeline import TIED


@dataclass(frozen=True, repr=False)
class Model:
    """A Cox or logistic model, from `riskbook.fit` or `riskbook.load_model`. It holds no patient's row.

    Attributes
    ----------
    coef, se : pandas.Series
        By term; a logistic model's intercept comes first. With a competing event, those of the event's own
        model; with imputations, pooled by Rubin's rules.
    n, events : int
        The people analysed, and their events over all follow-up.
    loglik, r2, bic : float or None
        The log-likelihood, Nagelkerke's R² and the BIC. The last two are None under sampling weights.
    last_time : float or None
        The end of follow-up, past which the model predicts nothing. None for a logistic model.
    notes : list of str
    """

    design: Design
    equations: list[Equation]  # one for each imputation
    coef: pd.Series
    se: pd.Series
    df: pd.Series  # of each coefficient's t distribution: infinite without imputations
    n: int
    events: int
    loglik: float
    r2: float | None
    bic: float | None
    last_time: float | None
    time_unit: str | None  # known only if follow-up came from dates
    ties: str | None
    strata: str | None
    strata_levels: list[str]
    labels: Labels
    notes: list[str]

    @property
    def formula(self) -> str:
        return self.design.formula.text

    @property
    def kind(self) -> str:
        """`cox` or `logistic`."""
        return "cox" if isinstance(self.equations[0], CoxEquation) else "logistic"

    @property
    def has_competing(self) -> bool:
        return isinstance(self.equations[0], CoxEquation) and self.equations[0].competing is not None

    @property
    def columns(self) -> dict[str, bool]:
        """The columns that a prediction needs, and for each whether it is read as labels."""
        used = self.design.formula.columns
        return {name: labels or name in self.design.levels for name, labels in used.items()} | (
            {self.strata: True} if self.strata and self.strata not in used else {}
        )

    @property
    def summary(self) -> pd.DataFrame:
        """Each term's coefficient, standard error, 95% interval and P value."""
        margin = special.stdtrit(self.df, 0.975) * self.se
        p = 2 * special.stdtr(self.df, -abs(self.coef / self.se))
        return pd.DataFrame(
            {
                "coef": self.coef,
                "se": self.se,
                "lower": self.coef - margin,
                "upper": self.coef + margin,
                "p": p,
            }
        )

    def predict_risk(self, df: pd.DataFrame, horizon: float | None = None) -> pd.Series:
        """Predict each row's risk by `horizon`, in the unit of the fitted times; a logistic model takes none.

        The result has the rows' order and index, and is NaN where a predictor is missing. With imputations
        it is the mean of their models' risks.
        """
        self._check(horizon)
        df = recode(df, self.labels)
        complete = ~np.any([np.zeros(len(df), bool), *gaps(df, self.columns).values()], axis=0)
        risk = np.full(len(df), np.nan)
        if complete.any():
            risk[complete] = self._risk(df if complete.all() else df[complete], horizon or math.inf)
        return pd.Series(risk, df.index, name="risk")

    def _risk(self, df: pd.DataFrame, horizon: float) -> Floats:
        x, stratum = self.design.matrix(df), None
        if name := self.strata:
            stratum = encode(
                df, name, columns.levels(df, name), self.strata_levels, columns.value_labels(df, name)
            )
        total = sum((equation.risk(x, stratum, horizon) for equation in self.equations), np.zeros(len(df)))
        return total / len(self.equations)

    def _check(self, horizon: float | None) -> None:
        if self.last_time is None:
            if horizon is not None:
                raise InputError(
                    f"horizon={horizon:g} was given, but a logistic model has no time. Leave it out."
                )
        elif horizon is None or not 0 < horizon <= self.last_time * (1 + TIED):
            raise InputError(
                f"A Cox model needs a horizon above 0 and within the follow-up that it was fitted to, which ends at "
                f"{self.last_time:g}; it was given {horizon}. Check that both are in one unit (days against years?)."
            )

    def __repr__(self) -> str:
        title = (
            f"{self.kind.capitalize()} model of {self.n:,} people with {self.events:,} events: {self.formula}"
        )
        return "\n".join([title, self.summary.to_string(float_format="{:.4g}".format), *self.notes])
