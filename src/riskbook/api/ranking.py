"""Concordance of plain arrays."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskbook.columns import numbers, refuse_rows
from riskbook.errors import InputError, Undefined
from riskbook.io.follow_up import OutcomeOptions, read_follow_up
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
        Follow-up, and whether it ended in the event (0/1, yes/no or true/false). Values match by position.
    risk : array_like, shape (n,)
        Any score that rises with risk, such as a linear predictor. Ties count one half.
    weights : array_like, optional
        Sampling weights.

    Returns
    -------
    Estimate
        With `estimate`, and the infinitesimal-jackknife `se`.
    """
    given = {"time": time, "event": event, "risk": risk} | ({} if weights is None else {"weights": weights})
    arrays = {name: np.asarray(values) for name, values in given.items()}
    if len({values.shape for values in arrays.values()}) > 1 or arrays["time"].ndim != 1:
        shapes = ", ".join(f"{name} has shape {values.shape}" for name, values in arrays.items())
        raise InputError(f"Give one value for each person in every argument: {shapes}.")
    df = pd.DataFrame(arrays, copy=False)
    follow_up = read_follow_up(
        df, OutcomeOptions("event", "time", weights=None if weights is None else "weights")
    )
    score = numbers(df, "risk")
    for name, gap in (follow_up.missing | {"risk": np.isnan(score)}).items():
        refuse_rows(df, gap, f"{name} has missing values. Remove those people from every argument")
    try:
        return c_harrell(
            Outcome(np.asarray(follow_up.time), follow_up.status, weight=follow_up.weight), score
        )
    except Undefined as reason:
        raise InputError(f"Concordance is undefined: {reason}.") from None
