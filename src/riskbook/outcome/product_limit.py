"""Kaplan–Meier and Aalen–Johansen sweeps over rows in time order.

Tied rows are taken one at a time: their factors telescope to the usual `1 - d/n`.
"""

import numpy as np
from numpy.typing import NDArray

from riskbook.arrays import Bools, Floats, Ints, kernel
from riskbook.outcome.timeline import CENSORED, EVENT

_TINY = 1e-300  # makes a share of nobody 0


@kernel
def risks_by_group(
    found: Floats,
    order: Ints,
    time: Floats,
    status: NDArray,
    masses: Floats,
    horizon: float,
    within: int,
    entrants: Ints,
    entry_time: Floats,
    groups: NDArray,
) -> None:
    """Fill zeros with each group's risk by the horizon, its mass, and whether its follow-up ends too soon.

    The last four of `found` are scratch. The first rows are `within` the horizon.
    Going back in time, `risk = h1 + (1 - h1 - h2) * risk`, with `h` the hazards of the two causes.
    """
    for b in range(found.shape[1]):
        mass, group = masses[b % len(masses)], groups[b % len(groups)]
        risk, total, ended, left = found[0, b], found[1, b], found[2, b], found[3, b]
        for later in range(within, len(order)):  # in four parts, so that no sum waits
            at = np.uint64(later)
            found[np.uint64(3) + (at & np.uint64(3)), b, np.uint32(group[np.uint64(order[at])])] += mass[at]
        for k in range(len(total)):
            total[k], left[k] = left[k] + found[4, b, k] + found[5, b, k] + found[6, b, k], 0.0
        entered = len(entrants)
        for back in range(within):
            at = np.uint64(within - 1 - back)
            g = np.uint32(group[np.uint64(order[at])])
            if total[g] == 0 and mass[at] > 0 and status[at] == CENSORED:
                ended[g] = time[at] < horizon
            total[g] += mass[at]
            if status[at] != CENSORED:
                while entered and entry_time[entered - 1] >= time[at]:
                    entered -= 1
                    left[group[order[entrants[entered]]]] += mass[entrants[entered]]
                at_risk = total[g] - left[g]
                hazard = mass[at] / ((at_risk if at_risk > mass[at] else mass[at]) + _TINY)
                risk[g] += hazard * ((status[at] == EVENT) - risk[g])


@kernel
def risks_above(
    risk: Floats,
    present: Floats,
    time: Floats,
    status: NDArray,
    mass: Floats,
    horizon: float,
    entrants: Ints,
    entry_time: Floats,
    band: Ints,
) -> None:
    """Fill zeros with the same risk for groups that overlap: group `k` has everyone in band `k` or higher."""
    bands, entered = len(risk), len(entrants)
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
    # What being at risk for the first k failures takes off.
    exposure = np.r_[0, np.cumsum(by_failure * hazard)]
    derivative = -exposure[np.searchsorted(failing, np.arange(len(time)), "right")]
    derivative[failing] += by_failure
    derivative[entrants] += exposure[np.searchsorted(time[failing], entry_time, "right")]
    return derivative


@kernel
def uncensored(curve: Floats, masses: Floats, lost: Bools) -> None:
    """Fill `curve` with G(min(T, horizon)−), for each row that is not `lost` before the horizon."""
    for b in range(len(curve)):
        mass, later, g = masses[b], 0.0, 1.0
        for back in range(len(lost)):
            at = np.uint64(len(lost) - 1 - back)
            later += mass[at]
            curve[b, at] = later
        for row in range(len(lost)):
            at_risk, curve[b, row] = curve[b, row], g
            if lost[row] and at_risk > mass[row]:
                g *= 1 - mass[row] / at_risk


@kernel
def censoring_derivative(own: Floats, passed_on: Floats, mass: Floats, lost: Bools, term: Floats) -> None:
    """Differentiate a sum of terms, each proportional to its row's 1/G, through G by each row's mass.

    `own` gets the derivatives. It and the scratch `passed_on` start as zeros.
    """
    later_mass = later_terms = so_far = 0.0
    for back in range(len(mass)):
        at = np.uint64(len(mass) - 1 - back)
        if lost[at] and later_mass > 0:
            own[at] = later_terms / (later_mass + mass[at])
            passed_on[at] = own[at] - later_terms / later_mass
        later_mass += mass[at]
        later_terms += term[at]
    for row in range(len(mass)):
        own[row] += so_far
        so_far += passed_on[row]
