"""The figures of an audit: check the arguments, take the model apart, and score the parts."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from fairnb.ensembles import shapley
from fairnb.ensembles.members import predicts_second, unwrap
from fairnb.ensembles.parts import Parts, Rows, Tally, Train, take_apart
from fairnb.errors import FairnessWarning, InputError
from fairnb.measure import inputs
from fairnb.measure.groups import SMALL_GROUP, group_table
from fairnb.measure.metrics import metrics, score_table, undefined_causes
from fairnb.measure.resampling import bootstrap


@dataclass(frozen=True, eq=False, repr=False)
class AuditFigures:
    """What an audit found. A part that does not apply to the model is None."""

    #: The class of the ensemble, inside any pipeline or search.
    kind: str
    #: The whole model's scores, as :func:`fairnb.score` gives them.
    overall: pd.Series
    #: Each score's ``estimate`` and 95% bootstrap interval (``low``, ``high``) over the rows.
    intervals: pd.DataFrame
    #: Each group's ``size`` and rates, and whether it is ``privileged`` or ``small``.
    by_group: pd.DataFrame
    #: Each member's scores when it predicts alone, by name or position.
    members: pd.DataFrame | None
    #: The scores of the first members or rounds, by size.
    growth: pd.DataFrame | None
    #: Each member's share of each score, under ``"leave_one_out"`` (the whole minus the ensemble
    #: without it) and, for voters and stacks, ``"shapley"``.
    contributions: pd.DataFrame | None
    #: The scores of the empty ensemble, which gives everyone the more common label of ``y``.
    #: Shapley values add up to the whole minus these.
    empty: pd.Series
    #: The share of hard votes that are ties.
    ties: float | None
    #: Whether the model gives everyone the same label.
    degenerate: bool
    #: Cautions, and why a part is missing.
    notes: list[str]

    @property
    def driver(self) -> Any:
        """The member that widens the gap in selection rates most, or None if none does."""
        if self.contributions is None:
            return None
        method = "shapley" if "shapley" in self.contributions else "leave_one_out"
        widening = self.contributions[method, "spd"] * np.sign(self.overall["spd"])
        return widening.idxmax() if widening.max() > 0 else None


def examine(
    model: Any, X: Any, y: Any, sensitive: Any, favorable: Any, privileged: Any, train: Train
) -> AuditFigures:
    """Compute everything that :func:`fairnb.audit` reports."""
    ensemble, steps = unwrap(model)
    classes = _two_classes(ensemble)
    inputs.check_same_rows(X=X, y=y, sensitive=sensitive)
    truth, groups = _known_labels(y, "y", classes), inputs.as_array(sensitive, "sensitive")
    favorable = inputs.resolve_favorable(list(pd.unique(truth)), favorable)
    is_privileged = inputs.privileged_flags(groups, privileged)

    def prepared(rows: Any) -> Any:
        return reduce(lambda table, step: step.transform(table), steps, rows)

    if train is not None:
        if not isinstance(train, tuple | list) or len(train) != 2:
            raise InputError("train must be the pair (X, y) that the model was fitted on.")
        inputs.check_same_rows(train_X=train[0], train_y=train[1])
        train = prepared(train[0]), _known_labels(train[1], "train's y", classes)
    X = prepared(X)
    second_is_favorable = bool(favorable == classes[1])
    whole = predicts_second(ensemble, X)
    rows = Rows(X, truth == classes[1], is_privileged, second_is_favorable, whole)
    parts, tally = take_apart(ensemble, rows, train), rows.tallier()(whole)

    by_group = group_table(groups, is_privileged, truth == favorable, whole == second_is_favorable)
    degenerate = bool(metrics(tally)["degenerate"])
    cautions = undefined_causes(tally)
    if degenerate:
        cautions.append("The model gives everyone the same label: it is degenerate, not fair.")
    if len(small := by_group.index[by_group["small"]]):
        cautions.append(f"Small groups, of under {SMALL_GROUP} rows: {inputs.listing(small)}.")
    for caution in cautions:
        warnings.warn(caution, FairnessWarning, stacklevel=3)

    intervals = bootstrap(tally)
    return AuditFigures(
        kind=type(ensemble).__name__,
        overall=intervals["estimate"].rename(None),
        intervals=intervals,
        by_group=by_group,
        members=_scores(parts.members, "member"),
        growth=_scores(parts.growth, "size"),
        contributions=_contributions(parts, tally),
        empty=score_table([rows.tallier()(rows.guess())], finite=True).iloc[0].rename(None),
        ties=parts.ties,
        degenerate=degenerate,
        notes=cautions + parts.notes + _part_notes(parts),
    )


def _two_classes(model: Any) -> list[Any]:
    name = type(model).__name__
    if isinstance(model, type) or not hasattr(model, "fit"):
        raise InputError(f"model must be a fitted classifier, not {name}.")
    if getattr(model, "refit", True) is False:
        raise InputError(f"This {name} has refit=False, so it holds no fitted model.")
    if hasattr(model, "__sklearn_tags__"):
        if is_regressor(model):
            raise InputError(f"{name} is a regressor. An audit needs a two-class classifier.")
        try:
            check_is_fitted(model)
        except NotFittedError:
            raise InputError(f"This {name} is not fitted. Call its fit method first.") from None
    if not hasattr(model, "classes_"):
        raise InputError(f"{name} has no classes_, so it is not a fitted classifier.")
    classes = list(model.classes_)
    if len(classes) != 2 or np.ndim(classes[0]):
        raise InputError(
            f"An audit needs one label of two classes; this model has {len(classes)} classes or "
            f"outputs: {inputs.listing(classes)}."
        )
    return classes


def _known_labels(y: Any, name: str, classes: list[Any]) -> Any:
    labels = inputs.as_array(y, name)
    if any(label not in classes for label in pd.unique(labels)):
        raise InputError(
            f"{name} holds {inputs.listing(pd.unique(labels))}, but the model's classes are "
            f"{inputs.listing(classes)}."
        )
    return labels


def _scores(tallies: dict[Any, Tally], name: str) -> pd.DataFrame | None:
    if not tallies:
        return None
    stacked = np.array(list(tallies.values()))
    table = score_table(stacked, pd.Index(list(tallies), name=name))
    return table.assign(degenerate=metrics(stacked)["degenerate"])


def _contributions(parts: Parts, whole: Tally) -> pd.DataFrame | None:
    if not parts.without:
        return None
    index = pd.Index(list(parts.without), name="member")
    without = score_table(np.array(list(parts.without.values())), index, finite=True)
    tables = {"leave_one_out": score_table([whole], finite=True).iloc[0] - without}
    if (subset := parts.subset) is not None:

        def worth(subsets: Sequence[shapley.Subset]) -> Any:
            return score_table(np.array(list(map(subset, subsets))), finite=True).to_numpy()

        tables["shapley"] = pd.DataFrame(shapley.shapley(len(index), worth), index, without.columns)
    return pd.concat(tables, axis=1)


def _part_notes(parts: Parts) -> list[str]:
    tallies = [*parts.members.values(), *parts.growth.values()]
    causes = undefined_causes(np.array(tallies)) if tallies else []
    notes = [f"For some members or sizes: {cause}" for cause in causes if "selected" in cause]
    if parts.subset and len(parts.without) > shapley.EXACT_UP_TO:
        notes.append(
            f"With more than {shapley.EXACT_UP_TO} members, Shapley values are estimated from "
            f"{shapley.SAMPLED_ORDERS} seeded orders."
        )
    return notes
