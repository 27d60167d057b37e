"""Group the wanted results into jobs that share fits, and carry one job out."""

import json
import platform
import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from fairnb.study.datasets import Dataset
from fairnb.study.learners import Learner, canonical
from fairnb.study.models import Model
from fairnb.study.table import Inputs, Table, Training

#: ``rows`` maps labels to numbers; ``unconverged`` and ``versions`` are notes on the fit.
Record = dict[str, Any]


class Key(NamedTuple):
    """All that a result depends on. ``experiment`` is canonical JSON."""

    experiment: str
    seed: int
    split: int


class Request(NamedTuple):
    """One record of one model on one split."""

    record: str
    model: Model
    seed: int
    split: int
    #: The recorder's own settings, as canonical JSON.
    options: str = "{}"

    @property
    def key(self) -> Key:
        """Where this result is stored."""
        return Key(_experiment(self.record, self.model, self.options), self.seed, self.split)

    @classmethod
    def from_key(cls, key: Key, dataset: Dataset) -> "Request":
        """Recover the request that a stored result answers."""
        entry = json.loads(key.experiment)
        learner = Learner.from_entry(entry["estimator"])
        inputs, training = Inputs(**entry["inputs"]), Training(**entry.get("training", {}))
        model = Model(learner.kind, "", dataset, learner, inputs, training)
        return cls(entry["record"], model, key.seed, key.split, canonical(entry.get("options", {})))


@cache
def _experiment(record: str, model: Model, options: str) -> str:
    # Defaults stay out, so that a new setting leaves the keys of stored results as they are.
    training = dict(asdict(model.training).items() - asdict(Training()).items())
    entry = {
        "record": record,
        "data": model.dataset.identity,
        "inputs": asdict(model.inputs),
        "estimator": model.learner.entry,
        "training": training,
        "options": json.loads(options),
    }
    return canonical({name: value for name, value in entry.items() if value})


class Task(NamedTuple):
    """One record that a job makes."""

    record: str
    learner: Learner
    options: str


class Outcome(NamedTuple):
    """A job's records, and the reason for each that failed."""

    records: dict[Key, Record]
    failures: dict[Key, str]


@dataclass
class Job:
    """Records that share inputs, a split and some learners. It holds no path and no rows."""

    inputs: Inputs
    training: Training
    seed: int
    split: int
    tasks: dict[Key, Task]

    @property
    def cost(self) -> float:
        """A rough count of trees fitted, good enough to start the long jobs first."""
        fits: dict[Learner, int] = {}
        for _, learner, _ in self.tasks.values():
            for leaf in learner.leaves():
                with_folds = 5 if learner.kind == "StackingClassifier" else 1
                fits[leaf] = max(fits.get(leaf, 0), with_folds)
        return sum(times * leaf.params.get("n_estimators", 100) for leaf, times in fits.items())


def plan(requests: Iterable[Request]) -> list[tuple[Dataset, Job]]:
    """Make the smallest jobs in which no learner is fitted twice."""
    benches = defaultdict(list)
    for request in requests:
        model = request.model
        bench = (model.inputs, model.training, request.seed, request.split)
        benches[model.dataset, bench].append(request)

    jobs = []
    for (dataset, bench), wanted in benches.items():
        groups: list[tuple[set[Learner], dict[Key, Task]]] = []
        for request in wanted:
            leaves = set(request.model.learner.leaves())
            tasks = {request.key: Task(request.record, request.model.learner, request.options)}
            for group in [group for group in groups if group[0] & leaves]:
                groups.remove(group)
                leaves, tasks = leaves | group[0], group[1] | tasks
            groups.append((leaves, tasks))
        jobs += [(dataset, Job(*bench, tasks)) for _, tasks in groups]
    return jobs


@cache
def library_versions() -> str:
    """Name the libraries and the platform that fits run on here."""
    libraries = ("sklearn", "xgboost", "lightgbm", "numpy", "scipy")
    versions = [f"{name} {import_module(name).__version__}" for name in libraries]
    return ", ".join([*versions, f"{platform.system()} {platform.machine()}"])


def carry_out(job: Job, table: Table) -> Outcome:
    """Fit on one thread."""
    # Reading stored results should not pay for importing scikit-learn.
    from threadpoolctl import threadpool_limits

    from fairnb.study.recorders import RECORDERS
    from fairnb.study.workbench import Workbench

    versions = library_versions()  # Also loads the libraries whose threads are limited below.
    records, failures, bench = {}, {}, None
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for key, (record, learner, options) in job.tasks.items():
            try:
                bench = bench or Workbench(table, job.inputs, job.training, job.seed, job.split)
                rows = RECORDERS[record](bench, learner, **json.loads(options))
            except Exception as error:  # Whatever one learner raises, the others go on.
                failures[key] = f"{type(error).__name__}: {str(error).strip()[:500]}"
                continue
            records[key] = {
                "rows": {label: np.asarray(values).tolist() for label, values in rows.items()},
                "unconverged": len(bench.unconverged.intersection([learner, *learner.leaves()])),
                "versions": versions,
            }
    return Outcome(records, failures)
