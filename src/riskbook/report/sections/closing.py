"""What the author must still write, and what is needed to repeat the run."""

import platform
from dataclasses import asdict
from importlib import metadata
from typing import Any

from riskbook.report.document import Block, Grid, Items, Paragraph, facts
from riskbook.report.prose import those_true
from riskbook.report.references import Citations
from riskbook.report.wording import Words

_PACKAGES = ("riskbook", "numpy", "scipy", "pandas", "numba", "matplotlib")


def checklist(words: Words, cite: Citations) -> list[Block]:
    return [
        Paragraph(
            f"The TRIPOD+AI statement{cite('collins2024')} asks for these too, and the data cannot supply them."
        ),
        Items([Paragraph(text, lead) for (lead, text), holds in _items(words).items() if holds]),
        Paragraph(
            "This report holds no row of data and no point for any one person. Its tables may still hold small "
            "counts, so check them against your rules on disclosure before you share it."
        ),
    ]


def _items(words: Words) -> dict[tuple[str, str], object]:
    """Each item, and whether it applies."""
    definitions = {
        "Their definitions and units, when they were measured, and any blinding.": True,
        "What starts the clock.": words.timed,
        "Why this horizon was chosen.": words.last,
        "The unit of time.": words.timed and not words.unit,
    }
    if words.options.imputation is not None:
        gaps = "Which were missing, how many and why, and how they were imputed."
    else:
        why = (
            "they may be taken as missing at random"
            if words.imputed
            else "a complete-case analysis is acceptable"
        )
        gaps = f"Why they are missing, and why {why}."
    development = (
        "How predictors and their forms were chosen, and checks of the assumptions. Internal validation covers the "
        "fitting alone, not any earlier selection, and is no substitute for external validation."
    )
    origin = "Where each fixed model was developed, how these people differ from those, and any overlap."
    openness = (
        "Funding, interests, ethical approval, protocol, registration, patient involvement, data and code."
    )
    return {
        (
            "Source.",
            "The study's design, setting, dates and eligibility criteria, and the treatments received.",
        ): True,
        ("Outcome and predictors.", those_true(definitions)): True,
        ("Size.", "Why the numbers of people and events are enough."): True,
        ("Sampling.", "How people were sampled, and how their weights were found."): words.weighted,
        ("Missing values.", gaps): words.imputed or words.people.given > words.people.analysed,
        ("Development.", development): words.refitted,
        ("Origin.", origin): len(words.refitted) < len(words.models),
        ("Thresholds.", "The clinical reason for each, and whether it was fixed in advance."): words.has(
            "net_benefit"
        ),
        (
            "Fairness.",
            "Performance in key groups and centres, and whether they were chosen in advance.",
        ): True,
        ("Interpretation.", "Intended use and users, limitations, and how other studies compare."): True,
        ("Openness.", openness): True,
    }


def settings_table(words: Words) -> Grid:
    """List the options and versions that decide the result."""
    findings = words.findings
    options = {"data": findings.source, **findings.reading, **asdict(words.options), **asdict(words.plan)}
    formulas = any(origin.kind == "formula" for origin in findings.origins.values())
    idle = {
        "jobs": True,
        "ties": not (formulas and words.timed),
        "censoring": not findings.censoring,
        "folds": not words.refitted,
        "bootstrap": bool(words.plan.bootstrap)
        and not (findings.resampling.used or findings.resampling.failed),
        "thresholds": words.over_person_years,
        "measures": True,
    }
    rows = {
        name.replace("_", " ").capitalize(): _spelt(value)
        for name, value in options.items()
        if not idle.get(name) and value is not None and value is not False and _spelt(value)
    }
    versions = ", ".join(f"{package} {metadata.version(package)}" for package in _PACKAGES)
    return facts(
        "What is needed to repeat the analysis",
        rows | {"Software": f"{versions}, Python {platform.python_version()}"},
    )


def _spelt(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name} = {_spelt(item)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_spelt, value))
    return "yes" if value is True else f"{value:.12g}" if isinstance(value, float) else str(value)
