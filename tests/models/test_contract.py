"""What every entry of the model table must do."""

from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa
import pytest

from linkcast.evaluation.protocols import train_on
from linkcast.graph.auc import auc
from linkcast.graph.pairs import among
from linkcast.models import MODELS, create_model, model_class
from linkcast.models.heuristics import EdgeBank
from linkcast.models.store import Saved
from linkcast.nn.run import Run
from tests.graphs import folds_of, planted, with_features

KINDS = ["static", "temporal", "directed", "bipartite", "temporal directed", "temporal bipartite"]

# Applied to each model that has the key, so that the whole table runs in minutes.
SIZES = {"max_links": 200, "dim": 16, "width": 16, "widths": [32, 16]}

every_model = pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in MODELS]
)


def small(name, epochs):
    fields = model_class(name).Params.model_fields
    params = {key: value for key, value in SIZES.items() if key in fields}
    if "widths" in params:
        params |= {"heads": [4, 2], "lr": 0.01}
    if "epochs" in fields:
        params["epochs"] = min(epochs, fields["epochs"].default)
    return create_model(name, params, Run(seed=0, device="cpu"))


def fitted_on(name, events, vectors, epochs=4):
    model = small(name, epochs)
    [(_, fold, heldout)] = folds_of(events)
    fold = with_features(fold, model, vectors)
    train_on(model, fold)
    return model, fold, heldout


@cache
def fitted(name, kind):
    return fitted_on(name, *planted(kind, n=48, links=200))


def all_pairs(history):
    pairs = np.indices((history.n, history.n)).reshape(2, -1)
    return pairs[:, history.space.allows(pairs)]


def assert_same(one, other):
    assert one.state().keys() == other.state().keys()
    for key, value in one.state().items():
        np.testing.assert_array_equal(value, other.state()[key], err_msg=key)
    pairs = all_pairs(one.history)[:, ::7]
    np.testing.assert_array_equal(one.score(pairs), other.score(pairs))


@every_model
@pytest.mark.parametrize("kind", KINDS)
def test_scores_every_pair_and_survives_saving(name, kind, tmp_path):
    model, fold, _ = fitted(name, kind)
    history, pairs = fold.history, all_pairs(fold.history)
    pairs = pairs[:, (pairs[0] % 8 == 0) | (pairs[0] == history.n - 1)]
    scores = model.score(pairs)
    assert scores.shape == (pairs.shape[1],)
    assert np.isfinite(scores).all() and np.ptp(scores) > 0
    close = {"rtol": 1e-4, "atol": 1e-4 * np.abs(scores).max()}
    sources, row = np.unique(pairs[0], return_inverse=True)
    np.testing.assert_allclose(model.score_all(sources)[row, pairs[1]], scores, **close)
    if history.space.symmetric:
        np.testing.assert_allclose(model.score(pairs[::-1]), scores, **close)
    elif history.directed and not model.heuristic:
        assert not np.allclose(model.score(pairs[::-1]), scores)
    assert model.score(pairs[:, :0]).shape == (0,)
    assert model.embeddings() is None or len(model.embeddings()) == history.n

    Saved.of(model, name).save(tmp_path)
    np.testing.assert_array_equal(Saved.load(tmp_path).restore(history, "cpu").score(pairs), scores)


@every_model
def test_other_held_out_links_change_nothing(name):
    """The same seed gives the same weights, whatever the held-out links and their text are."""
    events, vectors = planted("static", n=48, links=200)
    model, fold, heldout = fitted(name, "static")
    ends = np.stack([events.links[end].to_numpy() for end in ("source", "target")])
    held = among(ends, heldout.test.positives)
    moved = fold.history.space.negatives(held.sum(), ends, np.random.default_rng(1))
    ends = ends.copy()
    ends[:, held] = moved
    links = events.links.set_column(0, "source", pa.array(ends[0], pa.int32()))
    links = links.set_column(1, "target", pa.array(ends[1], pa.int32()))
    mentions = events.mentions.set_column(1, "node", pa.array(ends.ravel(), pa.int32()))
    given = {"split": 0 * held, "part": 2 * held, "source": ends[0], "target": ends[1]}
    other = replace(events, links=links, mentions=mentions, splits=pa.table(given))
    assert_same(model, fitted_on(name, other, np.where(held[:, None], -vectors, vectors))[0])


@every_model
def test_the_future_changes_nothing(name):
    events, vectors = planted("temporal", n=48, links=200)
    model, _, heldout = fitted(name, "temporal")
    late = events.links["time"].to_numpy() >= heldout.step
    source, target = (events.links[end].to_numpy().copy() for end in ("source", "target"))
    source[late], target[late] = source[late] // 2, 47 - target[late] // 3
    links = events.links.set_column(0, "source", pa.array(source))
    links = links.set_column(1, "target", pa.array(target))
    mentions = events.mentions.set_column(1, "node", pa.array(np.r_[source, target]))
    other = replace(events, links=links, mentions=mentions)
    assert_same(model, fitted_on(name, other, np.where(late[:, None], -vectors, vectors))[0])


def held_out_auc(model, heldout):
    return auc(heldout.test.labels, model.score(heldout.test.pairs))


@every_model
@pytest.mark.parametrize("kind", ["static", "temporal"])
def test_finds_planted_structure(name, kind):
    model, _, heldout = fitted_on(name, *planted(kind), epochs=60)
    if name != "edgebank":
        assert held_out_auc(model, heldout) > 0.7
    else:
        assert (held_out_auc(model, heldout) > 0.6) == (kind == "temporal")


def at_chance(model, heldout):
    """Within 3.5 standard errors of 0.5."""
    return abs(held_out_auc(model, heldout) - 0.5) < 3.5 / np.sqrt(3 * len(heldout.test.labels))


def random_graph(kind):
    return planted(kind, n=200, links=1600, steps=4, mixing=1)


@every_model
@pytest.mark.parametrize("kind", ["static", "temporal"])
def test_is_at_chance_on_a_random_graph(name, kind):
    model, _, heldout = fitted_on(name, *random_graph(kind), epochs=15)
    assert at_chance(model, heldout)


@pytest.mark.parametrize("kind", ["static", "temporal"])
def test_a_leaky_model_is_not_at_chance(kind):
    """It has seen a third of the held-out links."""
    [(_, fold, heldout)] = folds_of(random_graph(kind)[0])
    leaky = EdgeBank(EdgeBank.Params())
    leaky.update(fold.history)
    leaky.graph = leaky.graph + fold.history.matrix(heldout.test.positives[:, ::3])
    assert not at_chance(leaky, heldout)
