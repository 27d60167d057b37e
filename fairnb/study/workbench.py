"""One split of one table, on which each learner is fitted at most once."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_predict

from fairnb.ensembles.combine import soft_vote, stack_inputs, stack_method, vote_margin
from fairnb.measure import reference
from fairnb.measure.tally import Flags, Tallier
from fairnb.study.learners import Learner
from fairnb.study.table import Inputs, Table, Training, encode, random_state, split_rows

# A voter or stack with any other parameter is left to scikit-learn.
_RECOMBINABLE = {"estimators", "voting", "weights", "final_estimator"}


class Workbench:
    """Fits learners on the training rows, and assembles voters and stacks from their outputs."""

    def __init__(
        self, table: Table, inputs: Inputs, training: Training, seed: int, repeat: int
    ) -> None:
        self.table = table
        self.train, self.validation, self.test = split_rows(table, training, seed, repeat)
        self.random_state = random_state(seed, repeat)
        matrix, self.column_features = encode(table.features, inputs, self.train)
        self.label, self.group = table.favorable, table.privileged
        if training.predict_group:
            self.label, self.group = self.group, self.label
        # Validation and test rows are predicted together, validation rows first.
        self.X_held_out = matrix[np.concatenate([self.validation, self.test])]
        self.X_train, self.X_test = matrix[self.train], self.X_held_out[len(self.validation) :]
        self.y_train = self.label[self.train].astype(int)
        self.tally = Tallier(self.label[self.test], self.group[self.test])
        self._fit_params = {}
        if training.reweighed:
            weights = reference.reweighing(self.label[self.train], self.group[self.train])
            self._fit_params["sample_weight"] = weights
        self.unconverged: set[Learner] = set()
        self._fitted: dict[Learner, Any] = {}
        self._outputs: dict[tuple[Learner, str], NDArray[Any]] = {}
        self._out_of_fold: dict[Learner, NDArray[Any]] = {}

    def fitted(self, learner: Learner) -> Any:
        """Return the learner fitted on the training rows."""
        if learner not in self._fitted:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                estimator = learner.build(self.random_state)
                estimator.fit(self.X_train, self.y_train, **self._fit_params)
            if any(issubclass(warning.category, ConvergenceWarning) for warning in caught):
                self.unconverged.add(learner)
            self._fitted[learner] = estimator
        return self._fitted[learner]

    def output(self, learner: Learner, method: str) -> NDArray[Any]:
        """Return what one of the fitted learner's methods says of the held-out rows."""
        if (learner, method) not in self._outputs:
            self._outputs[learner, method] = getattr(self.fitted(learner), method)(self.X_held_out)
        return self._outputs[learner, method]

    def predict(self, learner: Learner) -> Flags:
        """Return the held-out rows that the learner selects."""
        if not learner.members or self._fit_params or not learner.params.keys() <= _RECOMBINABLE:
            return self.output(learner, "predict") == 1
        if learner.kind == "StackingClassifier":
            return self._stack(learner)
        if learner.params.get("voting") == "soft":
            probabilities = [self.output(member, "predict_proba") for member in learner.leaves()]
            return soft_vote(probabilities, learner.params.get("weights"))
        return self.margin(learner) > 0

    def on_test(self, held_out: NDArray[Any]) -> NDArray[Any]:
        """Keep the test rows' part of something that was said of the held-out rows."""
        return held_out[len(self.validation) :]

    def margin(self, voter: Learner) -> NDArray[np.float64]:
        """Return the favorable label's lead in a hard vote."""
        votes = [self.predict(member) for member in voter.leaves()]
        return vote_margin(votes, voter.params.get("weights"))

    def _stack(self, stack: Learner) -> Flags:
        training, testing = [], []
        for member in stack.leaves():
            estimator = member.build(self.random_state)
            method = stack_method(estimator)
            if member not in self._out_of_fold:
                self._out_of_fold[member] = cross_val_predict(
                    estimator, self.X_train, self.y_train, method=method
                )
            training.append(self._out_of_fold[member])
            testing.append(self.output(member, method))
        final = stack.params.get("final_estimator", Learner("LogisticRegression"))
        meta_learner = final.build(self.random_state).fit(stack_inputs(training), self.y_train)
        return meta_learner.predict(stack_inputs(testing)) == 1
