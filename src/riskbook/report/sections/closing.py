"""What the author must still write, and what is needed to repeat the run."""

import platform
from collections.abc import Iterator
from dataclasses import asdict
from importlib import metadata
from typing import Any

from riskbook.report.document import Block, Grid, Items, Paragraph, facts
from riskbook.report.prose import those_true
from riskbook.report.references import Citations
from riskbook.report.wording import Words

_PACKAGES = ("riskbook", "numpy", "scipy", "pandas", "numba", "matplotlib")


def checklist(words: Words, cite: Citations) -> list[Block]:
    statement = f"The TRIPOD+AI statement{cite('collins2024')}"
    return [
        Paragraph(f"{statement} asks for these too, and the data cannot supply them."),
        Items([Paragraph(text, lead) for lead, text in _items(words)]),
        Paragraph(
            "This report holds no row of data and no point for any one person. Its tables may still hold small "
            "counts, so check them against your rules on disclosure before you share it."
        ),
    ]


def _items(words: Words) -> Iterator[tuple[str, str]]:
    """Each item that applies, after its heading."""
    yield (
        "Source.",
        "The study's design, setting, dates and eligibility criteria, and the treatments received.",
    )
    definitions = {
        "Their definitions and units, when they were measured, and any blinding.": True,
        "What starts the clock.": words.timed,
        "Why this horizon was chosen.": words.last,
        "The unit of time.": words.timed and not words.unit,
    }
    yield "Outcome and predictors.", those_true(definitions)
    yield "Size.", "Why the numbers of people and events are enough."
    if words.weighted:
        yield "Sampling.", "How people were sampled, and how their weights were found."
    if words.imputed and words.options.imputation is not None:
        yield "Missing values.", "Which were missing, how many and why, and how they were imputed."
    elif words.imputed:
        yield "Missing values.", "Why they are missing, and why they may be taken as missing at random."
    elif words.left_out:
        yield "Missing values.", "Why they are missing, and why a complete-case analysis is acceptable."
    if words.refitted:
        yield (
            "Development.",
            "How predictors and their forms were chosen, and checks of the assumptions. Internal validation covers "
            "the fitting alone, not any earlier selection, and is no substitute for external validation.",
        )
    if words.fixed:
        yield (
            "Origin.",
            "Where each fixed model was developed, how these people differ from those, and any overlap.",
        )
    if words.has("net_benefit"):
        yield "Thresholds.", "The clinical reason for each, and whether it was fixed in advance."
    yield "Fairness.", "Performance in key groups and centres, and whether they were chosen in advance."
    yield "Interpretation.", "Intended use and users, limitations, and how other studies compare."
    yield (
        "Openness.",
        "Funding, interests, ethical approval, protocol, registration, patient involvement, data and code.",
    )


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
        "bootstrap": words.plan.bootstrap and not (findings.resampling.used or findings.resampling.failed),
        "thresholds": words.over_person_years,
        "measures": True,
    }
    rows = {
        name.replace("_", " ").capitalize(): _spelt(value)
        for name, value in options.items()
        if not idle.get(name) and value is not None and value is not False
    }
    versions = ", ".join(f"{package} {metadata.version(package)}" for package in _PACKAGES)
    rows["Software"] = f"{versions}, Python {platform.python_version()}"
    return facts("What is needed to repeat the analysis", rows)


def _spelt(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name} = {_spelt(item)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_spelt, value))
    return "yes" if value is True else f"{value:.12g}" if isinstance(value, float) else str(value)
