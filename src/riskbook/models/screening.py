"""The rows to which a model gives no risk, found before the others are analysed."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from riskbook.arrays import Bools
from riskbook.errors import InputError
from riskbook.notes import Note, note, warning

NOTABLE = 0.25  # the share of rows whose loss is a warning


class Screening(NamedTuple):
    """Marks rows: by the reason that they are `excluded`; and by optional column, the `gaps` that do cost a row."""

    excluded: Mapping[str, Bools] = {}
    gaps: Mapping[str, Bools] = {}

    @classmethod
    def of_all(cls, screenings: Iterable["Screening"]) -> "Screening":
        excluded: dict[str, Bools] = {}
        gaps: dict[str, Bools] = {}
        for each in screenings:
            for merged, marks in ((excluded, each.excluded), (gaps, each.gaps)):
                merged.update({key: rows | merged.get(key, False) for key, rows in marks.items()})
        return cls(excluded, gaps)

    def apply(self, among: Bools, one: str, several: str) -> tuple[Bools, list[Note]]:
        """Return who is left, and notes that count the others, as `one` row or `several` {rows}."""
        left, notes = among, []
        for reason, rows in self.excluded.items():
            if count := int(np.count_nonzero(left & rows)):
                left = left & ~rows
                if not left.any():
                    raise InputError(f"No row can be scored: all that are left are {reason}")
                make = warning if count > NOTABLE * np.count_nonzero(among) else note
                wording = (one if count == 1 else several) + ": {reason}"
                notes.append(make("not_covered", wording, rows=count, reason=reason))
        return left, notes
