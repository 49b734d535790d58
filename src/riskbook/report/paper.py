"""The whole report: a main part in the shape of a paper, and a supplement. Each measure is in one of them."""

from collections.abc import Iterator

from riskbook.evaluation.findings import Findings
from riskbook.models.fitted.model import Model
from riskbook.models.units import convert
from riskbook.models.updated import UpdatedModel
from riskbook.report.contents import listed
from riskbook.report.document import Block, Document, Grid, Items, Paragraph, Parts, Plot, assembled
from riskbook.report.references import Citations
from riskbook.report.sections import counts, illustrations, measure_tables, origins, people, ratios, terms
from riskbook.report.sections.closing import checklist, settings_table
from riskbook.report.sections.methods import methods
from riskbook.report.sections.specification import Context, recipe, specification
from riskbook.report.sections.subgroups import MOST_LISTED, sizes_table, subgroup_table
from riskbook.report.summary.answer import answer
from riskbook.report.wording import Words

_PROSE = ("Methods", "References", "What the author must add", "Options and versions")


def report(findings: Findings) -> Document:
    """All that a paper needs."""
    words, cite = Words(findings), Citations()
    *earlier, last = words.horizons
    groups, movements = words.subgroups, [] if words.each_term else [*counts.movement_tables(words)]
    is_listed = len(groups) * len(words.featured) <= MOST_LISTED
    crossed = movements[-1:] if len(words.pairs) == 1 else []
    roc = [*illustrations.roc_figure(words)]
    needs_room = bool(groups or earlier or words.each_term)  # for a third figure, in place of the ROC curves

    main: Parts = {
        "Summary": [*answer(words), *listed(findings.remarks, True)],
        "Methods": methods(words, cite),
        "Participants": [people.participants(words), *people.characteristics_table(words)],
        "Models": _terms(words) if words.each_term else ratios.ratio_table(words),
        "Performance": [
            *measure_tables.performance_table(words, measure_tables.main_rows(words)),
            *([] if needs_room else roc),
            *counts.decile_table(words),
            *illustrations.calibration_figure(words, last),
            *illustrations.decision_figure(words),
        ],
        "Reclassification": crossed,
        "Subgroups": [
            *subgroup_table(words, "Performance by subgroup", words.leading, [last], groups=is_listed),
            *illustrations.subgroup_figure(words),
        ],
        "Horizons": illustrations.horizon_figure(words),
    }
    supplement: Parts = {
        "Notes": listed(findings.remarks, False),
        "The models in full": [*origins.models_table(words), *_specifications(words)],
        "Other measures": _other_measures(words),
        "Optimism": measure_tables.optimism_table(words),
        "Other figures": [*(roc if needs_room else []), *illustrations.earlier_calibration(words)],
        "Reclassification tables": movements[: len(movements) - len(crossed)],
        "Each subgroup": _each_subgroup(words, is_listed),
        "What the author must add": checklist(words, cite),
        "Options and versions": [settings_table(words)],
    }
    references = Items([*map(Paragraph, cite.references())], numbered=True)
    return assembled(origins.title(words), {**main, "References": [references]}, supplement)


def tables_and_notes(findings: Findings) -> Document:
    """The report without its prose and figures, and with the notes last."""
    whole = report(findings)
    sections = whole.sections | whole.supplement
    shown = [block for name in sections if name not in (*_PROSE, "Notes") for block in sections[name]]
    tables = [block for block in shown if not isinstance(block, Plot)]
    return assembled(whole.title, {"": tables, "Notes": sections.get("Notes", [])})


def _terms(words: Words) -> Iterator[Block]:
    yield from terms.gain_table(words, with_fit=True)
    yield from terms.movement_table(words)
    yield from illustrations.term_figure(words)


def _specifications(words: Words) -> Iterator[Block]:
    findings, shown, blocks = words.findings, [], list[Block]()
    for name in filter(findings.fits.__contains__, words.featured):
        model, heading = findings.fits[name], words.heading(name)
        while model is not None:
            times = [convert(horizon, words.options.unit, model.time_unit) for horizon in words.times]
            is_fixed = name not in words.refitted
            context = Context(heading, times, words.titles, findings.characteristics.ones, False, is_fixed)
            blocks += specification(model, context)
            shown.append(model)
            model = model.base if isinstance(model, UpdatedModel) and is_fixed else None
            heading += ", before that update"
    equations = []  # models may share one, as their offset
    for block in blocks:
        if not isinstance(block, Grid) or block.headed:
            yield block
        elif block.bands not in equations:
            equations.append(block.bands)
            yield block
    yield from recipe([model for model in shown if isinstance(model, Model)])


def _other_measures(words: Words) -> Iterator[Block]:
    shown = set(measure_tables.main_rows(words))
    rows = [row for row in measure_tables.featured_rows(words, words.measures) if row not in shown]
    if words.each_term:
        rows = [row for row in rows if row.measure not in terms.OF_EACH_FIT or row.horizon != words.last]
    whose = f" of {words.model(words.reference)}" if words.each_term else ""
    yield from measure_tables.measure_table(words, f"Other measures of performance{whose}", rows)
    yield from terms.further_table(words) if words.each_term else ()
    has_versions = any(words.catalogue[row.measure].topic == "paper" for row in words.rows)
    also = ", Cook and Ridker's own versions among them" if has_versions else ""
    yield Paragraph(f"The JSON and measures.csv have every value that was computed{also}.")


def _each_subgroup(words: Words, is_listed: bool) -> Iterator[Grid]:
    *earlier, last = words.horizons
    yield from sizes_table(words)
    if not is_listed:
        yield from subgroup_table(words, "Performance in each subgroup", words.leading, [last], tests=False)
    if earlier:
        yield from subgroup_table(words, "Subgroups by earlier horizons", words.leading, earlier, is_listed)
    if is_listed:
        others = words.having("scaled_brier", "net_benefit", "sensitivity", "specificity")
        yield from subgroup_table(words, "Other measures by subgroup", others, [last], tests=False)
