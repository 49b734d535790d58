"""One simulator whose truth is known, with a switch for each design that riskbook allows for."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special

import riskbook

HORIZON, LANDMARK, BASELINE, DEATHS = 5, 1.5, 0.05, 0.02
SCORE = "0.6*x + 0.5*z + 0.4*high"
NOISE = ["n0", "n1", "n2"]

# What each switch adds to a call. Its effect on the people is in `Study`.
KEYWORDS = {
    "competing": {"competing_code": 2},
    "weights": {"weights": "weight"},
    "strata": {"strata": "high"},
    "entry": {"entry": "entry"},
    "landmark": {"landmark": LANDMARK},
    "censor_at": {"censor_at": 6},
    "impute": {"impute": 3},
    "imputation": {"imputation": "imputation"},
    "cluster": {"cluster": "person"},
    "sampling strata": {"sampling_strata": "sampled_in"},
    "by": {"by": "group"},
    "within": {"within": "half"},
    "folds": {"folds": "fold"},
    "where": {"where": "x > -1"},
    "breslow": {"ties": "breslow"},
    "days": {"time_unit": "days"},
    "named drop-out": {"censoring": "I(0.6*x + 0.5*z + 0.4*high)"},
}


@dataclass(frozen=True)
class Study:
    """A population in which the hazard is `BASELINE * exp(SCORE)`, and the cohort that a design observes of it."""

    switches: frozenset[str]
    folder: Path
    n: int
    seed: int = 1
    signal: float = 1.0  # 0 leaves only x with an effect

    def has(self, *names):
        return not self.switches.isdisjoint(names)

    @property
    def unit(self):
        return 365.25 if self.has("days") else 1

    @property
    def options(self):
        options = {"event": "event"}
        if not self.has("binary"):
            options["time"] = "time"
        if not self.has("binary", "person-years"):
            options["horizon"] = HORIZON
        for name in sorted(self.switches):
            options |= KEYWORDS.get(name, {})
        times = {
            name: options[name] * self.unit for name in {"horizon", "landmark", "censor_at"} & set(options)
        }
        return options | times

    @cached_property
    def everyone(self):
        """The population, with each person's true risk and what befalls them when nobody is censored."""
        rng, n = np.random.default_rng(self.seed), self.n
        df = pd.DataFrame(rng.normal(size=(n, 5)), columns=["x", "z", *NOISE])
        df = df.assign(
            person=np.arange(n), high=rng.integers(2, size=n), half=rng.integers(2, size=n), age=50
        )
        df = df.assign(group=1 * (df.x + rng.normal(size=n) > 0), fold=df.person % 4)
        df["score"] = 0.6 * df.x + self.signal * (0.5 * df.z + 0.4 * df.high)
        hazard, deaths = BASELINE * np.exp(df.score), DEATHS * self.has("competing")
        failure, death = rng.exponential(1 / hazard), rng.exponential(1, n) / (deaths or 1e-9)
        df["time"], df["event"] = np.minimum(failure, death), np.where(failure < death, 1, 2)
        span = HORIZON - LANDMARK * self.has("landmark")
        df["p"] = hazard / (hazard + deaths) * -np.expm1(-(hazard + deaths) * span)
        df["case"] = (df.event == 1) & (df.time <= HORIZON)
        if self.has("binary"):
            df["p"] = special.expit(df.score - 1.2)
            df["event"] = 1 * (rng.random(n) < df.p)
            df["case"] = df.event == 1
        df["entry"] = (4.5 * rng.random(n) - 0.75).clip(0) * self.has("entry")
        return df.assign(last_contact=np.minimum(df.entry + self._stay(df.score, rng), 8))

    def _stay(self, score, rng):
        """How long each person would be followed from their entry, were there no event."""
        stay = np.full(len(score), np.inf)
        if self.has("constant drop-out"):
            stay = np.minimum(stay, rng.exponential(12, len(score)))
        if self.has("drop-out by risk", "named drop-out"):
            stay = np.minimum(stay, rng.exponential(18 * np.exp(-score / 0.8)))
        if self.has("drop-out by date"):  # the study ends on one day, and later recruits are sicker
            stay = np.minimum(stay, 1.5 + 9 * special.ndtr(0.85 * rng.normal(size=len(score)) - 0.65 * score))
        return stay

    @cached_property
    def population(self):
        """Those whom the results are meant to describe."""
        df = self.everyone
        df = df[np.minimum(df.time, df.last_contact) > LANDMARK] if self.has("landmark") else df
        return df[df.x > -1] if self.has("where") else df

    @cached_property
    def cohort(self):
        """What the analyst is given."""
        df, rng = self.everyone.copy(), np.random.default_rng([self.seed, 1])
        if not self.has("binary"):
            df["event"] = np.where(df.time <= df.last_contact, df.event, 0)
            df["time"] = np.minimum(df.time, df.last_contact)
            df = df[df.entry < df.time]
            df = df.assign(time=df.time * self.unit, entry=df.entry * self.unit)
        df = df.assign(sampled_in=1 * (df.x > 1))
        if self.has("weights"):  # a case-cohort sample
            df = df.assign(sampled_in=np.where(df.event == 1, 2, df.sampled_in))
            df = df.assign(weight=np.where(df.sampled_in > 0, 1, 2.5))
            df = df[rng.random(len(df)) < 1 / df.weight]
        if self.has("cluster"):
            df = pd.concat([df, df])
        df = df.reset_index(drop=True)
        if self.has("impute", "imputation"):
            gaps = rng.random((self.n, 4))[df.person] < [0.2, 0.5, 0.5, 0.5]
            df[["z", *NOISE]] = df[["z", *NOISE]].mask(gaps)
        if self.has("imputation"):
            df = pd.concat(
                [_imputed(df, rng, not self.has("binary")).assign(imputation=k + 1) for k in range(3)],
                ignore_index=True,
            )
        return df.drop(columns=["score", "case", "last_contact"])

    def model(self, times=1):
        """The true model, of the kind that the switches ask for. `times` multiplies a fixed model's hazard or odds."""
        if self.has("formula"):
            return "x + z" if self.has("strata") else "x + z + high"
        if self.has("offset"):
            return f'offset("{self._without_x()}") + scale(x)'
        if self.has("classifier", "lifelines"):
            return self.fitted_here(["x", "z", "high"])
        if self.has("column"):
            return f"risk(1 - (1 - p)**{times})"
        if self.has("saved"):
            plain = self.switches & {"binary", "competing", "strata", "days"}
            elsewhere = Study(frozenset(plain | {"formula"}), self.folder, 60_000, seed=2)
            options = {name: value for name, value in elsewhere.options.items() if name != "horizon"}
            return riskbook.fit(elsewhere.cohort, elsewhere.model(), **options)
        path = self.folder / "model.yml"
        if self.has("groups"):
            groups = "groups: [{where: high == 0, define: {b: 0}}, {where: high == 1, define: {b: 0.4}}]"
            path.write_text(f"{self._equation(times).replace('0.4*high', 'b')}\n{groups}")
        else:
            path.write_text(
                self._registry(times) if self.has("registry", "person-years") else self._equation(times)
            )
        return str(path)

    def _without_x(self):
        """An equation that lacks x, and whose baselines are wrong but for the ratio between its groups."""
        risks = (
            [f"link: logit, define: {{b: {b}}}" for b in (-2, -1.6)]
            if self.has("binary")
            else [f"survival: {{10: {0.9 ** np.exp(b)}}}, define: {{b: 0}}" for b in (0, 0.4)]
        )
        groups = "".join(f"\n- {{where: high == {high}, {risk}}}" for high, risk in enumerate(risks))
        (path := self.folder / "offset.yml").write_text(f"score: 0.5*z + b\ngroups:{groups}")
        return path.as_posix()

    def fitted_here(self, names):
        if self.has("classifier"):
            from sklearn.linear_model import LogisticRegression

            return LogisticRegression(), names
        if self.has("lifelines"):
            from lifelines import CoxPHFitter

            return CoxPHFitter(), names
        return " + ".join(names)

    def _equation(self, times):
        if self.has("binary"):
            return f"score: {SCORE} + {np.log(times) - 1.2}\nlink: logit"
        if self.has("competing"):  # the cumulative incidence, on the scale of its link
            hazard = f"({BASELINE * times}*exp({SCORE}))"
            risk = f"{hazard}/({hazard} + {DEATHS})*(1 - exp(-{HORIZON}*({hazard} + {DEATHS})))"
            return f"score: log(-log(1 - {risk}))\nsurvival: {{5: {np.exp(-1)}}}\ntime_unit: years\ncompeting: true"
        survival = {time: float(np.exp(-BASELINE * times * time)) for time in (LANDMARK, HORIZON)}
        return f"score: {SCORE}\nsurvival: {survival}\ntime_unit: years"

    def _registry(self, times):
        """The population's own rates, by year of age, and a sample of it."""
        hazard, ages = BASELINE * np.exp(self.everyone.score.to_numpy()), np.arange(50, 60)
        rates = [1e5 * times * np.average(hazard, weights=np.exp(-hazard * (age - 50))) for age in ages]
        for name, values in (("rates", rates), ("deaths", 1e5 * DEATHS)):
            table = pd.DataFrame({"age_from": ages, "age_to": ages, "rate_per_100000": values})
            table.to_csv(self.folder / f"{name}.csv", index=False)
        self.everyone[["x", "z", "high"]].head(5000).round(3).to_csv(self.folder / "sample.csv", index=False)
        deaths = "\ndeaths: deaths.csv" if self.has("competing") else ""
        return f"score: {SCORE}\nage: age\nrates: rates.csv\npopulation: sample.csv{deaths}"


def _imputed(df, rng, timed):
    """Fill the gaps as other software would: by a regression on everyone's outcome."""
    known = np.column_stack([np.ones(len(df)), df.x, df.high, df.event == 1])
    if timed:
        known = np.column_stack([known, (df.time - df.entry) * np.exp(0.6 * df.x + 0.4 * df.high)])
    df, weight = df.copy(), df.get("weight", pd.Series(1.0, df.index)).to_numpy()
    for name in ["z", *NOISE]:
        gap = df[name].isna().to_numpy()
        root = np.sqrt(weight * rng.exponential(size=len(df)))[~gap]
        coef = np.linalg.lstsq(known[~gap] * root[:, None], df[name][~gap] * root)[0]
        spread = np.std(df[name][~gap] - known[~gap] @ coef)
        df.loc[gap, name] = known[gap] @ coef + spread * rng.normal(size=df.person.max() + 1)[df.person[gap]]
    return df


@pytest.fixture
def simulate(tmp_path):
    return lambda switches, n, **settings: Study(frozenset(switches), tmp_path, n, **settings)


@pytest.fixture(scope="session")
def switched_keywords():
    return {name for keywords in KEYWORDS.values() for name in keywords}
