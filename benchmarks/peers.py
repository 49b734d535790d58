"""riskbook beside R, pyicare, lifelines, statsmodels and pandas."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from lifelines import CoxPHFitter

import riskbook
from benchmarks.cohorts import awkward, whs_with_risks, women_for_gail, write_csv, write_registry_model
from benchmarks.racing import HEADER, r_session, race, served
from benchmarks.timing import CUTS, FULL, REDUCED, call, table
from riskbook.formula.design import Design
from riskbook.formula.parser import parse
from riskbook.inference.imputation import impute
from riskbook.inference.resampling import bootstrap_batches
from riskbook.io.intake import read_cohort
from riskbook.io.options import OutcomeOptions
from riskbook.models.fitted.formula_model import FormulaModel
from riskbook.models.rosner_colditz.log_incidence import person_year_design
from riskbook.outcome import Outcome
from riskbook.solvers.cox import CoxSolution
from riskbook.solvers.glm import fit_poisson
from riskbook.vectors import argsort

PERSON_YEARS = 540_617
OUTCOME = {"time": "time", "event": "event"}
GBSG = (
    "age + meno + size + grade + pgr + er + hormon",
    "age + meno + size + grade + pgr + er + hormon + nodes",
)
FLCHAIN = ("age", "age + sex", "age + sex + log(kappa + lambda)")


def replicate(
    work: str,
    df: pd.DataFrame,
    formulas: tuple[str, ...],
    target: float,
    replicates: tuple[int, int],
    **options: object,
) -> list[str]:
    """A whole `compare`, cross-validation included, against `rms::validate` of its larger model, per replicate."""

    def ours() -> float:
        old, new = formulas
        result = riskbook.compare(df, old=old, new=new, bootstrap=replicates[0], **OUTCOME, **options)
        return result.get("c_harrell", "new").apparent

    with r_session(df, replicates[1], *formulas) as r:
        return race(work, len(df), ours, "`rms::validate`", r("validate"), target, 1e-3, replicates)


def real_cohorts() -> Iterator[list[str]]:
    gbsg = riskbook.load_example("gbsg").rename(columns={"rfstime": "time", "status": "event"})
    flchain = riskbook.load_example("flchain").rename(columns={"futime": "time", "death": "event"})
    flchain, cuts = (
        flchain[["time", "event", "age", "sex", "kappa", "lambda", "mgus", "creatinine"]],
        (0.1, 0.2, 0.4),
    )
    yield replicate("A replicate, gbsg", gbsg, GBSG, 4, (1000, 400), horizon=1826, cuts=(0.3, 0.5, 0.7))
    yield replicate("A replicate, flchain", flchain, FLCHAIN[1:], 5, (1000, 100), horizon=3652, cuts=cuts)

    models = dict(zip("abc", FLCHAIN, strict=True))
    three = partial(riskbook.compare, flchain, models=models, horizon=[1826, 3652], cuts=cuts, **OUTCOME)
    with r_session(flchain, 20, *FLCHAIN) as r:
        work = "A replicate of three models at two horizons"
        yield race(work, len(flchain), three, "`Score`, bootcv", r("bootcv"), 25, per=(1000, 20))

    gappy = flchain.assign(kappa=flchain["kappa"].mask(np.random.default_rng(1).random(len(flchain)) < 0.2))

    def imputations() -> list[pd.DataFrame]:
        used = dict.fromkeys(gappy.columns[2:], False)
        return impute(gappy, used, Outcome(gappy["time"], gappy["event"]), None, 20, 1)

    with r_session(gappy.assign(sex=1 * (gappy["sex"] == "M")), 0, FLCHAIN[1]) as r:
        yield race(
            "20 imputations of two columns, 10 rounds", len(gappy), imputations, "`mice`", r("mice"), 15
        )


def survey(replicates: int = 200) -> Iterator[list[str]]:
    """Both sides make the replicate weights and refit under each. The answer is the fit to everyone."""
    formula = " + ".join(f"x{j}" for j in range(8))
    df = awkward(10_000, 8).assign(unit=lambda df: df.index % 30, stratum=lambda df: df.index % 15)
    design = OutcomeOptions("event", "time", weights="weight", cluster="unit", sampling_strata="stratum")

    def ours() -> np.ndarray:
        model = FormulaModel(parse(formula))
        regression = model.bind(read_cohort(df, design, model.columns), [])[0]
        outcome = regression.outcome
        refits = bootstrap_batches(
            lambda counts: regression.refit(outcome.replicate(counts)).solutions[0].coef,
            outcome.sampling,
            replicates,
            1,
        )
        assert np.vstack(refits).std(axis=0).all()
        return regression.fit.solutions[0].coef

    with r_session(df, replicates, formula) as r:
        work = f"{replicates} replicates of a weighted Cox fit, in 30 units"
        yield race(work, len(df), ours, "`svycoxph`", r("svycoxph"), 10, 1e-5)


def registry(women: int = 100_000) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as name:
        write_registry_model(folder := Path(name), women)

        def ours() -> pd.Series:
            df = riskbook.read_table(folder / "women.csv").assign(age=50)
            return riskbook.predict(df, folder / "model.yml", horizon=20)["risk"].iloc[:100]

        script = Path(__file__).with_name("icare_peer.py")
        with served(os.environ.get("ICARE_PYTHON", ""), script, folder) as ask:
            # iCARE takes each year's survival at its start, which adds up to 1% to a risk.
            yield race(
                "20-year risks by a registry's rates, from files",
                women,
                ours,
                "pyicare",
                partial(ask, "risks"),
                15,
                0.02,
            )


def survival(n: int) -> Iterator[list[str]]:
    df = whs_with_risks(n)
    design = Design.learn(parse(FULL), df)
    x, arrays = design.matrix(df), (df.time.to_numpy(), df.event.to_numpy())
    plain = pd.DataFrame(x).add_prefix("x").assign(time=df.time, event=df.event)
    options = OUTCOME | {"horizon": 8, "cuts": CUTS}

    def fit() -> pd.Series:
        return riskbook.fit_cox(df, FULL, **OUTCOME).coef

    def kernel() -> np.ndarray:
        order = argsort(arrays[0])  # as `fit` does, and the peer too
        outcome = Outcome(*(each[order] for each in arrays))
        solution = CoxSolution(x.T.take(order, axis=1).T, outcome, outcome.timeline.steps(), design.names)
        assert solution.se.all()  # the peer computes them too
        return solution.coef

    def concordance() -> list[float]:
        c = riskbook.concordance(df.time, df.event, df.new)
        return [c.estimate, c.se]

    def columns() -> np.ndarray:
        rows = riskbook.compare(df, old_risk="old", new_risk="new", bootstrap=0, **options).measures
        new = dict(zip(rows.measure[rows.model == "new"], rows.estimate[rows.model == "new"], strict=True))
        return np.array([new[name] for name in ("auc", "brier", "c_harrell", "c_uno")])

    lifelines = partial(call, lambda: CoxPHFitter().fit(plain, "time", "event").params_)
    with r_session(df, 0, FULL) as r:
        yield race("`fit_cox`", n, fit, "`coxph`", r("coxph"), 15, 1e-6)
        yield race("`fit_cox`", n, fit, "lifelines", lifelines, 20, 2e-3)
        yield race("Cox kernel, with its sort", n, kernel, "`coxph.fit`", r("coxph.fit"), 2, 1e-6)
        yield race("`concordance`", n, concordance, "`concordance`", r("concordance"), 10, 1e-7)
        yield race("`compare`, risk columns", n, columns, "`Score` + 4 `concordance`", r("Score"), 20, 1e-6)
    if n < 100_000:
        yield replicate("A replicate", df, (REDUCED, FULL), 5, (400, 40), horizon=8, cuts=CUTS)


def breast_cancer() -> Iterator[list[str]]:
    x, cases, exposure = (part[:PERSON_YEARS] for part in person_year_design(riskbook.simulate_nhs(50_000)))
    columns, with_constant, offset = np.asfortranarray(x), sm.add_constant(x.to_numpy()), np.log(exposure)

    def ours() -> np.ndarray:
        fit = fit_poisson(columns, cases, list(x), offset=offset)
        return np.r_[fit.coef, fit.se]

    def theirs() -> np.ndarray:
        fit = sm.GLM(cases, with_constant, sm.families.Poisson(), offset=offset).fit()
        return np.r_[fit.params, fit.bse]

    yield race("Log-incidence fit", len(x), ours, "statsmodels", partial(call, theirs), 25, 1e-5)

    women = women_for_gail(1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        write_csv(women, file := Path(folder, "women.csv"))
        read = partial(call, partial(pd.read_csv, file))
        yield race("`gail_risk`", len(women), partial(riskbook.gail_risk, women), "`read_csv`", read, 1)


def usual() -> None:
    table(HEADER, chain(real_cohorts(), survey(), registry()))


def large() -> None:
    table(HEADER, chain(survival(24_558), survival(1_000_000), breast_cancer()))
