"""The cell magics by which a built notebook's text follows its run. The notebook's first code cell loads them.

``%%prose`` shows Markdown with its ``{eval}`` roles filled in. ``%%solution`` also runs the code cells inside
it, and folds everything away.
"""

from typing import Any

from IPython import get_ipython
from IPython.display import display
from IPython.utils.capture import capture_output

from riskbook.book.checking import remember_origin, starting_parameters
from riskbook.book.publishing.folding import folded, worked
from riskbook.book.publishing.myst import blocks
from riskbook.book.roles import expressions_in, filled


def follow_the_run(**origin: Any) -> None:
    """Load the magics, and tell the notebook's checks its `origin`: the chapter, and how it was built."""
    shell: Any = get_ipython()
    remember_origin(shell.user_ns, **origin)

    def computed(text: str) -> str:
        return filled(text, (format(shell.ev(f"({code})")) for code in expressions_in(text)))

    @starting_parameters()
    def prose(line: str, cell: str) -> None:
        display({"text/markdown": computed(cell)}, raw=True)

    @starting_parameters()
    def solution(line: str, cell: str) -> None:
        parts = []
        for block in blocks(cell):
            if block.name != "code-cell":
                parts.append(computed(block.source))
                continue
            with capture_output() as captured:
                error = shell.run_cell(block.body).error_in_exec
            if error:
                raise error
            outputs = [{"text/plain": captured.stdout}, *(output.data for output in captured.outputs)]
            parts.append(worked(block.body, outputs, "remove-input" not in block.options.get("tags", "")))
        display({"text/markdown": folded(parts)}, raw=True)

    for magic in (prose, solution):
        shell.register_magic_function(magic, "cell")
