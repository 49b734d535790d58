import runpy
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_notebook

reading_faults = runpy.run_path(str(Path(__file__).parents[2] / "scripts/lint_chapters.py"))["reading_faults"]


def faults(hidden, visible):
    cells = [new_code_cell(hidden, metadata={"tags": ["hide-input"]}), new_code_cell(visible)]
    return list(reading_faults(new_notebook(cells=cells)))


@pytest.mark.parametrize(
    ("hidden", "visible", "fault"),
    [
        ("tau = 5", "print(tau)", "uses tau"),
        ("def risk(): pass", "def f():\n    return risk()", "uses risk"),
        ("", "answer_key('ex', 1)", "calls answer_key"),
        ("", f"x = '{'a' * 83}'", "over 88"),
    ],
)
def test_what_would_stop_a_reader_is_found(hidden, visible, fault):
    (found,) = faults(hidden, visible)
    assert fault in found


@pytest.mark.parametrize(
    ("hidden", "visible"),
    [("import numpy as np", "np.log(2)"), ("x = 1", "def f(x):\n    return x"), ("x = 1", "x = 2\nprint(x)")],
)
def test_imports_arguments_and_names_defined_again_are_fine(hidden, visible):
    assert faults(hidden, visible) == []
