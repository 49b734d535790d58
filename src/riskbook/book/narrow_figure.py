"""A figure drawn again for a phone: narrower, with its panels stacked, so that its labels keep their size."""

import base64
import copy
import io
import os
import textwrap
import warnings
from itertools import combinations
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # a build imports this module for its constants, and need not wait for matplotlib
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

NARROW_COPIES = "RISKBOOK_NARROW_COPIES"  # an environment variable, set where the book's pages are being made
NARROW = "narrow"  # the key of a narrow copy in an output's metadata
WIDTH = 3.9  # inches: on a screen 390 px wide, 9-point labels are 11 px high
_DPI = 190
_TITLE, _AXIS_LABEL, _TICK_LABEL = 36, 46, 22  # characters to a line


def attach_narrow_copies() -> None:
    """In a notebook: put a narrow copy in the metadata of each figure that is shown."""
    from IPython import get_ipython
    from matplotlib.figure import Figure

    def bundle(figure: Figure, **_: Any) -> tuple[dict[str, str], dict[str, str]]:
        return {}, {NARROW: png} if (png := narrow_png(figure)) else {}

    shell: Any = get_ipython()
    if shell and os.environ.get(NARROW_COPIES):
        shell.display_formatter.mimebundle_formatter.for_type(Figure, bundle)


def picture(image: str, narrow_url: str) -> str:
    """An `img` element, with the address of what a phone shows in its place."""
    return f'<picture><source media="screen and (max-width: 576px)" srcset="{narrow_url}">{image}</picture>'


def narrow_png(figure: "Figure") -> str | None:
    """The narrow copy in base 64, or None if none is wanted or it would be hard to read."""
    if not os.environ.get(NARROW_COPIES):
        return None
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "constrained_layout not applied")
        try:
            narrow: Any = narrowed(figure)
            narrow.canvas.print_png(image)  # `savefig` would draw it twice
        except (UserWarning, TypeError, NotImplementedError):  # no room for the axes, or it cannot be copied
            return None
    return None if _crowded(narrow) else base64.b64encode(image.getvalue()).decode("ascii")


