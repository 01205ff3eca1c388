from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from linkcast.evaluation.evaluated import Evaluated
from linkcast.evaluation.intervals import auc_terms, interval, mrr_terms, verdict
from linkcast.evaluation.jobs import Testing as Job
from linkcast.evaluation.jobs import Training, evaluate_job, train_job
from linkcast.evaluation.selection import best_model
from linkcast.evaluation.settings import EvaluateSettings
from linkcast.evaluation.study import Comparison
from linkcast.graph.auc import auc
from tests.graphs import folds_of, planted


@cache
def evaluated(model, protocol="strict"):
    results = []
    for name, fold, heldout in folds_of(planted("temporal")[0], steps=2, protocol=protocol):
        trained, _ = train_job(Training(model, {}, fold), "cpu")
        results.append(evaluate_job(Job(name, trained, fold, heldout, EvaluateSettings()), "cpu"))
    return Evaluated.of(results)


def means(result, protocol="strict"):
    return result.under(protocol).means([10]).set_index("metric")["mean"]


def test_macro_micro_new_repeated_and_historical():
    result = evaluated("edgebank")
    pairs = result.pairs[~result.pairs["historical"]]
    found, by_fold = means(result), pairs.groupby("fold")
    macro = np.mean([roc_auc_score(fold["label"], fold["score"]) for _, fold in by_fold])
    assert found["auc"] == pytest.approx(macro)
    assert found["auc_micro"] == pytest.approx(roc_auc_score(pairs["label"], pairs["score"]))
    # EdgeBank gives 1 to all that was ever linked, and 0 to all else.
    assert found["auc_new"] == 0.5 and found["auc_repeated"] > 0.9
    repeated = np.mean([fold["repeated"][fold["label"]].mean() for _, fold in by_fold])
    assert found["auc_historical"] == pytest.approx(repeated / 2)
    assert found["mrr_repeated"] > 5 * found["mrr_new"]
    assert 0 < found["unseen_share"] < 0.2


def test_the_paper_protocol_tests_each_pair_once_in_ten_folds():
    for model, rescored in (("resource_allocation", False), ("deepwalk", True)):
        result = evaluated(model, "both")
        strict, paper = (
            result.under(protocol)
            .pairs.query("~historical")
            .sort_values(["fold", "source", "target"])
            for protocol in ("strict", "paper")
        )
        assert (
            paper[["source", "target"]].values.tolist()
            == strict[["source", "target"]].values.tolist()
        )
        assert sorted(set(paper["part"])) == list(range(10))
        assert np.array_equal(paper["score"], strict["score"]) != rescored


def test_the_best_model_is_chosen_before_the_first_target():
    def folds(*scores, auc=0.8):
        return [
            {"step": step, "protocols": ["strict"], "validation": {"mrr": score, "auc": auc}}
            for step, score in enumerate(scores)
        ]

    assert best_model({"late": folds(0.2, 0.9, 0.9), "early": folds(0.3, 0.1, 0.1)}) == "early"
    assert best_model({"narrow": folds(0.27, auc=0.75), "broad": folds(0.26, auc=0.95)}) == "broad"


def test_a_copy_ties_and_a_worse_model_is_behind():
    models = {name: evaluated("recency") for name in ("one", "copy")}
    worse = evaluated("recency")
    models["worse"] = Evaluated(worse.pairs.assign(score=0.0), worse.ranks, worse.folds)
    comparison = Comparison.of(models, {"directed": False, "bipartite": False}, EvaluateSettings())
    verdicts = comparison.results.query("metric == 'auc'").set_index("model")["verdict"]
    assert verdicts.to_dict() == {"one": "best", "copy": "tie", "worse": "behind"}


@pytest.mark.parametrize("metric", ["auc", "mrr"])
def test_equal_models_are_called_a_tie_nineteen_times_in_twenty(metric):
    rng, ties = np.random.default_rng(0), 0
    for _ in range(150):
        source, target = rng.integers(150, size=(2, 300))
        rows = pd.DataFrame({"source": source, "target": target, "label": np.arange(300) < 150})
        rows = rows.assign(fold="a", part=0, historical=False)
        # Each model is better at some nodes, which resampling by pair would miss.
        scores = [
            rows["label"] * rng.normal(1, 1, 150)[source] + rng.normal(size=300) for _ in "ab"
        ]
        if metric == "auc":
            values = [auc(rows["label"].to_numpy(), own.to_numpy()) for own in scores]
            terms = [auc_terms(rows.assign(score=own), False) for own in scores]
        else:
            values = [(1 / (1 + np.exp(own))).mean() for own in scores]
            terms = [mrr_terms(rows.assign(rank=1 + np.exp(own)), False) for own in scores]
        ties += verdict(*interval(values[0] - values[1], terms[0] - terms[1], 200)) == "tie"
    assert 0.89 < ties / 150 < 0.995
