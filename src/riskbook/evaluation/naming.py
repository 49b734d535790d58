"""Models and groups as a sentence names them, alike in the notes and in a report."""

from riskbook.evaluation.findings import Findings, Group

USUAL_NAMES = {"old": "old", "new": "new", "before": "original", "after": "updated"}
BANDS = {"attained_age": ("attained age", "age {}"), "follow_up": ("years of follow-up", "years {}")}


def name_model(findings: Findings, name: str) -> str:
    if list(findings.models) == ["new"]:
        return "the model"
    return f"the {USUAL_NAMES[name]} model" if name in USUAL_NAMES else f"the model “{name}”"


def name_subgroup(findings: Findings, group: Group) -> str:
    by, level = group.by or "", group.level or ""
    if not is_band(findings, by):
        return f"{findings.titles.get(by, by)}: {level}"
    parts = zip(by.split(", "), level.split(", "), strict=True)
    return ", ".join(BANDS[kind][1].format(span) for kind, span in parts)


def is_band(findings: Findings, by: str) -> bool:
    """Whether a grouping divides follow-up, and not people."""
    return findings.deciles is not None and set(by.split(", ")) <= BANDS.keys()
