"""A document as a Word file, with real tables and figures at print resolution."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any
from xml.sax.saxutils import escape

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Inches, Length, Pt, RGBColor

from riskbook.errors import printable
from riskbook.report.document import GAP, Document, Grid, Items, Paragraph, Plot, printed_width
from riskbook.report.formats.pictures import picture

PAGE, MARGIN = (Cm(21), Cm(29.7)), Cm(2)  # A4, with a text that fits US Letter too
TEXT_WIDTH = Length(PAGE[0] - 2 * MARGIN)
_FONT = "Arial"
_POINTS = {"Normal": 10, "Title": 17, "Heading 1": 13, "Caption": 9, "Table Text": 8, "Table Note": 8}
_DIGIT, _PADDING = 89, 60  # twentieths of a point: a digit of a table, and each side of its cell
_SLACK = 1.25  # for a reader who lacks the font, and gets a wider one
_NARROWEST, _WIDEST = 18, 40  # digits, of a column of labels
_MOST_KEPT = 30  # rows: a longer table may run over a page
_TINTS = {"up": "F8E1CF", "down": "D5ECFA"}


def word_file(document: Document) -> bytes:
    file = docx.Document()
    _set_up(file, printable(document.title))
    for title, blocks in document.sections:
        file.add_heading(printable(title), 1)
        for block in blocks:
            match block:
                case Paragraph():
                    _paragraph(file, block).paragraph_format.keep_with_next = block is blocks[0] or None
                case Items(items, numbered):
                    for item in items:
                        _paragraph(file, item, "List Number" if numbered else "List Bullet")
                case Grid():
                    _grid(file, block)
                case Plot():
                    _plot(file, block)
    saved = io.BytesIO()
    file.save(saved)
    return saved.getvalue()


def _set_up(file: Any, title: str) -> None:
    page, about = file.sections[0], file.core_properties
    page.page_width, page.page_height = PAGE
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = MARGIN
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
    for alt, draw in plot.panels.items():
        data, inches = picture(draw, "png")
        width = Inches(inches) if len(plot.panels) == 1 else int(0.45 * TEXT_WIDTH)
        holder.add_run().add_picture(io.BytesIO(data), width)._inline.docPr.set("descr", printable(alt))
    _paragraph(file, Paragraph(plot.caption, plot.label), "Table Note")


def _grid(file: Any, grid: Grid) -> None:
    """Write the table's XML whole: python-docx takes time that grows with the square of the cells."""
    if grid.caption:
        _paragraph(file, Paragraph(grid.caption), "Caption").paragraph_format.keep_with_next = True
    stubs = [grid.beside, grid.stub] if grid.beside else [grid.stub]
    sides = ["left"] * len(stubs) + ["left" if c.kind == "text" else "right" for c in grid.columns]
    keep = len(grid.rows) <= _MOST_KEPT

    rows = []
    for span in grid.spans():
        cells = [_cell(text, "center", True, span=width, bold=True, ruled=bool(text)) for text, width in span]
        rows.append(_row([_cell("", "left", True)] * len(stubs) + cells, header=True))
    if grid.headed:
        headings = zip([*stubs, *(column.heading for column in grid.columns)], sides, strict=True)
        rows.append(
            _row([_cell(text, side, True, bold=True, ruled=True) for text, side in headings], header=True)
        )
    for band in grid.bands:
        title = band.heading
        if title and not grid.beside:
            rows.append(_row([_cell(title, "left", True, span=len(sides), bold=True)]))
        for row in band.rows:
            cells = (
                [_cell(title if row is band.rows[0] else "", "left", keep, bold=True)] if grid.beside else []
            )
            cells.append(_cell(row.label, "left", keep, inset=grid.is_inset(band, row)))
            for at, text in enumerate(row.cells):
                mark = row.marks.get(at, "")
                cells.append(
                    _cell(text, sides[len(stubs) + at], keep, bold=mark == "same", fill=_TINTS.get(mark))
                )
            rows.append(_row(cells))

    rules = "".join(f'<w:{edge} w:val="single" w:sz="8"/>' for edge in ("top", "bottom"))
    padding = "".join(f'<w:{edge} w:w="{_PADDING}" w:type="dxa"/>' for edge in ("left", "right"))
    widths = _widths(grid)
    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    table = (
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:tblBorders>{rules}'
        f'</w:tblBorders><w:tblLayout w:type="fixed"/><w:tblCellMar>{padding}</w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{columns}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )
    _paragraph(file, Paragraph(grid.note), "Table Note")._p.addprevious(parse_xml(table))


def _widths(grid: Grid) -> list[int]:
    """Give numbers the width that they need, and share the rest of the page among the columns that wrap."""

    def needed(labels: Sequence[str]) -> float:
        return GAP + min(_WIDEST, max(printed_width(f"    {label}") for label in labels))

    wraps = [True] * (1 + bool(grid.beside)) + [column.kind == "text" for column in grid.columns]
    digits = [needed([grid.beside, *(band.heading for band in grid.bands)])] if grid.beside else []
    digits.append(needed([grid.stub, *(row.label for row in grid.rows)]))
    digits += [min(grid.width(at), 2 * _WIDEST) for at in range(len(grid.columns))]
    flexible = sum(each for each, wrap in zip(digits, wraps, strict=True) if wrap)
    page, numbers = TEXT_WIDTH.twips / _DIGIT, sum(digits) - flexible
    slack = min(_SLACK, (page - _NARROWEST) / (numbers or 1))
    shrink = min(_SLACK, (page - slack * numbers) / flexible)
    widths = [each * (shrink if wrap else slack) for each, wrap in zip(digits, wraps, strict=True)]
    return [int(width * TEXT_WIDTH.twips / sum(widths)) for width in widths]


def _row(cells: Sequence[str], header: bool = False) -> str:
    repeats = "<w:tblHeader/>" if header else ""
    return f"<w:tr><w:trPr><w:cantSplit/>{repeats}</w:trPr>{''.join(cells)}</w:tr>"


def _cell(
    text: str,
    side: str,
    keep: bool,
    *,
    span: int = 1,
    bold: bool = False,
    ruled: bool = False,
    inset: bool = False,
    fill: str | None = None,
) -> str:
    """A cell; `keep` holds it on one page with the next row."""
    box, form = "", '<w:pStyle w:val="TableText"/>'
    if span > 1:
        box += f'<w:gridSpan w:val="{span}"/>'
    if ruled:
        box += '<w:tcBorders><w:bottom w:val="single" w:sz="4"/></w:tcBorders><w:vAlign w:val="bottom"/>'
    if fill:
        box += f'<w:shd w:val="clear" w:fill="{fill}"/>'
    if keep:
        form += "<w:keepNext/>"
    if inset:
        form += '<w:ind w:left="160"/>'
    font = "<w:rPr><w:b/></w:rPr>" if bold else ""
    run = f'<w:r>{font}<w:t xml:space="preserve">{escape(printable(text))}</w:t></w:r>'
    return f'<w:tc><w:tcPr>{box}</w:tcPr><w:p><w:pPr>{form}<w:jc w:val="{side}"/></w:pPr>{run}</w:p></w:tc>'
