import json
import re

import pytest
from jupytext import writes
from jupytext.myst import myst_to_notebook

from riskbook.book.execution import run_chapter
from riskbook.book.faults import BuildError
from riskbook.book.parameters import declared
from riskbook.book.publishing.citing import cite_in_chapter
from riskbook.book.publishing.editions import edition_of, tags
from riskbook.book.publishing.plain import plain_notebook
from riskbook.book.source import Book
from riskbook.report.references import read_bibliography
from riskbook.resources import locate

BOOK = Book(locate())
WITH_EXERCISES = [name for name in BOOK.chapters if "{exercise" in BOOK.chapter(name)]
SMALL = {"n_whs": 5000, "n_nhs": 8000, "n_cts": 5000, "imputations": 2, "bootstrap": 10, "simulations": 50}


def sentences(notebook):
    outputs = [output for cell in notebook.cells if "prose" in tags(cell) for output in cell.outputs]
    return [output.data["text/markdown"].split() for output in outputs]


@pytest.mark.parametrize(
    ("edition", "solutions", "notes", "folded"),
    [("reader", True, False, True), ("student", False, False, False), ("teacher", True, True, False)],
)
def test_what_each_edition_holds(coins, edition, solutions, notes, folded):
    text = json.dumps(edition_of(myst_to_notebook(coins), edition, "coins"))
    assert ("marmalade" in text, "porridge" in text, "dropdown" in text) == (solutions, notes, folded)
    assert "Is the coin fair?" in text


@pytest.mark.parametrize(
    "text",
    [
        "````{exercise}\nWhy?\n```{solution} ex\nBecause.\n```\n````",
        "```{solution-start} ex\n```\nBecause.",
        "```{code-cell}\nanswer_key('ex', 1)\n```",
    ],
    ids=["nested", "unclosed", "outside"],
)
def test_a_solution_that_cannot_be_cut_out_stops_the_student_edition(text):
    with pytest.raises(BuildError, match="mine"):
        edition_of(myst_to_notebook(text), "student", "mine")


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_EXERCISES)
def test_student_notebooks_run_and_accept_the_teachers_answers_under_two_seeds(name, capsys):
    text = BOOK.chapter(name)
    solution = re.compile(r"\{solution-start\}.*?\{solution-end\}", re.DOTALL)
    outside = solution.sub("", text)
    secrets = {line for part in solution.findall(text) for line in part.splitlines() if line not in outside}
    assert secrets

    for seed in (11, 12):
        values = {key: value for key, value in (SMALL | {"seed": seed}).items() if key in declared(text)}
        teacher = run_chapter(text, values, name=name, for_book=seed == 12)
        student = edition_of(teacher.notebook, "student", name)
        cite_in_chapter(student, read_bibliography(BOOK.root.glob("book/*.bib")), name)
        student = plain_notebook(student, {}, folded=False)

        assert not secrets & {line for cell in student.cells for line in cell.source.splitlines()}
        prose = "\n".join(
            cell.source for cell in student.cells if cell.cell_type == "markdown" or "prose" in tags(cell)
        )
        assert not re.findall(r"\{(?!eval)[\w:]+\}`|(?:```|:::)\{\w+", prose)

        attempts = [cell.source for cell in student.cells if "attempt" in tags(cell)]
        assert attempts
        for attempt, answer in zip(attempts, teacher.answers.values(), strict=True):
            for given, verdict in ((answer, "Right."), (-98765.4, "Not yet")):
                exec(attempt.replace("None", repr(given)), {})
                assert capsys.readouterr().out.startswith(verdict)

    rerun = run_chapter(writes(student, "md:myst"), name=f"The student's {name}")
    assert rerun.values.items() <= teacher.values.items()
    assert sentences(rerun.notebook) == sentences(student)
