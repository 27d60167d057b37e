"""Read an ensemble's predictions at each smaller size from one fit."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from numpy.typing import NDArray
from sklearn.base import clone

from fairnb.ensembles.members import BAGGED, bagged_probabilities, member_inputs, predicts_second
from fairnb.measure.tally import Flags

Stages = Iterator[tuple[int, Flags]]

# Stored curves hold these sizes and the full one. Changing them needs a new record name.
_LANDMARKS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 50, 64, 100, 128, 200, 256, 512, 1024)


def landmark_sizes(full: int) -> list[int]:
    """Return sizes up to ``full`` that are spread about evenly on a log scale."""
    return [size for size in _LANDMARKS if size < full] + [full]


def _is_xgboost(model: Any) -> bool:
    return hasattr(model, "get_booster")


def _is_lightgbm(model: Any) -> bool:
    return hasattr(model, "booster_")


def full_size(model: Any) -> int | None:
    """Return the trees or rounds that ``predict`` uses, or None if the model does not grow."""
    if _is_xgboost(model):
        rounds = model.get_booster().num_boosted_rounds()
        return getattr(model, "best_iteration", rounds - 1) + 1
    if _is_lightgbm(model):
        return model.best_iteration_ or model.booster_.current_iteration()
    if isinstance(model, BAGGED) or hasattr(model, "staged_predict"):
        return len(model.estimators_) if hasattr(model, "estimators_") else model.n_iter_
    return None


def why_refits(model: Any) -> str | None:
    """Say why this model's first rounds are not a shorter fit, if they are not."""
    boosters = []
    if _is_xgboost(model):
        config = json.loads(model.get_booster().save_config())
        boosters = [config["learner"]["gradient_booster"]["name"]]
    elif _is_lightgbm(model):
        boosters = [model.get_params().get(name) for name in ("boosting_type", "boosting", "boost")]
    if "dart" in boosters:
        return "DART rescales earlier trees in later rounds"
    return "a linear booster keeps no rounds" if "gblinear" in boosters else None


def running_mean_votes(probabilities: Iterable[NDArray[Any]]) -> Iterator[Flags]:
    """Yield the soft vote of the first member, of the first two, and so on."""
    total: Any = 0.0
    for size, member in enumerate(probabilities, start=1):
        total = total + member
        yield total[:, 1] / size > total[:, 0] / size


def stages(
    model: Any, X: Any, sizes: Sequence[int], train: tuple[Any, Any] | None = None
) -> Stages:
    """Yield the predictions at each of the rising ``sizes``. ``train`` is for ``why_refits``."""
    if why_refits(model):
        assert train is not None
        return _refits(model, X, sizes, train)
    if _is_xgboost(model):
        return _xgboost_stages(model, X, sizes)
    if _is_lightgbm(model):
        return _lightgbm_stages(model, X, sizes)
    if isinstance(model, BAGGED):
        every = running_mean_votes(bagged_probabilities(model, member_inputs(model, X)))
    else:
        every = (labels == model.classes_[1] for labels in model.staged_predict(X))
    return ((size, flags) for size, flags in enumerate(every, start=1) if size in sizes)


def _above(scores: NDArray[Any], threshold: float) -> Flags:
    return scores > threshold if scores.ndim == 1 else scores[:, 1] > scores[:, 0]


def _xgboost_stages(model: Any, X: Any, sizes: Sequence[int]) -> Stages:
    from xgboost import DMatrix

    # XGBoost caches its sums for one DMatrix, so each size costs only the trees added.
    rows = DMatrix(
        X,
        missing=model.missing,
        feature_types=model.feature_types,
        enable_categorical=True,
        nthread=model.n_jobs,
    )
    booster = model.get_booster()
    for size in sizes:
        scores = booster.predict(rows, iteration_range=(0, size), validate_features=False)
        yield size, _above(scores, 0.5)


def _lightgbm_stages(model: Any, X: Any, sizes: Sequence[int]) -> Stages:
    total: Any = 0.0
    for done, size in zip([0, *sizes], sizes, strict=False):
        total = total + model.predict(
            X, raw_score=True, start_iteration=done, num_iteration=size - done
        )
        yield size, _above(total, 0)


def _refits(model: Any, X: Any, sizes: Sequence[int], train: tuple[Any, Any]) -> Stages:
    no_stopping = {name: None for name in model.get_params() if name.startswith("early_stopping")}
    for size in sizes:
        shorter = model
        if size != full_size(model):
            shorter = clone(model).set_params(n_estimators=size, **no_stopping).fit(*train)
        yield size, predicts_second(shorter, X)
