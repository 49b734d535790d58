"""The analyses of Rosner et al. (2013) on synthetic cohorts, and all else that chapters 6 to 10 need."""

from riskbook.analyses.rosner.calibration import calibrate_as_printed
from riskbook.analyses.rosner.description import adjusted_log_rate_ratio, incidence_by_age, risk_factors
from riskbook.analyses.rosner.examples import incidence_curve, woman
from riskbook.analyses.rosner.exhibits import (
    TERM_NAMES,
    beside_paper,
    c_table,
    coefficients_table,
    decile_table,
    incidence_table,
    risk_factor_table,
    use_table,
)
from riskbook.analyses.rosner.figures import (
    c_by_subgroup,
    chain_trace,
    contrasting_curves,
    curve_against_reference,
    decile_calibration,
    life_lines,
    rates_by_age,
    recovery,
    score_densities,
    use_over_time,
)
from riskbook.analyses.rosner.imputation_checks import ever_use_c, share_on_hormones
from riskbook.analyses.rosner.imputed_model import ImputedModel
from riskbook.analyses.rosner.nhs_cts import N_CTS, mechanism, read_recipe
from riskbook.analyses.rosner.paper_c import gail_score, rosner_glynn
from riskbook.analyses.rosner.reproduction import (
    calibration_values,
    coefficient_values,
    cohort_values,
    discrimination_values,
    exact_values,
)
from riskbook.analyses.rosner.study import PAPER, Study, at_paper_settings, pool_fits
from riskbook.analyses.rosner.supplied import supplied_model, supplied_rates
from riskbook.analyses.rosner.truth import Truth
from riskbook.measures.stratified import Strata
from riskbook.models.hormone_use import impute, kept, outcome_chain, predictors
from riskbook.models.published.rosner_colditz_model import RosnerColditz
from riskbook.models.rosner_colditz.log_incidence import (
    LogIncidence,
    coefficient_table,
    fit_person_years,
    person_year_design,
    terms_at_baseline,
)
from riskbook.solvers.glm import fit_poisson

__all__ = [
    "N_CTS",
    "PAPER",
    "TERM_NAMES",
    "ImputedModel",
    "LogIncidence",
    "RosnerColditz",
    "Strata",
    "Study",
    "Truth",
    "adjusted_log_rate_ratio",
    "at_paper_settings",
    "beside_paper",
    "c_by_subgroup",
    "c_table",
    "calibrate_as_printed",
    "calibration_values",
    "chain_trace",
    "coefficient_table",
    "coefficient_values",
    "coefficients_table",
    "cohort_values",
    "contrasting_curves",
    "curve_against_reference",
    "decile_calibration",
    "decile_table",
    "discrimination_values",
    "ever_use_c",
    "exact_values",
    "fit_person_years",
    "fit_poisson",
    "gail_score",
    "impute",
    "incidence_by_age",
    "incidence_curve",
    "incidence_table",
    "kept",
    "life_lines",
    "mechanism",
    "outcome_chain",
    "person_year_design",
    "pool_fits",
    "predictors",
    "rates_by_age",
    "read_recipe",
    "recovery",
    "risk_factor_table",
    "risk_factors",
    "rosner_glynn",
    "score_densities",
    "share_on_hormones",
    "supplied_model",
    "supplied_rates",
    "terms_at_baseline",
    "use_over_time",
    "use_table",
    "woman",
]
