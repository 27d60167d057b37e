"""Take a fitted ensemble apart: the tallies of its members, its sizes and its subsets."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.ensemble import AdaBoostClassifier, StackingClassifier, VotingClassifier
from sklearn.model_selection import check_cv, cross_val_predict

from fairnb.ensembles import growth, members
from fairnb.ensembles.adaboost import RealAdaBoostClassifier
from fairnb.ensembles.combine import soft_vote, stack_inputs, vote_margin
from fairnb.ensembles.shapley import Subset
from fairnb.measure.tally import Flags, Tallier

Tally = NDArray[np.int64]
Train = tuple[Any, Any] | None
_BLOCK_CELLS = 4_000_000


@dataclass
class Rows:
    """The audited rows. ``second`` flags the true labels that are the model's second class."""

    X: Any
    second: Flags
    privileged: Flags
    second_is_favorable: bool
    #: The whole model's predictions.
    whole: Flags

    def tallier(self, part: slice = slice(None)) -> Callable[[Flags], Tally]:
        """Return a function that tallies predictions of the second class for these rows."""
        flip = not self.second_is_favorable
        count = Tallier(self.second[part] ^ flip, self.privileged[part])
        return lambda flags: count(flags ^ flip)

    def guess(self) -> Flags:
        """Predict as the empty ensemble does: the more common label, for everyone."""
        return np.full(len(self.second), self.second.mean() > 0.5)


@dataclass
class Parts:
    """Tallies by member or size. What does not apply to the model is left empty."""

    members: dict[Any, Tally] = field(default_factory=dict)
    growth: dict[int, Tally] = field(default_factory=dict)
    without: dict[Any, Tally] = field(default_factory=dict)
    #: The tally of any subset of the members of ``without``.
    subset: Callable[[Subset], Tally] | None = None
    ties: float | None = None
    notes: list[str] = field(default_factory=list)


def take_apart(model: Any, rows: Rows, train: Train) -> Parts:
    """Return the parts of an unwrapped model."""
    if isinstance(model, VotingClassifier):
        return _voter(model, rows)
    if isinstance(model, StackingClassifier):
        return _stack(model, rows, train)
    if isinstance(model, members.BAGGED):
        return _bagged(model, rows)
    if size := growth.full_size(model):
        return _boosted(model, size, rows, train)
    return Parts(notes=[f"fairnb knows no members of {type(model).__name__}."])


def _with_subsets(
    parts: Parts, names: Sequence[str], predict: Callable[[Subset], Flags], rows: Rows
) -> Parts:
    tally, everyone = rows.tallier(), tuple(range(len(names)))

    @cache
    def subset(chosen: Subset) -> Tally:
        if chosen == everyone:
            return tally(rows.whole)
        return tally(predict(chosen) if chosen else rows.guess())

    parts.subset = subset
    parts.without = {
        name: subset(everyone[:at] + everyone[at + 1 :]) for at, name in enumerate(names)
    }
    return parts


def _voter(model: Any, rows: Rows) -> Parts:
    named, tally = members.named_members(model), rows.tallier()
    given = np.ones(len(model.estimators)) if model.weights is None else model.weights
    weights = [w for (name, _), w in zip(model.estimators, given, strict=True) if name in named]
    votes = [members.predicts_second(member, rows.X) for member in named.values()]
    soft = model.voting == "soft"
    outputs = [member.predict_proba(rows.X) for member in named.values()] if soft else votes

    def predict(chosen: Subset) -> Flags:
        own, own_weights = [outputs[at] for at in chosen], [weights[at] for at in chosen]
        if not any(own_weights):
            return rows.guess()
        if soft:
            return soft_vote(own, None if model.weights is None else own_weights)
        return vote_margin(own, own_weights) > 0

    parts = Parts(members=dict(zip(named, map(tally, votes), strict=True)))
    parts.growth = {size: tally(predict(tuple(range(size)))) for size in range(1, len(named) + 1)}
    if not soft:
        parts.ties = float(np.mean(vote_margin(votes, weights) == 0))
        if parts.ties:
            parts.notes.append(
                f"{parts.ties:.1%} of the votes are ties, which scikit-learn gives to the first "
                f"class, {model.classes_.tolist()[0]!r}."
            )
    return _with_subsets(parts, list(named), predict, rows)


