import numpy as np
from numpy.testing import assert_allclose

from riskbook.measures.rate_ratio import log_rate_ratio


def test_the_rate_ratio_of_doll_and_hills_doctors():
    # Coronary deaths of smokers and non-smokers by age; the textbook result is 1.42 (1.15 to 1.76).
    smokers = np.array([32, 104, 206, 186, 102]), np.array([52407, 43248, 28612, 12663, 5317.0])
    others = np.array([2, 12, 28, 28, 31]), np.array([18790, 10673, 5710, 2585, 1462.0])
    ratio = log_rate_ratio(*smokers, *others)
    assert_allclose(
        np.exp(ratio.estimate + np.array([0, -1.96, 1.96]) * ratio.se), [1.42, 1.15, 1.76], atol=0.005
    )
