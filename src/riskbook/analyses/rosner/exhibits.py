"""The tables of Part II."""

import math
from collections.abc import Mapping

import pandas as pd

from riskbook.analyses.papers.beside import beside_published
from riskbook.analyses.rosner.description import AGE_GROUPS
from riskbook.analyses.rosner.imputation_checks import use_model_table
from riskbook.analyses.rosner.paper_c import SUBGROUPS
from riskbook.analyses.rosner.study import PAPER, Study
from riskbook.evaluation.findings import Findings
from riskbook.models.rosner_colditz.log_incidence import coefficient_table
from riskbook.report.tables import MISSING, Table, format_p, format_value, show

COHORT_NAMES = {"nhs": "NHS", "cts": "CTS"}
TERM_NAMES = coefficient_table().set_index("term")["label"].to_dict()
SUBGROUP_NAMES = dict(
    zip(
        SUBGROUPS,
        ["All", "Years 1–5, age 47–69", "Years 1–5, age 70–87", "Later, age 47–69", "Later, age 70–87"],
        strict=True,
    )
)
RISK_FACTORS = {
    "women": "Women",
    "age": "Age",
    "menarche": "Age at menarche",
    "menopause": "Age at menopause",
    "surgical_pct": "Surgical menopause, %",
    "nulliparous_pct": "No births, %",
    "births": "Births",
    "first_birth": "Age at first birth",
    "current_hormones_pct": "Current hormone use, %",
    "past_hormones_pct": "Past hormone use, %",
    "years_of_current_use": "Years of use so far, current users",
    "bmi": "BMI, kg/m²",
    "height": "Height, cm",
    "alcohol_g_day": "Alcohol, g a day",
    "bbd_pct": "Benign breast disease, %",
    "family_history_pct": "Family history, %",
}
_USE_TERMS = {
    "intercept": "Intercept",
    "surgical_menopause": "Surgical menopause",
    "years_since_menopause": "Years since menopause",
    "current_estrogen": "Now on oestrogen alone",
    "current_combined": "Now on oestrogen with progestin",
    "years_of_current_use": "Years of that use so far",
    "past_user": "Past user",
    "births": "Births",
    "bmi_above_25": "BMI − 25",
    "alcohol": "Alcohol, g a day",
    "log_sd": "ln σ",
}
PUBLISHED_LABELS = {
    **{
        quantity.format(group): f"{name}, age {youngest}–{oldest}"
        for group, (youngest, oldest) in AGE_GROUPS.items()
        for quantity, name in {
            "nulliparous_{}_pct": "No births, %",
            "current_hormones_{}_pct": "Current hormone use, %",
            "bmi_{}": "BMI",
            "alcohol_g_day_{}": "Alcohol, g a day",
        }.items()
    },
    **{
        f"{cohort} {subgroup}": f"{name}, {words[0].lower()}{words[1:]}"
        for cohort, name in COHORT_NAMES.items()
        for subgroup, words in SUBGROUP_NAMES.items()
    },
    "cases": "Cases",
    "person_years": "Person-years",
    "age_adjusted_rate_ratio": "Age-adjusted rate ratio",
    "cts/nhs": "CTS over NHS",
    "cts_rate_per_100000": "CTS rate per 100,000",
    "beta_birth_index": "Birth index",
    "beta_ep_duration": "Years of oestrogen with progestin",
    "beta_current_use": "Current use",
    "beta_bmi2": "BMI × years off hormones",
    "birth_index": "Birth index",
    "births at 20 23 26 29; menopause 50": "Births at 20, 23, 26, 29",
    "rr_birth_index_102": "RR for those four births",
    "rr_current_ep_5y": "RR, 5 years into combined therapy",
    "rr_current_ep_10y": "RR, 10 years into combined therapy",
    "imputation_ever_use_c": "c for any future use",
    "c_log_incidence": "c, log-incidence model",
    "c_gail": "c, Gail model",
    "c_imputed_hormones": "c, imputed hormone use",
    "c_updated_hormones": "c, updated hormone use",
    "c_se": "Standard error of c",
    "alpha": "α",
    "alpha_se": "Standard error of α",
    "oe_ratio": "Observed over expected",
    "top_to_bottom_decile_ratio": "Expected cases, top over bottom decile",
}


def beside_paper(reproduced: pd.Series, comparable: bool, caption: str, note: str = "") -> Table:
    """Set reproduced values beside those that Rosner et al. print."""
    return beside_published(
        PAPER, reproduced, comparable, caption=caption, labels=PUBLISHED_LABELS, note=note
    )


def with_se(estimate: float, se: float) -> str:
    """Write "estimate (SE)", to the error's second significant digit."""
    if math.isnan(estimate):
        return MISSING
    form = f".{max(1 - math.floor(math.log10(se)), 0) if se > 0 else 3}f"
    return f"{format_value(estimate, form)}\N{NO-BREAK SPACE}({format_value(se, form)})"


