"""Run one chapter under papermill, and fill its prose with the numbers that it computed."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TextIO

import papermill
from jupytext.myst import MystMetadataParsingError, myst_to_notebook
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from rich.text import Text

from riskbook.book.errors import BuildError
from riskbook.book.kernel import cores, private_kernel
from riskbook.book.parameters import checked, declared, with_defaults
from riskbook.errors import InputError

_EVAL = re.compile(r"\{eval\}(`+)(.+?)\1", re.DOTALL)
_PROGRESS = re.compile(r"^.*: \d+ of \d+\n", re.MULTILINE)
_REFUSALS = ("InputError", "Refusal", "Unfittable")  # a kernel reports only the name of an error's class
_KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}

logging.getLogger("papermill").addHandler(logging.NullHandler())  # failures are raised, not logged


@dataclass(frozen=True)
class Run:
    """An executed chapter. Its prose is still MyST, with every ``{eval}`` role replaced by its value."""

    notebook: NotebookNode

    @property
    def values(self) -> dict[str, Any]:
        """What the chapter passed to `record`."""
        records = (record for cell in self.notebook.cells for record in messages(cell, "record"))
        return {name: value for record in records for name, value in record.items()}

    @property
    def warnings(self) -> str:
        """What the chapter wrote to standard error. It is kept out of the outputs, as it may name files."""
        text = "".join(text for cell in self.notebook.cells for text in messages(cell, "stderr"))
        return _PROGRESS.sub("", text).strip()

    @property
    def answers(self) -> dict[str, Any]:
        """What the chapter passed to `answer_key`, by exercise."""
        answers = (answer for cell in self.notebook.cells for answer in messages(cell, "answer"))
        return {answer["exercise"]: answer["value"] for answer in answers}


def messages(cell: NotebookNode, kind: str) -> list[Any]:
    """What a cell of an executed chapter published under the name `kind`."""
    return [message[kind] for message in cell.metadata.get("riskbook", []) if kind in message]


def run_chapter(
    text: str,
    parameters: Mapping[str, Any] | None = None,
    *,
    name: str = "chapter",
    threads: int | None = None,
    log: TextIO | None = None,
) -> Run:
    """Execute a chapter in a fresh kernel, in the current folder. Safe to call from several threads.

    Parameters
    ----------
    text : str
        The chapter's MyST source, such as ``Book.find().chapter("04-nri-idi")``.
    parameters : mapping, optional
        Values to use in place of the defaults.
    name : str
        What to call the chapter in an error message.
    threads : int, optional
        The chapter's share of the cores, when others run beside it. By default, all of them.
    log : file, optional
        Receives the chapter's progress and warnings as they come.

    Raises
    ------
    InputError
        If a parameter is unknown or impossible, or the library refuses what the chapter gives it.
        In that case ``__cause__`` holds the library's own message, without the place.
    BuildError
        If a cell fails in any other way.
    """
    values = checked(parameters or {}, declared(text), guess=False)
    try:
        notebook = myst_to_notebook(text, add_source_map=True)
    except MystMetadataParsingError as error:
        raise BuildError(f"{name} cannot be read: {error}") from None
    cells = []
    for cell, line in zip(notebook.cells, notebook.metadata.source_map, strict=True):
        cell.metadata["line"] = line
        if "parameters" in cell.metadata.get("tags", []):
            cell.source = with_defaults(cell.source, values)
        cells += [cell, *_probe(cell)]
    notebook.cells, notebook.metadata = cells, {"kernelspec": _KERNELSPEC}

    try:
        with private_kernel(threads or cores()) as manager:
            notebook = papermill.execute_notebook(
                notebook,
                None,
                progress_bar=False,
                stderr_file=log,
                kernel_manager_class=manager,
                extra_arguments=["--HistoryManager.enabled=False", "--log-level=ERROR"],
                shutdown_kernel="immediate",
                record_timing=False,
            )
    except papermill.PapermillExecutionError as error:
        place = _place(cells, error.cell_index)
        if error.ename in _REFUSALS:
            raise InputError(f"{error.evalue} (In {name}, {place}.)") from InputError(error.evalue)
        traceback = Text.from_ansi("\n".join(error.traceback)).plain
        raise BuildError(f"{name} failed in {place}: {error.ename}: {error.evalue}\n\n{traceback}") from None
    except DeadKernelError:
        raise BuildError(f"{name} stopped because its kernel died. Is there enough memory?") from None
    for index, cell in enumerate(notebook.cells):  # papermill takes sys.exit(0) for success
        if cell.metadata.papermill.exception:
            raise BuildError(f"{name} stopped early in {_place(cells, index)} by SystemExit.")
    return Run(_tidied(notebook))


def prose_of(cell: NotebookNode) -> list[tuple[Any, str]]:
    """Where a cell may hold roles, as (owner, key): its text, or its figure's caption and alt text."""
    if cell.cell_type == "markdown":
        return [(cell, "source")]
    options = cell.metadata.get("mystnb", {})
    places = [(options.get("figure", {}), "caption"), (options.get("image", {}), "alt")]
    return [(owner, key) for owner, key in places if key in owner]


def roles_of(cell: NotebookNode) -> list[str]:
    """The expression in each of a cell's ``{eval}`` roles."""
    return [
        role[2].replace("\n", " ") for owner, key in prose_of(cell) for role in _EVAL.finditer(owner[key])
    ]


def _probe(cell: NotebookNode) -> list[NotebookNode]:
    """A temporary cell that evaluates the roles of `cell`, if it has any."""
    if not (roles := roles_of(cell)):
        return []
    items = "".join(f"    '{{}}'.format(({role})),\n" for role in roles)
    code = f"__import__('importlib').import_module('riskbook.book.recording').publish(prose=[\n{items}])"
    return [new_code_cell(code, metadata={"tags": ["probe"], "line": cell.metadata.line})]


def _place(cells: list[NotebookNode], index: int) -> str:
    """Where in the chapter's text a cell of the running notebook comes from."""
    line = cells[index].metadata.line
    if "probe" in cells[index].metadata.get("tags", []):
        return f"an {{eval}} role after line {line}"
    code = [c for c in cells[:index] if c.cell_type == "code" and "probe" not in c.metadata.get("tags", [])]
    return f"code cell {len(code) + 1} (line {line})"


def _tidied(notebook: NotebookNode) -> NotebookNode:
    """The notebook with its roles filled in, and without the probes or papermill's timings."""
    cells: list[NotebookNode] = []
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        cell.metadata = {k: v for k, v in cell.metadata.items() if v and k not in ("papermill", "line")}
        _collect_messages(cell)
        if "probe" in tags:
            _fill(cells[-1], messages(cell, "prose")[0])
        else:
            cells.append(cell)
    notebook.cells = cells
    del notebook.metadata["papermill"]
    return notebook


def _collect_messages(cell: NotebookNode) -> None:
    """Move what the cell published for the build, or wrote to standard error, from its outputs to its metadata."""
    for output in list(cell.get("outputs", [])):
        if output.get("name") == "stderr":
            cell.metadata.setdefault("riskbook", []).append({"stderr": output.text})
            cell.outputs.remove(output)
        elif message := output.get("metadata", {}).pop("riskbook", None):
            cell.metadata.setdefault("riskbook", []).append(message)
            if not output.data["text/plain"]:
                cell.outputs.remove(output)


def _fill(cell: NotebookNode, values: list[str]) -> None:
    remaining = iter(values)
    for owner, key in prose_of(cell):
        owner[key] = _EVAL.sub(lambda _: next(remaining), owner[key])
