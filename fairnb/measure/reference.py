"""AIF360: the reference for our metrics, and the two mitigators that designs are compared with."""

import logging
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairnb.measure.tally import Flags

_GROUPS = {"unprivileged_groups": [{"group": 0}], "privileged_groups": [{"group": 1}]}


@cache
def _aif360(module: str) -> Any:
    """Import a part of AIF360, without its notices about extras or its root log handler."""
    silence = logging.NullHandler()
    logging.root.addHandler(silence)
    logging.disable(logging.WARNING)
    try:
        return import_module(f"aif360.{module}")
    finally:
        logging.disable(logging.NOTSET)
        logging.root.removeHandler(silence)


def _dataset(labels: Flags, privileged: Flags) -> Any:
    return _aif360("datasets").BinaryLabelDataset(
        df=pd.DataFrame({"label": labels, "group": privileged}, dtype=float),
        label_names=["label"],
        protected_attribute_names=["group"],
    )


def aif360_score(favorable: Flags, selected: Flags, privileged: Flags) -> pd.Series:
    """Return the seven metrics as AIF360's ``ClassificationMetric`` computes them."""
    metric = _aif360("metrics").ClassificationMetric(
        _dataset(favorable, privileged), _dataset(selected, privileged), **_GROUPS
    )
    hits = metric.num_true_positives()
    misses = metric.num_false_positives() + metric.num_false_negatives()
    return pd.Series(
        {
            "accuracy": metric.accuracy(),
            "f1": 2 * hits / (2 * hits + misses),
            "spd": metric.statistical_parity_difference(),
            "eod": metric.equal_opportunity_difference(),
            "aod": metric.average_abs_odds_difference(),
            "log_di": np.log(metric.disparate_impact()),
            "ti": metric.theil_index(),
        }
    )


def reweighing(favorable: Flags, privileged: Flags) -> NDArray[np.float64]:
    """Weight rows so that label and group are independent (Kamiran and Calders 2012)."""
    mitigator = _aif360("algorithms.preprocessing").Reweighing(**_GROUPS)
    return mitigator.fit_transform(_dataset(favorable, privileged)).instance_weights


def equalized_odds(
    fit_on: tuple[Flags, Flags, Flags], selected: Flags, privileged: Flags, seed: int
) -> Flags:
    """Flip predictions at random so that both groups err alike (Hardt et al. 2016).

    ``fit_on`` is other rows' labels, predictions and groups; it needs both labels in both groups.
    """
    labels, predictions, groups = fit_on
    state = np.random.get_state()  # noqa: NPY002 - AIF360 seeds the global generator.
    try:
        mitigator = _aif360("algorithms.postprocessing").EqOddsPostprocessing(**_GROUPS, seed=seed)
        mitigator.fit(_dataset(labels, groups), _dataset(predictions, groups))
        return mitigator.predict(_dataset(selected, privileged)).labels.ravel() == 1
    finally:
        np.random.set_state(state)  # noqa: NPY002
