"""Run `compare` or `validate`, and deliver the result in the forms that were asked for."""

import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import riskbook
from riskbook.cli.options import Json, Source, option
from riskbook.errors import InputError

if TYPE_CHECKING:
    from riskbook.api.result import Result


@dataclass(frozen=True)
class Output:
    """The options that say where a result goes."""

    json: Json = False
    curves: Annotated[
        bool, typer.Option("--curves", help="With --json, add the calibration, ROC and decision curves.")
    ] = False
    report: Annotated[
        Path | None, option("FILE.html", "Also write a report for a paper, as one offline page.")
    ] = None

    def deliver(self, command: str, source: Source, **keywords: Any) -> None:
        """Call the function named `command` on the file, once, and print its result."""
        if self.curves and not self.json:
            raise InputError("--curves adds data to the JSON, so it needs --json. For figures, use --report.")
        if self.report is None:
            result = getattr(riskbook, command)(source.read(), **keywords)
        else:
            result = _reported(self.report, command, source, keywords)
        from riskbook.report.cohort.terminal import print_result

        print_result(result, as_json=self.json, curves=self.curves)
        if self.report is not None:
            print(f"Wrote {self.report}", file=sys.stderr)


def _reported(out: Path, command: str, source: Source, keywords: dict[str, Any]) -> "Result":
    from riskbook.book.cohort_report import write_report
    from riskbook.book.errors import BuildError

    reading = asdict(source)
    try:
        return write_report(out, command, reading.pop("file"), reading, keywords)
    except BuildError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise typer.Exit(1) from None
