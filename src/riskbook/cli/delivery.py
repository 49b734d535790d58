"""Deliver a result or a model in the forms that were asked for."""

import json
import shutil
import sys
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from riskbook.cli.shared import Force, Json, Source, option
from riskbook.errors import InputError, printable
from riskbook.io.output import File, check_output, write_files
from riskbook.notes import Note, note

if TYPE_CHECKING:
    from riskbook.api.result import Result
    from riskbook.models.fixed import FixedModel
    from riskbook.report.document import Document

_REPORTS = (".html", ".htm", ".docx")
_ASCII = str.maketrans(
    {
        "≥": ">=",
        "–": "-",
        "χ": "X",
        "²": "2",
        "“": '"',
        "”": '"',
        "·": "-",
        "∞": "inf",
        "₀": "0",
        "α": "alpha",
    }
)


@dataclass
class Output:
    """The options that say where a result goes."""

    json: Json = False
    full: Annotated[
        bool, typer.Option("--full", help="Print every table and note, not just the main table.")
    ] = False
    curves: Annotated[
        bool, typer.Option("--curves", help="With --json, add the calibration, ROC and decision curves.")
    ] = False
    report: Annotated[
        list[Path] | None,
        option(
            "FILE.html|FILE.docx", "Also write a report for a paper, as a page or for Word. May be repeated."
        ),
    ] = None
    tables: Annotated[Path | None, option("DIR", "Also write the report's tables there, as CSV files.")] = (
        None
    )
    figures: Annotated[Path | None, option("DIR", "Also write the report's figures there.")] = None
    figure_format: Annotated[str, option("svg|pdf|png|tiff", "The format of --figures.")] = "svg"
    force: Force = False

    def check(self, source: Source, *inputs: str | Path) -> None:
        """Refuse, before the work, what could not be written. `inputs` are any other files that are read."""
        from riskbook.report.formats.folders import check_folder
        from riskbook.report.formats.pictures import check_format

        if self.full and self.json:
            raise InputError("Give --json or --full, not both. The JSON has everything.")
        if self.curves and not self.json:
            raise InputError("--curves adds data to the JSON, so it needs --json. For figures, use --report.")
        for path in self.report or ():
            check_output(path, source.file, *inputs, kind="report", force=self.force)
            if path.suffix.lower() not in _REPORTS:
                raise InputError(
                    f"--report {path} must name an HTML or a Word file: report.html or report.docx."
                )
        check_format(self.figure_format)
        for folder, suffix in ((self.tables, "csv"), (self.figures, self.figure_format)):
            if folder is not None:
                check_folder(folder, suffix, source.file, *inputs, force=self.force)
        defaults, given = asdict(Source(source.file)), asdict(source)
        reading = {name: str(value) for name, value in given.items() if value != defaults[name]}
        self._data: dict[str, Any] = {"source": source.file.name, "reading": reading}
        self._inputs = (source.file, *inputs)

    def deliver(self, result: "Result", *others: File) -> None:
        """Write all the files, with any `others`, or none; and then print the result."""
        from riskbook.report import contents

        result = replace(result, **self._data)
        if self.report or self.tables or self.figures:
            self._write(result, others)
        else:
            write_files(others)
        if self.json:
            print(json.dumps(result.to_dict(self.curves), indent=2, allow_nan=False))
            print_notes(result.remarks)
        elif self.full:
            from riskbook.report import paper

            _print(paper.tables_and_notes(result))
        else:
            _print(contents.brief(result))
        for path in dict.fromkeys(filter(None, [*(self.report or ()), self.tables, self.figures])):
            print(f"Wrote {path}", file=sys.stderr)

    def _write(self, result: "Result", others: tuple[File, ...]) -> None:
        from riskbook.report import exports

        files, folders = list(others), []
        for path in self.report or ():
            report_file = exports.docx_file if path.suffix.lower() == ".docx" else exports.html_file
            files.append(report_file(result, path))
        if self.tables is not None:
            folders.append(exports.table_folder(result, self.tables, *self._inputs, force=self.force))
        if self.figures is not None:
            folders.append(
                exports.figure_folder(
                    result, self.figures, self.figure_format, *self._inputs, force=self.force
                )
            )
        files += [file for folder in folders for file in folder.files]
        write_files(files, [path for folder in folders for path in folder.obsolete])
        wording = "{path} is not from this run, and was kept."
        print_notes([note("file_kept", wording, path=path) for folder in folders for path in folder.spared])


def print_model(model: "FixedModel") -> None:
    """Print a fitted model's coefficients, or an equation, with its notes."""
    from riskbook.report.contents import model_document

    _print(model_document(model))


def _print(document: "Document") -> None:
    from riskbook.report.formats.terminal import plain_text

    width = shutil.get_terminal_size((110, 24)).columns
    typer.echo(_encodable(plain_text(document, width, lambda text: typer.style(text, bold=True))))


def print_notes(notes: list[Note]) -> None:
    """Print notes on standard error."""
    for each in notes:
        print(_encodable(printable(str(each) if each.is_warning else f"Note: {each}")), file=sys.stderr)


def _encodable(text: str) -> str:
    """A hyphen for the minus sign lets numbers be copied. Other symbols give way only where they must."""
    text = text.replace("−", "-")
    return text if "utf" in (sys.stdout.encoding or "utf").lower() else text.translate(_ASCII)
