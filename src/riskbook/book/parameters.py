"""What a chapter's parameters are, and which values they may take."""

import ast
import re
import symtable
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import yaml
from pydantic import AfterValidator, Field, TypeAdapter

from riskbook.errors import InputError, did_you_mean

Parameters = dict[str, Any]


def _increasing(values: list[float]) -> list[float]:
    if any(lower >= upper for lower, upper in pairwise(values)):
        raise ValueError
    return values


def _existing(path: str) -> str:
    if not Path(path).is_file():
        raise ValueError
    return path


def _whole(lowest: int, highest: int) -> tuple[Any, str]:
    return Annotated[int, Field(ge=lowest, le=highest)], f"a whole number from {lowest:,} to {highest:,}"


def _years(lowest: int, highest: int) -> tuple[Any, str]:
    return Annotated[int | float, Field(ge=lowest, le=highest)], f"{lowest} to {highest} years"


def _optional(kind: Any, allowed: str) -> tuple[Any, str]:
    return kind | None, f"{allowed}, or null"


_Risk = Annotated[float, Field(gt=0, lt=1)]
_CUTS = (
    Annotated[list[_Risk], Field(min_length=1, max_length=9), AfterValidator(_increasing)],
    "a list of one to nine increasing risks between 0 and 1, such as [0.05, 0.1, 0.2]",
)
_Predictor = Literal["age", "hba1c", "smoker", "sbp", "hdl", "tc", "hscrp", "parental_mi"]
_FILE = _optional(Annotated[str, AfterValidator(_existing)], "the path of a CSV file that exists")

# Book-wide names: the type that a value must have, and the same in words.
RULES: dict[str, tuple[Any, str]] = {
    "seed": _whole(0, 2**32 - 1),
    "n_whs": _whole(2_000, 2_000_000),
    "n_nhs": _whole(2_000, 1_000_000),
    "n_cts": _optional(*_whole(2_000, 1_000_000)),
    "horizon": _years(1, 10),
    "display_horizon": _years(1, 30),
    "real_horizon": _years(1, 7),
    "cuts": _CUTS,
    "death_cuts": _CUTS,
    "bootstrap": _whole(2, 100_000),
    "folds": _whole(2, 100),
    "predictor": (_Predictor, f"one of {', '.join(get_args(_Predictor))}"),
    "imputations": _whole(2, 200),
    "simulations": _whole(10, 100_000),
    "seer_rates": _FILE,
    "coefficients": _FILE,
}
# Any other name follows the type of its default.
_BY_TYPE: dict[type, tuple[Any, str]] = {
    bool: (bool, "true or false"),
    int: (int, "a whole number"),
    float: (Annotated[float, Field(allow_inf_nan=False)], "a number"),
    str: (str, "text"),
    list: (list, "a list, such as [1, 2]"),
    tuple: (list, "a list, such as [1, 2]"),
    dict: (dict, "a mapping, such as {a: 1}"),
}
_CODE_CELL = re.compile(
    r"^(?P<fence>`{3,}|~{3,})\{code-cell\}.*\n"
    r"(?P<options>---\n(?:.*\n)*?---\n|(?::.*\n)*)(?P<code>(?:.*\n)*?)(?P=fence)",
    re.MULTILINE,
)


def literal_assignments(code: str) -> Parameters | None:
    """The values that `code` assigns, or None unless it consists of `name = literal` lines alone."""
    values = {}
    try:
        for statement in ast.parse(code).body:
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=value):
                    values[name] = ast.literal_eval(value)
                case _:
                    return None
    except (SyntaxError, ValueError):
        return None
    return values


def assigned_names(code: str) -> set[str]:
    """The global names to which `code` gives a value."""
    try:
        symbols = symtable.symtable(python_in(code), "cell", "exec").get_symbols()
    except SyntaxError:
        return set()  # running the cell reports it, with its place
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned()}


def python_in(code: str) -> str:
    """A cell's code without IPython's magics and shell commands."""
    return re.sub(r"(?m)^[%!].*", "", code)


def code_cells(text: str) -> Iterator[re.Match[str]]:
    """The `options` and `code` of each of a chapter's code cells, found without the slow import of jupytext."""
    return _CODE_CELL.finditer(text)


def declared(text: str) -> Parameters:
    """The defaults in a chapter's `parameters` cell."""
    for cell in code_cells(text):
        if _is_tagged_parameters(cell):
            defaults = literal_assignments(cell["code"])
            if defaults is None:
                raise InputError(
                    "A parameters cell may hold only lines of the form `name = literal`. "
                    f"Move anything computed to a later cell:\n{cell['code']}"
                )
            return defaults
    return {}


