"""The measures that `compare` and `validate` report. Each is declared once, for the engine and every report."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from math import inf
from typing import Any, Literal, cast

from riskbook.measures import accuracy, calibration, classification, discrimination, person_years, utility
from riskbook.measures import goodness_of_fit as fit
from riskbook.measures import reclassification as moves

Topic = Literal[
    "discrimination",
    "accuracy",
    "calibration",
    "classification",
    "utility",
    "reclassification",
    "likelihood",
    "paper",
]
Rule = Literal["held out", "test", "paper", "likelihood"]


@dataclass(frozen=True)
class Measure:
    """A measure, reported under its function's name.

    Attributes
    ----------
    function : callable or str
        Of an outcome and risks. One that is computed from something else has only its name here.
    bounds : tuple of float
        Its range, which intervals respect.
    takes : tuple of str
        Keywords of the function: `cuts`, `fitted`, `within`, or `threshold`, which gives a row for each.
    phrase, citation : str
        How a methods section describes it, and the key of its source in the bibliography.
    rule : str
        For a model fitted here, a measure evaluates `held out` risks. A χ² `test`, a `paper`'s version and the
        `likelihood` describe the full fit.
    pair, each : bool
        Whether it takes two models' risks; and then, whether it returns a value for each, not their difference.
    difference : bool
        Whether differences between models are reported too.
    inputs : tuple of str
        What it takes of each model's prediction. One that takes the `ranks` can evaluate a score too.
    untransformed : bool
        Whether its interval is on its own scale: chance can bring it to 0, where a logarithmic one would explode.
    tested : bool
        Whether each model's value is tested against 0, as differences are.
    pooled : bool
        Whether subgroups are tested for a difference in it, and pooled.
    """

    function: Callable[..., Any] | str
    label: str
    bounds: tuple[float, float] = (0, inf)
    takes: tuple[str, ...] = ()
    _: KW_ONLY
    topic: Topic = "accuracy"
    phrase: str = ""
    citation: str = ""
    rule: Rule = "held out"
    pair: bool = False
    each: bool = False
    difference: bool = False
    inputs: tuple[str, ...] = ("risks",)
    needs_time: bool = False
    untransformed: bool = False
    tested: bool = False
    pooled: bool = False

    @property
    def name(self) -> str:
        return self.function if isinstance(self.function, str) else self.function.__name__

    @property
    def ranks(self) -> bool:
        """Whether it needs only the order of the predictions."""
        return self.topic == "discrimination"

    @property
    def is_smooth(self) -> bool:
        """Whether a small change in the risks makes a small change in it, and it takes no absolute value."""
        return not (self.pair or self.untransformed or {"cuts", "threshold"}.intersection(self.takes))

    def __call__(self, *arguments: Any, **settings: Any) -> Any:
        return cast(Callable[..., Any], self.function)(*arguments, **settings)

    def range_of(self, model: str) -> tuple[float, float]:
        """The range of one of its rows."""
        low, high = self.bounds
        return (low - high, high - low) if self.difference and model == "difference" else (low, high)


_SHARE, _REAL, _CUTS, _AT = (0, 1), (-inf, inf), ("cuts",), ("threshold",)
_RANKING: Any = {"bounds": _SHARE, "takes": ("within",), "topic": "discrimination", "difference": True}
_RANKING |= {"inputs": ("ranks",), "pooled": True}
_GAP: Any = {"bounds": _SHARE, "topic": "calibration", "untransformed": True}
_CLASSES: Any = {"bounds": _SHARE, "takes": _AT, "topic": "classification"}
_MOVES: Any = {"topic": "reclassification", "pair": True}
_TEST: Any = {"topic": "calibration", "rule": "test"}
_PAPER: Any = {"topic": "paper", "rule": "paper", "citation": "cook2009"}
_EXPECTED = ("expected", "mix_influence")
_LIKELIHOOD: Any = {"topic": "likelihood", "rule": "likelihood"}

# fmt: off
_LIST = [
    Measure(discrimination.c_harrell, "Harrell's C", **_RANKING, needs_time=True, citation="harrell2001",
            phrase="Harrell's C over all follow-up"),
    Measure(discrimination.c_uno, "Uno's C", **_RANKING, needs_time=True, citation="uno2011",
            phrase="Uno's C up to the horizon"),
    Measure(discrimination.auc, "AUC", **_RANKING, citation="hanley1982", phrase="the area under the ROC curve (AUC)"),
    Measure(accuracy.brier, "Brier score", _SHARE, difference=True, citation="graf1999",
            phrase="the Brier score"),
    Measure(accuracy.scaled_brier, "Scaled Brier score", (-inf, 1), difference=True,
            phrase="the Brier score scaled by that of giving everyone the observed risk"),
    Measure(calibration.oe_ratio, "Observed / expected", topic="calibration", pooled=True,
            phrase="the ratio of observed to mean predicted risk (O/E)"),
    Measure(calibration.calibration_intercept, "Calibration intercept", _REAL, topic="calibration",
            phrase="the calibration intercept"),
    Measure(calibration.calibration_slope, "Calibration slope", _REAL, topic="calibration", pooled=True,
            phrase="the calibration slope"),
    Measure(calibration.ici, "Integrated calibration index", **_GAP,
            citation="austin2019", phrase="the mean gap between the risks and a smooth calibration curve (ICI)"),
    Measure(calibration.e50, "E50", **_GAP, phrase="the median of that gap (E50)"),
    Measure(calibration.e90, "E90", **_GAP, phrase="its 90th percentile (E90)"),
    Measure(fit.hl, "Hosmer–Lemeshow χ²", takes=("fitted",), **_TEST, citation="hosmer1980",
            phrase="a Hosmer–Lemeshow test over deciles of risk"),
    Measure(fit.rc, "Reclassification calibration χ²", takes=("cuts", "fitted"), **_TEST, pair=True, each=True,
            citation="cook2009", phrase="a test of calibration over the cells of the reclassification table"),
    Measure(classification.sensitivity, "Sensitivity", **_CLASSES, phrase="sensitivity"),
    Measure(classification.specificity, "Specificity", **_CLASSES, phrase="specificity"),
    Measure(classification.ppv, "Positive predictive value", **_CLASSES, phrase="the positive predictive value"),
    Measure(classification.npv, "Negative predictive value", **_CLASSES, phrase="the negative predictive value"),
    Measure(utility.net_benefit, "Net benefit", _REAL, _AT, topic="utility", difference=True,
            citation="vickers2006", phrase="net benefit"),
    Measure(utility.benefit_over_all, "Net benefit over treating all", _REAL, _AT, topic="utility",
            phrase="the excess of net benefit over that of treating everyone"),
    Measure(moves.reclassified, "Reclassified", _SHARE, _CUTS, **_MOVES, citation="cook2007",
            phrase="the share of people who change category"),
    Measure(moves.nri_events, "NRI, cases", (-1, 1), _CUTS, **_MOVES, phrase="the net share of cases who move up"),
    Measure(moves.nri_nonevents, "NRI, controls", (-1, 1), _CUTS, **_MOVES,
            phrase="the net share of controls who move down"),
    Measure(moves.nri, "NRI", (-2, 2), _CUTS, **_MOVES, citation="pencina2008",
            phrase="the net reclassification improvement (NRI)"),
    Measure(moves.nri_km, "NRI, from observed risks", (-2, 2), _CUTS, **_MOVES, citation="pencina2011",
            phrase="the NRI from the observed risks of those who move"),
    Measure(moves.nri_free, "NRI, category-free", (-2, 2), **_MOVES, citation="pencina2011",
            phrase="the category-free NRI"),
    Measure(moves.idi, "IDI", (-2, 2), **_MOVES, citation="pencina2008",
            phrase="the integrated discrimination improvement (IDI)"),
    Measure(fit.hl_paper, "Hosmer–Lemeshow χ² (2009 paper)", **_PAPER),
    Measure(fit.rc_paper, "Reclassification calibration χ² (2009 paper)", takes=_CUTS, **_PAPER, pair=True,
            each=True),
    Measure(moves.nri_paper, "NRI (2009 paper)", (-2, 2), _CUTS, **_PAPER, pair=True),
    Measure(moves.idi_paper, "IDI (2009 paper)", (-2, 2), **_PAPER, pair=True),
    Measure("r2", "Nagelkerke's R²", **_LIKELIHOOD, citation="nagelkerke1991", phrase="Nagelkerke's R²"),
    Measure("bic", "BIC", _REAL, **_LIKELIHOOD, phrase="the Bayesian information criterion (BIC)"),
    Measure("ph_chisq", "Proportional hazards χ²", **_LIKELIHOOD, citation="grambsch1994",
            phrase="Grambsch and Therneau's test of proportional hazards"),
    Measure("lr_chisq", "Likelihood-ratio χ²", **_LIKELIHOOD, pair=True, phrase="the likelihood-ratio test"),
    Measure("wald_chisq", "Robust Wald χ²", **_LIKELIHOOD, pair=True, phrase="a robust Wald test"),
]
_OVER_PERSON_YEARS = [
    Measure(person_years.c_age, "c within age bands", **_RANKING | {"inputs": ("ranking",)}, citation="rosner2013",
            phrase="the concordance of person-years within five-year bands of attained age"),
    Measure(person_years.oe_ratio, "Observed / expected", topic="calibration", pooled=True, inputs=_EXPECTED,
            phrase="the ratio of observed to expected cases (O/E)"),
    Measure(person_years.calibration_intercept, "Calibration intercept (α)", _REAL, topic="calibration", tested=True,
            inputs=_EXPECTED, citation="rosner2013", phrase="the logarithm of O/E (α)"),
    Measure(person_years.calibration_slope, "Calibration slope", _REAL, topic="calibration", inputs=("hazard", "score"),
            phrase="the slope of a Poisson regression on the log relative risk (with the baseline hazard as offset)",
            pooled=True),
    Measure(person_years.hl, "Hosmer–Lemeshow χ²", **_TEST, inputs=("expected", "initial_rate"), citation="hosmer1980",
            phrase="a Poisson χ² test over deciles of the predicted rate"),
]
# fmt: on

MEASURES = {measure.name: measure for measure in _LIST}
PERSON_YEARS = {measure.name: measure for measure in _OVER_PERSON_YEARS}
