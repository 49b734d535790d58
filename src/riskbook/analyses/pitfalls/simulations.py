"""Simulated studies with a known truth, in which a measure or a test misleads.

Each function draws one study from `rng`; `monte_carlo.repeat` runs it many times. In the studies of a binary
outcome, a marker is standard normal in controls and shifted in cases, so the true risk is logistic.
"""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit, logit, ndtr

from riskbook.api.comparison import compare
from riskbook.arrays import Bools, Floats
from riskbook.errors import InputWarning
from riskbook.measures.accuracy import brier
from riskbook.measures.discrimination import auc
from riskbook.measures.estimate import Estimate
from riskbook.measures.goodness_of_fit import hl, hl_paper
from riskbook.measures.reclassification import idi, idi_paper, nri, nri_free, nri_paper
from riskbook.measures.risk import Risk, RiskLike, as_risk
from riskbook.measures.utility import net_benefit
from riskbook.outcome import Outcome
from riskbook.solvers.glm import GlmSolution, fit_logistic

PREVALENCE = 0.1
SHIFT = 1.7  # of the established marker: an AUC of 0.885
CUTS = (0.05, 0.1, 0.2)
THRESHOLD = 0.2  # for net benefit
LEVEL = 0.05  # of every test


def draw(rng: Generator, n: int, shifts: Sequence[float]) -> tuple[Bools, Floats]:
    """Draw who is a case, and a column for each marker, whose mean in cases is its entry in `shifts`."""
    case = np.arange(n) < round(PREVALENCE * n)
    return case, (rng.standard_normal((len(shifts), n)) + np.outer(shifts, case)).T


def true_risk(markers: Floats, shifts: Sequence[float]) -> Floats:
    """The chance of being a case given these markers, by Bayes' rule."""
    d = np.asarray(shifts)
    return expit(logit(PREVALENCE) + markers @ d - d @ d / 2)


def stretched(risk: Floats, stretch: float) -> Floats:
    """Multiply each risk's distance from the prevalence, in log odds. The ranking stays as it was."""
    return expit(logit(PREVALENCE) + stretch * (logit(risk) - logit(PREVALENCE)))


def changes(outcome: Outcome, old: RiskLike, new: RiskLike) -> dict[str, float]:
    """Six measures of how the new risks differ from the old."""
    old, new = as_risk(old), as_risk(new)
    measures = {
        "nri_free": nri_free(outcome, old, new),
        "nri": nri(outcome, old, new, CUTS),
        "idi": idi(outcome, old, new),
        "auc": auc(outcome, new) - auc(outcome, old),
        "brier": brier(outcome, new) - brier(outcome, old),
        "net_benefit": net_benefit(outcome, new, THRESHOLD) - net_benefit(outcome, old, THRESHOLD),
    }
    return {name: measure.estimate for name, measure in measures.items()}


def noise_study(rng: Generator, train: int = 400, noise: int = 4, test: int = 5000) -> dict[str, float]:
    """Fit with and without `noise` useless markers in `train` people; compare the two in `test` others.

    `steeper` is how much the established marker's coefficient grows when the noise joins it.
    """
    shifts = [SHIFT, *[0.0] * noise]
    old, new = _fit_nested(*draw(rng, train, shifts))
    case, markers = draw(rng, test, shifts)
    found = changes(Outcome.binary(case), _predict(old, markers), _predict(new, markers))
    return {**found, "steeper": new.coef[1] - old.coef[1]}


def stretch_study(rng: Generator, stretch: float = 2.0, n: int = 2000) -> dict[str, float]:
    """Set the true risks, as the old model, against a `stretched` copy of them."""
    case, markers = draw(rng, n, [SHIFT])
    truth = true_risk(markers, [SHIFT])
    return changes(Outcome.binary(case), truth, stretched(truth, stretch))


def population() -> tuple[Outcome, Floats]:
    """The whole population and its true risks, as a weighted grid of the established marker's values."""
    z = np.arange(-6, 6, 0.005) + 0.0025
    case, marker = np.repeat([True, False], len(z)), np.r_[z + SHIFT, z]
    weight = np.outer([PREVALENCE, 1 - PREVALENCE], np.exp(-(z**2) / 2)).ravel()
    return Outcome.binary(case, weight=weight), true_risk(marker[:, None], [SHIFT])


def category_study(
    rng: Generator, categories: Sequence[int], shift: float = 0.6, n: int = 2000
) -> dict[int | str, float]:
    """The NRI of one real marker, over each number of equally full `categories` and over none ("free")."""
    case, markers = draw(rng, n, [SHIFT, shift])
    outcome = Outcome.binary(case)
    old, new = Risk(true_risk(markers[:, :1], [SHIFT])), Risk(true_risk(markers, [SHIFT, shift]))
    values: dict[int | str, float] = {
        k: nri(outcome, old, new, old.quantiles(outcome, np.arange(1, k) / k).tolist()).estimate
        for k in categories
    }
    return values | {"free": nri_free(outcome, old, new).estimate}


def draw_follow_up(rng: Generator, n: int) -> tuple[Floats, Floats, Floats]:
    """Draw event times, and the true risks by time 1 given one risk factor and given both."""
    known, added = rng.standard_normal(n), rng.random(n) < 0.2
    hazard, ratio = 0.1 * np.exp(known), 5.0
    without, with_it = -np.expm1(-hazard), -np.expm1(-ratio * hazard)
    time = rng.standard_exponential(n) / np.where(added, ratio * hazard, hazard)
    return time, 0.8 * without + 0.2 * with_it, np.where(added, with_it, without)


