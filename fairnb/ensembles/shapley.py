"""Share a whole ensemble's metrics among its members."""

from collections.abc import Callable, Sequence
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

#: Members' positions, in rising order.
Subset = tuple[int, ...]
#: Gives one row of metrics for each subset.
Worth = Callable[[Sequence[Subset]], NDArray[Any]]

EXACT_UP_TO = 10
SAMPLED_ORDERS = 128


def shapley(members: int, worth: Worth, seed: int = 0) -> NDArray[np.float64]:
    """Return each member's mean gain on joining, over all orders or a seeded sample of them.

    Either way the members' rows add up to the whole's worth minus the empty ensemble's.
    """
    if members <= EXACT_UP_TO:
        joins = [
            (before, member, 1 / (members * comb(members - 1, size)))
            for size in range(members)
            for before in combinations(range(members), size)
            for member in range(members)
            if member not in before
        ]
    else:
        rng = np.random.default_rng(seed)
        orders = [rng.permutation(members).tolist() for _ in range(SAMPLED_ORDERS // 2)]
        joins = [
            (tuple(sorted(order[:place])), member, 1 / SAMPLED_ORDERS)
            # An order and its reverse err in opposite ways.
            for order in [*orders, *(order[::-1] for order in orders)]
            for place, member in enumerate(order)
        ]
    befores, joiners, weights = zip(*joins, strict=True)
    afters = [tuple(sorted((*before, member))) for before, member, _ in joins]
    gains = (worth(afters) - worth(befores)) * np.array(weights)[:, None]
    return np.array([gains[np.equal(joiners, member)].sum(axis=0) for member in range(members)])
