"""Words for the quantities and subjects of the published values."""

PREDICTORS = {
    "age": "Age",
    "hba1c": "HbA1c",
    "smoker": "Smoking",
    "sbp": "SBP",
    "hdl": "HDL",
    "tc": "Cholesterol",
    "hscrp": "hsCRP",
    "parental_mi": "Parental MI",
}
IN_PROSE = PREDICTORS | {
    "age": "age",
    "smoker": "smoking",
    "tc": "total cholesterol",
    "parental_mi": "parental history",
}

LABELS = {
    # Subjects
    **{name: f"−\N{NO-BREAK SPACE}{label}" for name, label in PREDICTORS.items()},
    "full": "Full model",
    "cohort": "Cohort",
    "0-5": "<5%",
    "5-10": "5 to <10%",
    "10-20": "10 to <20%",
    "20+": "≥20%",
    "nhs": "NHS",
    "cts": "CTS",
    # The cohort
    "women": "Women",
    "events": "Events in all follow-up",
    "cases_8y": "Cases by the horizon",
    "censored_before_8y": "Censored before the horizon",
    "mean_follow_up_years": "Mean follow-up, years",
    # Traditional measures
    "lr_chisq": "Likelihood ratio χ²",
    "r2_pct": "R², %",
    "bic": "BIC",
    "c_index": "c-index",
    "c_index_gain": "Gain in c",
    "hl_deciles": "χ², deciles",
    "hl_2pct": "χ², 2% bands",
    # Reclassification
    "reclassified": "Women reclassified",
    "reclassified_in_cells_of_20": "Reclassified, in cells of at least 20",
    "reclassified_correctly": "Reclassified correctly",
    "cells_of_20": "Cells of at least 20",
    "reclassified_pct": "Moved, % of all",
    "reclassified_5_10_pct": "Moved, % of 5 to <10%",
    "reclassified_10_20_pct": "Moved, % of 10 to <20%",
    "reclassified_5_20_pct": "Moved, % of 5 to <20%",
    "correct_pct": "Correct, % of moved",
    "rc_reduced": "χ², reduced model",
    "rc_full": "χ², full model",
    "full_model_share_pct": "Women, %, full model",
    **{
        f"{group}_{way}{unit}": f"{group.capitalize()} moving {way}{sign}"
        for group in ("cases", "controls")
        for way in ("up", "down")
        for unit, sign in (("", ""), ("_pct", ", %"))
    },
    "ri_cases_pct": "Cases, net %",
    "ri_controls_pct": "Controls, net %",
    "nri_pct": "NRI, %",
    "nri_pct_3_categories": "NRI with three categories, %",
    "nri_p_3_categories": "P for that NRI",
    "nri_pct_cut_10": "NRI with one cut at 10%, %",
    "nri_pct_cross_validated": "Cross-validated NRI, %",
    "idi_pct": "IDI, %",
    "mean_risk_cases_pct": "Mean risk of cases, %",
    "mean_risk_controls_pct": "Mean risk of controls, %",
    # Each P value follows its statistic.
    **{
        f"{test}_p": "P"
        for test in ("lr", "c_index_gain", "hl_deciles", "hl_2pct", "rc_reduced", "rc_full", "nri", "idi")
    },
}
