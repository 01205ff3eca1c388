from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkcast.errors import LinkcastError
from linkcast.features.content import with_text
from linkcast.features.node2vec import node2vec_features
from linkcast.features.settings import Node2VecSettings
from linkcast.graph.folds import Fold, HeldOut
from linkcast.graph.pairs import Space, among, distinct
from linkcast.sources.events import SPLITS
from tests.graphs import events_of, folds_of, planted, timeline_of

KINDS = ["static", "directed", "bipartite"]


def as_set(pairs):
    return set(map(tuple, pairs.T.tolist()))


@given(st.sampled_from(KINDS), st.integers(0, 10**6), st.sampled_from([0.1, 0.3, 0.7]))
def test_static_split_partitions_the_pairs(kind, seed, share):
    events, _ = planted(kind, n=40, links=120, mixing=0.3, seed=seed)
    whole = timeline_of(events).history
    [(_, fold, heldout)] = folds_of(events, seeds=[seed], test=share)
    parts = [fold.past.pairs, fold.validation.positives, heldout.test.positives]
    assert sum(part.shape[1] for part in parts) == whole.pairs.shape[1]
    assert as_set(np.hstack(parts)) == as_set(whole.pairs)
    assert heldout.test.positives.shape[1] == round(share * whole.pairs.shape[1])
    assert as_set(fold.final.pairs) == as_set(np.hstack(parts[:2]))

    negatives = np.hstack([fold.validation.negatives, heldout.test.negatives])
    assert len(as_set(negatives)) == parts[1].shape[1] + parts[2].shape[1]
    assert whole.space.allows(negatives).all()
    np.testing.assert_array_equal(whole.space.canonical(negatives), negatives)
    assert not among(heldout.test.negatives, whole.pairs).any()
    assert not among(fold.validation.negatives, fold.history.pairs).any()


@given(st.sampled_from(KINDS), st.integers(0, 10**6))
def test_temporal_folds_end_before_their_target(kind, seed):
    events, _ = planted(f"temporal {kind}", n=60, links=300, seed=seed)
    whole = timeline_of(events).history
    folds = folds_of(events, steps=2)
    assert [heldout.step for *_, heldout in folds] == [4, 5]
    for _, fold, heldout in folds:
        target = whole.snapshot(heldout.step).pairs
        assert fold.history.links.step.max() == fold.past_steps == heldout.step - 1
        assert fold.history.mentions.step.max() < heldout.step
        assert fold.history.n == len(np.unique(fold.history.pairs))
        assert heldout.test.pairs.max() < fold.history.n
        assert heldout.test.positives.shape[1] + heldout.unseen == target.shape[1]
        assert not among(np.hstack([heldout.test.negatives, heldout.historical]), target).any()
        assert among(heldout.historical, fold.history.pairs).all()
        assert not among(heldout.test.negatives, fold.validation.negatives).any()


def test_a_ring_listed_both_ways_and_twice_leaks_nothing():
    nodes = np.arange(20)
    source, target = np.r_[nodes, (nodes + 1) % 20], np.r_[(nodes + 1) % 20, nodes]
    events = events_of(np.tile(source, 2), np.tile(target, 2))
    assert timeline_of(events).history.links.count.tolist() == [4] * 20
    for _, fold, heldout in folds_of(events, seeds=range(5)):
        assert heldout.test.positives.shape[1] == 6
        graph = fold.history.adjacency().toarray()
        assert graph.sum() == 2 * 14
        assert not graph[tuple(heldout.test.positives)].any()


def test_negatives_are_exact_or_an_error():
    space, rng = Space(np.zeros(5, int)), np.random.default_rng(0)
    taken = np.stack(np.triu_indices(5, 1))[:, 1:]
    assert space.negatives(1, taken, rng).tolist() == [[0], [1]]
    with pytest.raises(LinkcastError, match=r"10 unlinked pairs are needed.*only 1"):
        space.negatives(10, taken, rng)


