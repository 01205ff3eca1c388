"""What the temporal embedding models must do beyond the contract."""

from dataclasses import replace

import numpy as np
import pytest

from linkcast.features.idle import faded, last_active
from linkcast.models import model_class
from tests.graphs import planted, timeline_of
from tests.models.fitting import cosines, fit_on, fit_planted, history_of, random_history

every_model = pytest.mark.parametrize(
    "name", ["dadsat", "dysat", "dynamic_triad", "dane", "glodyne", "dyng2g"]
)

LEAVES = np.arange(1, 20_001)
HISTORIES = {
    "twelve nodes": random_history(12, 14),
    "single link": history_of([(0, 1)]),
    "static star": history_of([(0, leaf) for leaf in LEAVES]),
    "growing star": history_of([(0, leaf) for leaf in LEAVES], time=LEAVES % 3),
    "empty steps": history_of([(0, 1), (1, 2), (0, 2), (2, 3)], time=[0, 0, 3, 6]),
}
SMALL = {"dim": 8, "hidden": 8, "widths": [8], "heads": [2], "epochs": 2, "walks": 1, "length": 5}


@every_model
@pytest.mark.parametrize("graph", HISTORIES)
def test_fits_extreme_histories_with_nothing_to_validate_on(name, graph):
    history, known = HISTORIES[graph], model_class(name).Params.model_fields
    params = {key: SMALL[key] for key in SMALL if key in known}
    model = fit_on(history.until(max(1, history.steps - 1)), name, **params)
    model.update(history)
    scores = model.score_all(np.array([0, history.n - 1]))
    assert scores.shape == (2, history.n) and np.isfinite(scores).all()


@every_model
def test_old_and_new_vectors_share_a_space(name):
    """Apart from what all vectors have in common, a node stays nearer to itself than to others."""
    model, fold = fit_planted(name, "temporal", fade=1)
    old = model.embeddings() - model.embeddings().mean(axis=0)
    model.update(fold.history)
    assert len(model.embeddings()) == fold.history.n > len(old)
    new = (model.embeddings() - model.embeddings().mean(axis=0))[: len(old)]
    assert 0.5 < cosines(old, new).mean() < 0.9999


def test_vectors_fade_with_each_idle_step():
    history = history_of([(0, 1), (1, 2), (2, 3)], time=[0, 2, 3])
    np.testing.assert_allclose(faded(np.ones((4, 1)), history, 0.5)[:, 0], [1 / 8, 1 / 2, 1, 1])


@every_model
def test_an_idle_node_keeps_a_vector_near_its_community(name):
    events = planted("temporal")[0]
    source, target, time = (events.links[key].to_numpy() for key in ("source", "target", "time"))
    kept = (time < time.max()) | (np.minimum(source, target) >= 30)
    timeline = timeline_of(replace(events, links=events.links.filter(kept)))
    history = timeline.history
    epochs = {"epochs": 40} if name in ("dadsat", "dysat", "dynamic_triad", "dyng2g") else {}
    z = fit_on(history, name, fade=1, **epochs, **({"dim": 6} if name == "dane" else {})).z
    z = z - z.mean(axis=0)
    idle = last_active(history) < history.steps - 1
    linked = history.adjacency().toarray()[idle] > 0
    similar = cosines(z[idle, None], z[None])
    assert idle.sum() >= 30 and similar[linked].mean() > similar[~linked].mean() + 0.2
