import json

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from fairnb.ensembles.adaboost import RealAdaBoostClassifier
from support import FIXTURES, people

ORACLE = json.loads((FIXTURES / "oracles" / "samme_r.json").read_text())


@pytest.mark.parametrize("case", ORACLE["cases"], ids=lambda case: f"depth {case['max_depth']}")
def test_it_matches_the_samme_r_of_old_scikit_learn(case):
    model = RealAdaBoostClassifier(
        DecisionTreeClassifier(max_depth=case["max_depth"]),
        n_estimators=case["n_estimators"],
        learning_rate=case["learning_rate"],
        random_state=0,
    ).fit(ORACLE["x_train"], ORACLE["y_train"])
    np.testing.assert_allclose(
        model.predict_proba(ORACLE["x_test"])[:, 1], case["proba"], atol=1e-5
    )


def test_it_stops_after_a_tree_with_no_error():
    X, y, _ = people()
    assert len(RealAdaBoostClassifier(DecisionTreeClassifier()).fit(X, y).estimators_) == 1


@pytest.mark.filterwarnings("default")
@parametrize_with_checks([RealAdaBoostClassifier(n_estimators=5)])
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)
