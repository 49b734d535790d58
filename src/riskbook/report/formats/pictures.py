"""A figure's panel as the bytes of an image, the same on every run."""

import io
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from riskbook.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PANEL_WIDTH = 4.4  # inches: its labels can still be read on a phone, or in one column of a journal
DOTS = 400  # per inch
_UNDATED = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}, "png": {}, "tiff": None}


class Picture(NamedTuple):
    data: bytes
    width: float  # inches


def check_format(format: str) -> None:
    if format not in _UNDATED:
        raise InputError(f"The format of figures must be one of {', '.join(_UNDATED)}, not {format!r}.")


def picture(draw: Callable[[], "Figure"], format: str) -> Picture:
    """Draw a panel in the book's style, whatever the session's own."""
    import matplotlib as mpl

    from riskbook.report.style import STYLE

    file = io.BytesIO()
    editable: dict[Any, Any] = {
        "svg.fonttype": "none",
        "svg.hashsalt": "riskbook",
        "pdf.fonttype": 42,
        "text.usetex": False,
    }
    with mpl.rc_context(STYLE | editable), warnings.catch_warnings():
        if format == "svg":  # its viewer's fonts draw the text
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = draw()
        figure.set_figwidth(min(figure.get_figwidth(), PANEL_WIDTH))
        options: dict[str, Any] = {"pil_kwargs": {"compression": "tiff_lzw"}} if format == "tiff" else {}
        figure.savefig(file, format=format, dpi=DOTS, metadata=_UNDATED[format], **options)
    return Picture(file.getvalue(), figure.get_figwidth())
