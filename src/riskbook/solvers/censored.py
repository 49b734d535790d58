"""Linear regression of a normal outcome that may be censored on the right."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from riskbook.arrays import Bools, Floats
from riskbook.solvers.newton import INTERCEPT, Likelihood, maximise
from riskbook.solvers.solution import invert


def fit_censored_normal(x: Floats, y: Floats, censored: Bools, names: Sequence[str]) -> tuple[Floats, Floats]:
    """Fit `y ~ N(intercept + x @ coef, σ²)` by maximum likelihood; a `censored` value is a lower bound.

    Returns
    -------
    coef, covariance : ndarray
        The intercept, the coefficients and last ln σ. With nothing censored this is least squares.
    """
    # In (coef / σ, 1 / σ) the log-likelihood is concave, and the standardised residual is linear.
    z = np.column_stack([-np.ones(len(y)), -x, y])
    exact = ~censored

    def likelihood(theta: Floats) -> Likelihood:
        residual = z @ theta
        log_tail = special.log_ndtr(-residual[censored])
        generalised_residual, curvature = residual.copy(), np.ones(len(y))
        generalised_residual[censored] = hazard = np.exp(-(residual[censored] ** 2) / 2 - log_tail) / np.sqrt(
            2 * np.pi
        )
        curvature[censored] = hazard * (hazard - residual[censored])
        loglik = exact.sum() * np.log(theta[-1]) - (residual[exact] ** 2).sum() / 2 + log_tail.sum()
        gradient, information = -generalised_residual @ z, (z.T * curvature) @ z
        gradient[-1] += exact.sum() / theta[-1]
        information[-1, -1] += exact.sum() / theta[-1] ** 2
        return Likelihood(loglik, gradient, information, information.diagonal())

    start = np.r_[y.mean(), np.zeros(x.shape[1]), 1] / y.std()
    theta = maximise(likelihood, start, [INTERCEPT, *names, "the residual standard deviation"], 1.0)
    sigma = 1 / theta[-1]
    jacobian = sigma * np.eye(len(theta))
    jacobian[:, -1] = -sigma * np.r_[sigma * theta[:-1], 1]
    return np.r_[sigma * theta[:-1], np.log(sigma)], jacobian @ invert(
        likelihood(theta).information
    ) @ jacobian.T
