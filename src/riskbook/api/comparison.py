"""Does one model do better than another?"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from riskbook.api.keywords import OPTIONS, with_options
from riskbook.api.result import Result
from riskbook.api.running import Risks, run, with_risks
from riskbook.columns import listed
from riskbook.errors import InputError, on_command_line, option
from riskbook.formula.parser import parse
from riskbook.io.model_choice import ModelChoice, by_name, formula_model

if TYPE_CHECKING:
    from narwhals.typing import IntoDataFrame


@with_options(*OPTIONS)
def compare(
    df: "IntoDataFrame",
    *,
    models: Mapping[str, ModelChoice] | Sequence[str] | None = None,
    reference: str | None = None,
    each_term: str | None = None,
    old: ModelChoice | None = None,
    new: ModelChoice | None = None,
    old_risk: Risks | None = None,
    new_risk: Risks | None = None,
    **options: Any,
) -> Result:
    """Compare risk models on the same people. Give them as `models`, as `each_term`, or as an old and a new one.

    Parameters
    ----------
    df : DataFrame
        One row for each person.
    models : dict
        By name, any of these. A formula, or ``(estimator, columns)``, is fitted here and cross-validated.
        ``"risk(p)"``, ``"survival(s)"``, ``"score(points)"``, a file, a shipped name or a fitted model is held fixed.
    reference : str
        The model that the others are contrasted with; by default the first.
    each_term : str
        A formula, which is fitted as `full` and contrasted with each model that lacks one of its terms.
    old, new : str or model
        Two models, of any kinds.
    old_risk, new_risk : str or array_like
        In their place, a column of risks for each horizon, or the risks themselves.
    **options

    Returns
    -------
    Result
        Each measure of each model and of each contrast, with its interval.

    Raises
    ------
    InputError
        For input that cannot give a right answer. It names the cause and the way out.

    Examples
    --------
    >>> import riskbook
    >>> result = riskbook.compare(
    ...     riskbook.load_example("gbsg"), time="rfstime", event="status", horizon=[730, 1826], by="meno",
    ...     models={"nodes": "log(nodes)", "full": "log(nodes) + grade + log1p(pgr)"}, bootstrap=100,
    ... )
    >>> gain = result.get("auc", "difference", horizon=1826)
    >>> bool(gain.lower < gain.estimate < gain.apparent)
    True
    """
    pair = {"old": (old, old_risk), "new": (new, new_risk)}
    paired = any(each is not None for sides in pair.values() for each in sides)
    if paired + (models is not None) + (each_term is not None) != 1:
        named = f"{option.model} for each" if on_command_line() else f"{option.models}"
        raise InputError(
            f"Give the models in one of three ways: {named}, or {option.each_term}, or {option.old} and {option.new}."
        )
    if each_term is not None:
        if reference is not None:
            raise InputError(
                f"{option.each_term} contrasts the full model with each smaller one, so it takes no {option.reference}."
            )
        choices = _each_term(each_term, options.get("ties", "efron"))
        return run(df, choices, options, [("full", name) for name in choices if name != "full"])
    choices = {} if models is None else by_name(models)
    for name, (model, risks) in pair.items() if paired else ():
        if (model is None) == (risks is None):
            as_model, as_risks = getattr(option, name), getattr(option, f"{name}_risk")
            raise InputError(f"Give the {name} model either as {as_model} or as {as_risks}.")
        df, choices[name] = (df, model) if risks is None else with_risks(df, risks, f"{name}_risk")
    if len(choices) < 2:
        raise InputError("compare needs two models or more. For one, use validate.")
    if (reference := next(iter(choices)) if reference is None else reference) not in choices:
        raise InputError(
            f"{option.reference:{reference!r}} is none of the models, which are {listed(choices)}."
        )
    return run(df, choices, options, [(name, reference) for name in choices if name != reference])


def _each_term(text: str, ties: str) -> dict[str, ModelChoice]:
    if not isinstance(text, str) or not (full := parse(text)).term_names:
        raise InputError(
            f"{option.each_term} needs a formula with at least one term, such as 'age + log(sbp)'."
        )
    formulas = {"full": full} | {f"without {term}": full.without(term) for term in full.term_names}
    return by_name({name: formula_model(formula, ties) for name, formula in formulas.items()})
