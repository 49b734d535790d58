"""A document as a Word file, with real tables and figures at print resolution."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any
from xml.sax.saxutils import escape

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.image.image import Image
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Length, Pt, RGBColor

from riskbook.errors import printable
from riskbook.report.document import Cell, Document, Estimate, Grid, Items, Paragraph, Plot, Sections
from riskbook.report.formats.layout import PAGE
from riskbook.report.formats.pictures import picture

PAPER, MARGIN = (Cm(21), Cm(29.7)), Cm(2)  # A4, with a text that fits US Letter too
TEXT_WIDTH = Length(PAPER[0] - 2 * MARGIN)
_FONT = "Arial"
_POINTS = {
    "Normal": 10,
    "Title": 17,
    "Heading 1": 13,
    "Heading 2": 11,
    "Caption": 9,
    "Table Text": 8,
    "Table Note": 8,
}
_PADDING = 60  # twentieths of a point, on each side of a cell
_PAGE_NUMBER = f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
_MOST_KEPT = 30  # rows: a longer table may run over a page
_TINTS = {"up": "F8E1CF", "down": "D5ECFA"}


def word_file(document: Document) -> bytes:
    file = docx.Document()
    _set_up(file, printable(document.title))
    _sections(file, document.sections, 1)
    if document.supplement:
        file.add_heading("Supplement", 1).paragraph_format.page_break_before = True
        _sections(file, document.supplement, 2)
    saved = io.BytesIO()
    file.save(saved)
    return saved.getvalue()


def _sections(file: Any, sections: Sections, level: int) -> None:
    for title, blocks in sections.items():
        file.add_heading(printable(title), level)
        for block in blocks:
            match block:
                case Paragraph():
                    _paragraph(file, block)
                case Items(items, numbered):
                    for item in items:
                        _paragraph(file, item, "List Number" if numbered else "List Bullet")
                case Grid():
                    for piece in PAGE.pieces(block):
                        _grid(file, piece)
                case Plot():
                    _plot(file, block)


def _set_up(file: Any, title: str) -> None:
    page, about = file.sections[0], file.core_properties
    page.page_width, page.page_height = PAPER
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = MARGIN
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(parse_xml(_PAGE_NUMBER))
    about.title, about.author, about.comments = title[:255], "riskbook", ""
    about.created = about.modified = datetime.now(UTC)
    for name in ("Table Text", "Table Note"):
        file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = file.styles["Normal"]
    for name, points in _POINTS.items():
        font = file.styles[name].font
        font.name, font.size, font.color.rgb = _FONT, Pt(points), RGBColor(0, 0, 0)
    spacing = {"Normal": (0, 6), "Caption": (10, 3), "Table Text": (1.5, 1.5), "Table Note": (3, 10)}
    for name, (before, after) in spacing.items():
        form = file.styles[name].paragraph_format
        form.space_before, form.space_after, form.line_spacing = Pt(before), Pt(after), 1.1
    file.add_heading(title, 0)


def _paragraph(file: Any, paragraph: Paragraph, style: str | None = None) -> Any:
    added = file.add_paragraph(style=style)
    if paragraph.lead:
        added.add_run(f"{printable(paragraph.lead)} ").bold = True
    added.add_run(printable(paragraph.text))
    return added


def _plot(file: Any, plot: Plot) -> None:
    holder = file.add_paragraph()
    holder.alignment, holder.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
    across = 1 if len(plot.printed) == 1 else 2 if len(plot.printed) <= 4 else 3
    for alt, draw in plot.printed.items():
        data = picture(draw, "png", is_whole=draw is plot.whole)
        width = min(Image.from_blob(data).width, int(TEXT_WIDTH / across - Cm(0.75)))
        holder.add_run().add_picture(io.BytesIO(data), width)._inline.docPr.set("descr", printable(alt))
    _paragraph(file, Paragraph(plot.caption, plot.label), "Table Note")


def _grid(file: Any, grid: Grid) -> None:
    """Write the table's XML whole: python-docx takes time that grows with the square of the cells."""
    if grid.caption:
        _paragraph(file, Paragraph(grid.title), "Caption").paragraph_format.keep_with_next = True
    is_short = len(grid.rows) <= _MOST_KEPT
    rows = [_row(cells, keep=True, header=True) for cells in grid.head()]
    rows += [_row(cells, is_short or len(cells) == 1) for band in grid.bands for cells in grid.lines(band)]
    rules = "".join(f'<w:{edge} w:val="single" w:sz="8"/>' for edge in ("top", "bottom"))
    padding = "".join(f'<w:{edge} w:w="{_PADDING}" w:type="dxa"/>' for edge in ("left", "right"))
    digits = [width + PAGE.gap for width in PAGE.widths(grid)]
    widths = [int(TEXT_WIDTH.twips * width / sum(digits)) for width in digits]
    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    table = (
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:tblBorders>{rules}'
        f'</w:tblBorders><w:tblLayout w:type="fixed"/><w:tblCellMar>{padding}</w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{columns}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )
    _paragraph(file, Paragraph(grid.note), "Table Note")._p.addprevious(parse_xml(table))


def _row(cells: Sequence[Cell], keep: bool, header: bool = False) -> str:
    """A row; `keep` holds it on one page with the next."""
    repeats = "<w:tblHeader/>" if header else ""
    return f"<w:tr><w:trPr><w:cantSplit/>{repeats}</w:trPr>{''.join(_cell(c, keep) for c in cells)}</w:tr>"


def _cell(cell: Cell, keep: bool) -> str:
    text, role, side, span = cell
    box, form = "", '<w:pStyle w:val="TableText"/>'
    if span > 1:
        box += f'<w:gridSpan w:val="{span}"/>'
    if role == "heading" or (role == "span" and text):
        box += '<w:tcBorders><w:bottom w:val="single" w:sz="4"/></w:tcBorders><w:vAlign w:val="bottom"/>'
    if fill := _TINTS.get(role):
        box += f'<w:shd w:val="clear" w:fill="{fill}"/>'
    if keep:
        form += "<w:keepNext/>"
    if role == "indented":
        form += '<w:ind w:left="160"/>'
    if isinstance(text, Estimate):
        text = " ".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in text.parts)
    font = "<w:rPr><w:b/></w:rPr>" if role in ("span", "heading", "band", "same") else ""
    run = f'<w:r>{font}<w:t xml:space="preserve">{escape(printable(text))}</w:t></w:r>'
    return f'<w:tc><w:tcPr>{box}</w:tcPr><w:p><w:pPr>{form}<w:jc w:val="{side}"/></w:pPr>{run}</w:p></w:tc>'
