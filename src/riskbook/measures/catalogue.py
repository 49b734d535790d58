"""The list of measures that `compare` and `validate` report."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from riskbook.errors import Undefined
from riskbook.measures import (
    accuracy,
    calibration,
    discrimination,
    goodness_of_fit,
    reclassification,
    utility,
)
from riskbook.measures.estimate import Estimate
from riskbook.measures.risk import Risk
from riskbook.outcome import Outcome


class Settings(NamedTuple):
    """What a measure may need besides the outcome and the risks."""

    cuts: tuple[float, ...]
    thresholds: tuple[float, ...]
    fitted: bool  # whether the risks were fitted to these people


class Key(NamedTuple):
    """A row of results. `model` is old, new or difference."""

    measure: str
    model: str
    threshold: float | None = None


@dataclass(frozen=True)
class Measure:
    """A measure, reported under its function's name.

    Attributes
    ----------
    bounds : tuple of float
        Its range, which intervals respect. A χ² statistic has none, and is not resampled.
    takes : tuple of str
        The settings that the function takes as keywords; `threshold` gives a row for each of the thresholds.
    pair : bool
        Whether it takes both models' risks. It then returns their difference, or a value for each.
    difference : bool
        Whether new − old is reported too.
    folded : bool
        Whether it is a distance that chance can bring to 0, where a logarithmic interval would explode.
    """

    function: Callable[..., Estimate | tuple[Estimate, Estimate]]
    label: str
    bounds: tuple[float, float] | None
    takes: tuple[str, ...] = ()
    pair: bool = False
    difference: bool = False
    needs_time: bool = False
    folded: bool = False

    @property
    def name(self) -> str:
        return self.function.__name__

    def range_of(self, model: str) -> tuple[float, float]:
        """The range of one of its rows."""
        low, high = self.bounds or (0, inf)
        return (low - high, high - low) if self.difference and model == "difference" else (low, high)

    def rows(
        self, outcome: Outcome, risks: Mapping[str, Risk], settings: Settings
    ) -> Iterator[tuple[Key, Estimate | str]]:
        """Yield each row's estimate, or the reason why it has none."""
        if self.pair and len(risks) < 2:
            return
        for threshold in settings.thresholds if "threshold" in self.takes else (None,):
            options = {
                name: threshold if name == "threshold" else getattr(settings, name) for name in self.takes
            }
            found: dict[str, Estimate | str] = {}
            for model, given in (
                [("difference", risks.values())] if self.pair else [(m, [r]) for m, r in risks.items()]
            ):
                try:
                    if self.needs_time and outcome.is_binary:
                        raise Undefined("the outcome is binary, so auc is the concordance")
                    value = self.function(outcome, *given, **options)
                    found |= (
                        dict(zip(risks, value, strict=True)) if isinstance(value, tuple) else {model: value}
                    )
                except Undefined as reason:
                    found[model] = str(reason)
            old, new = found.get("old"), found.get("new")
            if self.difference and isinstance(old, Estimate) and isinstance(new, Estimate):
                found["difference"] = new - old
            yield from ((Key(self.name, model, threshold), value) for model, value in found.items())


_CUTS = ("cuts",)
_LIST = [
    Measure(discrimination.c_harrell, "Harrell's C", (0, 1), difference=True, needs_time=True),
    Measure(discrimination.c_uno, "Uno's C", (0, 1), difference=True, needs_time=True),
    Measure(discrimination.auc, "AUC", (0, 1), difference=True),
    Measure(accuracy.brier, "Brier score", (0, 1), difference=True),
    Measure(accuracy.scaled_brier, "Scaled Brier score", (-inf, 1), difference=True),
    Measure(calibration.oe_ratio, "Observed / expected", (0, inf)),
    Measure(calibration.calibration_slope, "Calibration slope", (-inf, inf)),
    Measure(calibration.ici, "Integrated calibration index", (0, 1), folded=True),
    Measure(goodness_of_fit.hl, "Hosmer–Lemeshow χ²", None, ("fitted",)),
    Measure(goodness_of_fit.rc, "Reclassification calibration χ²", None, ("cuts", "fitted"), pair=True),
    Measure(utility.net_benefit, "Net benefit", (-inf, inf), ("threshold",), difference=True),
    Measure(reclassification.reclassified, "Reclassified", (0, 1), _CUTS, pair=True),
    Measure(reclassification.nri_events, "NRI, cases", (-1, 1), _CUTS, pair=True),
    Measure(reclassification.nri_nonevents, "NRI, controls", (-1, 1), _CUTS, pair=True),
    Measure(reclassification.nri, "NRI", (-2, 2), _CUTS, pair=True),
    Measure(reclassification.nri_km, "NRI, Kaplan–Meier", (-2, 2), _CUTS, pair=True),
    Measure(reclassification.nri_free, "NRI, category-free", (-2, 2), pair=True),
    Measure(reclassification.idi, "IDI", (-2, 2), pair=True),
    Measure(goodness_of_fit.hl_paper, "Hosmer–Lemeshow χ² (2009 paper)", None),
    Measure(goodness_of_fit.rc_paper, "Reclassification calibration χ² (2009 paper)", None, _CUTS, pair=True),
    Measure(reclassification.nri_paper, "NRI (2009 paper)", (-2, 2), _CUTS, pair=True),
    Measure(reclassification.idi_paper, "IDI (2009 paper)", (-2, 2), pair=True),
]
MEASURES = {measure.name: measure for measure in _LIST}
