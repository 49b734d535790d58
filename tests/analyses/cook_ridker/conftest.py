import numpy as np
import pytest

import riskbook
from riskbook.analyses.cook_ridker.protocol import CUTS
from riskbook.analyses.cook_ridker.reproduction import TUNED
from riskbook.analyses.cook_ridker.study import run_study


@pytest.fixture(scope="package")
def study():
    measures = [*TUNED, "hl_paper", "rc_paper", "idi_paper"]
    return run_study(riskbook.simulate_whs(6000, seed=3), CUTS, measures)


@pytest.fixture(scope="package")
def terms(study):
    """The cohort as lifelines takes it: a column for each term, then time and event."""
    women = study.cohort
    logged = {name: np.log(women[name]) for name in ("sbp", "hdl", "tc", "hscrp")}
    return women.assign(hba1c=women["hba1c"] * women["diabetes"], **logged).drop(columns="diabetes")
