"""Tables as HTML that reads well in the book, in a notebook and in either theme."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from html import escape
from itertools import groupby
from numbers import Integral, Real
from typing import Any

import pandas as pd

Format = str | Callable[[Any], str]
SMALLEST_P = 0.001
MISSING = "–"
_WIDEST_RANGE = 5  # powers of ten: a column that spans more cannot share its decimals
SHORT_LABEL = 14  # characters: a row's label up to this long is never wrapped

# Carried by each table, so that it looks the same in a downloaded notebook. Tints are translucent, and
# text inherits its colour, to suit any background.
CSS = """<style>
.rb-table{overflow-x:auto;max-width:100%;margin:.4em 0 1em}
.rb-table table.dataframe{display:table;width:auto;min-width:60%;margin:0;border:0;border-collapse:collapse;
table-layout:auto;font-size:.86rem;line-height:1.3;font-variant-numeric:tabular-nums}
.rb-table table.dataframe caption{caption-side:top;text-align:left;color:inherit;font-weight:600;
padding:.3em 0}
.rb-table table.dataframe :is(thead,tbody,tr,th,td){background:none!important;border:0!important}
.rb-table table.dataframe :is(th,td){padding:.25em .55em;text-align:right;vertical-align:top}
.rb-table table.dataframe :where(td,td span){white-space:nowrap}
.rb-table table.dataframe thead th{vertical-align:bottom;font-weight:600}
.rb-table table.dataframe thead{border-bottom:2px solid #8889!important}
.rb-table table.dataframe tbody{border-bottom:1px solid #8886!important}
.rb-table table.dataframe :is(tbody th,.text){text-align:left;white-space:normal}
.rb-table table.dataframe tbody th{font-weight:400}
.rb-table table.dataframe tbody th.short{white-space:nowrap}
.rb-table table.dataframe :is(tbody th.band,.same){font-weight:600}
.rb-table table.dataframe tbody th.indented{padding-left:1.6em}
.rb-table table.dataframe .span{text-align:center}
.rb-table table.dataframe .ours{background:#0072b21f!important}
.rb-table table.dataframe .up{background:#d55e0030!important}
.rb-table table.dataframe .down{background:#56b4e940!important}
.rb-figure{margin:1.6em 0}
.rb-figure div{display:flex;flex-wrap:wrap;justify-content:center;align-items:start}
@media screen and (max-width:700px){.rb-figure .whole{display:none}}
@media print,(min-width:701px){.rb-figure .whole+div{display:none}}
.rb-figure img{max-width:100%}
.rb-figure figcaption,.rb-table p{font-size:.82rem;margin:.4em 0 0}
</style>"""


@dataclass(frozen=True)
class Table:
    """A table that shows itself in a notebook."""

    caption: str
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html


def cell(tag: str, text: object, kind: str = "", **attributes: object) -> str:
    """Return a `th` or `td` element of class `kind` that holds `text`, escaped. No item of a list is wrapped."""
    if tag == "th" and len(str(text)) <= SHORT_LABEL:
        kind = f"{kind} short".strip()
    pairs = {"class": kind, **attributes}.items()
    opening = "".join(f' {name}="{escape(str(value))}"' for name, value in pairs if value)
    inner = " ".join(cell("span", part) for part in text) if isinstance(text, list) else escape(str(text))
    return f"<{tag}{opening}>{inner}</{tag}>"


def assemble(
    head: Iterable[Iterable[str]], groups: Iterable[Iterable[Iterable[str]]], caption: str, note: str = ""
) -> Table:
    """Join header rows and groups of body rows, each row made of `cell`s. A rule follows each group."""

    def section(tag: str, rows: Iterable[Iterable[str]]) -> str:
        return f"<{tag}>" + "".join(f"<tr>{''.join(row)}</tr>" for row in rows) + f"</{tag}>"

    return Table(
        caption,
        f'{CSS}<div class="rb-table tex2jax_ignore mathjax_ignore" tabindex="0" role="group" '
        f'aria-label="{escape(caption or "Table")}"><table class="dataframe">'
        + (cell("caption", caption) if caption else "")
        + section("thead", head)
        + "".join(section("tbody", rows) for rows in groups)
        + "</table>"
        + (cell("p", note) if note else "")
        + "</div>",
    )


def format_value(value: Any, form: Format | None = None) -> str:
    """Write a value by a format ("{:.1%}" or ".1%") or a function; by default, to three digits."""
    if pd.isna(value):
        return MISSING
    if callable(form):
        return form(value)
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    if form is None:
        form = ",.0f" if isinstance(value, Integral) or abs(float(value)) >= 100 else ".3g"
    text = form.format(value) if "{" in form else format(value, form)
    return re.sub(r"^-(?=[0.]+%?$)", "", text).replace("-", "−")


def column_format(column: "pd.Series[Any]") -> Format | None:
    """Decimals for a whole column: enough for three digits of its largest value, and two of its smallest."""
    if not pd.api.types.is_float_dtype(column):
        return None
    sizes = [abs(value) for value in column.dropna() if value and math.isfinite(value)]
    if not sizes or all(float(size).is_integer() for size in sizes):
        return ",.0f"
    largest, smallest = (math.floor(math.log10(size)) for size in (max(sizes), min(sizes)))
    if largest - smallest > _WIDEST_RANGE or smallest < -_WIDEST_RANGE:
        return None
    return f",.{max(0, 2 - largest, 1 - smallest)}f"


def format_p(p: float, decimals: int = 3) -> str:
    """Write a P value, never as zero."""
    return f"<{SMALLEST_P}" if p < SMALLEST_P else f"{p:.{decimals if p >= 0.1 else 3}f}"


def show(
    df: pd.DataFrame, caption: str = "", formats: Format | Mapping[Any, Format] | None = None, note: str = ""
) -> Table:
    """Show a DataFrame as a table, with all of its text escaped.

    Parameters
    ----------
    df : DataFrame
        Its index labels the rows, unless it is an unnamed RangeIndex. Columns may have several levels.
    caption, note : str
        Shown above and below the table.
    formats : format or mapping from column to format, optional
        See `format_value`. By default, the numbers in a column share their decimals.
    """
    labelled = not (isinstance(df.index, pd.RangeIndex) and df.index.name is None)
    forms = [formats.get(name) if isinstance(formats, Mapping) else formats for name in df.columns]
    forms = [form or column_format(column) for form, (_, column) in zip(forms, df.items(), strict=True)]
    kinds = ["" if pd.api.types.is_numeric_dtype(dtype) else "text" for dtype in df.dtypes]
    stubs = list(df.index.names) if labelled else []

    head = []
    for level in range(1, df.columns.nlevels):
        spans = groupby(name[:level] for name in df.columns)
        head.append(
            [cell("td", "")] * len(stubs)
            + [cell("th", name[-1], "span", colspan=len(list(run))) for name, run in spans]
        )
    head.append(
        [cell("th", name, "text", scope="col") if name else cell("td", "") for name in stubs]
        + [
            cell("th", name, kind, scope="col")
            for name, kind in zip(df.columns.get_level_values(-1), kinds, strict=True)
        ]
    )
    rows = []
    for label, *values in df.itertuples(name=None):
        labels = label if df.index.nlevels > 1 else [label][: len(stubs)]
        rows.append(
            [cell("th", part, scope="row") for part in labels]
            + [cell("td", format_value(v, f), k) for v, f, k in zip(values, forms, kinds, strict=True)]
        )
    return assemble(head, [rows], caption, note)
