"""What serves both papers: the values that they print, and tables that set ours beside them."""

from riskbook.analyses.papers.beside import beside_published
from riskbook.analyses.papers.labels import IN_PROSE, PREDICTORS
from riskbook.analyses.papers.published import keyed, printed
from riskbook.analyses.papers.scoring import ranges

__all__ = ["IN_PROSE", "PREDICTORS", "beside_published", "keyed", "printed", "ranges"]
