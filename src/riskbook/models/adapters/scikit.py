"""See through the pipelines, searches and ensembles of scikit-learn and scikit-survival. Neither is imported early."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from riskbook.arrays import Floats
from riskbook.errors import InputError

BATCH = 2000  # rows at a time: scikit-survival gives each a whole curve


def is_a(estimator: Any, *names: str) -> bool:
    """`isinstance`, by the names of classes."""
    return any(ancestor.__name__ in names for ancestor in type(estimator).__mro__)


def innermost(estimator: Any) -> Any:
    """What predicts, inside any unfitted pipelines, searches and scorers."""
    if is_a(estimator, "Pipeline"):
        return innermost(estimator.steps[-1][1])
    return innermost(estimator.estimator) if _tunes(estimator) else estimator


def parts(estimator: Any) -> list[Any]:
    """The estimator, and every setting and estimator within it."""
    return [estimator, *estimator.get_params().values()]


def encodes(estimator: Any) -> bool:
    """Whether it takes factors as they are."""
    return any(
        "Encoder" in type(part).__name__ or isinstance(getattr(part, "categorical_features", None), list)
        for part in parts(estimator)
    )


def gives_curves(estimator: Any) -> bool:
    """Whether a survival estimator gives survival curves, under every setting that a search may choose."""
    return all(_has_baseline(innermost(each)) for each in _settings(estimator))


def fit(estimator: Any, x: pd.DataFrame, y: np.ndarray, weight: Floats, seed: int) -> Any:
    """Fit a clone, with any unset `random_state` taken from the seed."""
    from sklearn import clone, config_context
    from sklearn.base import is_classifier
    from sklearn.utils.validation import has_fit_parameter

    estimator = clone(estimator)
    settings = estimator.get_params()
    unseeded = [key for key, value in settings.items() if key.endswith("random_state") and value is None]
    estimator.set_params(**dict.fromkeys(unseeded, seed % 2**32))
    if np.ptp(weight) <= 1e-9 * weight.max():
        return estimator.fit(x, y)
    for learner in _learners(estimator):
        if not has_fit_parameter(learner, "sample_weight"):
            raise InputError(
                f"{type(learner).__name__} takes no sample_weight, which it needs for sampling weights or for "
                "people censored before the horizon. Choose an estimator that does."
            )
    weight = weight / weight.mean()
    if not any(is_a(member, "Pipeline") for member in _members(innermost(estimator))):
        return estimator.fit(x, y, **{_weight_keyword(estimator): weight})
    if is_a(inner := innermost(estimator), "StackingClassifier"):
        raise InputError(
            f"{type(inner).__name__} cannot pass weights to a pipeline among its estimators, and sampling weights or "
            "people censored before the horizon need them. Put the pipeline's first steps before the stack."
        )
    with config_context(enable_metadata_routing=True):  # the only way into a pipeline within an ensemble
        for part in parts(estimator):
            if hasattr(part, "set_fit_request") and has_fit_parameter(part, "sample_weight"):
                part.set_fit_request(sample_weight=is_classifier(part))
        return estimator.fit(x, y, sample_weight=weight)


def scores(fitted: Any, x: pd.DataFrame) -> Floats:
    """A survival estimator's predictions, turned so that higher is worse."""
    return _direction(fitted) * np.asarray(fitted.predict(x), float)


def survival(fitted: Any, x: pd.DataFrame, times: Sequence[float]) -> Floats:
    """Survival by time (rows) and person."""
    found = []
    for at in range(0, len(x), BATCH):
        # A step function is 1 before its first time, where scikit-survival would give that time's value.
        curves = _curves(fitted, x.iloc[at : at + BATCH])
        found += [np.r_[1, c.a * c.y + c.b][np.searchsorted(c.x, times, "right")] for c in curves]
    return np.transpose(found)


def _tunes(estimator: Any) -> bool:
    """A search, or one of scikit-survival's wrappers that change the score of a search."""
    return is_a(estimator, "BaseSearchCV", "_ScoreOverrideMixin")


def _tuned(fitted: Any) -> Any:
    return fitted.best_estimator_ if is_a(fitted, "BaseSearchCV") else fitted.estimator_


def _settings(estimator: Any) -> Iterator[Any]:
    """The estimator, and what its searches make of it by changing one setting."""
    from sklearn import clone

    yield estimator
    for search in (part for part in parts(estimator) if is_a(part, "BaseSearchCV")):
        grids = getattr(search, "param_grid", None) or getattr(search, "param_distributions", [])
        for grid in [grids] if isinstance(grids, dict) else grids:
            for key in grid.keys() & search.estimator.get_params().keys():
                for value in grid[key] if isinstance(grid[key], list | tuple) else ():
                    yield clone(search.estimator).set_params(**{key: value})


def _has_baseline(estimator: Any) -> bool:
    if is_a(estimator, "Stacking"):
        return _has_baseline(estimator.meta_estimator)
    return (
        hasattr(estimator, "predict_survival_function")
        and not getattr(estimator, "low_memory", False)
        and getattr(estimator, "fit_baseline_model", True)
        and getattr(estimator, "loss", "coxph") == "coxph"
    )


def _members(estimator: Any) -> list[Any]:
    if not is_a(estimator, "VotingClassifier", "StackingClassifier"):
        return []
    return [member for _, member in estimator.estimators if member != "drop"]


def _learners(estimator: Any) -> list[Any]:
    """The estimators that must honour the weights."""
    inner = innermost(estimator)
    return [learner for member in _members(inner) for learner in _learners(member)] or [inner]


def _weight_keyword(estimator: Any) -> str:
    if is_a(estimator, "Pipeline"):
        name, last = estimator.steps[-1]
        return f"{name}__{_weight_keyword(last)}"
    return _weight_keyword(estimator.estimator) if _tunes(estimator) else "sample_weight"


def _direction(fitted: Any) -> int:
    """1 if it predicts a risk score, and −1 if a time."""
    if is_a(fitted, "Pipeline"):
        return _direction(fitted.steps[-1][1])
    if _tunes(fitted):
        return _direction(_tuned(fitted))
    if is_a(fitted, "Stacking"):
        if not is_a(fitted.meta_estimator, "MeanEstimator", "MeanRankEstimator"):
            return _direction(fitted.final_estimator_)
        averaged = getattr(fitted, "estimators_", None) or [each for _, each in fitted.base_estimators]
        if len(directions := set(map(_direction, averaged))) > 1:
            raise InputError(
                f"{type(fitted).__name__} averages predicted times with risk scores, which run opposite ways. "
                "Give it estimators of one kind."
            )
        return directions.pop()
    if not is_a(fitted, "SurvivalAnalysisMixin"):
        raise InputError(
            f"{type(fitted).__name__} does not say whether it predicts a risk score or a time. "
            "Give its held-out predictions as score(COLUMN), with higher for worse."
        )
    return 1 if getattr(fitted, "_predict_risk_score", True) else -1  # as its own `score` decides


def _curves(fitted: Any, x: Any) -> Any:
    if is_a(fitted, "Pipeline"):
        return _curves(fitted.steps[-1][1], fitted[:-1].transform(x) if len(fitted) > 1 else x)
    return _curves(_tuned(fitted), x) if _tunes(fitted) else fitted.predict_survival_function(x)
