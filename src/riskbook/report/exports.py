"""A result in each format. Every one is a view of the same description, in `contents`."""

from pathlib import Path

from riskbook.evaluation.findings import Findings
from riskbook.io.output import replacing, write_text
from riskbook.report import contents
from riskbook.report.formats import files, markup
from riskbook.report.formats.folders import write_folder
from riskbook.report.formats.page import page
from riskbook.report.formats.pictures import check_format
from riskbook.report.formats.terminal import plain_text


def text(findings: Findings) -> str:
    """Return the answer, the tables and the notes as plain text."""
    return plain_text(contents.brief(findings))


def notebook(findings: Findings) -> str:
    """Return the same as HTML."""
    return markup.fragment(contents.brief(findings).blocks).html


def write_html(findings: Findings, path: str | Path) -> None:
    """Write the whole report as one page that opens offline."""
    write_text(path, page(contents.full(findings).numbered()))


def write_docx(findings: Findings, path: str | Path) -> None:
    """Write the whole report as a Word file."""
    from riskbook.report.formats.word import word_file

    data = word_file(contents.full(findings).numbered())
    with replacing(path) as draft:
        draft.write_bytes(data)


def write_tables(findings: Findings, folder: str | Path, force: bool = False) -> None:
    """Write each of the report's tables as a CSV file, and every measure in full precision as `measures.csv`."""
    tables = [
        *files.table_files(contents.full(findings).numbered()),
        ("measures.csv", files.csv(findings.measures)),
    ]
    write_folder(Path(folder), "csv", tables, force)


def write_figures(findings: Findings, folder: str | Path, format: str = "svg", force: bool = False) -> None:
    """Write each panel of the report's figures as an SVG, PDF, PNG or TIFF file."""
    check_format(format)
    write_folder(Path(folder), format, files.figure_files(contents.full(findings).numbered(), format), force)