def narrowed(figure: "Figure") -> "Figure":
    """A copy of `figure` that is `WIDTH` inches wide."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    manager, figure.canvas.manager = figure.canvas.manager, None  # or pyplot would show the copy too
    try:
        narrow = copy.deepcopy(figure)
    finally:
        figure.canvas.manager = manager
    FigureCanvasAgg(narrow)
    narrow.set_dpi(_DPI)
    narrow.set_layout_engine("constrained")
    height = _stack(narrow) + _wrap_labels(narrow) + _move_legends(narrow)
    narrow.set_size_inches(WIDTH, height)
    return narrow


def _stack(figure: "Figure") -> float:
    """Put the panels in one column, and return the height that they then need."""
    places: dict[Any, list[Axes]] = {}  # twin axes share a place
    for axes in figure.axes:
        if place := axes.get_subplotspec():
            places.setdefault(place, []).append(axes)
    if all(place.get_gridspec().ncols == 1 for place in places):
        square = len(figure.axes) == 1 and figure.axes[0].get_aspect() != "auto"
        return min(figure.get_figheight(), WIDTH) if square else figure.get_figheight()
    order = sorted(places, key=lambda place: (place.rowspan.start, place.colspan.start))
    if any(len(set(place.get_gridspec().get_height_ratios())) > 1 for place in places):
        order.sort(key=lambda place: place.colspan.start)  # a strip stays under the panel that it belongs to
    heights = [figure.get_figheight() * _share_of_height(place) for place in order]
    column = figure.add_gridspec(len(order), 1, height_ratios=heights)
    for row, place in enumerate(order):
        for axes in places[place]:
            axes.set_subplotspec(column[row])
        _label_like_its_siblings(places[place][0])
    return 0.9 * sum(heights) + 0.3 * len(order)


def _share_of_height(place: Any) -> float:
    ratios = place.get_gridspec().get_height_ratios()
    return sum(ratios[row] for row in place.rowspan) / sum(ratios)


def _label_like_its_siblings(axes: "Axes") -> None:
    """Side by side, only the first panel labels an axis that they share."""
    siblings = axes.get_shared_y_axes().get_siblings(axes)
    if len(siblings) > 1:
        axes.yaxis.set_tick_params(labelleft=True)
        labels = {sibling.get_ylabel() for sibling in siblings} - {""}
        axes.set_ylabel(labels.pop() if len(labels) == 1 else axes.get_ylabel())


def _wrap_labels(figure: "Figure") -> float:
    """Break long titles and labels into lines, and return the height that this adds."""
    from matplotlib.category import StrCategoryLocator
    from matplotlib.ticker import FixedLocator

    lines = 0

    def wrapped(text: str, width: int) -> str:
        nonlocal lines
        if "$" in text or max(map(len, text.split("\n"))) <= width:
            return text
        broken = textwrap.fill(text, width, break_long_words=False)
        lines += broken.count("\n")
        return broken

    for text in figure.texts:
        if text.get_rotation() == 0:
            text.set_text(wrapped(text.get_text(), _AXIS_LABEL))
    for axes in figure.axes:
        room = _AXIS_LABEL
        labels = [label.get_text() for label in axes.get_yticklabels()]
        if (longest := max(map(len, labels), default=0)) > _TICK_LABEL / 2:
            axes.set_yticks(axes.get_yticks(), [wrapped(label, _TICK_LABEL) for label in labels])
            room -= min(longest, _TICK_LABEL) - 4
            # Rows are evenly spaced, so short ones grow too.
            lines += len(labels) // 2 * (longest > _TICK_LABEL)
        labels = [label.get_text() for label in axes.get_xticklabels()]
        if any(" " in label for label in labels):
            axes.set_xticks(
                axes.get_xticks(), [wrapped(label, room // (len(labels) + 1)) for label in labels]
            )
        elif (
            isinstance(axes.xaxis.get_major_locator(), FixedLocator | StrCategoryLocator)
            and len(" ".join(labels)) > room - 2
        ):
            axes.tick_params("x", labelrotation=45)
        axes.set_xlabel(wrapped(axes.get_xlabel(), room))
        for side in ("left", "center", "right"):
            if title := axes.get_title(side):
                axes.set_title(wrapped(title, room * _TITLE // _AXIS_LABEL), loc=side)
    return 0.16 * lines


def _move_legends(figure: "Figure") -> float:
    """Put a figure's only legend under it, where it hides nothing, and return the height that this adds."""
    legends = _legends(figure)
    if len(legends) != 1 or (not figure.legends and len(figure.axes) > 1):
        return 0
    (legend,) = legends
    labels = [textwrap.fill(text.get_text(), _AXIS_LABEL) for text in legend.get_texts()]
    columns = 2 if max(map(len, labels), default=0) < _TICK_LABEL - 3 else 1
    legend.set(visible=False, in_layout=False)  # even in a copy, remove() acts on the original figure
    figure.legends.clear()
    title = legend.get_title().get_text()
    figure.legend(legend.legend_handles, labels, title=title, loc="outside lower center", ncols=columns)
    return 0.2 * len(labels) / columns


def _legends(figure: "Figure") -> list[Any]:
    legends = [*figure.legends, *(axes.get_legend() for axes in figure.axes)]
    return [legend for legend in legends if legend and legend.get_visible()]


def _crowded(figure: "Figure") -> bool:
    """Whether, as last drawn, any text runs off the figure or into another."""
    texts = [*figure.texts, *(text for legend in _legends(figure) for text in legend.get_texts())]
    for axes in figure.axes:
        texts += axes.texts
        for axis in (axes.xaxis, axes.yaxis) if axes.axison else ():
            low, high = sorted(axis.get_view_interval())
            shown = [tick.label1 for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high]
            texts += [axis.label, *(label for label in shown if label.get_rotation() % 90 == 0)]
    slack = 1.5 * _DPI / 72  # points by which the boxes of two texts may overlap while their letters do not
    boxes = [
        text.get_window_extent().padded(-slack) for text in texts if text.get_visible() and text.get_text()
    ]
    outside = any(not (figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1)) for box in boxes)
    return outside or any(one.overlaps(other) for one, other in combinations(boxes, 2))