def censoring_study(
    rng: Generator, losses: Sequence[float], n: int = 3000, selective: float = 0.0
) -> dict[tuple[str, str, float], float | bool]:
    """Hide part of a cohort's follow-up, and see how far each method strays from the complete cohort.

    Parameters
    ----------
    losses : sequence of float
        Each is a chance of leaving before the horizon, for someone who has no event first.
    selective : float
        At 0, leaving is independent of risk. Otherwise its rate is multiplied by the person's true risk,
        relative to the mean, to this power.

    Returns
    -------
    dict
        Keyed by (quantity, method, loss). The method is "paper" or "weighted". "risk", "nri" and "idi" are
        errors relative to the complete cohort's value; "rejects" is the Hosmer–Lemeshow test's verdict on
        the true model, and has the method "ten df" too: the paper's statistic, on the degrees of freedom that
        suit risks that were not fitted.
    """
    time, *risks = draw_follow_up(rng, n)
    old, new = map(Risk, risks)
    patience = rng.standard_exponential(n) / (new.values / new.values.mean()) ** selective
    complete = Outcome.binary(time <= 1)
    truth = {
        "risk": complete.case.mean(),
        "nri": nri(complete, old, new, CUTS).estimate,
        "idi": idi(complete, old, new).estimate,
    }
    results: dict[tuple[str, str, float], float | bool] = {}
    for loss in losses:
        leaves = np.minimum(patience / -np.log1p(-loss), 1)
        outcome = Outcome(np.minimum(time, leaves), time <= leaves, horizon=1)
        estimates = {
            ("risk", "paper"): outcome.case.sum() / (~outcome.censored_early).sum(),
            ("risk", "weighted"): outcome.observed_risk,
            ("nri", "paper"): nri_paper(outcome, old, new, CUTS).estimate,
            ("nri", "weighted"): nri(outcome, old, new, CUTS).estimate,
            ("idi", "paper"): idi_paper(outcome, old, new).estimate,
            ("idi", "weighted"): idi(outcome, old, new).estimate,
        }
        for (quantity, method), value in estimates.items():
            results[quantity, method, loss] = value / truth[quantity] - 1
        paper = hl_paper(outcome, new)
        results["rejects", "paper", loss] = _rejects(paper)
        results["rejects", "ten df", loss] = _rejects(Estimate(paper.estimate, df=10))
        results["rejects", "weighted", loss] = _rejects(hl(outcome, new))
    return results


def nested_study(rng: Generator, shifts: Sequence[float] = (0,) * 5, n: int = 1000) -> dict[str, float]:
    """Add markers with these `shifts`, useless by default. Return four P values from the people fitted."""
    case, markers = draw(rng, n, [SHIFT, *shifts])
    fits = _fit_nested(case, markers)
    outcome, (old, new) = Outcome.binary(case), (_predict(fit, markers) for fit in fits)
    up = new.values > old.values
    variance = sum(4 * up[group].var() / group.sum() for group in (case, ~case))
    tests = {
        "lr_chisq": Estimate(max(2 * (fits[1].loglik - fits[0].loglik), 0), df=len(shifts)),
        "auc": auc(outcome, new) - auc(outcome, old),
        "nri_free": Estimate(nri_free(outcome, old, new).estimate, lambda: np.sqrt(variance)),
        "idi": idi_paper(outcome, old, new),
    }
    return {name: 1.0 if test.p is None else test.p for name, test in tests.items()}


def interval_study(
    rng: Generator, n: int = 500, noise: int = 10, replicates: int = 30
) -> dict[str, float | bool]:
    """Add `noise` useless markers in `n` people, and estimate the gain in AUC by `compare`.

    The `true` gain is that of the same two fits in the population, where a score's AUC is known exactly. `apparent`
    and `estimate` each say whether they hold it within 1.96 standard errors.
    """
    case, markers = draw(rng, n, [SHIFT, *[0.0] * noise])
    names = [f"m{number}" for number in range(noise + 1)]
    df = pd.DataFrame(markers, columns=names).assign(case=case)
    resampling: Any = {"folds": 5, "bootstrap": replicates, "seed": int(rng.integers(2**32)), "jobs": 1}
    with warnings.catch_warnings(action="ignore", category=InputWarning):  # now and then a resample separates
        result = compare(
            df, event="case", old=names[0], new=" + ".join(names), measures=["auc"], **resampling
        )
    coef, gain = result.fits["new"].coef[names].to_numpy(), result.get("auc")
    true = ndtr(SHIFT * coef[0] / np.linalg.norm(coef) / np.sqrt(2)) - ndtr(SHIFT / np.sqrt(2))
    values = {name: gain[name] for name in ("apparent", "estimate")}
    return {
        "true": true,
        **values,
        **{f"{name} covers": bool(abs(v - true) <= 1.96 * gain["se"]) for name, v in values.items()},
    }


def _fit_nested(case: Bools, markers: Floats) -> tuple[GlmSolution, GlmSolution]:
    names = [f"marker {number}" for number in range(markers.shape[1])]
    truth = np.array([logit(PREVALENCE) - SHIFT**2 / 2, SHIFT])
    old = fit_logistic(markers[:, :1], case, names[:1], start=truth)
    return old, fit_logistic(markers, case, names, start=np.r_[old.coef, np.zeros(len(names) - 1)])


def _predict(fit: GlmSolution, markers: Floats) -> Risk:
    return Risk(expit(fit.coef[0] + markers[:, : len(fit.coef) - 1] @ fit.coef[1:]))


def _rejects(test: Estimate) -> bool:
    return test.p is not None and test.p < LEVEL
