"""One executed chapter, cut three ways: for a reader, a student or a teacher."""

import copy
import re
from collections.abc import Iterator

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from riskbook.book.execution import messages
from riskbook.book.faults import BuildError
from riskbook.book.publishing.myst import Block, blocks

SOLUTION, TEACHER, ATTEMPT = "solution", "teacher", "attempt"  # tags
_LEFT_OUT = {"reader": {TEACHER}, "student": {TEACHER, SOLUTION}, "teacher": set()}
_SECRET = re.compile(r"\{solution(-start|-end)?\}|class:.*\bteacher\b|\banswer_key\(")


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def edition_of(notebook: NotebookNode, edition: str, name: str) -> NotebookNode:
    """The cells of an executed chapter that belong in `edition`, with a cell for each attempt.

    Solutions, teacher's notes and attempts become cells of their own, tagged as such.
    """
    notebook = copy.deepcopy(notebook)
    cells = _with_attempts(list(_tagged(notebook.cells, name)))
    notebook.cells = [cell for cell in cells if not _LEFT_OUT[edition].intersection(tags(cell))]
    for cell in notebook.cells:
        if edition == "student" and (secret := _SECRET.search(cell.source)):
            raise BuildError(
                f"{name} would show students `{secret[0]}`. Keep solutions and teacher's notes outside "
                "other directives, and answer_key between {solution-start} and {solution-end}."
            )
        if edition == "teacher" and cell.source.lstrip("`:").startswith("{solution"):
            cell.source = re.sub(r"(?m)^:class: dropdown\n", "", cell.source)
    return notebook


def _tagged(cells: list[NotebookNode], name: str) -> Iterator[NotebookNode]:
    solving = None
    for cell in cells:
        if cell.cell_type != "markdown":
            if solving:
                cell.metadata["tags"] = [*tags(cell), SOLUTION]
            yield cell
            continue
        for block in blocks(cell.source):
            if block.name == "solution-start":
                solving = block.argument
            own = [SOLUTION] if solving or block.name == "solution" else []
            own += [TEACHER] if _is_for_teacher(block) else []
            line = cell.metadata.get("line", 1) + cell.source.count("\n", 0, cell.source.find(block.source))
            yield new_markdown_cell(
                block.source, metadata=cell.metadata | {"tags": tags(cell) + own, "line": line}
            )
            if block.name == "solution-end":
                solving = None
    if solving:
        raise BuildError(f"{name}: the solution to {solving} has no {{solution-end}}.")


def _is_for_teacher(block: Block) -> bool:
    return TEACHER in block.options.get("class", "").split()


def _with_attempts(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Put a cell for the student's attempt ahead of each solution that has an answer key."""
    result: list[NotebookNode] = []
    opening = 0
    for cell in cells:
        if cell.cell_type == "markdown" and cell.source.lstrip("`:").startswith("{solution-start}"):
            opening = len(result)
        for answer in messages(cell, "answer"):
            result.insert(
                opening, _attempt(answer["exercise"], answer["decimals"], answer["key"], answer["hints"])
            )
            opening += 1
        result.append(cell)
    return result


def _attempt(exercise: str, decimals: int, key: str, hints: dict[str, str]) -> NotebookNode:
    code = (
        "from riskbook.book.chapter import check\n\n"
        "my_answer = None  # work it out here, then run the cell\n\n"
        f'check("{exercise}", my_answer, {decimals}, key="{key}")'
    )
    return new_code_cell(code, metadata={"tags": [ATTEMPT], "hints": {exercise: hints}})
