"""What a terminal or a notebook shows at first: of a result, the answer and one table; of a model, its terms."""

from collections.abc import Iterator

from riskbook.errors import on_command_line
from riskbook.evaluation.findings import Findings
from riskbook.models.fitted.model import Model
from riskbook.models.fixed import FixedModel
from riskbook.notes import Note
from riskbook.report.document import Block, Document, Items, Paragraph, assembled
from riskbook.report.prose import counted
from riskbook.report.sections import measure_tables, origins, terms
from riskbook.report.sections.specification import Context, overview, specification
from riskbook.report.summary.answer import answer
from riskbook.report.wording import Words

# Notes on people who were left out, or scored in a doubtful way, that no option asked for and no sentence tells.
_UNASKED = {"not_covered", "outliers", "outside_range", "of_group", "reference_level", "partly_pooled"}


def brief(findings: Findings) -> Document:
    """The summary, any warnings and surprises, and one table."""
    words = Words(findings)
    if words.each_term:
        table = terms.gain_table(words, with_fit=False)
    else:
        rows = measure_tables.main_rows(words)
        unasked = set(measure_tables.MOVES) - set(words.plan.measures)  # which the summary gives
        table = measure_tables.performance_table(words, [row for row in rows if row.measure not in unasked])
    notes = sum(not _is_prominent(note) for note in findings.remarks)
    more = "--full" if on_command_line() else "result.full()"
    also = f" and {counted(notes, 'note')} on the methods" if notes else ""
    rest = Paragraph(f"{more} shows the other tables{also}.")
    blocks: list[Block] = [*answer(words), *listed(findings.remarks, True), *table, rest]
    return assembled(origins.title(words), {"": blocks})


def model_document(model: FixedModel) -> Document:
    """A model alone: what `fit` prints. It shows what the model's file holds."""
    if not isinstance(model, Model):
        return assembled(model.description, {"": specification(model, Context())})
    model = model.shareable
    notes = [*listed(model.remarks, True), *listed(model.remarks, False)]
    tables = [overview(model), *specification(model, Context())]
    return assembled(model.description, {"": tables, "Notes": notes})


def listed(notes: list[Note], prominent: bool) -> Iterator[Items]:
    """The notes that stand beside the summary, or the others."""
    if items := [Paragraph(str(note)) for note in notes if _is_prominent(note) == prominent]:
        yield Items(items)


def _is_prominent(note: Note) -> bool:
    return note.is_warning or note.code in _UNASKED
