"""DeepWalk and Node2Vec."""

import numpy as np
import pytest

from linkcast.errors import LinkcastError
from linkcast.features import node2vec
from tests.models.fitting import fit_on, fit_planted, model_of, random_history

SMALL = {"dim": 16, "walks": 4, "length": 20}


@pytest.fixture
def walks(monkeypatch):
    """Every block of walks that a model learns from."""
    made, original = [], node2vec.random_walks

    def recording(*arguments):
        made.append(original(*arguments))
        return made[-1]

    monkeypatch.setattr(node2vec, "random_walks", recording)
    return made


def share_going_back(walks):
    return (walks[:, 2:] == walks[:, :-2]).mean()


def test_only_node2vec_biases_its_walks(walks):
    history = random_history()
    fit_on(history, "deepwalk", **SMALL)
    fit_on(history, "node2vec", p=0.02, q=1, **SMALL)
    unbiased, biased = map(share_going_back, walks)
    degree = np.diff(history.adjacency().indptr)
    assert unbiased == pytest.approx(np.count_nonzero(degree) / degree.sum(), abs=0.04)
    assert biased > 0.8


@pytest.mark.parametrize("p", [[0.01, 2], [2, 0.01]])
def test_node2vec_keeps_the_bias_that_validates_best_and_goes_on_with_it(p, walks, monkeypatch):
    """Validation is made to prefer walks that seldom go back."""
    judge = "linkcast.models.skip_gram.Node2Vec.validator"
    monkeypatch.setattr(judge, lambda *_: -share_going_back(walks[-1]))
    model, fold = fit_planted("node2vec", p=p, q=1, **SMALL)
    assert model.settings.p == 2
    model.update(fold.history)
    assert len(walks) == 3 and share_going_back(walks[-1]) < 0.2


def test_an_empty_list_of_variants_is_refused():
    with pytest.raises(LinkcastError, match=r"node2vec\.q"):
        model_of("node2vec", q=[])
