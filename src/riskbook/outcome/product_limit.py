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
