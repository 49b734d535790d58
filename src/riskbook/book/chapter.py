"""All that a chapter needs from the book's machinery. The manual documents each name, and upgrades keep them."""

from riskbook.book.answers import answer_key
from riskbook.book.checking import check
from riskbook.book.recording import record
from riskbook.book.slider import slider
from riskbook.book.starting import require, start
from riskbook.report.curves import (
    calibration_plot,
    decision_plot,
    horizon_plot,
    reclassification_plot,
    roc_plot,
    subgroup_plot,
)
from riskbook.report.excerpts import show_measures, show_reclassification, show_section
from riskbook.report.prose import how_many, percent
from riskbook.report.reclassification_table import show_table, show_tables
from riskbook.report.style import BLUE, GREY, ORANGE, VERMILION, new_figure, percent_axis
from riskbook.report.tables import format_p, format_value, show

__all__ = [
    "BLUE",
    "GREY",
    "ORANGE",
    "VERMILION",
    "answer_key",
    "calibration_plot",
    "check",
    "decision_plot",
    "format_p",
    "format_value",
    "horizon_plot",
    "how_many",
    "new_figure",
    "percent",
    "percent_axis",
    "reclassification_plot",
    "record",
    "require",
    "roc_plot",
    "show",
    "show_measures",
    "show_reclassification",
    "show_section",
    "show_table",
    "show_tables",
    "slider",
    "start",
    "subgroup_plot",
]
