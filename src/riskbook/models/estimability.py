"""Why a design cannot be fitted, and what can be done about it."""

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Floats, Ints
from riskbook.cohort import Copy
from riskbook.models.design import Design
from riskbook.models.formula import Term
from riskbook.outcome import CENSORED, COMPETING, EVENT
from riskbook.solvers.newton import SINGULAR, Unfittable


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
    for j, name in enumerate(
        design.names
    ):  # Gaussian elimination leaves what the earlier columns do not explain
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


def refuse_level_without_events(design: Design, copy: Copy) -> None:
    """Name a level that has no coefficient, since nobody in it has the event. The solver would blame the others."""
    line = copy.outcome.timeline
    needed = {"the event": EVENT}
    if copy.outcome.is_binary or line.has_competing:
        needed |= {"no event": CENSORED} if copy.outcome.is_binary else {"the competing event": COMPETING}
    for factor in design.formula.factors:
        if factor.text not in design.levels:
            continue
        found = factor.levels(copy.rows)[copy.order]
        for what, status in needed.items():
            present = set(found[line.status == status])
            if (lacking := [level for level in found.categories if level not in present]) and present:
                other = next(level for level in found.categories if level in present)
                merged = ", ".join(f'"{level}"' for level in [*lacking[:8], other])
                how = f", as in I({factor.inner} %in% c({merged}))" if factor.column else ""
                raise Unfittable(
                    f"{'Everyone' if status == CENSORED else 'Nobody'} with level {columns.listed(lacking)} of "
                    f"{factor.inner} has {'the event' if status == CENSORED else what}, so the coefficient "
                    f"grows without limit. Merge that level with another{how}, or leave those people out with --where."
                ) from None


def _names(design: Design, term: Term) -> set[str]:
    return {":".join(parts) for parts in design.parts[term]}.intersection(design.names)
