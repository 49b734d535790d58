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

from riskbook.book.faults import BuildError
from riskbook.book.kernel import cores, private_kernel
from riskbook.book.narrow_figure import NARROW_COPIES
from riskbook.book.parameters import checked, declared, refuse_overridden, spelt_out, with_defaults
from riskbook.book.roles import expressions_of, filled, prose_of
from riskbook.errors import InputError

_PROGRESS = re.compile(r"^.*: \d+ of \d+\n", re.MULTILINE)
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
    def answer_keys(self) -> dict[str, dict[str, Any]]:
        """All that `answer_key` published, by exercise."""
        return {key["exercise"]: key for cell in self.notebook.cells for key in messages(cell, "answer")}

    @property
    def answers(self) -> dict[str, Any]:
        """The answer to each exercise."""
        return {exercise: key["value"] for exercise, key in self.answer_keys.items()}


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
    for_book: bool = False,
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
    for_book : bool
        Whether to do what only the book needs: mark each value in the prose with its role, and draw each
        figure a second time, for phones.

    Raises
    ------
    InputError
        If a parameter is unknown or impossible, or the library refuses what the chapter gives it.
        In that case ``__cause__`` holds the library's own message, without the place.
    BuildError
        If a cell fails in any other way.
    """
    refuse_overridden(name, text, parameters or {})
    defaults = declared(text)
    values = checked(parameters or {}, defaults, guess=False)
    try:
        notebook = myst_to_notebook(text, add_source_map=True)
    except MystMetadataParsingError as error:
        raise BuildError(f"{name} cannot be read: {error}") from None
    cells = []
    lines = text.splitlines()
    for cell, line in zip(notebook.cells, notebook.metadata.source_map, strict=True):
        # Jupytext counts from the last cell's end.
        while cell.cell_type == "markdown" and not lines[line].strip():
            line += 1
        cell.metadata["line"] = line + (cell.cell_type == "markdown")
        if "parameters" in cell.metadata.get("tags", []):
            cell.source = with_defaults(cell.source, values)
        cells += [cell, *_probe(cell)]
    notebook.cells, notebook.metadata = cells, {"kernelspec": _KERNELSPEC}

    try:
        with private_kernel(threads or cores(), {NARROW_COPIES: "1" if for_book else ""}) as manager:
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
        changed = {key: value for key, value in values.items() if value != defaults[key]}
        # A kernel reports only the name of an error's class.
        if error.ename in ("Refusal", "InputError", "Unfittable") or (changed and error.ename == "Undefined"):
            message = f"{error.evalue} (In {name}, {place}.)"
            if changed and error.ename != "Refusal":
                usual = spelt_out({key: defaults[key] for key in changed})
                message = f"{name} cannot run with {spelt_out(changed)}, in place of {usual}. {message}"
            raise InputError(message) from InputError(error.evalue)
        traceback = Text.from_ansi("\n".join(error.traceback)).plain
        raise BuildError(f"{name} failed in {place}: {error.ename}: {error.evalue}\n\n{traceback}") from None
    except DeadKernelError:
        raise BuildError(f"{name} stopped because its kernel died. Is there enough memory?") from None
    for index, cell in enumerate(notebook.cells):  # papermill takes sys.exit(0) for success
        if cell.metadata.papermill.exception:
            raise BuildError(f"{name} stopped early in {_place(cells, index)} by SystemExit.")
    return Run(_tidied(notebook, for_book))


def _probe(cell: NotebookNode) -> list[NotebookNode]:
    """A temporary cell that evaluates the roles of `cell`, if it has any."""
    if not (roles := expressions_of(cell)):
        return []
    items = "".join(f"    '{{}}'.format(({role})),\n" for role in roles)
    code = f"__import__('importlib').import_module('riskbook.book.recording').publish(prose=[\n{items}])"
    return [new_code_cell(code, metadata={"tags": ["probe"], "line": cell.metadata.line})]


def _place(cells: list[NotebookNode], index: int) -> str:
    """Where in the chapter's text a cell of the running notebook comes from."""
    line = cells[index].metadata.line
    if "probe" in cells[index].metadata.get("tags", []):
        return f"an {{eval}} role at or after line {line}"
    code = [c for c in cells[:index] if c.cell_type == "code" and "probe" not in c.metadata.get("tags", [])]
    return f"code cell {len(code) + 1} (line {line})"


def _tidied(notebook: NotebookNode, marked: bool) -> NotebookNode:
    """The notebook with its roles filled in, and without the probes or papermill's timings."""
    cells: list[NotebookNode] = []
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        cell.metadata = {k: v for k, v in cell.metadata.items() if v and k != "papermill"}
        _collect_messages(cell)
        if "probe" in tags:
            values = iter(messages(cell, "prose")[0])
            for owner, key in prose_of(cells[-1]):
                owner[key] = filled(owner[key], values, marked)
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
