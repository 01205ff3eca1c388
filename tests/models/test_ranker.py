from dataclasses import replace

import lightgbm
import numpy as np
import pyarrow as pa
import pytest

from linkcast.evaluation.top import TopPairs
from linkcast.features.content import with_text
from linkcast.features.forest import Forest
from linkcast.features.pair.examples import examples, rounds
from linkcast.features.pair.table import PairTable, Recipe
from linkcast.graph.pairs import NO_PAIRS, Labelled, among, distinct
from linkcast.models import create_model, ranker
from tests.graphs import events_of, planted, timeline_of


def history_of(kind, **sizes):
    events, vectors = planted(kind, **sizes)
    return with_text(timeline_of(events).history, vectors)


def fitted(history, **params):
    model = create_model("ranker", params)
    model.fit(history, Labelled(NO_PAIRS, NO_PAIRS))
    return model


def test_the_forest_equals_lightgbm():
    rng = np.random.default_rng(0)
    x = np.round(rng.normal(size=(5, 3000)), 1).astype(np.float32)
    y = x[0] * x[1] + x[2] + rng.normal(size=3000) > 0
    options = {"objective": "binary", "verbosity": -1, "min_gain_to_split": 3, "num_leaves": 12}
    trees = lightgbm.train(options, lightgbm.Dataset(x.T, y), 40)
    forest = Forest.of(trees.dump_model()["tree_info"])
    np.testing.assert_allclose(forest.predict(x), trees.predict(x.T, raw_score=True), atol=1e-9)
    gains = forest.contributions(x, np.array([0, 0, 1, 2, 2]))
    np.testing.assert_allclose(
        gains.sum(axis=1) + forest.value[:, 0].sum(), forest.predict(x), atol=1e-9
    )
    assert np.corrcoef(gains[:, 1], x[2])[0, 1] > 0.9 and gains[:, 2].std() < gains[:, 1].std() / 4
    with pytest.raises(ValueError, match="do not fit"):
        forest.check(2)


@pytest.mark.parametrize("kind", ["static", "directed", "bipartite", "temporal directed"])
def test_weighted_negatives_stand_for_all_unlinked_pairs(kind):
    recipe, rng = Recipe.of(history_of(kind)), np.random.default_rng(0)
    task = next(rounds(recipe.history, 100, rng))
    pairs = np.indices((task.past.n,) * 2).reshape(2, -1)
    space = task.past.space
    pairs = pairs[:, space.allows(pairs) & (space.canonical(pairs) == pairs).all(axis=0)]
    truth = PairTable(recipe, task.past).at(pairs[:, ~among(pairs, task.taken)])["three_allocation"]
    draws = [examples(recipe, task, 10**6, 20, rng) for _ in range(4)]
    for power in (0, 1):
        sums = [
            (d.weights * d.columns["three_allocation"] ** power)[~d.labels].sum() for d in draws
        ]
        assert np.mean(sums) == pytest.approx((truth**power).sum(), rel=0.07)
    assert draws[0].columns["three_allocation"][~draws[0].labels].mean() > 1.3 * truth.mean()


@pytest.mark.parametrize("kind", ["static", "temporal"])
def test_no_feature_has_seen_its_training_link(kind):
    history = history_of(kind)
    tasks = list(rounds(history, 10**6, np.random.default_rng(0)))
    assert len(tasks) > 2
    for task in tasks:
        if kind == "static":
            own = history.origins.document[
                among(history.links.pairs, task.links)[history.origins.link]
            ]
            assert not among(task.links, task.past.pairs).any()
            assert not np.isin(own, task.past.mentions.document).any()
        else:
            assert among(task.links, history.snapshot(task.past.steps).pairs).all()
            assert task.past.mentions.step.max() < task.past.steps


@pytest.mark.parametrize("kind", ["static", "bipartite", "temporal directed"])
def test_the_shortlist_holds_the_top_ten(kind, monkeypatch):
    monkeypatch.setattr(ranker, "ALL_CANDIDATES", 0)
    model = fitted(history_of(kind, n=600, links=3000, groups=20, mixing=0.003), positives=2000)
    sources, n = model.history.space.sources[::6], model.history.n
    assert distinct(model.shortlist(sources, 10)).shape[1] < 0.5 * len(sources) * n
    short, full = (TopPairs(model, n)(sources, 10, exhaustive=e)[0] for e in (False, True))
    assert short.shape == full.shape and among(full, short).mean() > 0.93


def test_a_node_with_attributes_and_no_links_gets_real_predictions():
    history = timeline_of(planted(n=300, links=600, mixing=0.01)[0]).history
    noise = np.random.default_rng(0).normal(size=(300, 6)) / 5
    attributes = (np.eye(6)[np.arange(300) % 6] + noise).astype(np.float32)
    attributes[5, 2] = np.nan
    model = fitted(replace(history, attributes=attributes))
    pairs, _, _ = TopPairs(model, 300)(np.arange(297, 300), 10)
    assert np.mean(pairs[0] % 6 == pairs[1] % 6) > 0.8
    reasons = model.explain(pairs, pa.array(map(str, range(300)))).to_pylist()
    assert np.mean(["similar attributes (cosine 0." in reason for reason in reasons]) > 0.8


def test_reasons_state_the_facts_of_contact():
    rng = np.random.default_rng(0)
    partners = rng.integers(100, size=(2, 150))
    source, target = partners[:, rng.integers(150, size=700)]
    time, kept = rng.integers(6, size=700), source != target
    history = timeline_of(events_of(source[kept], target[kept], time[kept])).history
    ids = pa.array(map(str, range(history.n)))
    reasons = fitted(history).explain(history.pairs, ids).to_pylist()
    for pair, reason in zip(history.pairs.T, reasons, strict=True):
        steps = history.links.step[among(history.links.pairs, pair[:, None])]
        assert f"linked in {len(steps)} window" in reason
        assert f"last {6 - steps.max()} window" in reason


def test_a_hub_does_not_blow_it_up():
    history = timeline_of(events_of(np.zeros(20_000, int), np.arange(1, 20_001))).history
    model = fitted(history, positives=2000)
    assert distinct(model.shortlist(np.arange(1, 101), 10)).shape[1] < 100 * 300
    assert model.score(np.array([[0], [1]]))[0] >= model.score(np.array([[1], [2]]))[0]


@pytest.mark.parametrize("kind", ["static", "temporal"])
def test_features_are_the_same_from_either_end(kind):
    recipe = Recipe.of(history_of(kind))
    table, pairs = PairTable(recipe, recipe.history), np.stack(np.triu_indices(100, 1))
    one, other = table.at(pairs), table.at(pairs[::-1])
    assert [name for name in one if (one[name] != other[name]).mean() > 1e-3] == []
