"""The options that several commands share, each declared once."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from riskbook.io.options import OutcomeOptions

if TYPE_CHECKING:
    import pandas as pd


def option(metavar: str, text: str) -> Any:
    """Declare an option that takes a value."""
    return typer.Option(metavar=metavar, help=text)


Json = Annotated[bool, typer.Option("--json", help="Print the result alone, as JSON.")]
Force = Annotated[
    bool, typer.Option("--force", help="Replace a file even if it is not an earlier output of this kind.")
]


@dataclass(frozen=True)
class Source:
    """The file, and the keywords of `read_table`."""

    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="One row a person: CSV, TSV, Excel, Parquet, SAS, Stata, SPSS or R."
        ),
    ]
    sheet: Annotated[str | None, option("NAME", "The sheet or table, in a file that has several.")] = None
    header_row: Annotated[int | None, option("N", "The row of column names, if it is not found.")] = None
    separator: Annotated[str | None, option("CHAR", 'Between fields, if it is not found: ";", "tab".')] = None
    decimal: Annotated[str | None, option("CHAR", 'The decimal mark, if it is not found: "." or ",".')] = None
    encoding: Annotated[str | None, option("NAME", "Of text that is not UTF-8, UTF-16 or Windows-1252.")] = (
        None
    )

    def read(self, text: Callable[[str], bool] | None = None) -> "pd.DataFrame":
        """Read the file. Rows that will be written out again keep the `text` columns as typed, and their codes."""
        from riskbook.io.reading import read_table

        settings = asdict(self)
        return read_table(settings.pop("file"), **settings, text=text, keep_codes=text is not None)


@dataclass(frozen=True)
class OutcomeFlags:
    """The keywords of `OutcomeOptions`."""

    event: Annotated[str, option("COL", "The event: 0/1, yes/no, true/false, or see --event-code.")]
    time: Annotated[
        str | None,
        option("COL", "Length of follow-up: a column or an expression. Without it the outcome is binary."),
    ] = None
    event_code: Annotated[list[str] | None, option("V,V", "The values that mark the event.")] = None
    competing_code: Annotated[
        list[str] | None, option("V,V", "The values that mark a competing event; other for all the rest.")
    ] = None
    censor_code: Annotated[
        list[str] | None, option("V,V", "The values that mark censoring, if several; blank for a blank.")
    ] = None
    weights: Annotated[str | None, option("COL", "Sampling weights.")] = None
    entry: Annotated[str | None, option("COL", "Time of delayed entry, on the scale of follow-up.")] = None
    strata: Annotated[str | None, option("COL", "Groups that each have their own baseline hazard.")] = None
    ties: Annotated[str, option("efron|breslow", "How a Cox model treats tied times.")] = "efron"
    imputation: Annotated[str | None, option("COL", "Numbers stacked imputations, to be pooled.")] = None
    id: Annotated[
        str | None, option("COL", "Identifies people, if its name does not show that; or none.")
    ] = None
    start: Annotated[str | None, option("COL", "The date on which follow-up starts, in place of --time.")] = (
        None
    )
    end: Annotated[str | None, option("COL", "The date of the event or of last contact.")] = None
    date_format: Annotated[str | None, option("FORMAT", "Such as %d/%m/%Y; or excel, sas or stata.")] = None
    time_zone: Annotated[
        str | None, option("ZONE", "Where times that are stored in UTC were recorded: Europe/Berlin.")
    ] = None
    time_unit: Annotated[
        str | None,
        option("hours|days|months|years", "The unit of follow-up.  [default: years, between dates]"),
    ] = None
    missing: Annotated[
        list[str] | None, option("COL=V,V", "Values that mean missing; * is every column. May be repeated.")
    ] = None
    where: Annotated[list[str] | None, option("CONDITION", "Keep only these rows: 'PARAMCD == \"OS\"'.")] = (
        None
    )
    censor_at: Annotated[float | None, option("T", "Cut follow-up at this time.")] = None
    landmark: Annotated[
        float | None, option("T", "Let risks run from this time, for those still at risk.")
    ] = None
    impute: Annotated[
        int | None, option("N", "Fill gaps in the predictors N times, and pool the results.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Return them, checked before the file is read."""
        OutcomeOptions(**asdict(self))
        return asdict(self)


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take dataclasses: Typer sees their fields, and the command gets them filled in."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name in own
        for parameter in members.get(name, {name: own[name]}).values()
    ]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        filled = {name: groups[name](**{f: values.pop(f) for f in members[name]}) for name in groups}
        command(**filled, **values)

    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run
