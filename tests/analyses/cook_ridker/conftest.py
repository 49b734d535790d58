import pytest

import riskbook
from riskbook.analyses.cook_ridker import Study


@pytest.fixture(scope="package")
def study():
    return Study(riskbook.simulate_whs(6000, seed=3))
