from dataclasses import replace

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp

from linkcast.features.similarity import nearest_neighbours, unit_rows
from linkcast.features.spectrum import Spectrum
from linkcast.models.dane import consensus
from tests.graphs import planted, timeline_of
from tests.models.fitting import cosines, fit_on, fit_planted

GRAPH = timeline_of(planted()[0]).history.adjacency().astype(np.float64)


def exact(graph, offset, rank):
    values, vectors = scipy.linalg.eigh(graph.toarray(), np.diag(graph.sum(axis=1) + offset))
    return values[::-1][:rank], vectors[:, ::-1][:, :rank]


def spectrum(rank=6):
    return Spectrum.of(GRAPH, rank, 1.0, np.random.default_rng(0))


def signed_like(vectors, others):
    return vectors * np.sign((vectors * others).sum(axis=0))


def test_solves_the_generalised_eigenproblem():
    found = spectrum()
    values, vectors = exact(GRAPH, found.offset, 6)
    np.testing.assert_allclose(found.values, values, atol=1e-8)
    np.testing.assert_allclose(found.vectors, signed_like(vectors, found.vectors), atol=1e-6)
    np.testing.assert_allclose(found.swept().vectors, found.vectors, atol=1e-6)


def test_the_update_is_right_to_first_order_within_the_kept_vectors():
    old = spectrum()
    graph = GRAPH + sp.csr_array(([0.01, 0.01], ([0, 1], [1, 0])), shape=GRAPH.shape)
    new = old.perturbed(graph)
    values, vectors = exact(graph, old.offset, 6)
    assert np.abs(new.values - values).max() < 0.02 * np.abs(old.values - values).max()
    within = old.vectors.T * (GRAPH.sum(axis=1) + old.offset)
    errors = [within @ (one.vectors - signed_like(vectors, old.vectors)) for one in (new, old)]
    assert np.abs(errors[0]).max() < 0.02 * np.abs(errors[1]).max()


def test_the_consensus_leads_with_what_both_views_hold():
    shared, *own = np.random.default_rng(0).normal(size=(3, 500))
    views = [np.c_[5 * noise + shared, noise] for noise in own]
    assert abs(cosines(consensus(views)[:, 0], shared)) > 0.999


def test_similarity_keeps_each_nodes_nearest():
    content = np.random.default_rng(0).normal(size=(600, 5))
    dense = cosines(content[:, None], content[None]) - np.eye(600)
    kept = dense * (dense >= np.sort(dense, axis=1)[:, [-3]])
    np.testing.assert_allclose(nearest_neighbours(unit_rows(content), 3).toarray(), kept, rtol=1e-5)


def test_content_shapes_the_embedding_and_blank_content_does_not():
    model, fold = fit_planted("dane", dim=6)
    plain = fit_on(fold.past, "dane", dim=6, text=False).embeddings()
    blank = fit_on(replace(fold.past, vectors=0 * fold.past.vectors), "dane", dim=6)
    np.testing.assert_array_equal(blank.embeddings(), plain)
    assert not np.allclose(model.embeddings() @ model.embeddings().T, plain @ plain.T, atol=0.1)


def test_the_online_model_solves_nothing_and_stays_near_the_offline_one(monkeypatch):
    online, fold = fit_planted("dane", "temporal", dim=6)
    offline, _ = fit_planted("dane", "temporal", dim=6, online=False)
    offline.update(fold.history)
    monkeypatch.setattr(Spectrum, "of", lambda *_: pytest.fail("solved again"))
    online.update(fold.history)
    agreement = cosines(online.embeddings(), offline.embeddings())
    assert agreement.mean() > 0.95 and agreement[fold.past.n :].mean() > 0.8
