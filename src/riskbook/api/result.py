"""What `compare` and `validate` return: the engine's findings, with ways to look into them and to show them."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from riskbook.columns import listed
from riskbook.errors import InputError
from riskbook.evaluation.curves import Curves
from riskbook.evaluation.findings import Findings
from riskbook.evaluation.scores import DIFFERENCE, EVERYONE, Key
from riskbook.io.output import write_files


class NoSingleRow(InputError, KeyError):
    """A request fits no row of a result, or several."""

    def __str__(self) -> str:
        return str(self.args[0])


class Result(Findings):
    """The performance of some models in a cohort. It holds no one's row, and can be pickled.

    Attributes
    ----------
    n, events : int
        The rows analysed, and the cases by the longest horizon.
    measures : pandas.DataFrame
        A row for each `measure`, `model`, `group`, `horizon` and `threshold`; a `difference` has `of` and
        `against`. `estimate` is the number to report, and `se`, `lower` and `upper` (95%) belong to it. Where
        they apply, a row has `p`, `df`, `apparent`, `corrected`, `held_out`, `treat_all` and `caveat`.
    heterogeneity : pandas.DataFrame
        With `by`, a row for each grouping, `measure`, `model` and `horizon`: the number of `groups`, and Cochran's
        `q` with its `df` and `p`. From five groups, also `tau`, `i2`, the pooled `estimate` with `lower` and
        `upper`, and `prediction_lower` and `prediction_upper` for a new group.
    table, tables
        The reclassification table, if there is just one; and all of them, by `(of, against, horizon)`.
    curves : Curves
    deciles : pandas.DataFrame or None
        Over person-years, each model's observed and expected cases.
    groups : list
        The people, cases and observed risk of each group by each horizon.
    models, fits : dict
        By name, each model's formula, column or source; and the model itself, if it has an equation.
    notes : list of str
        Warnings, and then assumptions and exclusions.
    participants, censoring, resampling, options, plan
        Who was analysed, and how.
    """

    def get(
        self,
        measure: str,
        model: str | None = None,
        threshold: float | None = None,
        *,
        horizon: float | None = None,
        group: str = EVERYONE,
        of: str | None = None,
        against: str | None = None,
    ) -> pd.Series:
        """Return the one row of `measures` that fits. A request that fits several is refused.

        With models called `old` and `new`, `model` defaults to their difference, or else to the new one.

        Examples
        --------
        >>> import riskbook
        >>> gbsg = riskbook.load_example("gbsg")
        >>> result = riskbook.compare(gbsg, event="status", old="age", new="age + nodes", bootstrap=0)
        >>> result.get("auc").model, result.get("auc", "old").model
        ('difference', 'old')
        """
        asked = dict(zip(Key._fields, (measure, model, of, against, group, horizon, threshold), strict=True))
        asked = {name: value for name, value in asked.items() if value is not None}
        rows = self.measures
        rows = rows[np.all([rows[name].to_numpy() == value for name, value in asked.items()], axis=0)]
        if model is None and set(self.models) == {"old", "new"}:
            rows = rows[rows["model"] == (DIFFERENCE if DIFFERENCE in set(rows["model"]) else "new")]
        if len(rows) == 1:
            return rows.iloc[0]
        request = ", ".join(f"{name}={value!r}" for name, value in asked.items())
        if len(rows):
            open_ = [
                f"{name}= ({listed(rows[name].dropna().unique())})"
                for name in Key._fields
                if rows[name].nunique() > 1
            ]
            raise NoSingleRow(
                f"{len(rows)} rows have {request}. Choose among them with {' and '.join(open_)}."
            )
        why = (o.reason for o in self.omissions if (o.measure, o.group) == (measure, group))
        raise NoSingleRow(f"No row has {request}" + next((f", because {reason}." for reason in why), "."))

    def to_dict(self, curves: bool = False) -> dict[str, Any]:
        """The result as strict JSON values, optionally with its curves. Fields that do not apply are absent."""
        document = {
            "n": self.n,
            "events": self.events,
            "horizon": self.horizon,
            "apparent": self.apparent,
            "models": self.models,
            "bootstrap": self.resampling.used + self.resampling.failed,
            "seed": self.plan.seed,
            "resampling": self.resampling._asdict(),
            "censoring": [{"horizon": horizon, "model": model} for horizon, model in self.censoring.items()],
            "participants": asdict(self.participants),
            "groups": [_present(group._asdict()) for group in self.groups],
            "notes": self.notes,
            "measures": [_present(row) for row in self.measures.to_dict("records")],
        }
        if self.table is not None:
            document["table"] = asdict(self.table)
        elif self.tables:
            document["tables"] = [
                dict(zip(("of", "against", "horizon"), key, strict=True)) | asdict(table)
                for key, table in self.tables.items()
            ]
        if self.plan.by:
            document["heterogeneity"] = [
                {name: value for name, value in row.items() if not pd.isna(value)}
                for row in self.heterogeneity.to_dict("records")
            ]
        if self.deciles is not None:
            document["deciles"] = self.deciles.to_dict("records")
        if curves:
            document["curves"] = {
                name: getattr(self.curves, name).to_dict("records") for name in Curves.NAMES
            }
        return _strict(document)

    # The views are imported when first used: a simulation should not wait for matplotlib.

    def full(self) -> str:
        """The summary, every table of the report, and the notes: ``print(result.full())``.

        As the last line of a notebook's cell, it shows itself as HTML.
        """
        from riskbook.report import paper
        from riskbook.report.formats import markup

        return markup.view(paper.tables_and_notes(self))

    def to_html(self, path: str | Path) -> None:
        """Write the report as one page that needs no network: ``result.to_html("study.html")``."""
        from riskbook.report import exports

        write_files([exports.html_file(self, path)])

    def to_docx(self, path: str | Path) -> None:
        """Write the report for Word, with real tables: ``result.to_docx("study.docx")``."""
        from riskbook.report import exports

        write_files([exports.docx_file(self, path)])

    def save_tables(self, folder: str | Path, force: bool = False) -> None:
        """Write each of the report's tables as CSV: ``result.save_tables("tables")``."""
        from riskbook.report import exports

        changes = exports.table_folder(self, folder, force=force)
        write_files(changes.files, changes.obsolete)

    def save_figures(self, folder: str | Path, format: str = "svg", force: bool = False) -> None:
        """Write each of the report's figures as a file: ``result.save_figures("figures", "pdf")``."""
        from riskbook.report import exports

        changes = exports.figure_folder(self, folder, format, force=force)
        write_files(changes.files, changes.obsolete)

    def _repr_html_(self) -> str:
        from riskbook.report import contents
        from riskbook.report.formats import markup

        return markup.fragment(contents.brief(self).blocks).html

    def __repr__(self) -> str:
        from riskbook.report import contents
        from riskbook.report.formats import terminal

        return terminal.plain_text(contents.brief(self))


def _present(row: dict[Any, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name == "estimate" or not pd.isna(value)}


def _strict(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return _strict(value.tolist())
    if isinstance(value, dict):
        return {str(key): _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
