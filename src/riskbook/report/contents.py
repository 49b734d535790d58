"""The order of a report's parts: in brief, for a terminal or a notebook, and in full, for a paper."""

from collections.abc import Iterable, Iterator

from riskbook.evaluation.findings import Findings
from riskbook.models.fitted.model import Model
from riskbook.models.fixed import FixedModel
from riskbook.models.units import convert
from riskbook.models.updated import UpdatedModel
from riskbook.notes import Note
from riskbook.report.document import Block, Document, Items, Paragraph, assembled
from riskbook.report.references import Citations
from riskbook.report.sections import illustrations, origins, people, subgroups
from riskbook.report.sections.answer import FEW, answer
from riskbook.report.sections.closing import checklist, settings_table
from riskbook.report.sections.measure_tables import (
    FIT,
    PAPER,
    optimism_table,
    topic_tables,
    topic_title,
    topics,
)
from riskbook.report.sections.methods import methods
from riskbook.report.sections.movement import movement_tables
from riskbook.report.sections.specification import Context, overview, recipe, specification
from riskbook.report.wording import Words

_QUESTIONS = {
    "discrimination": "Do those who have the event get higher risks than those who do not? Guessing gives 0.5, and a "
    "perfect ranking 1.",
    "accuracy": "How far are the risks from what happened? The Brier score is their mean squared error, so lower is "
    "better. The scaled score is the share of that error removed, compared with giving everyone the same risk.",
    "calibration": "Are the risks the right size? Observed / expected measures calibration-in-the-large, and is above "
    "1 if they are too low on average. The calibration slope is below 1 if they are too extreme.",
    "classification": "Whom would a threshold pick out? A person is positive if their risk reaches it.",
    "utility": "Would acting on the risks do more good than harm? Net benefit counts true positives, less false "
    "positives weighted by the odds of the threshold. A value of 0.01 is worth ten more cases found in 1,000 people, "
    "with no more false alarms.",
    "reclassification": "Whose risks change, and were they right to? The NRI adds the net share of cases who move up "
    "to the net share of controls who move down. It is not a share of people, so read it beside calibration and net "
    "benefit.",
}
_FIGURES = {
    "discrimination": illustrations.roc_figure,
    "calibration": illustrations.calibration_figures,
    "utility": illustrations.decision_figure,
    "reclassification": illustrations.movement_figure,
}


def brief(findings: Findings) -> Document:
    """The answer, the tables of measures and the notes."""
    words = Words(findings)
    blocks: list[Block] = [origins.models_table(words)] if len(words.models) > FEW else []
    blocks += [people.flow_table(words)]
    blocks += [grid for topic in topics(words) for grid in _tables(words, topic, len(words.models) <= FEW)]
    blocks += [*optimism_table(words), *_subgroups(words)]
    parts = {
        "": [*answer(words), *_notes(findings.remarks, True), *blocks],
        "Notes": _notes(findings.remarks, False),
    }
    return assembled(origins.title(words), parts)


def full(findings: Findings) -> Document:
    """All that a paper needs."""
    words, cite = Words(findings), Citations()
    parts: dict[str, Iterable[Block]] = {
        "Summary": [*answer(words), *_notes(findings.remarks, True)],
        "Methods": methods(words, cite),
        "Participants": [
            *people.follow_up(words),
            people.flow_table(words),
            *people.characteristics_tables(words),
        ],
        "Models": [
            origins.models_table(words),
            *_specifications(words),
            *topic_tables(words, FIT),
        ],
        **{topic_title(topic): _topic(words, topic) for topic in topics(words) if topic not in (FIT, PAPER)},
        "Horizons": illustrations.horizon_figure(words),
        "Subgroups": [*_subgroups(words), *illustrations.subgroup_figure(words)]
        if _has_subgroups(words)
        else [],
        "Optimism": optimism_table(words),
        "Notes": _notes(findings.remarks, False),
        "What the author must add": checklist(words, cite),
        "References": [Items(list(map(Paragraph, cite.references())), numbered=True)],
        "Appendix": [*topic_tables(words, PAPER), *subgroups.further_tables(words), settings_table(words)],
    }
    return assembled(origins.title(words), parts)


def model_document(model: FixedModel) -> Document:
    """A model alone: what `fit` prints. It shows what the model's file holds."""
    if not isinstance(model, Model):
        return assembled(model.description, {"": specification(model, Context())})
    model = model.shareable
    notes = _notes(model.remarks, True) + _notes(model.remarks, False)
    return assembled(
        model.description, {"": [overview(model), *specification(model, Context())], "Notes": notes}
    )


def _specifications(words: Words) -> Iterator[Block]:
    findings, models = words.findings, {}
    for name, model in findings.fits.items():
        heading = words.heading(name)
        models[heading] = model
        while isinstance(model, UpdatedModel) and name not in words.refitted:
            heading, model = f"{heading}, before that update", model.base
            models[heading] = model
    for heading, model in models.items():
        horizons = [convert(h, words.options.unit, model.time_unit) for h in words.horizons if h is not None]
        context = Context(heading, horizons, findings.titles, findings.characteristics.ones, alone=False)
        yield from specification(model, context)
    yield from recipe([model for model in models.values() if isinstance(model, Model)])


def _topic(words: Words, topic: str) -> Iterator[Block]:
    if topic in _QUESTIONS:
        yield Paragraph(_QUESTIONS[topic])
    yield from _tables(words, topic, True)
    if topic in _FIGURES:
        yield from _FIGURES[topic](words)


def _tables(words: Words, topic: str, crossed: bool) -> Iterator[Block]:
    yield from topic_tables(words, topic)
    if topic == "calibration":
        yield from subgroups.decile_tables(words)
    if topic == "reclassification" and crossed:
        yield from movement_tables(words)


def _has_subgroups(words: Words) -> bool:
    return len(words.groups(words.last)) > 1


def _subgroups(words: Words) -> Iterator[Block]:
    if _has_subgroups(words):
        yield subgroups.sizes_table(words)
        yield from subgroups.subgroup_tables(words, subgroups.leading_measures(words))


def _notes(notes: list[Note], warnings: bool) -> list[Block]:
    items = [Paragraph(str(note)) for note in notes if note.is_warning == warnings]
    return [Items(items)] if items else []
