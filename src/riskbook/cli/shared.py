"""The options that several commands share, each declared once."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from riskbook.evaluation.plan import PLAN_OPTIONS, make_plan
from riskbook.io.options import OutcomeOptions
from riskbook.io.shipped import NAMES
from riskbook.options import REQUIRED, Option, options_of

if TYPE_CHECKING:
    import pandas as pd


def option(metavar: str, text: str) -> Any:
    """Declare an option that takes a value."""
    return typer.Option(metavar=metavar, help=text)


MODEL = (
    "A formula; risk(COL), survival(COL) or score(COL); a model or equation file; "
    f"or one of {', '.join(NAMES)}."
)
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


def flags(options: Mapping[str, Option], *names: str) -> dict[str, inspect.Parameter]:
    """Declared options as Typer takes them: all, or those named."""
    found = {}
    for name in names or options:
        each = options[name]
        repeats = (
            " May be repeated." if each.typed == list[str] and "," not in each.metavar.split("=")[0] else ""
        )
        flag = typer.Option(
            "--" + name.replace("_", "-"), metavar=each.metavar or None, help=each.help + repeats
        )
        default = inspect.Parameter.empty if each.default is REQUIRED else each.default
        annotation: Any = Annotated[each.typed | None if default is None else each.typed, flag]
        found[name] = inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
        )
    return found


# A command gets these as keywords for the function of the same name. They are checked before the file is read.
DATA_OPTIONS = options_of(OutcomeOptions)
DataFlags = Annotated[dict[str, Any], flags(DATA_OPTIONS), OutcomeOptions]
PlanFlags = Annotated[dict[str, Any], flags(PLAN_OPTIONS), make_plan]


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take groups of options, as dataclasses or as `flags`. Typer sees their members."""
    own = inspect.signature(command).parameters
    groups = {name: group for name, parameter in own.items() if (group := _group(parameter.annotation))}
    flat = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name in own
        for parameter in (groups[name][0].values() if name in groups else [own[name]])
    ]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        for name, (members, make) in groups.items():
            values[name] = make(**{member: values.pop(member) for member in members})
        command(**values)

    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run


def _group(annotation: Any) -> tuple[Mapping[str, inspect.Parameter], Callable[..., Any]] | None:
    """A group's members, and what makes the command's argument of their values."""
    if is_dataclass(annotation):
        return inspect.signature(annotation).parameters, annotation  # type: ignore[arg-type, return-value]
    match get_args(annotation):
        case (_, dict(members), check):
            return members, functools.partial(_checked, check)
    return None


def _checked(check: Callable[..., object], **keywords: Any) -> dict[str, Any]:
    check(**keywords)
    return keywords
