"""Kaplan–Meier and Aalen–Johansen sweeps over rows in time order.

Tied rows are taken one at a time: their factors telescope to the usual `1 - d/n`.
"""

import numpy as np
from numpy.typing import NDArray

from riskbook.arrays import Floats, Ints, kernel
from riskbook.outcome.timeline import CENSORED, EVENT


@kernel
def risks_by_group(
    order: Ints,
    time: Floats,
    status: NDArray,
    mass: Floats,
    horizon: float,
    entrants: Ints,
    entry_time: Floats,
    group: NDArray,
    groups: int,
) -> tuple[Floats, Floats, Floats]:
    """Return each group's risk by the horizon, its mass, and whether its follow-up ends too soon.

    Going back in time, `risk = h1 + (1 - h1 - h2) * risk`, with `h` the hazards of the two causes.
    """
    risk, total, left, unfinished = np.zeros(groups), np.zeros(groups), np.zeros(groups), np.zeros(groups)
    entered, within = len(entrants), np.searchsorted(time, horizon, "right")
    lanes = np.zeros((groups, 4))  # so that one sum need not wait for the last
    for at in range(np.uint64(within), np.uint64(len(order))):
        lanes[np.uint16(group[np.uint64(order[at])]), at & np.uint64(3)] += mass[at]
    for k in range(groups):
        total[k] = lanes[k, 0] + lanes[k, 1] + lanes[k, 2] + lanes[k, 3]
    for at in range(within - 1, -1, -1):
        g = np.uint16(group[np.uint64(order[at])])
        if time[at] < horizon and total[g] == 0 and mass[at] > 0:
            unfinished[g] = status[at] == CENSORED
        total[g] += mass[at]
        if status[at] != CENSORED and mass[at] > 0:
            while entered and entry_time[entered - 1] >= time[at]:
                entered -= 1
                left[group[order[entrants[entered]]]] += mass[entrants[entered]]
            hazard = min(mass[at] / (total[g] - left[g]), 1.0)
            risk[g] += hazard * ((status[at] == EVENT) - risk[g])
    return risk, total, unfinished


@kernel
def risks_above(
    time: Floats,
    status: NDArray,
    mass: Floats,
    horizon: float,
    entrants: Ints,
    entry_time: Floats,
    band: Ints,
    bands: int,
) -> Floats:
    """The same risk for groups that overlap: group `k` has everyone in band `k` or higher."""
    risk, present, entered = np.zeros(bands), np.zeros(bands), len(entrants)
    for at in range(len(time) - 1, -1, -1):
        present[band[at]] += mass[at]
        if status[at] != CENSORED and time[at] <= horizon and mass[at] > 0:
            while entered and entry_time[entered - 1] >= time[at]:
                entered -= 1
                present[band[entrants[entered]]] -= mass[entrants[entered]]
            at_risk = 0.0
            for k in range(bands - 1, -1, -1):
                at_risk += present[k]
                if k <= band[at]:
                    risk[k] += min(mass[at] / at_risk, 1.0) * ((status[at] == EVENT) - risk[k])
    return risk


def risk_derivative(
    time: Floats, status: NDArray, mass: Floats, horizon: float, entrants: Ints, entry_time: Floats
) -> Floats:
    """Differentiate everyone's risk by each row's mass, under delayed entry."""
    failing = np.flatnonzero((status != CENSORED) & (time <= horizon) & (mass > 0))
    to_enter = np.r_[np.cumsum(mass[entrants][::-1])[::-1], 0][np.searchsorted(entry_time, time[failing])]
    at_risk = np.cumsum(mass[::-1])[::-1][failing] - to_enter
    hazard = np.minimum(mass[failing] / at_risk, 1)
    gain = np.r_[1, np.cumprod(1 - hazard)][:-1] * (status[failing] == EVENT)
    later = np.cumsum((gain * hazard)[::-1])[::-1] - gain * hazard
    by_failure = (gain - later / np.maximum(1 - hazard, 1e-300)) / at_risk
    exposure = np.r_[
        0, np.cumsum(by_failure * hazard)
    ]  # what being at risk for the first k failures takes off
    derivative = -exposure[np.searchsorted(failing, np.arange(len(time)), "right")]
    derivative[failing] += by_failure
    derivative[entrants] += exposure[np.searchsorted(time[failing], entry_time, "right")]
    return derivative


@kernel
def uncensored(time: Floats, status: NDArray, mass: Floats, horizon: float) -> Floats:
    """Return G(min(T, horizon)−) for each row that is not censored early."""
    curve = np.empty(len(time))
    later = 0.0
    for at in range(len(time) - 1, -1, -1):
        later += mass[at]
        curve[at] = later
    g = 1.0
    for at in range(len(time)):
        at_risk, curve[at] = curve[at], g
        if status[at] == CENSORED and time[at] < horizon and at_risk > mass[at]:
            g *= 1 - mass[at] / at_risk
    return curve


@kernel
def censoring_derivative(time: Floats, status: NDArray, mass: Floats, horizon: float, term: Floats) -> Floats:
    """Differentiate a sum of terms, each proportional to its row's 1/G, through G by each row's mass."""
    n = len(time)
    own, passed_on = np.zeros(n), np.zeros(n)
    later_mass = later_terms = 0.0
    for at in range(n - 1, -1, -1):
        if status[at] == CENSORED and time[at] < horizon and later_mass > 0:
            own[at] = later_terms / (later_mass + mass[at])
            passed_on[at] = own[at] - later_terms / later_mass
        later_mass += mass[at]
        later_terms += term[at]
    so_far = 0.0
    for at in range(n):
        own[at] += so_far
        so_far += passed_on[at]
    return own
