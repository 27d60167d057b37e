"""Sentences, tables, figures and verdict boxes, in one style. This layer fits nothing."""

from fairnb.show.closing import rerun, usage
from fairnb.show.figures import bars, heatmap, intervals, lines, scatter
from fairnb.show.scoreboard import advice, gather_verdicts, scoreboard
from fairnb.show.tables import effects, table
from fairnb.show.text import points, say
from fairnb.show.verdicts import verdict
from fairnb.show.words import label, names, num, span

__all__ = [
    "advice",
    "bars",
    "effects",
    "gather_verdicts",
    "heatmap",
    "intervals",
    "label",
    "lines",
    "names",
    "num",
    "points",
    "rerun",
    "say",
    "scatter",
    "scoreboard",
    "span",
    "table",
    "usage",
    "verdict",
]