@pytest.mark.parametrize(("directed", "bipartite", "size"), [(0, 0, 10), (1, 0, 20), (0, 1, 6)])
def test_draws_are_uniform(directed, bipartite, size):
    space = Space(np.array([0, 1, 0, 1, 1]) * bipartite, bool(directed), bool(bipartite))
    _, counts = np.unique(
        space.draw(size * 2000, np.random.default_rng(0)), axis=1, return_counts=True
    )
    assert len(counts) == space.size == size
    assert np.abs(counts - 2000).max() < 180


def test_graphs_that_cannot_be_split_say_so():
    with pytest.raises(LinkcastError, match="too small to split"):
        folds_of(events_of([0, 1], [1, 2]))
    with pytest.raises(LinkcastError, match="too small or too dense"):
        folds_of(events_of(*np.triu_indices(8, 1)))
    with pytest.raises(LinkcastError, match="nothing to forecast"):
        folds_of(events_of([0, 2], [1, 3], [0, 1]))


def test_the_text_of_a_held_out_link_is_left_out():
    events, vectors = planted("static")
    [(_, fold, heldout)] = folds_of(events)
    ends = np.stack([events.links[end].to_numpy() for end in ("source", "target")])
    for history, hidden in (
        (fold.history, heldout.test.positives),
        (fold.past, np.hstack([heldout.test.positives, fold.validation.positives])),
    ):
        assert set(history.mentions.document) == set(np.flatnonzero(~among(ends, hidden)))
    assert len(with_text(fold.history, vectors).vectors) == len(set(fold.history.mentions.document))


def test_only_the_paper_protocol_shows_test_links_to_node2vec():
    settings = Node2VecSettings(dim=8)
    (_, strict, heldout), (_, paper, same) = folds_of(planted()[0], protocol="both")
    assert (heldout.protocols, same.protocols) == (("strict",), ("paper",))
    np.testing.assert_array_equal(heldout.test.pairs, same.test.pairs)
    assert not strict.history.peek.size
    assert among(heldout.test.positives, paper.history.peek).all()
    fewer = replace(paper, history=replace(paper.history, peek=paper.history.peek[:, :-1]))
    assert not np.array_equal(
        node2vec_features(paper, settings), node2vec_features(fewer, settings)
    )


def supplied(parts):
    pairs = distinct(Space(np.zeros(30, int)).draw(200, np.random.default_rng(0)))[:, : len(parts)]
    links = pairs[:, np.array(parts) < 3]
    splits = pa.table([[0] * len(parts), parts, *pairs], schema=SPLITS)
    return replace(events_of(*links, n=30), splits=splits), pairs


def test_a_supplied_split_is_used_as_it_is():
    events, pairs = supplied([0] * 30 + [1] * 4 + [2] * 5 + [4] * 7)
    [(_, fold, heldout)] = folds_of(events)
    np.testing.assert_array_equal(fold.final.pairs, pairs[:, :30])
    np.testing.assert_array_equal(fold.validation.positives, pairs[:, 30:34])
    np.testing.assert_array_equal(heldout.test.pairs, pairs[:, 34:])


def test_a_supplied_split_that_leaks_is_refused():
    events, _ = supplied([0] * 30 + [2] * 5)
    again = events.splits.slice(0, 1).set_column(1, "part", pa.array([2], pa.int8()))
    with pytest.raises(LinkcastError, match="1 pairs under both 'train' and 'test'"):
        folds_of(replace(events, splits=pa.concat_tables([events.splits, again])))


def test_a_fold_survives_saving(tmp_path):
    [(_, fold, heldout)] = folds_of(planted("temporal directed")[0])
    fold.save(tmp_path / "fold")
    heldout.save(tmp_path / "heldout")
    loaded, held = Fold.load(tmp_path / "fold"), HeldOut.load(tmp_path / "heldout")
    for name in ("links", "mentions", "origins"):
        np.testing.assert_equal(vars(getattr(loaded.past, name)), vars(getattr(fold.past, name)))
    np.testing.assert_equal(vars(loaded.validation), vars(fold.validation))
    np.testing.assert_equal(vars(held.test), vars(heldout.test))
    assert held.facts == heldout.facts and loaded.history.directed
