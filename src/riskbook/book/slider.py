"""A slider over results computed in advance. It needs no server, and prints as its starting frame."""

import base64
import io
from collections.abc import Mapping
from html import escape
from typing import Any

import matplotlib.pyplot as plt
from IPython.display import HTML
from matplotlib.figure import Figure

from riskbook.book.narrow_figure import narrow_png, picture

_DPI = 160
_SCREEN_DPI = 96
_SHOW_FRAME = (
    "const widget = this.closest('.slider');"
    "const frames = widget.querySelectorAll('.slider-frame');"
    "frames.forEach((frame, i) => { frame.hidden = i != this.value; frame.style.display = ''; });"
    "const value = frames[this.value].dataset.value;"
    "widget.querySelector('.slider-value').textContent = value;"
    "this.setAttribute('aria-valuetext', value);"
)


def slider(label: str, frames: Mapping[str, Any], start: str | None = None, caption: str = "") -> HTML:
    """Show one of `frames` at a time, chosen with the mouse, a finger or the arrow keys.

    Parameters
    ----------
    label : str
        What the slider sets, such as "Lowest cut-point".
    frames : mapping
        For each value, as text, what to show: a matplotlib figure (which is then closed), a string of
        HTML, an object with ``_repr_html_``, or a list of those.
    start : str, optional
        The value shown first, and in print. By default, the first.
    caption : str
        Plain text that says what the frames show. It is also the alt text of their figures.
    """
    values = list(frames)
    start = values[0] if start is None else start
    if start not in frames:
        raise ValueError(f"start={start!r} is not one of the slider's values: {values}.")
    hidden = ' hidden style="display:none"'  # Jupyter strips `hidden` from a notebook that it does not trust
    shown = "".join(
        f'<div class="slider-frame" data-value="{escape(value)}"{"" if value == start else hidden}>'
        f"{_html(frame, f'{label}: {value}. {caption}'.strip())}</div>"
        for value, frame in frames.items()
    )
    return HTML(
        f'<figure class="slider"><label class="slider-control"><span>{escape(label)}</span> '
        f'<input type="range" min="0" max="{len(values) - 1}" value="{values.index(start)}" '
        f'aria-label="{escape(label)}" aria-valuetext="{escape(start)}" autocomplete="off" '
        'data-lm-suppress-shortcuts="true" '  # else JupyterLab takes the arrow keys
        f'oninput="{_SHOW_FRAME}"> <strong class="slider-value">{escape(start)}</strong></label>'
        f"{shown}{f'<figcaption>{escape(caption)}</figcaption>' if caption else ''}</figure>"
    )


def _html(frame: Any, alt: str) -> str:
    if isinstance(frame, list | tuple):
        return "".join(_html(part, alt) for part in frame)
    if not isinstance(frame, Figure):
        return frame if isinstance(frame, str) else frame._repr_html_()
    image = io.BytesIO()
    frame.savefig(image, format="png", dpi=_DPI)
    plt.close(frame)
    data = base64.b64encode(image.getvalue()).decode("ascii")
    width = round(frame.get_figwidth() * _SCREEN_DPI)
    wide = f'<img src="data:image/png;base64,{data}" width="{width}" alt="{escape(alt)}">'
    narrow = narrow_png(frame)
    return picture(wide, f"data:image/png;base64,{narrow}") if narrow else wide
