"""Rates of individual-fairness violations, from stored counts of rows and their neighbours."""

import pandas as pd

#: A row was rejected or selected, and its neighbour was predicted alike or not.
PAIR_COUNTS = ("rejected_alike", "rejected_unlike", "selected_alike", "selected_unlike")
_RUN = ["dataset", "model", "arm", "repeat"]


def _rates(counts: pd.DataFrame) -> pd.DataFrame:
    rejected = counts["rejected_alike"] + counts["rejected_unlike"]
    selected = counts["selected_alike"] + counts["selected_unlike"]
    size = rejected + selected
    return pd.DataFrame(
        {
            "size": size,
            "selection_rate": selected / size,
            "violations": (counts["rejected_unlike"] + counts["selected_unlike"]) / size,
            "among_rejected": counts["rejected_unlike"] / rejected,
            "among_selected": counts["selected_unlike"] / selected,
        }
    )


def violation_rates(counts: pd.DataFrame) -> pd.DataFrame:
    """Add each group's rates, and for each a ``gap_`` column: the group minus all other rows.

    ``counts`` has a line for each run and group (column ``rows``), the group ``"all"`` included.
    ``violations`` is the share of rows predicted unlike their neighbour, and ``by_chance`` the
    same if any other row were the neighbour.
    """
    everyone = (
        counts[_RUN].merge(counts[counts["rows"] == "all"], how="left").set_axis(counts.index)
    )
    own, whole = _rates(counts), _rates(everyone)
    rest = _rates(everyone[list(PAIR_COUNTS)] - counts[list(PAIR_COUNTS)])
    for rates in (own, rest):
        ours, theirs = rates["selection_rate"], whole["selection_rate"]
        unlike = ours * (1 - theirs) + (1 - ours) * theirs
        rates["by_chance"] = unlike * whole["size"] / (whole["size"] - 1)
    return pd.concat([counts, own, (own - rest).add_prefix("gap_")], axis=1)
