"""Are a known O/E and slope recovered over person-years, and do the intervals cover?

Run `python -m benchmarks.person_years`. Men enter at 50 to 70, and are followed for up to 10 years. The model's
score is 0.5 x + 0.7 smoker, with x standard normal and 30% smoking. The truth is worked out here, not by riskbook.
"""

import argparse
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import riskbook

MEN, YEARS, LOSS, SAMPLED = 5000, 10, 0.03, 0.15
AGES = np.arange(50, 81)
BASELINE = 0.002 * 1.5 ** ((AGES - 50) // 5)  # the hazard at a score of 0
MODEL = "score: 0.5*x + 0.7*smoker\nage: age\nrates: rates.csv\n"
MEASURES = ("oe_ratio", "calibration_slope", "c_age")


class Design(NamedTuple):
    """The true hazard is `level × BASELINE × exp(slope × score)`."""

    title: str
    level: float
    slope: float
    nested: bool = False  # every case is kept, and a share of the others
    population: bool = True


DESIGNS = (
    Design("Rates too high", 0.8, 1.0),
    Design("Relative risks too far apart", 1.2, 0.7),
    Design("The same, in a nested sample with weights", 1.2, 0.7, nested=True),
    Design("Rates too high, case mix from the cases", 0.8, 1.0, population=False),
)


def men(n: int, rng: np.random.Generator) -> pd.DataFrame:
    return pd.DataFrame(
        {"age": rng.uniform(50, 70, n), "x": rng.normal(size=n), "smoker": rng.binomial(1, 0.3, n)}
    )


def score(df: pd.DataFrame) -> np.ndarray:
    return (0.5 * df["x"] + 0.7 * df["smoker"]).to_numpy()


def cumulative(age: np.ndarray) -> np.ndarray:
    return np.interp(age, AGES, BASELINE.cumsum() - BASELINE)


def draw(design: Design, n: int, rng: np.random.Generator) -> pd.DataFrame:
    df = men(n, rng)
    reached = cumulative(df["age"]) + rng.exponential(size=n) / design.level / np.exp(
        design.slope * score(df)
    )
    onset = np.interp(reached, BASELINE.cumsum() - BASELINE, AGES, right=np.inf) - df["age"]
    end = np.minimum(rng.exponential(1 / LOSS, n), YEARS)
    return df.assign(time=np.minimum(onset, end), event=(onset <= end).astype(int))


def write_model(design: Design, large: pd.DataFrame, folder: Path) -> Path:
    """Write the rates that a registry would see if the hazard were `BASELINE × exp(score)`."""
    if design.population:
        sample = men(2000, np.random.default_rng(0))
        free = np.exp(-np.outer(cumulative(AGES), np.exp(score(sample)))).mean(axis=1)
        first, width, rate = AGES[:-1], 1, -np.diff(np.log(free))
        sample.to_csv(folder / "sample.csv", index=False)
    else:
        first, width = AGES[:-1:5], 5
        years = [
            np.clip(large["age"] + large["time"], a, a + 5) - np.clip(large["age"], a, a + 5) for a in first
        ]
        rate = BASELINE[:-1:5] * [np.average(np.exp(score(large)), weights=each) for each in years]
    table = pd.DataFrame({"age_from": first, "age_to": first + width - 1, "rate_per_100000": 1e5 * rate})
    table.to_csv(folder / "rates.csv", index=False)
    (folder / "model.yml").write_text(
        MODEL + "population: sample.csv\n" * design.population, encoding="utf-8"
    )
    return folder / "model.yml"


def truth(design: Design, large: pd.DataFrame) -> list[float]:
    """O/E from the two hazards, the slope by construction, and c from the ranks of a large cohort's years."""
    exposure = cumulative(large["age"] + large["time"]) - cumulative(large["age"])
    oe = design.level * (exposure @ np.exp(design.slope * score(large))) / (exposure @ np.exp(score(large)))
    man, year = np.nonzero(np.arange(YEARS) < large[["time"]].to_numpy())
    years = large.assign(score=score(large)).iloc[man][["age", "time", "event", "score"]]
    years["case"] = (years["event"] == 1) & (years["time"] <= year + 1)
    concordant = 0.0
    for _, band in years.groupby((years["age"] + year) // 5):
        others = np.sort(band["score"][~band["case"]])
        concordant += np.searchsorted(others, band["score"][band["case"]]).sum() / len(others)
    return [oe, design.slope, concordant / years["case"].sum()]


def study(design: Design, cohorts: int, large_size: int = 1_000_000) -> pd.DataFrame:
    """Return, for each measure, the truth, the mean estimate and the share of intervals that cover."""
    rng = np.random.default_rng(1 + DESIGNS.index(design))
    large = draw(design, large_size, rng)
    with tempfile.TemporaryDirectory() as folder:
        model = riskbook.load_model(write_model(design, large, Path(folder)))
    rows = []
    for _ in range(cohorts):
        df, weights = draw(design, MEN, rng), None
        if design.nested:
            chance = np.where(df["event"], 1, SAMPLED)
            df, weights = df.assign(weight=1 / chance)[rng.random(MEN) < chance], "weight"
        found = riskbook.validate(
            df, time="time", event="event", model=model, weights=weights, measures=MEASURES
        )
        rows.append(
            found.measures.query("group == 'all'").set_index("measure")[["estimate", "lower", "upper"]]
        )
    found = pd.concat(rows).join(pd.Series(truth(design, large), MEASURES, name="truth"))
    found["covered"] = found["truth"].between(found["lower"], found["upper"])
    return found.groupby(level=0)[["truth", "estimate", "covered"]].mean().loc[list(MEASURES)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.person_years", description=__doc__)
    parser.add_argument("--cohorts", type=int, default=1000)
    count = parser.parse_args().cohorts
    print("| Design | Measure | Truth | Mean estimate | Coverage |\n|---|---|--:|--:|--:|")
    for each in DESIGNS:
        for name, row in study(each, count).iterrows():
            print(
                f"| {each.title} | `{name}` | {row.truth:.3f} | {row.estimate:.3f} | {row.covered:.1%} |",
                flush=True,
            )
