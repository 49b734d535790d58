"""A result in each format. Every one is a view of the same description, in `contents`."""

from pathlib import Path

from riskbook.evaluation.findings import Findings
from riskbook.io.output import File, with_checksum, write_files
from riskbook.report import contents
from riskbook.report.formats import files, markup
from riskbook.report.formats.folders import Changes, prepare_folder
from riskbook.report.formats.page import page
from riskbook.report.formats.pictures import check_format
from riskbook.report.formats.terminal import plain_text


def text(findings: Findings) -> str:
    """Return the answer, the tables and the notes as plain text."""
    return plain_text(contents.brief(findings))


def notebook(findings: Findings) -> str:
    """Return the same as HTML."""
    return markup.fragment(contents.brief(findings).blocks).html


def html_file(findings: Findings, path: str | Path) -> File:
    """The whole report as one page that opens offline."""
    return File(Path(path), with_checksum(page(contents.full(findings).numbered()).encode()), "report")


def docx_file(findings: Findings, path: str | Path) -> File:
    """The whole report as a Word file."""
    from riskbook.report.formats.word import word_file

    return File(Path(path), word_file(contents.full(findings).numbered()), "report")


def table_folder(findings: Findings, folder: str | Path, *inputs: str | Path, force: bool) -> Changes:
    """Each of the report's tables as a CSV file, and every measure in full precision as `measures.csv`."""
    tables = [
        *files.table_files(contents.full(findings).numbered()),
        ("measures.csv", files.csv(findings.measures)),
    ]
    return prepare_folder(Path(folder), "csv", tables, *inputs, force=force)


def figure_folder(
    findings: Findings, folder: str | Path, format: str, *inputs: str | Path, force: bool
) -> Changes:
    """Each panel of the report's figures as an SVG, PDF, PNG or TIFF file."""
    check_format(format)
    figures = files.figure_files(contents.full(findings).numbered(), format)
    return prepare_folder(Path(folder), format, figures, *inputs, force=force)


def write_html(findings: Findings, path: str | Path) -> None:
    write_files([html_file(findings, path)])


def write_docx(findings: Findings, path: str | Path) -> None:
    write_files([docx_file(findings, path)])


def write_tables(findings: Findings, folder: str | Path, force: bool = False) -> None:
    changes = table_folder(findings, folder, force=force)
    write_files(changes.files, changes.obsolete)


def write_figures(findings: Findings, folder: str | Path, format: str = "svg", force: bool = False) -> None:
    changes = figure_folder(findings, folder, format, force=force)
    write_files(changes.files, changes.obsolete)
