"""A chapter as an ordinary notebook: the Markdown that any Jupyter shows, with text that follows its run."""

import posixpath
import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from bs4 import BeautifulSoup
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from riskbook.book.parameters import assigned_names
from riskbook.book.publishing import folding
from riskbook.book.publishing.editions import SOLUTION, tags
from riskbook.book.publishing.myst import Block, blocks
from riskbook.book.roles import split_at_values, with_roles, with_values

_INLINE = re.compile(
    r"\{(?P<role>[\w:]+)\}(?P<ticks>`+)(?P<content>.+?)(?P=ticks)"
    r"|(?P<code>`+).+?(?P=code)"
    r"|\$\$(?P<maths>.+?)\$\$(?:[ \t]*\((?P<label>[^)\s]+)\)(?=[ \t]*$))?"
    r"|\$[^$]+\$"
    r"|(?<!!)\[(?P<text>[^\]]*)\]\((?!\w+:)(?P<link>[^)\s]+)\)"
    r"|(?P<unseen>^(?:\([\w:.-]+\)=|%[^\n]*)$\n?)",
    re.DOTALL | re.MULTILINE,
)
_TITLED = re.compile(r"(?:(?P<title>.*?)\s*<)?(?P<target>[^<>]*)>?", re.DOTALL)
_HIDDEN_CODE: dict[str, Any] = {"jupyter": {"source_hidden": True}}
_SOLUTION_HEADING = "**Solution**"
_WITH_TITLE = {"admonition", "dropdown", "margin", "sidebar", "topic", "table", "card", "tab-item"}


def plain_notebook(notebook: NotebookNode, targets: Mapping[str, str], folded: bool) -> NotebookNode:
    """Convert an edition of a chapter whose citations are already written out.

    Parameters
    ----------
    notebook : NotebookNode
    targets : mapping
        What the rendered book calls each label, and each page by its path from the root.
    folded : bool
        Whether solutions start out hidden.
    """
    markdown, cells = _Markdown(targets), []
    for hidden, group in groupby(notebook.cells, lambda cell: folded and SOLUTION in tags(cell)):
        if hidden:
            cells.append(_solution_cell(group, markdown))
            continue
        for cell in group:
            cells += [_code_cell(cell)] if cell.cell_type == "code" else []
            before, computed, after = split_at_values(markdown.text_of(cell))
            cells += [new_markdown_cell(before)] if before else []
            cells += [_live_cell("prose", with_roles(computed), with_values(computed))] if computed else []
            cells += [new_markdown_cell(after)] if after else []
    metadata = dict(notebook.metadata)
    origin = metadata.pop("origin", {})
    code = [number for number, cell in enumerate(cells) if cell.cell_type == "code"]
    if code:  # after the parameters, which readers and papermill look for first
        hints = {
            label: hints for cell in notebook.cells for label, hints in cell.metadata.get("hints", {}).items()
        }
        origin = origin | {"hints": hints, "reassigned": _reassigned(notebook, origin.get("parameters", {}))}
        cells.insert(code[0] + ("parameters" in tags(cells[code[0]])), _first_cell(origin))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    executed = [cell for cell in cells if cell.get("execution_count")]
    for count, cell in enumerate(executed, start=1):
        for numbered in (cell, *(output for output in cell.outputs if "execution_count" in output)):
            numbered.execution_count = count
    return new_notebook(cells=cells, metadata=metadata)


def _reassigned(notebook: NotebookNode, parameters: Iterable[str]) -> list[str]:
    """The parameters to which the chapter's own code, outside its solutions, gives a new value."""
    code = [c for c in notebook.cells if c.cell_type == "code" and not {"parameters", SOLUTION} & {*tags(c)}]
    return sorted({name for cell in code for name in assigned_names(cell.source)}.intersection(parameters))


def _first_cell(origin: Mapping[str, Any]) -> NotebookNode:
    arguments = "".join(f"    {name}={value!r},\n" for name, value in origin.items())
    code = (
        "# Run this cell, and the text and the checks below follow your parameters.\n"
        f"from riskbook.book.live import follow_the_run\n\nfollow_the_run(\n{arguments})"
    )
    return new_code_cell(code, metadata=_HIDDEN_CODE, execution_count=1)


def _code_cell(cell: NotebookNode) -> NotebookNode:
    hidden = {"hide-input", "remove-input", "hide-cell", "remove-cell"}.intersection(tags(cell))
    metadata = {"tags": tags(cell)} | (_HIDDEN_CODE if hidden else {})
    outputs = [_still(output) for output in cell.outputs]
    return new_code_cell(
        cell.source, metadata=metadata, outputs=outputs, execution_count=cell.execution_count
    )


def _live_cell(magic: str, source: str, shown: str) -> NotebookNode:
    """A cell that looks like text, and writes it anew when it is run. See `riskbook.book.live`."""
    output = new_output("display_data", {"text/markdown": shown})
    metadata = {"tags": [magic]} | _HIDDEN_CODE
    return new_code_cell(f"%%{magic}\n{source}", metadata=metadata, outputs=[output], execution_count=1)