def refuse_overridden(chapter: str, text: str, names: Collection[str]) -> None:
    """Refuse to set any of `names` if the chapter would go on with a value of its own for it.

    A chapter that has parameters may use any other name for its own ends, among other code. So may a solution.
    """
    defaults = declared(text)
    cells = list(code_cells(text))
    tagged = next(filter(_is_tagged_parameters, cells), None)
    for cell in cells if names else []:
        before = text[: cell.start()]
        if cell is tagged or before.count("{solution-start}") > before.count("{solution-end}"):
            continue
        for name in _constants(cell["code"]):
            if name not in names or (
                tagged and name not in defaults and not literal_assignments(cell["code"])
            ):
                continue
            if name in defaults:
                remedy = "Remove that assignment, or give the variable another name"
            elif tagged:
                remedy = "Move it to the first cell tagged `parameters`, or give the variable another name"
            else:
                remedy = "Give its parameters a cell of their own, with the line `:tags: [parameters]`"
            line = before.count("\n") + 1
            raise InputError(
                f"Setting {name} would not reach {chapter}, whose cell at line {line} gives it a fixed value. {remedy}."
            )


def _is_tagged_parameters(cell: re.Match[str]) -> bool:
    if "parameters" not in cell["options"]:
        return False
    try:
        options = yaml.safe_load(re.sub(r"(?m)^(---$|:)", "", cell["options"]))
    except yaml.YAMLError:
        return False  # running the chapter reports it
    return isinstance(options, dict) and "parameters" in (options.get("tags") or [])


def _constants(code: str) -> Iterator[str]:
    """The global names to which `code` gives a literal value, whatever else it does."""
    with suppress(SyntaxError):
        for statement in ast.parse(python_in(code)).body:
            if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
                with suppress(ValueError, TypeError):
                    ast.literal_eval(statement.value)
                    yield from sorted(assigned_names(ast.unparse(statement)))


def checked(values: Mapping[str, Any], defaults: Mapping[str, Any], guess: bool = True) -> Parameters:
    """Return `values` in their proper types, reading text as YAML where text is not what is wanted.

    A default of None says nothing of the type. Text given for it is read as YAML only if `guess` is true.

    Raises
    ------
    InputError
        If a name is not in `defaults`, or a value is impossible.
    """
    refuse_unknown(values, defaults)
    return {name: _checked(name, value, defaults[name], guess) for name, value in values.items()}


def spelt_out(values: Mapping[str, Any]) -> str:
    """Parameters as a message names them: "n_whs=3000 and horizon=1"."""
    return " and ".join(f"{name}={value!r}" for name, value in values.items())


def refuse_unknown(names: Iterable[str], known: Iterable[str]) -> None:
    """Refuse the first of `names` that is not `known`, suggesting the nearest that is."""
    known = sorted(known)
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known)
            raise InputError(
                f"There is no parameter {name!r}.{hint} The parameters are: {', '.join(known) or 'none'}."
            )


def _checked(name: str, value: Any, default: Any, guess: bool) -> Any:
    kind, allowed = RULES.get(name) or _BY_TYPE.get(type(default), (Any, "a number, text, or a list of them"))
    if value is None and default is None:
        return None
    try:
        is_text = kind is str or (kind is Any and not guess) or (kind is _FILE[0] and value != "null")
        parsed = yaml.safe_load(value) if isinstance(value, str) and not is_text else value
        if not isinstance(parsed, bool) or kind in (bool, Any):
            return ast.literal_eval(repr(TypeAdapter(kind).validate_python(parsed)))  # it goes into a cell
    except (ValueError, SyntaxError, OSError, yaml.YAMLError):
        pass
    raise InputError(f"The parameter {name} cannot be {value!r}. It must be {allowed}.")


def read_settings(file: Path | None, assignments: Iterable[str] = ()) -> Parameters:
    """Gather the values of a YAML `file` and of `NAME=VALUE` assignments, which take precedence."""
    values: Any = {}
    if file is not None:
        try:
            values = yaml.safe_load(file.read_bytes()) or {}
        except (ValueError, OSError, yaml.YAMLError) as error:
            raise InputError(f"Cannot read parameters from {file}: {error}") from None
        if not isinstance(values, dict):
            raise InputError(f"{file} must map names to values, one to a line, such as `seed: 7`.")
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment} has no value. Write NAME=VALUE, such as --set seed=7.")
        values[name.strip()] = value
    return values


def with_defaults(code: str, values: Mapping[str, Any]) -> str:
    """Rewrite the code of a parameters cell so that `values` are its defaults. Comments stay."""
    lines = code.encode("utf-8").splitlines(keepends=True)  # ast counts columns in bytes
    for statement in reversed(ast.parse(code).body):
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=old) if name in values:
                first, last = old.lineno - 1, (old.end_lineno or old.lineno) - 1
                before, after = lines[first][: old.col_offset], lines[last][old.end_col_offset :]
                lines[first : last + 1] = [before + repr(values[name]).encode("utf-8") + after]
    return b"".join(lines).decode("utf-8")
