"""Messages name an option as the caller would write it, and notes are data."""

import ast
import pickle
import shlex

import pytest

import riskbook
from riskbook.errors import InputError, command_line, option

TEXTS = [
    "age >= 50",
    "",
    "True",
    "sex == 'F'",
    'sex == "F"',
    """site in ["St John's", 'B']""",
    "grade in {1, 2}",
    "`body mass` > 0",
    "cost$ > 0",
    "a\\b",
    "--horizon 5",
]


@pytest.mark.parametrize("text", TEXTS)
def test_python_and_the_shell_both_read_a_users_text_back(text):
    keyword, _, value = f'{option.where:"{text}"}'.partition("=")
    assert (keyword, ast.literal_eval(value)) == ("where", text)
    with command_line():
        assert shlex.split(f'{option.where:"{text}"}') == ["--where", text]


def test_the_shell_is_given_nothing_to_expand():
    with command_line():
        assert f'{option.where:"`body mass` > 0"}' == "--where '`body mass` > 0'"


@pytest.mark.parametrize(
    ("template", "in_python", "in_a_command"),
    [
        ("{option.censor_at}", "censor_at=", "--censor-at"),
        ("{option.horizon:2.5}", "horizon=2.5", "--horizon 2.5"),
        ("{option.slope:True}", "slope=True", "--slope"),
        ("{option.allow:case-mix}", 'allow="case-mix"', "--allow case-mix"),
        ("{option.where:age > 50}", 'where="age > 50"', '--where "age > 50"'),
    ],
)
def test_numbers_flags_and_words(template, in_python, in_a_command):
    assert template.format(option=option) == in_python
    with command_line():
        assert template.format(option=option) == in_a_command


def test_a_message_is_not_rewritten_but_cannot_steer_a_terminal():
    error = InputError("No column '--time'\x1b[2J.\nTry another.")
    assert str(error) == str(pickle.loads(pickle.dumps(error))) == "No column '--time'\\x1b[2J.\nTry another."


def test_a_shared_model_drops_a_note_for_the_level_that_it_names_and_not_for_its_wording():
    gbsg = riskbook.load_example("gbsg").assign(site="usual")
    gbsg.loc[gbsg.index[gbsg["status"] == 1][:3], "site"] = "others"  # a word in the note on any condition

    def shared_notes(where):
        model = riskbook.fit(gbsg, "age", time="rfstime", event="status", strata="site", where=where)
        assert pickle.loads(pickle.dumps(model)).notes == model.notes
        return " ".join(model.shareable.notes)

    assert "age > 0" in shared_notes("age > 0")
    assert "condition" not in shared_notes("age > 30 or site == 'others'")