def _solution_cell(cells: Iterable[NotebookNode], markdown: "_Markdown") -> NotebookNode:
    source, shown = [], []
    for cell in cells:
        if cell.cell_type == "code":
            show_code = "remove-input" not in tags(cell)
            options = "" if show_code else ":tags: [remove-input]\n"
            source.append(f"```{{code-cell}}\n{options}{cell.source}\n```")
            outputs = [_still(output).get("data") or {"text/plain": output.text} for output in cell.outputs]
            shown.append(folding.worked(cell.source, outputs, show_code))
        if text := markdown.text_of(cell).removeprefix(_SOLUTION_HEADING).strip():
            source.append(with_roles(text))
            shown.append(with_values(text))
    return _live_cell(SOLUTION, "\n\n".join(source), folding.folded(shown))


def _still(output: NotebookNode) -> NotebookNode:
    """A slider as its starting frame alone, since Jupyter runs no script in an output that it did not compute."""
    if '<figure class="slider">' not in (html := output.get("data", {}).get("text/html", "")):
        return output
    slider = BeautifulSoup(html, "html.parser")
    for unused in slider.select(".slider-frame[hidden], source"):
        unused.decompose()
    for handle in slider.select("input"):
        handle.replace_with("(run this cell for a slider):")
    return NotebookNode(output, data=NotebookNode(output.data | {"text/html": str(slider)}))


@dataclass(frozen=True)
class _Markdown:
    targets: Mapping[str, str]

    def text_of(self, cell: NotebookNode) -> str:
        """A Markdown cell's text, or the caption of a code cell's figure."""
        if cell.cell_type == "code":
            return self.caption(cell.metadata.get("mystnb", {}).get("figure", {}))
        return self.convert(cell.source)

    def convert(self, text: str) -> str:
        return "\n\n".join(filter(None, map(self._block, blocks(text)))).strip("\n")

    def caption(self, figure: Mapping[str, str]) -> str:
        name = self.targets.get(figure.get("name", ""))
        return (f"**{name}** " if name else "") + self._inline(figure.get("caption", ""))

    def _block(self, block: Block) -> str:
        title, label = self._inline(block.argument), block.options.get("label", "")
        match block.name:
            case "":
                return self._inline(block.source)
            case "math":
                return self._equation(f"\n{block.argument}{block.body}\n", label)
            case "code" | "code-block":
                return f"```{block.argument}\n{block.body}\n```"
            case "image" | "figure":
                caption = self.caption({"caption": block.body, **block.options})
                return f"![{block.options.get('alt', '')}]({block.argument})\n\n{caption}"
            case "list-table":
                return self._inline(_pipe_table(block))
            case "exercise" | "exercise-start":
                heading = ": ".join(filter(None, [self.targets.get(label, "Exercise"), title]))
                return f"### {heading}\n\n{self.convert(block.body)}"
            case "solution" | "solution-start":
                return f"{_SOLUTION_HEADING}\n\n{self.convert(block.body)}"
            case "exercise-end" | "solution-end" | "index":
                return ""
        if block.name in _WITH_TITLE:
            heading, body = title, block.body
        else:
            heading = block.name.capitalize().replace("Seealso", "See also")
            body = f"{block.argument}\n{block.body}"
        text = (f"**{heading}**\n\n" if heading else "") + self.convert(body)
        return textwrap.indent(text, "> ", lambda _: True)

    def _inline(self, text: str) -> str:
        return _INLINE.sub(self._replace, text)

    def _replace(self, found: re.Match[str]) -> str:
        if found["role"]:
            return self._role(found["role"], found["content"])
        if found["maths"]:
            return self._equation(found["maths"], found["label"])
        if found["link"]:  # the book's other pages do not travel with a notebook
            return self._inline(found["text"]) or f"*{self._name(found['link'])}*"
        return "" if found["unseen"] else found[0]

    def _role(self, role: str, content: str) -> str:
        if role == "math":
            return f"${content}$"
        if role in ("sub", "sup", "kbd"):
            return f"<{role}>{content}</{role}>"
        parts = _TITLED.fullmatch(content)
        title, target = (parts["title"], parts["target"]) if parts else (content, content)
        match role:
            case "eq":
                return f"({self._name(target)})"
            case "numref":
                number = self._name(target).rpartition(" ")[2]
                return re.sub(r"%s|\{number\}", number, title) if title else self._name(target)
            case "ref" | "doc":
                return title or f"*{self._name(target)}*"
            case "term" | "abbr":
                return title or target
        return f"`{title or target.lstrip('~')}`"

    def _name(self, target: str) -> str:
        page = posixpath.normpath(posixpath.join("/chapters", target.partition("#")[0].removesuffix(".md")))
        return self.targets.get(target.lstrip("#")) or self.targets.get(page, target)

    def _equation(self, maths: str, label: str | None) -> str:
        tag = rf" \tag{{{self.targets[label]}}} " if label and label in self.targets else ""
        return f"$${maths.rstrip() if tag else maths}{tag}$$"


def _pipe_table(block: Block) -> str:
    rows = [re.split(r"(?m)^\s*- ", row)[1:] for row in re.split(r"(?m)^\* ", block.body)[1:]]
    lines = [" | ".join(" ".join(cell.split()) for cell in row) for row in rows]
    lines.insert(1, " | ".join(["---"] * len(rows[0])))
    return (f"**{block.argument}**\n\n" if block.argument else "") + "\n".join(
        f"| {line} |" for line in lines
    )
