"""All that a chapter needs from the book's machinery. The manual documents each name, and upgrades keep them."""

from riskbook.book.answers import answer_key
from riskbook.book.checking import check
from riskbook.book.recording import record
from riskbook.book.starting import require, start
from riskbook.report.curves import calibration_plot, decision_plot, reclassification_plot, roc_plot
from riskbook.report.prose import how_many
from riskbook.report.reclassification_table import show_table, show_tables
from riskbook.report.slider import slider
from riskbook.report.style import BLUE, GREEN, GREY, ORANGE, VERMILION, new_figure, percent_axis
from riskbook.report.tables import format_p, format_value, show
from riskbook.report.text import bullets, listing, percent

__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "ORANGE",
    "VERMILION",
    "answer_key",
    "bullets",
    "calibration_plot",
    "check",
    "decision_plot",
    "format_p",
    "format_value",
    "how_many",
    "listing",
    "new_figure",
    "percent",
    "percent_axis",
    "reclassification_plot",
    "record",
    "require",
    "roc_plot",
    "show",
    "show_table",
    "show_tables",
    "slider",
    "start",
]
