from linkcast.evaluation.metrics import best_threshold
from linkcast.evaluation.protocols import train_on
from linkcast.models import create_model
from tests.graphs import folds_of, planted


def test_an_embedding_models_threshold_comes_from_validation():
    """Its classifier learns from links that the vectors have seen, which outscore new ones."""
    [(_, fold, _)] = folds_of(planted(links=400)[0])
    twin = create_model("line")
    twin.fit(fold.past, fold.validation)
    best = best_threshold(fold.validation.labels, twin.score(fold.validation.pairs))
    assert train_on(create_model("line"), fold)["threshold"] == best < -1
