"""A figure's panel as the bytes of an image, the same on every run."""

import io
import logging
import sys
import warnings
from functools import cache
from typing import Any

from riskbook.errors import InputError, InputWarning, on_command_line
from riskbook.report.document import Draw

PANEL_WIDTH = 4.4  # inches: its labels can still be read on a phone, or in one column of a journal
DOTS = 400  # per inch
# For the scripts that matplotlib's own font lacks: those of Linux, Windows and macOS.
_FALLBACKS = (
    "Noto Sans CJK",
    "Source Han Sans",
    "WenQuanYi",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Arial Unicode",
)
_UNDATED = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}, "png": {}, "tiff": None}


def check_format(format: str) -> None:
    if format not in _UNDATED:
        raise InputError(f"The format of figures must be one of {', '.join(_UNDATED)}, not {format!r}.")


def picture(draw: Draw, format: str, is_whole: bool = False) -> bytes:
    """Draw a panel, or a whole figure, in the book's style, whatever the session's own."""
    import matplotlib as mpl

    from riskbook.report.style import STYLE

    file = io.BytesIO()
    editable: dict[Any, Any] = {
        "svg.fonttype": "none",
        "svg.hashsalt": "riskbook",
        "pdf.fonttype": 42,
        "text.usetex": False,
        "font.family": ["sans-serif", *_fallbacks()],
    }
    with mpl.rc_context(STYLE | editable), warnings.catch_warnings(record=True) as lacking:
        warnings.simplefilter("ignore")
        warnings.filterwarnings("always", "Glyph .* missing from font")
        figure = draw()
        if not is_whole:
            figure.set_figwidth(min(figure.get_figwidth(), PANEL_WIDTH))
        options: dict[str, Any] = {"pil_kwargs": {"compression": "tiff_lzw"}} if format == "tiff" else {}
        figure.savefig(file, format=format, dpi=DOTS, metadata=_UNDATED[format], **options)
    if lacking and format != "svg":  # whose viewer's fonts draw the text
        _warn_once()
    return file.getvalue()


@cache
def _fallbacks() -> list[str]:
    from matplotlib.font_manager import fontManager

    def is_about_another(record: logging.LogRecord) -> bool:
        return not any(str(argument).startswith(_FALLBACKS) for argument in record.args or ())

    logging.getLogger("matplotlib.font_manager").addFilter(is_about_another)  # several have no bold
    return sorted({font.name for font in fontManager.ttflist if font.name.startswith(_FALLBACKS)})


@cache
def _warn_once() -> None:
    import matplotlib as mpl

    text = (
        "No installed font has some characters of the labels, so figures show boxes for them, except in HTML and "
        f"SVG. For Chinese, Japanese or Korean, install Noto Sans CJK and delete the folder {mpl.get_cachedir()}."
    )
    if on_command_line():
        print(f"Warning: {text}", file=sys.stderr)
    else:
        warnings.warn(text, InputWarning, stacklevel=1)
