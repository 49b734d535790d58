"""Concordance of plain arrays."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskbook.columns import numbers, refuse_rows
from riskbook.errors import InputError, Undefined
from riskbook.io.follow_up import read_follow_up
from riskbook.io.options import OutcomeOptions
from riskbook.measures.discrimination import c_harrell
from riskbook.measures.estimate import Estimate
from riskbook.outcome import Outcome


def concordance(
    time: ArrayLike, event: ArrayLike, risk: ArrayLike, *, weights: ArrayLike | None = None
) -> Estimate:
    """Harrell's C: among pairs in which one person is seen to fail first, how often theirs is the higher risk.

    Parameters
    ----------
    time, event : array_like, shape (n,)
        Follow-up, and whether it ended in the event (0/1, yes/no or true/false).
        Series are matched by their index, and anything else by position.
    risk : array_like, shape (n,)
        Any score that rises with risk, such as a linear predictor. Ties count one half.
    weights : array_like, optional
        Sampling weights.

    Returns
    -------
    Estimate
        With `estimate`, and the infinitesimal-jackknife `se`.

    Examples
    --------
    >>> riskbook.concordance(time=[1, 2, 3, 4], event=[1, 1, 0, 1], risk=[0.9, 0.4, 0.6, 0.1]).estimate
    0.8
    """
    given = {"time": time, "event": event, "risk": risk} | ({} if weights is None else {"weights": weights})
    arrays = {name: np.asarray(values) for name, values in _aligned(given).items()}
    if len({values.shape for values in arrays.values()}) > 1 or arrays["time"].ndim != 1:
        shapes = ", ".join(f"{name} has shape {values.shape}" for name, values in arrays.items())
        raise InputError(f"Give one value for each person in every argument: {shapes}.")
    df = pd.DataFrame(arrays, copy=False)
    weighted = None if weights is None else "weights"
    follow_up = read_follow_up(df, OutcomeOptions("event", "time", weights=weighted, missing="*=blank"))
    score = numbers(df, "risk")
    for name, gap in (follow_up.missing | {"risk": np.isnan(score)}).items():
        refuse_rows(df, gap, f"{name} has missing values. Remove those people from every argument")
    try:
        return c_harrell(
            Outcome(np.asarray(follow_up.time), follow_up.status, weight=follow_up.weight), score
        )
    except Undefined as reason:
        raise InputError(f"Concordance is undefined: {reason}.") from None


def _aligned(given: dict[str, ArrayLike]) -> dict[str, ArrayLike]:
    """Put every Series in the order of the first."""
    series = {name: values for name, values in given.items() if isinstance(values, pd.Series)}
    if not series:
        return given
    first, *_ = series
    index = series[first].index
    for name, values in series.items():
        if values.index.equals(index):
            continue
        is_same_people = index.is_unique and len(values) == len(index) and index.isin(values.index).all()
        if not is_same_people or len(series) < len(given):  # an array could be in the order of either
            raise InputError(
                f"{first} and {name} have different indexes, so their values cannot be paired. Give every argument "
                "as a Series with the same labels, or match by position with .to_numpy()."
            )
        series[name] = values.reindex(index)
    return given | series
