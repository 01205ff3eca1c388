"""Short ways to fit a model on a small graph."""

import numpy as np
import torch

from linkcast.graph.pairs import NO_VALIDATION
from linkcast.models import create_model
from linkcast.nn.run import Run
from tests.graphs import events_of, folds_of, planted, timeline_of, with_features

CPU = torch.device("cpu")


def history_of(links, **options):
    return timeline_of(events_of(*np.transpose(links), **options)).history


def random_history(n=30, links=70, **options):
    pairs = np.random.default_rng(0).integers(n - 1, size=(links, 2))
    return history_of(pairs[pairs[:, 0] != pairs[:, 1]], n=n, **options)


def model_of(name, **params):
    return create_model(name, params, Run(seed=0, device="cpu"))


def fit_on(history, name, **params):
    model = model_of(name, **params)
    model.fit(history, NO_VALIDATION)
    return model


def fit_planted(name, kind="static", **params):
    """A model that is fitted but not yet updated, and its fold."""
    model = model_of(name, **params)
    events, vectors = planted(kind)
    fold = with_features(folds_of(events)[0][1], model, vectors)
    model.fit(fold.past, fold.validation)
    return model, fold


def cosines(one, other):
    return (one * other).sum(-1) / (np.linalg.norm(one, axis=-1) * np.linalg.norm(other, axis=-1))
