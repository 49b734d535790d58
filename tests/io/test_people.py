"""Nobody is lost according to their outcome, and nobody counts twice."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import riskbook
from riskbook import InputError

CAUSES = {"event": "cause", "event_code": 1, "competing_code": 2}


@pytest.mark.parametrize("blank", [np.nan, "", " "])
def test_a_cause_that_is_blank_for_the_living(people, judged, blank):
    df = people.assign(cause=people["cause"].astype(object).mask(people["cause"] == 0, blank))
    with pytest.raises(InputError, match=r"'cause' is blank .* censor_code=\"blank\""):
        judged(df, **CAUSES)
    assert judged(df, **CAUSES, censor_code="blank") == judged(people, **CAUSES)
    assert judged(df, **CAUSES, missing="cause=blank")[0] == (people["cause"] > 0).sum()


def test_blank_survivors_beside_a_few_who_are_coded_as_censored(people, judged):
    df = people.assign(event=people["event"].mask((people["event"] == 0) & (people.index > 20)))
    with pytest.raises(InputError, match="'event' is blank"):
        judged(df)
    assert judged(df, censor_code="0,blank") == judged(people)


def test_a_tick_or_a_blank_as_a_binary_outcome(people):
    df = people.assign(event=people["event"].map({1: "x"}))
    with pytest.raises(InputError, match="'event' is blank"):
        riskbook.fit(df, "x", event="event", event_code="x")
    model = riskbook.fit(df, "x", event="event", event_code="x", censor_code="blank")
    assert model.coef.equals(riskbook.fit(people, "x", event="event").coef)


def test_a_declared_code_stays_missing_when_blanks_are_censoring(people, judged):
    df = people.assign(event=people["event"].replace(0, np.nan).mask(people.index < 7, 9))
    assert judged(df, censor_code="blank", missing={"event": 9}) == judged(people[7:])


@pytest.mark.parametrize(("name", "lost"), [("time", 0), ("time", 1), ("risk", 0), ("risk", 1)])
def test_gaps_that_follow_the_outcome(people, judged, name, lost):
    gap = (people["event"] == lost) & (people.index % 10 > 0)
    df = people.assign(**{name: people[name].mask(gap)})
    with pytest.raises(InputError, match=rf"'{name}' is missing for .* missing=\"{name}=blank\""):
        judged(df)
    assert judged(df, missing={name: "blank"}) == judged(people[~gap])


def test_a_stratum_that_only_the_dead_have(people, cox):
    with pytest.raises(InputError, match="'g' is missing for 0 of"):
        cox(people.assign(g=people["g"].where(people["event"] == 1)), strata="g")


def test_a_date_of_death_as_the_end_of_follow_up(people, judged):
    died = (pd.Timestamp("2010-01-01") + pd.to_timedelta((365 * people["time"]).round(), "D")).where(
        people["event"] == 1
    )
    with pytest.raises(InputError, match=r"'died' is missing for 0 of .* last contact"):
        judged(people.assign(seen="2010-01-01", died=died), time=None, start="seen", end="died")


def test_a_marker_that_only_cases_have_is_not_imputed(people, cox):
    with pytest.raises(InputError, match=r"'x' is missing for 0 of .* Leave the column out"):
        cox(people.assign(x=people["x"].where(people["event"] == 1)), impute=5)


def test_a_marker_measured_in_a_weighted_sample_of_controls(people, cox):
    sampled = (people["event"] == 1) | (people.index % 5 == 0)
    df = people.assign(x=people["x"].where(sampled), w=np.where(people["event"], 1, 5))
    with pytest.raises(InputError, match="weights="):
        cox(df)
    assert cox(df, weights="w").n == sampled.sum()


@pytest.mark.parametrize("seed", range(10))
def test_random_gaps_and_repeated_sites_are_ordinary(people, judged, seed):
    df = people.mask(np.random.default_rng(seed).random(people.shape) < 0.08)
    df = df.assign(
        site_id=people.index % 4,
        family_id=people.index // 2,
        id=people.index[::-1],
        covid=0,
        patient=people.index % 2,
    )
    assert judged(df)[0] == len(df.dropna(subset=["time", "event", "risk"]))


@pytest.mark.parametrize("name", ["USUBJID", "id", "Patient ID", "record_id", "SEQN", "pat_no"])
def test_a_person_with_a_row_for_each_endpoint(people, judged, name):
    one = people.assign(**{name: "P" + people.index.astype(str)}, PARAMCD="OS")
    both = pd.concat([one.assign(PARAMCD="PFS", time=one["time"] / 2), one], ignore_index=True)
    with pytest.raises(InputError, match=rf"'{name}' repeats an ID.*where=.*row 300"):
        judged(both)
    assert judged(both, where='PARAMCD == "OS"') == judged(people)
    assert judged(both, id="none")[0] == 600


def test_a_merge_that_doubles_one_person_or_an_index_that_does(people, judged):
    df = people.assign(pid=people.index).merge(pd.DataFrame({"pid": [*people.index, 7]}))
    for table in (df, df.set_index("pid"), df.assign(id=df.index)):
        with pytest.raises(InputError, match="'pid' repeats an ID"):
            judged(table)


def test_ids_that_are_blank_or_numbered_within_a_site_are_ordinary(people, judged):
    assert judged(people.assign(USUBJID=people.index, SUBJID=people.index % 100)) == judged(people)
    assert judged(people.assign(id=[*map(str, range(290)), *[""] * 5, *[None] * 5])) == judged(people)


@pytest.mark.parametrize("name", [".imp", "_Imputation_", "_mi_m"])
def test_stacked_imputations_that_were_not_declared(people, cox, name):
    stacked = pd.concat([people.assign(**{name: number}) for number in (1, 2)])
    with pytest.raises(InputError, match="imputation="):
        cox(stacked)
    assert cox(stacked, imputation=name).n == 300


def test_labels_that_say_that_one_means_alive(tmp_path, people, judged):
    flipped = people.assign(event=1 - people["event"])
    pyreadstat.write_dta(
        flipped, tmp_path / "a.dta", variable_value_labels={"event": {0: "Dead", 1: "Alive"}}
    )
    for table in (
        riskbook.read_table(tmp_path / "a.dta"),
        flipped.replace({"event": {0: "0:Dead", 1: "1:Alive"}}),
    ):
        with pytest.raises(InputError, match=r"label suggests.*event_code=0"):
            judged(table)
        assert judged(table, event_code="dead") == judged(table, event_code=0) == judged(people)


def test_several_competing_causes(people, judged):
    names = np.where(people.index % 2, "Trachea, bronchus and lung", "Other")
    df = people.assign(cause=np.choose(people["cause"], ["Alive", "Breast", names]))
    named = {"event": "cause", "event_code": "Breast", "censor_code": "Alive"}
    assert judged(df, **named, competing_code="other") == judged(people, **CAUSES)
    assert judged(df, **named, competing_code=["Trachea, bronchus and lung", "Other"]) == judged(
        people, **CAUSES
    )


def test_other_never_makes_the_living_compete(people, judged):
    with pytest.raises(InputError, match="name censoring with censor_code="):
        judged(people, event="cause", event_code=1, competing_code="other")
    assert judged(people, event="cause", censor_code=0, competing_code="other") == judged(people, **CAUSES)
    worded = people.assign(cause=people["cause"].map({0: "alive", 1: "breast", 2: "other"}))
    assert judged(worded, event="cause", event_code="breast", competing_code="other") == judged(
        people, **CAUSES
    )
