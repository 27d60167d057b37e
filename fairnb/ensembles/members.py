"""Find the ensemble inside a fitted model, and read its members' outputs.

Predictions are flags: True stands for the second of the model's two classes.
"""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.ensemble import BaggingClassifier, ExtraTreesClassifier, RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array

from fairnb.measure.tally import Flags

BAGGED = (RandomForestClassifier, ExtraTreesClassifier, BaggingClassifier)


def unwrap(model: Any) -> tuple[Any, list[Any]]:
    """Look through pipelines and searches: return the last estimator and the steps before it."""
    steps: list[Any] = []
    while True:
        if isinstance(model, FrozenEstimator):
            model = model.estimator
        elif isinstance(model, Pipeline):
            # "passthrough" and resamplers do nothing at prediction time, and have no transform.
            steps += [step for _, step in model.steps[:-1] if hasattr(step, "transform")]
            model = model.steps[-1][1]
        elif hasattr(model, "best_estimator_"):
            model = model.best_estimator_
        else:
            return model, steps


def predicts_second(model: Any, X: Any) -> Flags:
    """Predict. A voter's members know the labels only as 0 and 1, so ask each for its classes."""
    return np.asarray(model.predict(X)).ravel() == model.classes_[1]


def named_members(model: Any) -> dict[str, Any]:
    """Return a voter's or stack's fitted members, less the dropped ones."""
    names = [name for name, member in model.estimators if member != "drop"]
    return dict(zip(names, model.estimators_, strict=True))


def member_inputs(model: Any, X: Any) -> Any:
    """Convert rows as a bagged or boosted model does before it hands them to its members."""
    is_forest = isinstance(model, RandomForestClassifier | ExtraTreesClassifier)
    dtype = np.float32 if is_forest else None
    return check_array(X, accept_sparse="csr", dtype=dtype, ensure_all_finite=False)


def bagged_probabilities(model: Any, X: Any) -> Iterator[NDArray[np.float64]]:
    """Yield the (rows, 2) probabilities that a bagged model averages. X is ``member_inputs``."""
    if not isinstance(model, BaggingClassifier):
        for tree in model.estimators_:
            yield tree.predict_proba(X, check_input=sparse.issparse(X))
        return
    for member, features in zip(model.estimators_, model.estimators_features_, strict=True):
        own = X[:, features]
        if hasattr(member, "predict_proba"):
            # A member's sample may have held one class only.
            yield member.predict_proba(own) @ np.eye(2)[member.classes_]
        else:
            yield np.eye(2)[member.predict(own)]


def root_columns(model: Any) -> list[int]:
    """Return the column on which each tree's root splits; negative for a tree with no split."""
    if hasattr(model, "get_booster"):
        roots = [json.loads(tree) for tree in model.get_booster().get_dump(dump_format="json")]
        return [int(root["split"].removeprefix("f")) if "split" in root else -1 for root in roots]
    trees = model.estimators_
    return [tree.tree_.feature[0] for tree in (trees if isinstance(trees, list) else trees[:, 0])]
