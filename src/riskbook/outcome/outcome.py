"""A cohort's outcome: its timeline, and how much each row weighs."""

from collections.abc import Sequence
from enum import Enum
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from riskbook.arrays import Bools, Floats, Ints, Number, lazy
from riskbook.errors import InputError, Undefined
from riskbook.outcome import checks, product_limit
from riskbook.outcome.sampling import Sampling
from riskbook.outcome.timeline import Timeline
from riskbook.vectors import batch_shape, dot, per_row, pick, rows_by_group, stacked, sums_by

NO_WEIGHTS = "it needs censoring weights, which are not defined with delayed entry"
WEIGHTED = "it is not defined with sampling weights"
COMPLEX = "it takes people to be sampled independently, and not in clusters or strata"


class Role(Enum):
    """How a solver is to fit a model to an outcome's counts."""

    COHORT = "to full precision, or not at all"
    REPLICATE = "to a precision well within the bootstrap's own error"
    RIDGE_FALLBACK = (
        "with a ridge penalty if there is no finite maximum, where some fit is needed, as in a fold"
    )


class ObservedRisks(NamedTuple):
    """By group: observed risk (NaN if empty), total weight, and whether the curve was carried forward."""

    risk: Floats
    mass: Floats
    carried: Bools


class Outcome:
    """Follow-up to an event, evaluated at a horizon τ. Rows keep the caller's order.

    A *case* has the event at a time T ≤ τ. A *control* is followed to τ without it, or has a competing event first.
    Anyone else is *censored early*. At a tied time, events come before censorings. The *observed risk* is
    1 − Kaplan–Meier at τ, or Aalen–Johansen with competing events. Cases and controls have the inverse probability
    of censoring weight (IPCW) w = 1/G(min(T, τ)−), where G is the reverse Kaplan–Meier curve; the rest have w = 0.

    Parameters
    ----------
    time : array_like, shape (n,)
        End of follow-up, T.
    event : array_like, shape (n,)
        0 for censoring, 1 for the event, 2 for a competing event.
    horizon : float, optional
        The time by which risks are predicted, in the unit of `time`. Fitting a model needs none.
    entry : array_like, shape (n,), optional
        Delayed entry: a person is at risk on `(entry, time]`.
    weight : array_like, shape (n,), optional
        Sampling weights. They are not frequencies; for those, see `resampled`.
    competing : bool, default False
        Confirms that 2 is a competing event where `event` has no 0, and so looks like R's codes of 1 and 2.

    Attributes
    ----------
    count : ndarray
        How many people each row stands for: 1, unless resampled. A batch of replicates has a vector for each.
    mass : ndarray
        `count` times the sampling weight.
    sampling : Sampling or None
        The clusters and strata in which the rows were sampled, which standard errors allow for.
    censoring_stratum : ndarray or None
        Numbers the rows that share a censoring distribution G, where drop-out depends on risk.
    entry_weight : ndarray or None
        With delayed entry, 1 / each row's chance of reaching its entry free of any event.
    """

    is_binary, role = False, Role.COHORT
    sampling: Sampling | None = None
    censoring_stratum: Ints | None = None
    entry_weight: Floats | None = None
    _strata: Sequence[tuple[Ints, "Outcome"]] = ()
    _BY_ROW = ("weight", "entry_weight")

    def __init__(
        self,
        time: ArrayLike,
        event: ArrayLike,
        *,
        horizon: float = np.inf,
        entry: ArrayLike | None = None,
        weight: ArrayLike | None = None,
        competing: bool = False,
    ) -> None:
        time = checks.not_negative("time", time)
        status = checks.as_status(event, len(time), competing)
        if entry is not None:
            entry = checks.not_negative("entry", entry, len(time))
            checks.refuse("entry", entry, entry > time, "is after the end of follow-up")
        if weight is not None and not checks.not_negative("weight", weight, len(time)).any():
            raise InputError("Every weight is 0.")
        self.timeline = Timeline(time, status, entry, checks.as_horizon(horizon))
        self.count, self.weight = np.ones(len(time)), None if weight is None else _floats(weight)

    def _replace(self, **changes: Any) -> Self:
        """A copy with some attributes changed, and with nothing that was computed from them."""
        kept = ("timeline", "count", "is_binary", "sampling", "censoring_stratum", "_strata", *self._BY_ROW)
        outcome = object.__new__(type(self))
        vars(outcome).update({name: getattr(self, name) for name in kept}, **changes)
        return outcome

    @classmethod
    def binary(cls, event: ArrayLike, *, weight: ArrayLike | None = None) -> Self:
        """An outcome with no time: everyone is followed to the horizon."""
        event = checks.as_numbers("event", event)
        checks.refuse(
            "event", event, (event != 0) & (event != 1), "must be 0 or 1. If 2 is the event, give event == 2"
        )
        outcome = cls(np.ones(np.shape(event)), event, horizon=1, weight=weight)
        outcome.is_binary = True
        return outcome

    def resampled(self, counts: ArrayLike, role: Role = Role.COHORT) -> Self:
        """The outcome of a cohort in which row `i` appears `counts[i]` times, without copying or sorting."""
        if role is not Role.COHORT or np.ndim(counts) == 2:
            checks.require_length("counts", np.asarray(counts), len(self))
        else:
            counts = checks.not_negative("counts", counts, len(self))
        return self._replace(count=_floats(counts), role=role)

    def replicate(self, counts: ArrayLike) -> Self:
        """`resampled`, for one of many bootstrap replicates, or for a batch of them."""
        return self.resampled(counts, Role.REPLICATE)

    def at(self, horizon: float) -> Self:
        """The same outcome, evaluated at another horizon."""
        line = self.timeline.at(checks.as_horizon(horizon))
        return self._replace(timeline=line, censoring_stratum=None, _strata=(), entry_weight=None)

    def with_sampling(self, sampling: Sampling | None) -> Self:
        """The same outcome, under another sampling design."""
        return self._replace(sampling=sampling)

    def with_entry_weights(self, weight: Floats) -> Self:
        """The same outcome, where each row stands for `weight` people at time 0."""
        return self._replace(entry_weight=weight)

    def with_censoring_strata(self, stratum: Ints | None) -> Self:
        """The same outcome, where censoring and entry are independent of risk only within each stratum."""
        pooled = self._replace(censoring_stratum=None, _strata=())
        if stratum is None:
            return pooled
        strata = [(rows, pooled.among(rows)) for rows in rows_by_group(stratum) if len(rows)]
        return self._replace(censoring_stratum=stratum, _strata=strata)

    def among(self, rows: Ints) -> Self:
        """The outcome of a subgroup, which has its own censoring weights."""
        by_row = {name: values[rows] for name in self._BY_ROW if (values := getattr(self, name)) is not None}
        by_row["sampling"] = self.sampling and self.sampling.among(rows)
        part = self._replace(timeline=self.timeline.among(rows), count=pick(self.count, rows), **by_row)
        return (
            part
            if self.censoring_stratum is None
            else part.with_censoring_strata(self.censoring_stratum[rows])
        )

    def __len__(self) -> int:
        return len(self.timeline)

    @property
    def horizon(self) -> float:
        return self.timeline.horizon

    @property
    def case(self) -> Bools:
        """Who has the event by the horizon."""
        return self.timeline.case

    @property
    def control(self) -> Bools:
        """Who is known not to: followed to the horizon without it, or removed by a competing event."""
        return self.timeline.control

    @property
    def censored_early(self) -> Bools:
        """Who is neither a case nor a control."""
        return self.timeline.censored_early

    @property
    def is_simple_sample(self) -> bool:
        """Whether the rows are independent, and all equally likely to have been sampled."""
        return self.weight is None and self.sampling is None

    @property
    def cluster(self) -> Ints | None:
        """Numbers the rows that were sampled together, if any were."""
        return self.sampling.unit if self.sampling and self.sampling.is_clustered else None

    @lazy
    def mass(self) -> Floats:
        return self.count if self.weight is None else self.count * self.weight

    @lazy
    def people(self) -> Number:
        return self.count.sum(axis=-1)

    @lazy
    def total(self) -> Number:
        return self.people if self.weight is None else self.mass.sum(axis=-1)

    @lazy
    def sorted_mass(self) -> Floats:
        return self.timeline.sort(self.mass)

    @lazy
    def population_weight(self) -> Floats | float:
        """The entry weights, scaled to leave the `total` as it is; 1 without delayed entry."""
        if self.entry_weight is None:
            return 1.0
        return self.entry_weight * per_row(self.total / dot(self.mass, self.entry_weight))

    @lazy
    def population_mass(self) -> Floats:
        """What each row weighs among everyone at time 0, whom the observed risk describes."""
        return self.mass if self.entry_weight is None else self.mass * self.population_weight

    def mean(self, values: Floats) -> Number:
        """The mean of a value for each row, in the population that the observed risk describes."""
        return dot(self.population_mass, values) / self.total

    @lazy
    def censoring_strata(self) -> list[tuple[Ints, "Outcome"]]:
        """Each stratum's rows, and its outcome under these counts. Empty if everyone shares one curve."""
        return [(rows, part.replicate(pick(self.count, rows))) for rows, part in self._strata]

    @lazy
    def observed_risk(self) -> Number:
        """1 − Kaplan–Meier at the horizon; Aalen–Johansen if there are competing events."""
        risk = self.observed_risks(np.zeros(len(self), np.int32), 1).risk[..., 0]
        return risk if risk.ndim else float(risk)

    def observed_risks(self, group: NDArray, groups: int) -> ObservedRisks:
        """Estimate the observed risk within groups numbered from 0 to `groups - 1`."""
        line, group = self.timeline, np.asarray(group, np.int32)
        checks.require_length("group", group, len(self))
        if group.min(initial=0) < 0 or group.max(initial=0) >= groups:
            raise InputError(
                f"group runs from {group.min()} to {group.max()}. Number them from 0 to {groups - 1}."
            )
        found = np.zeros((7, *batch_shape(group, self.mass), groups))
        if not (self._strata and self.role is Role.REPLICATE):  # strata need only `carried`, a caveat
            product_limit.risks_by_group(
                found.reshape(7, -1, groups),
                line.order,
                line.sorted_time,
                line.sorted_status,
                stacked(self.sorted_mass),
                line.horizon,
                int(np.searchsorted(line.sorted_time, line.horizon, "right")),
                *line.entries,
                stacked(group),
            )
        risk, mass, carried = found[:3]
        if self._strata or self.entry_weight is not None:
            mass = sums_by(group, self.population_mass, groups)
        if self._strata and line.entry is None:
            risk = _ratio(*self._weighted_counts(group, groups))
        elif self._strata:
            cases = sum(
                np.nan_to_num(part.observed_risks(pick(group, rows), groups).risk)
                * sums_by(pick(group, rows), pick(self.population_mass, rows), groups)
                for rows, part in self.censoring_strata
            )
            risk = _ratio(cases, mass)
        return ObservedRisks(np.where(mass > 0, risk, np.nan), mass, carried > 0)

    def observed_risks_above(self, band: Ints, bands: int) -> tuple[Floats, Floats]:
        """For each band, the observed risk (0 if empty) and the mass of those in it or in a higher one."""

        def above(by_band: Floats) -> Floats:
            return np.cumsum(by_band[::-1])[::-1]

        line, mass = self.timeline, above(sums_by(band, self.population_mass, bands))
        if self._strata and line.entry is None:
            return _ratio(*map(above, self._weighted_counts(band, bands))), mass
        if self._strata:
            cases = sum(
                part.observed_risks_above(band[rows], bands)[0]
                * above(sums_by(band[rows], self.population_mass[rows], bands))
                for rows, part in self.censoring_strata
            )
            return _ratio(cases, mass), mass
        sweep = line.sorted_time, line.sorted_status, self.sorted_mass, line.horizon, *line.entries
        risk = np.zeros(bands)
        product_limit.risks_above(risk, np.zeros(bands), *sweep, line.sort(band))
        return risk, mass

    def _weighted_counts(self, group: NDArray, groups: int) -> list[NDArray]:
        """The censoring-weighted mass of each group's cases, and of all its people."""
        cases = self.timeline.cases
        return [
            sums_by(pick(group, cases), pick(self.weighted_mass, cases), groups),
            sums_by(group, self.weighted_mass, groups),
        ]

    @lazy
    def observed_influence(self) -> Floats:
        """Each row's influence on `observed_risk`."""
        line = self.timeline
        if line.entry is None:
            return self.weighted_influence((self.case - self.observed_risk) / self.total)
        if not self._strata:
            steps = line.sorted_time, line.sorted_status, self.sorted_mass, line.horizon
            return self.influence(line.unsort(product_limit.risk_derivative(*steps, *line.entries)))
        within, stratum_risk = np.empty((2, len(self)))
        for rows, part in self.censoring_strata:
            within[rows] = part.observed_influence * self.population_mass[rows].sum() / self.total
            stratum_risk[rows] = part.observed_risk
        return within + self.mean_influence(stratum_risk)

    def mean_influence(self, values: Floats) -> Floats:
        """Each row's influence on the `mean`, with any entry weights held fixed."""
        return self.influence(self.population_weight * (values - self.mean(values)) / self.total)

    @lazy
    def _independent(self) -> Self:
        return self.with_censoring_strata(None)

    @property
    def independent(self) -> Self:
        """The same outcome, with censoring taken to be independent of risk."""
        return self._independent if self._strata else self

    @lazy
    def uncensored(self) -> Floats:
        """G(min(T, horizon)−) for cases and controls, where G is their stratum's reverse Kaplan–Meier curve."""
        line, curve = self.timeline, np.empty(self.mass.shape)
        if line.entry is not None:
            raise Undefined(NO_WEIGHTS)
        if not self._strata:
            product_limit.uncensored(stacked(curve), stacked(self.sorted_mass), line.sorted_censored_early)
            return line.unsort(curve)
        for rows, part in self.censoring_strata:
            curve[..., rows] = part.uncensored
        return curve

    def uncensored_at(self, times: Floats) -> Floats:
        """G(t−) at times up to the horizon, where everyone shares one curve."""
        line = self.timeline
        return pick(self.uncensored, line.order.take(np.searchsorted(line.sorted_time, times), mode="clip"))

    @lazy
    def strata_at_cases(self) -> list[tuple[Ints, Floats, Floats]]:
        """Each censoring stratum's places in time order and their mass; and by case, w over that stratum's G(T−)."""
        line, found = self.timeline, []
        places, weight = line.unsort(np.arange(len(line))), pick(self.censoring_weight, line.cases)
        for rows, part in self.censoring_strata:
            at = np.sort(places[rows])
            found.append((at, pick(self.sorted_mass, at), weight / part.uncensored_at(line.time[line.cases])))
        return found

    @lazy
    def censoring_weight(self) -> Floats:
        """The inverse probability of censoring weight: 1/G for cases and controls, and 0 for those censored early."""
        weight = ~self.censored_early / self.uncensored
        if self._strata:  # in a resample, a stratum may have nobody left to stand for those who were censored
            weight *= per_row(_ratio(self.total, dot(self.mass, weight)))
        return weight

    @lazy
    def weighted_mass(self) -> Floats:
        """`mass` times the censoring weight."""
        return self.mass * self.censoring_weight

    @lazy
    def shares(self) -> tuple[Floats, Floats]:
        """Each row's censoring-weighted share of the cases, and of the controls. Each sums to 1."""
        return self._split(self.weighted_mass)

    @lazy
    def complete_case_shares(self) -> tuple[Floats, Floats]:
        """The same shares in a complete-case analysis, which drops those censored early."""
        return self._split(self.mass)

    def _split(self, mass: Floats) -> tuple[Floats, Floats]:
        cases, controls = mass * self.case, mass * self.control
        totals = cases.sum(axis=-1), controls.sum(axis=-1)
        if not (mixed := (totals[0] > 0) & (totals[1] > 0)).any():
            raise Undefined(f"there are no {'controls' if totals[0].any() else 'cases'} by the horizon")
        for part, total in zip((cases, controls), totals, strict=True):
            part *= per_row(1 / np.where(mixed, total, np.nan))
        return cases, controls

    def require_simple_sample(self) -> None:
        """Raise Undefined for a measure that treats rows as equally likely people, all followed from time 0."""
        if self.weight is not None:
            raise Undefined(WEIGHTED)
        if self.sampling is not None:
            raise Undefined(COMPLEX)
        if self.timeline.entry is not None:
            raise Undefined("it is not defined with delayed entry")

    def influence(self, derivative: Floats) -> Floats:
        """Turn a statistic's derivative by each row's mass into a vector whose length is its standard error."""
        return derivative * self._leverage

    @lazy
    def _leverage(self) -> Floats:
        return np.sqrt(self.count) * (1 if self.weight is None else self.weight)

    def weighted_influence(self, derivative: Floats) -> Floats:
        """The same, from the derivative by `weighted_mass`, allowing for the estimation of G."""
        if self._strata:
            influence = np.empty(len(self))
            for rows, part in self.censoring_strata:
                influence[rows] = part.weighted_influence(derivative[rows])
            return influence
        line, direct = self.timeline, self.censoring_weight * derivative
        # Those who reach the horizon bear on G alike, and go in as one last row.
        early = line.order[: np.searchsorted(line.sorted_time, line.horizon)]
        mass, term = self.sorted_mass[: len(early)], self.mass[early] * direct[early]
        mass = np.append(mass, self.sorted_mass[len(early) :].sum())
        term = np.append(term, dot(self.mass, direct) - term.sum())
        lost = np.append(line.sorted_censored_early[: len(early)], False)
        through_g = np.zeros(len(mass))
        product_limit.censoring_derivative(through_g, np.zeros(len(mass)), mass, lost, term)
        direct += through_g[-1]
        direct[early] += through_g[:-1] - through_g[-1]
        return self.influence(direct)


def _ratio(part: Number, whole: Number) -> Floats:
    return np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole > 0)


def _floats(values: ArrayLike) -> Floats:
    return np.require(values, float, ["C", "W", "E"])  # one layout, so that each kernel compiles once
