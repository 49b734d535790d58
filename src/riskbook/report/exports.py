"""A result's report as files."""

from pathlib import Path

from riskbook.evaluation.findings import Findings
from riskbook.io.output import File, with_checksum
from riskbook.report.formats import files
from riskbook.report.formats.folders import Changes, prepare_folder
from riskbook.report.formats.page import page
from riskbook.report.formats.pictures import check_format
from riskbook.report.paper import report


def html_file(findings: Findings, path: str | Path) -> File:
    """One page that opens offline."""
    return File(Path(path), with_checksum(page(report(findings).numbered()).encode()), "report")


def docx_file(findings: Findings, path: str | Path) -> File:
    from riskbook.report.formats.word import word_file

    return File(Path(path), word_file(report(findings).numbered()), "report")


def table_folder(findings: Findings, folder: str | Path, *inputs: str | Path, force: bool) -> Changes:
    """Each of the report's tables as a CSV file; and in full precision, every measure and test of heterogeneity."""
    exact = {"measures.csv": findings.measures, "heterogeneity.csv": findings.heterogeneity}
    tables = [*files.table_files(report(findings).numbered())]
    tables += [(name, files.csv(table)) for name, table in exact.items() if not table.empty]
    return prepare_folder(Path(folder), "csv", tables, *inputs, force=force)


def figure_folder(
    findings: Findings, folder: str | Path, format: str, *inputs: str | Path, force: bool
) -> Changes:
    """Each of the report's figures as SVG, PDF, PNG or TIFF files."""
    check_format(format)
    figures = files.figure_files(report(findings).numbered(), format)
    return prepare_folder(Path(folder), format, figures, *inputs, force=force)