def risk_factor_table(means: pd.DataFrame, caption: str) -> Table:
    """Show risk factors (rows) by age group and cohort (columns)."""
    table = means.drop("women").map("{:.1f}".format)
    table = pd.concat([means.loc[["women"]].map("{:,.0f}".format), table])
    groups = {group: f"Age {youngest}–{oldest}" for group, (youngest, oldest) in AGE_GROUPS.items()}
    return show(
        table.rename(index=RISK_FACTORS, columns=COHORT_NAMES | groups), caption, note="Means, or per cent."
    )


def incidence_table(rates: Mapping[str, pd.DataFrame], caption: str) -> Table:
    """Show each cohort's `incidence_by_age`, and the ratio of their rates."""
    names = {"cases": "Cases", "person_years": "Person-years", "rate": "Rate"}
    table = pd.concat(rates, axis=1).rename(columns=names | COHORT_NAMES).rename_axis("Age")
    formats = dict.fromkeys(table, ",.0f") | {("CTS / NHS", "Ratio"): ".2f"}
    table["CTS / NHS", "Ratio"] = table["CTS", "Rate"] / table["NHS", "Rate"].replace(0, math.nan)
    return show(table, caption, formats, "Rates are per 100,000 person-years.")


def coefficients_table(fits: Mapping[str, pd.DataFrame], caption: str, note: str = "") -> Table:
    """Show fits side by side; each has an `estimate` and an `se` for every term."""
    columns = {name: fit["estimate"].combine(fit["se"], with_se) for name, fit in fits.items()}
    table = pd.DataFrame(columns).rename(index=TERM_NAMES, columns=COHORT_NAMES)
    return show(table, caption, note=f"Coefficient (standard error). {note}".strip())


def use_table(study: Study, hormones: str, caption: str) -> Table:
    """Show the two parts of the imputation model for "estrogen" or "combined"."""
    fit = use_model_table(study, hormones)
    parts = {"use": "Log odds of any use", "duration": "ln(years), among users"}
    columns = {name: fit[part, "estimate"].combine(fit[part, "se"], with_se) for part, name in parts.items()}
    return show(pd.DataFrame(columns).rename(index=_USE_TERMS), caption, note="Coefficient (standard error).")


def c_table(results: Mapping[str, Findings], caption: str) -> Table:
    """Show each cohort's comparison of two models, in everyone and by period and age."""
    rows = pd.concat({COHORT_NAMES[cohort]: c_by_group(result) for cohort, result in results.items()})
    table = pd.DataFrame({"Cases": rows["cases", "difference"]})
    for model in (*next(iter(results.values())).models, "difference"):
        estimate, se = (
            rows[part, model].map(lambda x: format_value(x, ".3f")) for part in ("estimate", "se")
        )
        table[model[0].upper() + model[1:]] = estimate + "\N{NO-BREAK SPACE}(" + se + ")"
    table["P"] = rows["p", "difference"]
    return show(
        table if len(results) > 1 else table.droplevel(0),
        caption,
        {"Cases": ",.0f", "P": format_p},
        "c (standard error). Ages are attained ages. A subgroup with too few cases is left out.",
    )


def c_by_group(result: Findings) -> pd.DataFrame:
    """Return `c_age` in everyone and in each period crossed with age (rows), by field and model (columns)."""
    labels, cases = {}, {group.name: group.cases for group in result.groups}
    for group in result.groups:
        if group.level is None:
            labels[group.name] = "All"
        elif group.by == "follow_up, attained_age":
            period, ages = group.level.replace("-", "–").split(", ")
            labels[group.name] = f"{'Years 1–5' if period == '0–5' else 'Later'}, age {ages}"
    rows = result.measures.query("measure == 'c_age'").dropna(subset="estimate")
    rows = rows.assign(cases=rows["group"].map(cases))
    wide = rows.pivot(
        index="group", columns="model", values=["cases", "estimate", "se", "lower", "upper", "p"]
    )
    return wide.reindex(list(labels)).dropna(how="all").rename(index=labels).rename_axis(None)


def decile_table(deciles: pd.DataFrame, caption: str) -> Table:
    """Show observed and expected cases by decile, and in all."""
    table = deciles.set_index("decile")[["person_years", "observed", "expected"]]
    table.loc["All"] = table.sum()
    table["ratio"] = table["observed"] / table["expected"]
    table.columns = pd.Index(["Person-years", "Observed", "Expected", "O/E"])
    formats = dict(zip(table, (",.0f", ",.1f", ",.1f", ".2f"), strict=True))
    note = "Means over the imputations, between which a woman may change decile."
    return show(table.rename_axis("Decile"), caption, formats, note)
