import pytest

from riskbook import InputError, load_example


@pytest.mark.parametrize(
    ("name", "people", "event", "events"),
    [("flchain", 7874, "death", 2169), ("rotterdam", 2982, "recur", 1518), ("gbsg", 686, "status", 299)],
)
def test_cohorts_have_their_documented_size(name, people, event, events):
    cohort = load_example(name)
    assert (len(cohort), cohort[event].sum()) == (people, events)


def test_unknown_name_lists_the_known():
    with pytest.raises(InputError, match="flchain, rotterdam, gbsg"):
        load_example("README")
