"""Compare incidence rates: between two cohorts, or between a cohort and a model's expected cases."""

from typing import NamedTuple

import numpy as np

from riskbook.arrays import Floats, Ints
from riskbook.measures.estimate import Estimate
from riskbook.solvers.glm import fit_poisson


class CaseMix(NamedTuple):
    """For each age band, the factor from the population's rate to the rate at a relative risk of 1."""

    factor: Floats
    relative_variance: Floats  # of the factor, which is estimated from the band's cases


def log_rate_ratio(
    cases: Floats, years: Floats, reference_cases: Floats, reference_years: Floats
) -> Estimate:
    """Return the log of the Mantel–Haenszel rate ratio over strata, with Greenland and Robins's error."""
    total = years + reference_years
    above, below = (cases * reference_years / total).sum(), (reference_cases * years / total).sum()
    variance = ((cases + reference_cases) * years * reference_years / total**2).sum() / (above * below)
    return Estimate(np.log(above / below), lambda: np.sqrt(variance))


def case_mix(band: Ints, case: Floats, exposure: Floats, relative_risk: Floats) -> CaseMix:
    """Return one minus the attributable risk in each age band: the mean of 1/RR over its cases (Gail 1989).

    If the relative risks are right this estimates 1 / mean RR over the band's person-years, which is used
    in a band that has no case.
    """
    with np.errstate(invalid="ignore", divide="ignore"):  # in a band with no case
        count, first, second = (np.bincount(band, case / relative_risk**power) for power in range(3))
        overall = np.bincount(band, exposure) / np.bincount(band, exposure * relative_risk)
        factor = np.where(count > 0, first / count, overall)
        return CaseMix(factor, np.where(count > 0, second / first**2 - 1 / count, 0))


def poisson_alpha(observed: Floats, expected: Floats, log_expected_variance: float = 0.0) -> Estimate:
    """Return α of the Poisson regression ln E(observed) = α + ln(expected), which is ln(ΣO / ΣE).

    Women and groups of women give the same α. `log_expected_variance` is that of ln ΣE, if it is estimated.
    """
    cases = observed.sum()
    return Estimate(np.log(cases / expected.sum()), lambda: np.sqrt(1 / cases + log_expected_variance))


def poisson_hosmer_lemeshow(observed: Floats, expected: Floats) -> Estimate:
    """Return Σ (O − E)² / E over groups, with a degree of freedom for each: the model was fitted elsewhere."""
    return Estimate(((observed - expected) ** 2 / expected).sum(), df=len(observed))


def rate_calibration_slope(
    case: Floats, exposure: Floats, relative_risk: Floats, baseline_rate: Floats
) -> Estimate:
    """Return the Poisson coefficient of ln RR over person-years, with the baseline rate as offset."""
    offset = np.log(exposure * baseline_rate)
    fit = fit_poisson(
        np.log(relative_risk)[:, None], case, ["ln RR"], offset=offset, start=np.array([0.0, 1.0])
    )
    return Estimate(fit.coef[1], lambda: fit.se[1])
