"""From an interval and a claimed direction to a verdict."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from fairnb.errors import InputError
from fairnb.measure.contrasts import Names

CLAIMS = ("negative", "positive", "nonzero", "no claim", "not applicable")


def side(low: float, high: float, null: float = 0.0) -> str:
    """Say on which side of ``null`` an interval lies: negative, positive or unclear."""
    return "negative" if high < null else "positive" if low > null else "unclear"


def _verdict(claim: str, found: str, has_interval: bool) -> str:
    if claim not in CLAIMS:
        raise InputError(f"Unknown claim {claim!r}. Choose from: {', '.join(CLAIMS)}.")
    if claim in ("no claim", "not applicable"):
        return claim
    if not has_interval:
        return "no verdict"
    if found == "unclear":
        return "inconclusive"
    return "supported" if claim in (found, "nonzero") else "contradicted"


def judge(
    effects: pd.DataFrame,
    measure: str,
    claim: str,
    *,
    except_on: Mapping[str, str] | None = None,
    null: float = 0.0,
) -> pd.DataFrame:
    """Give a verdict for each row of ``effects`` that concerns ``measure``.

    ``claim`` is the side of ``null`` on which the source puts the effect: ``"negative"``,
    ``"positive"`` or ``"nonzero"``; or ``"no claim"`` or ``"not applicable"``. ``except_on`` maps
    datasets to other claims. A claim is supported if the interval lies on its side, contradicted
    if on the other, and else inconclusive. With no interval there is no verdict.
    """
    rows = effects[effects["measure"] == measure].reset_index(drop=True)
    claims = [(except_on or {}).get(dataset, claim) for dataset in rows["dataset"]]
    sides = [side(low, high, null) for low, high in zip(rows["low"], rows["high"], strict=True)]
    verdicts = list(map(_verdict, claims, sides, ~np.isnan(rows["low"].to_numpy(float))))
    return rows.assign(null=null, claim=claims, side=sides, verdict=verdicts)


def decisive(effects: pd.DataFrame, end: str, *, by: Names = "dataset") -> pd.DataFrame:
    """Keep the one effect of each group that settles a claim about all of them.

    All effects are positive if the ``"lowest"`` is; some are positive if the ``"highest"`` is.
    """
    sign = {"lowest": 1, "highest": -1}[end]
    near, far = np.sort(sign * effects[["low", "high"]].to_numpy(float), axis=1).T
    # An interval wholly past zero comes first, then the one that reaches furthest that way.
    order = np.lexsort((sign * effects["estimate"].to_numpy(float), near, ~(far < 0)))
    return effects.iloc[order].drop_duplicates(by).sort_index()


def magnitude(effects: pd.DataFrame) -> pd.DataFrame:
    """Flip the negative effects, to judge a claim that they are small either way."""
    flip = effects["estimate"] < 0
    return effects.assign(
        estimate=effects["estimate"].abs(),
        low=effects["low"].mask(flip, -effects["high"]),
        high=effects["high"].mask(flip, -effects["low"]),
    )
