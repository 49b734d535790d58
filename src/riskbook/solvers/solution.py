"""What every solver returns."""

from abc import ABC, abstractmethod

import numpy as np

from riskbook.arrays import Floats, lazy
from riskbook.outcome.sampling import Sampling, unit_totals


class Solution(ABC):
    """Maximum-likelihood coefficients. All that a refit does not need is computed when first asked for."""

    coef: Floats
    robust: bool  # whether sampling weights or clusters call for the sandwich variance
    sampling: Sampling | None = None

    @property
    @abstractmethod
    def loglik(self) -> float:
        """The log-likelihood at `coef`."""

    @property
    @abstractmethod
    def null_loglik(self) -> float:
        """The log-likelihood with no predictors."""

    @property
    @abstractmethod
    def model_covariance(self) -> Floats:
        """The inverse of the information."""

    @abstractmethod
    def influence(self) -> Floats:
        """Each row's influence on the coefficients, (n, p), scaled so that its Gram matrix is the sandwich."""

    @lazy
    def covariance(self) -> Floats:
        if not self.robust:
            return self.model_covariance
        influence = unit_totals(self.influence().T, self.sampling)
        return influence @ influence.T

    @property
    def se(self) -> Floats:
        return np.sqrt(self.covariance.diagonal())


def invert(information: Floats) -> Floats:
    """Invert an information matrix whose terms may be on very different scales."""
    scale = np.sqrt(information.diagonal())
    scales = np.outer(scale, scale)
    return np.linalg.inv(information / scales) / scales
