import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as oracle

from linkcast.evaluation import metrics
from linkcast.evaluation.ranking import choose_queries, rank_against, rank_links
from linkcast.evaluation.top import TopPairs
from linkcast.graph.auc import auc
from linkcast.models.heuristics import EdgeBank
from tests.graphs import folds_of, planted

scored = st.lists(st.tuples(st.booleans(), st.integers(-3, 3)), max_size=40).map(
    lambda rows: [np.array(column) for column in zip((True, 0), (False, 1), *rows, strict=True)]
)


@given(scored)
def test_pair_metrics_match_scikit_learn(data):
    labels, scores = data
    assert metrics.pair_metrics(labels, scores, scores > 0) == pytest.approx(
        {
            "auc": oracle.roc_auc_score(labels, scores),
            "ap": oracle.average_precision_score(labels, scores),
            "f1_macro": oracle.f1_score(labels, scores > 0, average="macro"),
        }
    )


@given(scored)
def test_the_threshold_is_the_best_there_is(data):
    labels, scores = data
    best = max(metrics.f1_macro(labels, scores >= level) for level in scores)
    assert metrics.f1_macro(labels, scores > metrics.best_threshold(labels, scores)) == best


class Table(EdgeBank):
    def __init__(self, history, table):
        self.history, self.table = history, table

    def score(self, pairs):
        return self.table[tuple(pairs)]

    def score_all(self, sources):
        return self.table[sources]


def setting(kind, seed, levels):
    [(_, fold, heldout)] = folds_of(planted(kind, n=30, links=90, mixing=0.5, seed=seed)[0])
    table = np.random.default_rng(seed).integers(levels, size=(30, 30)).astype(float)
    return Table(fold.history, table), heldout.test.positives


def linked(history, *pairs):
    found = set(map(tuple, np.hstack(pairs).T.tolist()))
    return found if history.directed else found | {(v, u) for u, v in found}


kinds = st.sampled_from(["static", "directed", "bipartite"])


@given(kinds, st.integers(0, 1000), st.sampled_from([1, 3, 1000]))
def test_ranks_match_a_slow_oracle(kind, seed, levels):
    model, links = setting(kind, seed, levels)
    history, table = model.history, model.table
    queries = choose_queries(history, links, 10**6, 0)
    assert queries.shape[1] == links.shape[1] * (2 if kind == "static" else 1)
    ranks = rank_links(model, queries, links, history.pairs)
    true = linked(history, links, history.pairs)
    for (u, v), rank, count in zip(queries.T, ranks.rank, ranks.candidates, strict=True):
        rivals = [table[u, w] for w in history.space.targets if w != u and (u, w) not in true]
        assert count == len(rivals) + 1
        assert rank == 1 + sum((r > table[u, v]) + (r == table[u, v]) / 2 for r in rivals)


@given(kinds, st.integers(0, 1000), st.sampled_from([1, 3, 1000]), st.integers(1, 40))
def test_top_k_matches_a_full_sort(kind, seed, levels, k):
    model, _ = setting(kind, seed, levels)
    history, known = model.history, linked(model.history, model.history.pairs)
    pairs, _, ranks = TopPairs(model, 30)(history.space.sources, k)
    expected = []
    for u in history.space.sources:
        free = [w for w in history.space.targets if w != u and (u, w) not in known]
        best = sorted(free, key=lambda w: -model.table[u, w])[:k]
        expected += [[u, w, place + 1] for place, w in enumerate(best)]
    assert np.vstack([pairs, ranks]).T.tolist() == expected


def test_precision_at_ten_counts_the_top_ten():
    model, links = setting("directed", 0, 10**9)
    history = model.history
    ranks = rank_links(model, links, links, history.pairs)
    top, _, _ = TopPairs(model, 30)(history.space.sources, 10)
    true = linked(history, links)
    hits = [sum((u, w) in true for w in top[1, top[0] == u]) for u in links[0]]
    np.testing.assert_allclose(ranks.precision, np.array(hits) / 10)


def test_a_constant_scorer_is_exactly_in_the_middle():
    model, links = setting("static", 0, 1)
    ranks = rank_links(model, links, links, model.history.pairs)
    np.testing.assert_array_equal(ranks.rank, (ranks.candidates + 1) / 2)
    for seed in range(3):
        assert auc(np.random.default_rng(seed).permutation(10) < 3, np.ones(10)) == 0.5


def test_supplied_rivals():
    model = Table(None, np.array([[0, 5, 5, 9, 1.0]]))
    rivals = np.array([[0, 0, 0, 0], [2, 3, 4, 1]])
    ranks = rank_against(model, np.array([[0, 0], [1, 3]]), rivals, np.array([0, 0, 0, 1]))
    assert ranks.rank.tolist() == [2.5, 1]


def test_chance_levels():
    expected = {"mrr": (1 + 1 / 2 + 1 / 3 + 1 / 4) / 4, "hits_at_1": 0.25, "hits_at_10": 1}
    assert metrics.chance_metrics(np.array([4]), (1, 10)) == pytest.approx(expected)


def test_large_graphs_sample_queries():
    [(_, fold, heldout)] = folds_of(planted()[0])
    queries = choose_queries(fold.history, heldout.test.positives, 60 * fold.history.n, 0)
    assert len(set(queries[0])) == 60
