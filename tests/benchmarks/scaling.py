"""Time and peak memory at the usual number of rows, and at ten times as many."""

import tracemalloc

import numpy as np
from ratios import timed
from sklearn.ensemble import RandomForestClassifier

import fairnb
from support import people


def score(rows):
    X, y, group = people(rows)
    predictions = (X[:, :1] > np.linspace(-1, 1, 100)).astype(int)
    return lambda: fairnb.score(y, predictions, group)


def audit(rows):
    model = RandomForestClassifier(500, random_state=0).fit(*people(5_000, seed=1)[:2])
    test = people(rows)
    return lambda: fairnb.audit(model, *test)


def consistency(rows):
    _, y, group = people(rows)
    X = np.random.default_rng(0).normal(size=(rows, 14))
    return lambda: fairnb.consistency(X, y, group)


def measure(prepare, rows):
    """Return the seconds, and the most megabytes that the call allocated at once."""
    work = prepare(rows)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return timed(work)[1], peak / 1e6


SCALING = {"score": score, "audit": audit, "consistency": consistency}
