"""Each of the runner's shortcuts against scikit-learn's own estimator."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from fairnb.measure import PAIR_COUNTS, choose
from fairnb.measure.tally import COUNTS
from fairnb.study import Learner, Study, designs, meta_learners
from fairnb.study.catalogue import find_model
from fairnb.study.table import encode, random_state, split_rows
from support import count

MEMBERS = {
    "lr": Learner("LogisticRegression"),
    "rf": Learner("RandomForestClassifier", n_estimators=5),
    "dt": Learner("DecisionTreeClassifier"),
    "svc": Learner("SVC"),
}


@pytest.fixture
def study():
    return Study("titanic", repeats=1, seed=11, jobs=1)


def directly(model, seed=11):
    """Fit the plain estimator. Return it with the test inputs, labels and groups."""
    table = model.dataset.load()
    train, _, test = split_rows(table, model.training, seed, 0)
    X, _ = encode(table.features, model.inputs, train)
    fitted = model.learner.build(random_state(seed, 0)).fit(
        X[train], table.favorable[train].astype(int)
    )
    return fitted, X[test], table.favorable[test], table.privileged[test]


def tally_of(model):
    fitted, X, y, group = directly(model)
    return count(y, fitted.predict(X), group)


def tallies(runs):
    return runs[list(COUNTS)].to_numpy().tolist()


def test_assembled_voters_and_stacks_equal_scikit_learns(study):
    voter, stack = (model.with_params(estimators=MEMBERS) for model in study.defaults("VT", "STK"))
    weighted = voter.with_params(weights=[1, 2, 0.5, 1.5])
    variants = [
        *(each.voting(rule) for each in (voter, weighted) for rule in ("hard", "soft")),
        *voter.prefixes().values(),
        weighted.without("rf"),
        stack.without("lr"),
        stack.with_params(passthrough=True),
        *(stack.with_params(final_estimator=last) for last in meta_learners().values()),
    ]
    assert tallies(study.run(variants)) == [tally_of(variant) for variant in variants]


def test_a_voter_and_a_stack_share_their_members_fits(study, monkeypatch):
    from sklearn.svm import SVC

    fits, fit = [], SVC.fit
    monkeypatch.setattr(SVC, "fit", lambda self, X, y: fits.append(len(y)) or fit(self, X, y))
    voter, stack = (model.with_params(estimators=MEMBERS) for model in study.defaults("VT", "STK"))
    study.run([voter, voter.members(), stack, stack.leave_one_out()])
    assert len(fits) == 1 + 5


@pytest.mark.parametrize("family", ["XGB", "ADB", "GBC", "RF", "ET", "LGBM"])
def test_a_stored_growth_curve_equals_refits(study, family):
    model = study.defaults(family)[0].with_params(n_estimators=20)
    growth = study.growth(model).set_index("size")
    for size in (1, 4, 16, 20):
        assert tallies(growth.loc[[size]]) == [tally_of(model.with_params(n_estimators=size))]


def test_each_knob_acts(study):
    xgb, adb, forest = (m.with_params(n_estimators=20) for m in study.defaults("XGB", "ADB", "RF"))
    twins = [
        xgb,
        *(xgb.with_params(booster="dart", rate_drop=rate) for rate in (0.1, 0.5)),
        xgb.with_depth(2),
        xgb.with_training(reweighed=True),
        adb,
        adb.with_depth(3),
        forest,
        forest.with_params(bootstrap=False),
        forest.with_learner(forest.learner.as_kind("ExtraTreesClassifier")),
    ]
    assert len(set(map(tuple, tallies(study.run(twins))))) == len(twins)


def test_a_twin_differs_in_the_intended_parameters_alone():
    def changed(model, twin):
        assert (twin.inputs, twin.training, twin.name) == (model.inputs, model.training, model.name)
        first, second = (each.learner.build(0).get_params() for each in (model, twin))
        return {name for name in first | second if repr(first.get(name)) != repr(second.get(name))}

    xgb, forest = find_model("TM-XGB4"), find_model("TM-RF3")
    assert changed(xgb, xgb.with_params(booster="dart", rate_drop=0.5)) == {"booster", "rate_drop"}
    assert changed(xgb, xgb.with_depth(6)) == {"max_depth"}
    assert changed(xgb, xgb.at_most(100)) == {"n_estimators"}
    assert changed(xgb, xgb.at_most(900)) == set()
    extra = forest.with_learner(forest.learner.as_kind("ExtraTreesClassifier"))
    assert changed(forest, extra) == {"bootstrap"}
    assert changed(forest, extra.with_params(bootstrap=True)) == set()


def test_votes_and_histograms(study):
    members = {**MEMBERS, "svc": Learner("GaussianNB")}
    soft = study.defaults("VT")[0].with_params(estimators=members, voting="soft")
    hard, X, y, group = directly(soft.voting("hard"))
    votes = hard.transform(X).sum(axis=1)
    flagged = [votes == 2, hard.predict(X) != directly(soft)[0].predict(X), votes >= 2]
    assert tallies(study.run(soft, "votes")) == [count(y, flags, group) for flags in flagged]
    ours = study.record(soft.members()["lr"], "histogram", range(10))[list(range(10))].iloc[0]
    assert (
        ours.tolist()
        == np.histogram(hard.estimators_[0].predict_proba(X)[:, 1], 10, (0, 1))[0].tolist()
    )


@pytest.mark.parametrize("family", ["XGB", "ADB", "GBC", "RF"])
def test_every_root_splits_on_the_only_column(study, family):
    others = [name for name in study.datasets[0].load().features if name != "title"]
    model = study.defaults(family)[0].with_inputs(drop=others).with_params(n_estimators=3)
    roots = study.record(model, "roots", ["at_root", "trees"]).set_index("rows")["at_root"]
    assert roots[roots > 0].to_dict() == {"title": 3}


def test_only_shuffling_a_stumps_own_column_changes_it(study):
    stump = study.defaults("RF")[0].with_learner(Learner("DecisionTreeClassifier", max_depth=1))
    runs = study.run(stump, "shuffled")
    assert [
        name
        for name, tally in zip(runs["rows"], tallies(runs), strict=True)
        if tally != tally_of(stump)
    ] == ["title"]


def test_predicting_the_group_swaps_it_with_the_label(study):
    tree = study.defaults("RF")[0].with_learner(Learner("DecisionTreeClassifier"))
    run = study.run(tree.with_training(predict_group=True)).iloc[0]
    women = directly(tree)[3].mean()
    assert [run["accuracy"], run["lift"]] == pytest.approx([1, women])


def test_neighbour_counts_equal_brute_force(card):
    study = Study([card], repeats=1, seed=11)
    model = study.defaults("GBC")[0].with_inputs(encoding="ordinal", scaled=False)
    fitted, X, _, group = directly(model)
    distances = cdist(X, X)
    np.fill_diagonal(distances, np.inf)
    selected = fitted.predict(X)
    cells = 2 * selected + (selected != selected[distances.argmin(axis=1)])
    options = {
        "distance": "euclidean",
        "scale": False,
        "codes": True,
        "ignore": [],
        "groups": ["sex"],
    }
    ours = study.record(model, ("neighbours", options), PAIR_COUNTS).set_index("rows")[
        list(PAIR_COUNTS)
    ]
    assert ours.loc["all"].tolist() == np.bincount(cells, minlength=4).tolist()
    assert ours.loc["sex: female"].tolist() == np.bincount(cells[~group], minlength=4).tolist()


def test_changing_the_test_labels_cannot_change_the_chosen_design(card):
    study = Study([card], repeats=1, jobs=1)
    honest = study.datasets[0]
    table = honest.load()
    labels = table.favorable.copy()
    labels[split_rows(table, designs(honest)["XGB"].training, 0, 0)[2]] ^= True
    flipped = replace(honest, sha256="flipped", read=lambda _: replace(table, favorable=labels))

    runs = [study.run(designs(dataset)) for dataset in (honest, flipped)]
    for budget in (0, 0.03, 1):
        first, second = (choose(each, "total_bias", budget).iloc[0] for each in runs)
        assert first["design"] == second["design"]
        assert first["accuracy"] == pytest.approx(1 - second["accuracy"])
    assert tallies(runs[0].query("rows == 'validation'")) == tallies(
        runs[1].query("rows == 'validation'")
    )
