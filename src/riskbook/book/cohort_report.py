"""`--report`: run the chapter on a user's file, and keep its report as one page."""

import base64
import pickle
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from riskbook.book.recording import publish
from riskbook.errors import InputError
from riskbook.io.output import check_output, write_text
from riskbook.resources import locate

if TYPE_CHECKING:
    from riskbook.api.result import Result

CHAPTER = "13-your-cohort"
TITLES = {"compare": "Comparison of two risk models", "validate": "Validation of a risk model"}

# The report is the part of the chapter between these comments. What follows it is not run.
_BEGINS, _ENDS = "% The report begins here.\n", "% The report ends here.\n"
_FIRST_CELL = """```{code-cell} ipython3
:tags: [report-begins]
from riskbook.book.cohort_report import draw_vectors, hand_back
draw_vectors()
```
"""
_LAST_CELL = "```{code-cell} ipython3\nhand_back(result)\n```\n"


def write_report(
    out: Path, command: str, file: Path, reading: Mapping[str, Any], options: Mapping[str, Any]
) -> "Result":
    """Analyse `file` in the chapter's kernel, write the report to `out`, and return the result.

    The notebook is never saved, and no row leaves the kernel.

    Parameters
    ----------
    command : {"compare", "validate"}
    reading, options : mapping
        The keywords of `read_table`, and of the command's function. A model is given by its file.
    """
    check_output(out, file, *filter(None, [options.get("model")]))
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--report {out} must name an HTML file, such as report.html.")
    if file.exists() and not (file.is_file() or file.is_dir()):
        raise InputError(
            f"--report cannot read {file}, which is a pipe or a device. Save the data in a file."
        )
    from riskbook.book.execution import messages, run_chapter
    from riskbook.book.page import page

    lesson, _, rest = locate("chapters", f"{CHAPTER}.md").read_text(encoding="utf-8").partition(_BEGINS)
    text = lesson + _FIRST_CELL + rest.partition(_ENDS)[0] + _LAST_CELL
    parameters = {
        "cohort_file": str(file),
        "command": command,
        "reading": _given(reading),
        "options": _given(options),
    }
    with ThreadPoolExecutor(1) as meanwhile:
        meanwhile.submit(import_module, "riskbook.report.cohort.terminal")  # needed next, and slow to import
        try:
            cells = run_chapter(text, parameters, name=CHAPTER, log=sys.stderr).notebook.cells
        except InputError as error:
            raise (error.__cause__ or error) from None  # the library's words, without the cell's number

    first = next(i for i, cell in enumerate(cells) if "report-begins" in cell.metadata.get("tags", []))
    write_text(out, page(TITLES[command], cells[first:]))
    return pickle.loads(base64.b64decode(messages(cells[-1], "result")[0]))


def draw_vectors() -> None:
    """In the kernel: show figures as SVG, the same bytes on every run."""
    import matplotlib.pyplot as plt
    from matplotlib_inline.backend_inline import set_matplotlib_formats

    plt.close(plt.figure())  # starts the notebook's backend, which would otherwise reset the format
    plt.rcParams["svg.hashsalt"] = CHAPTER
    set_matplotlib_formats("svg", metadata={"Date": None, "Creator": None})


def hand_back(result: "Result") -> None:
    """In the kernel: send the command its result, with the curves' points in place of the people behind them."""
    points: Any = SimpleNamespace(**{name: getattr(result.curves, name) for name in result.curves.NAMES})
    publish(result=base64.b64encode(pickle.dumps(replace(result, curves=points))).decode("ascii"))


def _given(keywords: Mapping[str, Any]) -> dict[str, Any]:
    return {name: str(v) if isinstance(v, Path) else v for name, v in keywords.items() if v is not None}
