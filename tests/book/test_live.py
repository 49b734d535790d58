"""A built notebook, run again from the top as Run All does."""

import copy
import os

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from riskbook.book.build import build
from riskbook.book.execution import run_chapter
from riskbook.book.kernel import private_kernel
from riskbook.book.publishing.editions import edition_of
from riskbook.book.publishing.plain import plain_notebook
from riskbook.book.roles import filled, split_at_values, with_roles, with_values
from riskbook.book.source import Book
from riskbook.resources import locate


def answer(seed, first_place=0):
    return float((np.random.default_rng(seed).random(1000) < 0.5) @ np.sqrt(np.arange(1000) + first_place))


@pytest.fixture(scope="module")
def readers(shared_book):
    build(shared_book, shared_book.root / "_build", only=["01-coins"])
    return nbformat.read(shared_book.root / "_build/notebooks/01-coins.ipynb", 4)


def run_all(notebook, folder, seed, attempts, own_code=""):
    """What each cell shows with another seed, by the cell's first tag. The attempt is made once for each value."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        cell.source = cell.source.replace("seed = 1", f"seed = {seed}")
        if "attempt" in cell.metadata.get("tags", []):
            cell.source = "\n".join(cell.source.replace("None", repr(value)) for value in attempts)
            cell.source = f"{own_code}\n{cell.source}"
    with private_kernel(1, {}) as manager:
        NotebookClient(notebook, kernel_manager_class=manager).execute(cwd=os.fspath(folder))
    return shown(notebook)


def shown(notebook):
    texts = {}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            text = output.get("text") or output.data.get("text/markdown") or output.data["text/plain"]
            texts.setdefault(next(iter(cell.metadata.get("tags", [])), ""), []).append(text)
    return texts


@pytest.mark.slow
def test_with_the_builds_seed_a_run_changes_no_text_and_slips_get_their_hints(readers, shared_book):
    after = run_all(readers, shared_book.root, 1, [answer(1), answer(1, first_place=1), -answer(1), 3])
    assert [[text.strip() for text in after[tag]] for tag in ("prose", "solution")] == [
        shown(readers)[tag] for tag in ("prose", "solution")
    ]
    right, slip, sign, other = "".join(after["attempt"]).splitlines()
    assert (right, other) == ("Right.", "Not yet: the answer is not 3.0000.")
    assert slip.endswith("Places count from 0.") and "sign" in sign


@pytest.mark.slow
def test_sentences_solutions_and_checks_follow_another_seed(readers, shared_book):
    after = run_all(readers, shared_book.root / "_build/notebooks", 7, [answer(7), answer(1), answer(7, 1)])
    assert f"= {(np.random.default_rng(7).random(1000) < 0.5).mean():.3f}." in after["prose"][0]
    working, right, old, slip = "".join(after["attempt"]).splitlines()
    assert "seed=7" in working and right == "Right."
    assert old.startswith("Not yet") and slip.endswith("Places count from 0.")

    assert f"Answer: {answer(7):.4f}" in after["solution"][0]
    holding = [text for texts in after.values() for text in texts if f"{answer(7):.4f}" in text]
    assert [(text[:9], text[-10:]) for text in holding] == [("<details>", "</details>")]


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 7])
def test_a_students_code_may_reuse_the_parameters_names(readers, shared_book, seed):
    own = "for seed in range(50): pass\ncuts.append(7)\ntosses = Path()\ndel loud"
    notebook = copy.deepcopy(readers)
    notebook.cells.append(nbformat.v4.new_code_cell("print(seed)", metadata={"tags": ["last"]}))
    after = run_all(notebook, shared_book.root, seed, [answer(seed), answer(49)], own)
    right, wrong = "".join(after["attempt"]).splitlines()[-2:]
    assert right == "Right."
    assert wrong.startswith("Not yet") and f"The answer is for seed={seed} and" in wrong
    assert f"Answer: {answer(seed):.4f}" in after["solution"][0]
    assert after["last"] == ["49\n"]


@pytest.mark.slow
def test_a_chapters_own_change_to_a_parameter_stays_in_its_sentences(book):
    with (book.root / "chapters/02-dice.md").open("a", encoding="utf-8") as file:
        file.write("\n```{code-cell}\nsides *= 2\n```\n\nTwo dice have {eval}`sides` sides.\n")
    build(book, book.root / "_build", only=["02-dice"])
    notebook = nbformat.read(book.root / "_build/notebooks/02-dice.ipynb", 4)
    assert run_all(notebook, book.root, 1, [])["prose"][-1].strip() == "Two dice have 12 sides."


@pytest.mark.slow
def test_away_from_its_source_a_check_says_that_the_parameters_have_changed(readers, tmp_path):
    (said,) = run_all(readers, tmp_path, 7, [answer(7)])["attempt"]
    assert said.startswith("Not checked: the parameters have changed to seed=7") and "only for seed=1" in said


@pytest.mark.slow
def test_a_slider_that_has_not_been_run_is_one_frame(readers):
    outputs = [output for cell in readers.cells for output in cell.get("outputs", [])]
    (html,) = [output.data["text/html"] for output in outputs if "text/html" in output.data]
    assert html.count("<img") == 1 and "<input" not in html and 'data-value="30"' in html


@pytest.mark.parametrize(
    ("before", "computed", "after"),
    [
        ("# Title\n\nPlain.", "One {eval}`a`.\n\nPlain.\n\nTwo {eval}``'`'``.", "End."),
        ("", "$$\nx\n\ny = {eval}`a`\n$$", "End."),
        ("Plain.", "Items:\n\n1. one\n\n2. {eval}`a`\n\n   more", ""),
    ],
)
def test_only_whole_paragraphs_with_values_become_code(before, computed, after):
    marked = filled("\n\n".join(filter(None, [before, computed, after])), iter(["x\n\ny", ""]), marked=True)
    parts = split_at_values(marked)
    assert (parts[0], with_roles(parts[1]), parts[2]) == (before, computed, after)
    assert with_values(parts[1]) == filled(computed, iter(["x\n\ny", ""]))


@pytest.mark.slow
def test_a_solution_shows_its_working_and_common_mistakes_but_not_the_graders_code(tmp_path):
    text = Book(locate()).chapter("11-measures-to-report")
    notebook = edition_of(run_chapter(text, {"bootstrap": 2}).notebook, "reader", "11")
    built = plain_notebook(notebook, {}, folded=True)
    for solutions in (shown(built)["solution"], run_all(built, tmp_path, 1, [None])["solution"]):
        assert "np.mean(weights * errors)" in solutions[0] and "is not a control" in solutions[0]
        assert not any("slips" in solution or "answer_key" in solution for solution in solutions)
