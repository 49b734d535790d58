"""Read `--cluster` and `--sampling-strata`, and refuse a design that gives no standard error."""

from dataclasses import replace

import numpy as np
import pandas as pd

from riskbook.arrays import Bools, Floats, Ints
from riskbook.columns import column, crossed, distinct, listed, numbers, split_crossing
from riskbook.errors import InputError, option
from riskbook.io.options import FEWEST_CLUSTERS, OutcomeOptions
from riskbook.notes import Note, note
from riskbook.outcome.sampling import Sampling

BY_CHANCE = 1e-6  # the probability under which a stratum of cases alone, or of none, was made so on purpose


class SamplingDesign:
    """The units and strata of a whole table, before any row is left out: a subgroup is a domain of the survey.

    Attributes
    ----------
    missing : dict
        By option's column, the rows that have no value.
    """

    def __init__(self, df: pd.DataFrame, options: OutcomeOptions) -> None:
        self._options, self.missing, self.notes = options, dict[str, Bools](), list[Note]()
        self._stratum, self._names = np.zeros(len(df), np.int64), [""]
        self._unit = np.arange(len(df))
        if options.sampling_strata is not None:
            self._stratum, self._names = self._read(df, options.sampling_strata)
        if options.cluster is not None:
            self._unit = self._read(df, options.cluster)[0]
        self._is_sampled = (self._stratum >= 0) & (self._unit >= 0)
        if options.weights is not None:
            self._is_sampled &= numbers(df, options.weights) > 0
        if options.cluster is not None:
            self._nest()
        elif options.imputation is not None:  # each imputation is a sample of its own
            imputation = distinct(column(df, options.imputation))[0] + 1
            self._stratum = self._stratum + len(self._names) * imputation

    def of(self, rows: Ints, had_event: Bools, weight: Floats | None) -> Sampling:
        """The design of the rows that are analysed, with their sampling weights, and who ever had an event."""
        options, sampled = self._options, np.flatnonzero(self._is_sampled)
        _, first, unit = np.unique(self._unit[sampled], return_index=True, return_inverse=True)
        kinds = options.cluster is not None, options.sampling_strata is not None
        stratum = np.unique(self._stratum[sampled[first]], return_inverse=True)[1]
        sampling = Sampling(unit, stratum, *kinds).among(np.searchsorted(sampled, rows)).compact()
        self._refuse_too_few(sampling, rows)
        stratum = sampling.stratum[sampling.unit]
        if not _follow_outcome(stratum, had_event):
            return sampling
        if weight is None:
            raise InputError(
                f"{option.sampling_strata:{options.sampling_strata!r}} sorts those who had the event from those who "
                f"did not. If people were sampled so, as in a case-cohort study, give {option.weights} too."
            )
        wording = (
            "The sampling strata follow the outcome, as in a case-cohort study, so standard errors also allow for "
            "the chance in how many of the full cohort fell into each."
        )
        self.notes.append(note("two_phase", wording))
        # Weights may be on any scale, so the stratum in which they are least is taken to be complete.
        mean_weight = np.bincount(stratum, weight) / np.bincount(stratum)
        return replace(sampling, fraction=mean_weight.min() / mean_weight)

    def _read(self, df: pd.DataFrame, text: str) -> tuple[Ints, list[str]]:
        codes, labels = crossed([distinct(column(df, name.strip("`"))) for name in split_crossing(df, text)])
        self.missing[text] = codes < 0
        return codes, labels

    def _nest(self) -> None:
        """Surveys often number the units 1 and 2 in each stratum. Any other cluster must lie in one stratum."""
        options, unit, stratum = self._options, self._unit[self._is_sampled], self._stratum[self._is_sampled]
        labels = len(pd.unique(unit))
        if len(pd.unique(unit * len(self._names) + stratum)) == labels:
            return
        if labels >= min(FEWEST_CLUSTERS, len(self._names)):
            crossing = f"{options.sampling_strata}:{options.cluster}"
            raise InputError(
                f"Some clusters of {options.cluster!r} lie in several strata of {options.sampling_strata!r}. If they "
                f"are numbered anew in each stratum, give {option.cluster:{crossing!r}}. If a cluster does span "
                f"strata, leave out {option.sampling_strata}."
            )
        self._unit = self._unit * len(self._names) + self._stratum
        wording = "The clusters of {cluster!r} were taken to be numbered anew in each stratum of {strata!r}."
        self.notes.append(
            note("nested_units", wording, cluster=options.cluster, strata=options.sampling_strata)
        )

    def _refuse_too_few(self, sampling: Sampling, rows: Ints) -> None:
        options = self._options
        if sampling.is_clustered and sampling.units < FEWEST_CLUSTERS:
            raise InputError(
                f"{option.cluster:{options.cluster!r}} makes {sampling.units} clusters, and standard errors need at "
                f"least {FEWEST_CLUSTERS}. With a few centres, give them as {option.by} or {option.strata} instead."
            )
        if len(alone := rows[sampling.sizes[sampling.stratum[sampling.unit]] == 1]):
            names = (self._names[code % len(self._names)] for code in np.unique(self._stratum[alone]))
            raise InputError(
                f"In {option.sampling_strata:{options.sampling_strata!r}}, there is only one "
                f"{'cluster' if sampling.is_clustered else 'row'} in stratum {listed(names)}, and a variance needs "
                "two. Merge each such stratum with a similar one. If the file is part of a survey, give all of it, "
                f"and choose the part with {option.where}."
            )


def _follow_outcome(stratum: Ints, had_event: Bools) -> bool:
    """Whether sampling went by the outcome: most cases are in strata of cases, or one is too pure for chance."""
    people, cases, share = np.bincount(stratum), np.bincount(stratum, had_event), had_event.mean()
    if len(people) == 1 or not 0 < share < 1:
        return False
    chance = np.select([cases == people, cases == 0], [share**people, (1 - share) ** people], 1.0)
    return bool(chance.min() < BY_CHANCE or (share < 0.8 and cases[cases == people].sum() > cases.sum() / 2))