def _stack(model: Any, rows: Rows, train: Train) -> Parts:
    named, tally, parts = members.named_members(model), rows.tallier(), Parts()
    for name, member in named.items():
        if is_classifier(member):
            parts.members[name] = tally(members.predicts_second(member, rows.X))
        else:
            parts.notes.append(f"Member {name!r} predicts no labels, so it has no figures alone.")
    if train is None:
        parts.notes.append("A stack's contributions refit its meta-learner: pass train=(X, y).")
        return parts

    X_train, y_train = train[0], (train[1] == model.classes_[1]).astype(int)
    folds = None if model.cv == "prefit" else check_cv(model.cv, y_train, classifier=True)
    folds = folds and list(deepcopy(folds).split(X_train, y_train))
    training, testing = [], []
    for member, method in zip(named.values(), model.stack_method_, strict=True):
        testing.append(getattr(member, method)(rows.X))
        training.append(
            cross_val_predict(clone(member), X_train, y_train, cv=folds, method=method)
            if folds
            else getattr(member, method)(X_train)
        )

    def meta_inputs(outputs: list[Any], chosen: Subset, X: Any) -> Any:
        columns = stack_inputs([outputs[at] for at in chosen])
        if not model.passthrough:
            return columns
        is_sparse = sparse.issparse(X)
        return (
            sparse.hstack([columns, X], format=X.format) if is_sparse else np.hstack([columns, X])
        )

    def predict(chosen: Subset) -> Flags:
        final = clone(model.final_estimator_).fit(meta_inputs(training, chosen, X_train), y_train)
        return members.predicts_second(final, meta_inputs(testing, chosen, rows.X))

    if moved := np.mean(predict(tuple(range(len(named)))) != rows.whole):
        parts.notes.append(
            f"Refitting the whole stack on train changes {moved:.1%} of its predictions, and the "
            "contributions carry that noise. Seed every member, and pass the rows it was fitted on."
        )
    return _with_subsets(parts, list(named), predict, rows)


def _bagged(model: Any, rows: Rows) -> Parts:
    X, size = members.member_inputs(model, rows.X), len(model.estimators_)

    def tallies(part: slice) -> Tally:
        outputs = list(members.bagged_probabilities(model, X[part]))
        leads = np.array([output[:, 1] - output[:, 0] for output in outputs])
        grown = np.array(list(growth.running_mean_votes(outputs)))
        # The margin keeps rounding error from settling a tie, which goes to the first class.
        without = leads < leads.sum(axis=0) - 1e-11 if size > 1 else rows.guess()[None, part]
        return rows.tallier(part)(np.stack([leads > 0, grown, without]))

    # Tallies add up over blocks of rows, so memory does not grow with rows × trees.
    step = max(1000, _BLOCK_CELLS // size)
    blocks = (slice(start, start + step) for start in range(0, X.shape[0], step))
    threads = min(effective_n_jobs(model.n_jobs), 4)
    counted = Parallel(threads, prefer="threads")(map(delayed(tallies), blocks))
    alone, grown, without = np.sum(counted, axis=0)
    return Parts(dict(enumerate(alone)), dict(enumerate(grown, start=1)), dict(enumerate(without)))


def _boosted(model: Any, size: int, rows: Rows, train: Train) -> Parts:
    tally, parts = rows.tallier(), Parts()
    if isinstance(model, AdaBoostClassifier | RealAdaBoostClassifier):
        X = members.member_inputs(model, rows.X)
        votes = (members.predicts_second(tree, X) for tree in model.estimators_)
        parts.members = dict(enumerate(map(tally, votes)))
    reason = growth.why_refits(model)
    if reason and train is None:
        parts.notes.append(f"No growth curve: {reason}. Pass train=(X, y) to refit at each size.")
        return parts
    sizes = growth.landmark_sizes(size) if reason else range(1, size + 1)
    parts.growth = {at: tally(flags) for at, flags in growth.stages(model, rows.X, sizes, train)}
    return parts
