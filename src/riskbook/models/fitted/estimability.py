"""Why a design cannot be fitted, and what can be done about it."""

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Floats, Ints
from riskbook.cohort import FEWEST, Dataset
from riskbook.errors import option
from riskbook.formula.design import Design
from riskbook.formula.parser import Term
from riskbook.models.fitted.regression import Regression
from riskbook.outcome import CENSORED, COMPETING, EVENT
from riskbook.solvers.newton import SINGULAR, Unfittable
from riskbook.vectors import rows_by_group

UNSEEN = 0.02  # the share of people for whom a fold's fit may lack a coefficient, as it will for a rare level


def refuse_repeated_terms(design: Design) -> None:
    """Refuse a term all of whose columns an earlier one has, as `age` has in `rcs(age) + age`."""
    seen: set[tuple[str, ...]] = set()
    for at, parts in enumerate(design.parts.values()):
        if seen.issuperset(parts):
            name = design.formula.term_names[at]
            raise Unfittable(f"The term {name} is collinear with an earlier one, which holds it. Remove it.")
        seen.update(parts)


def redundant_columns(design: Design, x: Floats, stratum: Ints | None) -> tuple[list[str], dict[str, float]]:
    """The columns that earlier ones give; and those that are constant, with their values.

    A term that would lose every column keeps them, so that the solver refuses it by name.
    """
    group = np.zeros(len(x), int) if stratum is None else stratum
    centred = x - pd.DataFrame(x).groupby(group).transform("mean").to_numpy()
    gram = centred.T @ centred
    constant = (x == x[0]).all(axis=0)
    least = SINGULAR * np.maximum(gram.diagonal(), SINGULAR * np.square(x).sum(axis=0))
    redundant = set()
    # Gaussian elimination leaves what the earlier columns do not explain.
    for j, name in enumerate(design.names):
        if constant[j] or gram[j, j] <= least[j]:
            redundant.add(name)
        else:
            gram[j + 1 :, j + 1 :] -= np.outer(gram[j + 1 :, j], gram[j, j + 1 :] / gram[j, j])
    for term in design.parts:
        if redundant >= (names := _names(design, term)):
            redundant -= names
    found = [(j, name) for j, name in enumerate(design.names) if name in redundant]
    pinned = {name: float(x[0, j]) for j, name in found if constant[j]}
    return [name for _, name in found if name not in pinned], pinned


def refuse_level_without_events(design: Design, dataset: Dataset) -> None:
    """Name a level that has no coefficient, since nobody in it has the event. The solver would blame the others."""
    line = dataset.outcome.timeline
    needed = {"the event": EVENT}
    if dataset.outcome.is_binary or line.has_competing:
        needed |= {"no event": CENSORED} if dataset.outcome.is_binary else {"the competing event": COMPETING}
    for factor in design.formula.factors:
        if factor.text not in design.levels:
            continue
        found = factor.levels(dataset.rows)[dataset.order]
        for what, status in needed.items():
            present = set(found[line.status == status])
            if (lacking := [level for level in found.categories if level not in present]) and present:
                other = next(level for level in found.categories if level in present)
                merged = ", ".join(f'"{level}"' for level in [*lacking[:8], other])
                how = f", as in I({factor.inner} %in% c({merged}))" if factor.column else ""
                raise Unfittable(
                    f"{'Everyone' if status == CENSORED else 'Nobody'} with level {columns.listed(lacking)} of "
                    f"{factor.inner} has {'the event' if status == CENSORED else what}, so the coefficient "
                    f"grows without limit. Merge that level with another{how}, "
                    f"or leave those people out with {option.where}."
                ) from None


def refuse_unseen_in_folds(model: Regression, fold: Ints, strata_column: str | None) -> None:
    """Refuse folds that hold out a whole stratum or level, which the others then give no baseline or coefficient."""
    tolerated, remedy = max(FEWEST, UNSEEN * len(fold)), f"or choose other {option.folds}"
    if model.stratum is not None:
        in_fold = np.zeros((model.stratum.max() + 1, fold.max() + 1))
        np.add.at(in_fold, (model.stratum, fold), 1)
        if (people := in_fold[np.count_nonzero(in_fold, axis=1) == 1].sum()) >= tolerated:
            raise Unfittable(
                f"{people:,.0f} people are in a stratum of {strata_column!r} that lies within one fold, so the other "
                f"folds give them no baseline hazard. Leave out {option.strata}, merge small strata, {remedy}."
            )
    x = np.column_stack([np.ones(len(fold)), (model.x - model.x.mean(axis=0)) / model.x.std(axis=0)])
    whole, people, blame = x.T @ x, 0, np.zeros(x.shape[1])
    for held_out in (x[rows] for rows in rows_by_group(fold)):
        variance, directions = np.linalg.eigh(whole - held_out.T @ held_out)
        unseen = directions[:, variance < SINGULAR * len(fold)]
        people += np.count_nonzero((np.abs(held_out @ unseen) > 1e-3).any(axis=1))
        blame += np.square(unseen).sum(axis=1)
    if people >= tolerated:
        raise Unfittable(
            f"The other folds cannot estimate the coefficient of {model.names_in_refits[int(blame[1:].argmax())]} for "
            f"{people:,} held-out people, as when a fold holds out a whole site that is also a term. Leave that "
            f"term out, {remedy}."
        )


def _names(design: Design, term: Term) -> set[str]:
    return {":".join(parts) for parts in design.parts[term]}.intersection(design.names)
