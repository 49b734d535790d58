"""Serves benchmarks/peers.py as peers.R does, from a Python that has pyicare. The argument is a folder of files."""

import sys
import time
from pathlib import Path

from icare import compute_absolute_risk

folder = Path(sys.argv[1])
for _ in sys.stdin:
    started = time.perf_counter()
    found = compute_absolute_risk(
        apply_age_start=50,
        apply_age_interval_length=20,
        model_disease_incidence_rates_path=folder / "icare-rates.csv",
        model_competing_incidence_rates_path=folder / "icare-deaths.csv",
        model_covariate_formula_path=folder / "icare-formula.txt",
        model_log_relative_risk_path=folder / "icare-coefficients.json",
        model_reference_dataset_path=folder / "population.csv",
        apply_covariate_profile_path=folder / "women.csv",
        output_format="dataframe",
    )
    print(time.perf_counter() - started, *found["profile"]["risk_estimates"][:100], flush=True)
