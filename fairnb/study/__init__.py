"""Datasets, models, the parallel runner and stored results. This layer draws nothing."""

from fairnb.study.catalogue import designs, meta_learners, published
from fairnb.study.learners import Learner
from fairnb.study.models import Model
from fairnb.study.study import Study

__all__ = ["Learner", "Model", "Study", "designs", "meta_learners", "published"]
