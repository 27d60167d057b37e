"""Input checks, tallies, metrics and statistics. This layer knows no estimators and no files."""

from fairnb.measure.association import associations, chi_square
from fairnb.measure.contrasts import contrast, estimate, ranks
from fairnb.measure.metrics import BIAS_PARTS, METRICS
from fairnb.measure.resampling import sampling_sd, spread_statistic
from fairnb.measure.tradeoffs import choose, leveling_down, pareto_front
from fairnb.measure.verdicts import judge

__all__ = [
    "BIAS_PARTS",
    "METRICS",
    "associations",
    "chi_square",
    "choose",
    "contrast",
    "estimate",
    "judge",
    "leveling_down",
    "pareto_front",
    "ranks",
    "sampling_sd",
    "spread_statistic",
]
