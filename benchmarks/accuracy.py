"""The accuracy tables of docs/results.md, with every model at its defaults.

    python -m benchmarks.accuracy DATA OUT [DATASET]...

Finished runs are kept in OUT, so the command resumes. Delete OUT after changing the code.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data import experiment
from linkcast.evaluation.evaluated import Evaluated
from linkcast.evaluation.intervals import auc_terms, interval, mrr_terms
from linkcast.graph.auc import auc
from linkcast.models import create_model
from linkcast.nn.run import Run

STATIC = ["ranker", "resource_allocation", "adamic_adar", "common_neighbors", "katz"]
TEMPORAL = [*STATIC, "recency", "edgebank"]
HEURISTICS = set(TEMPORAL[1:])
MANY_SEEDS = {"split": {"seeds": list(range(10))}}
DYSAT_PROTOCOL = {"evaluate": {"paper_test": 0.6, "paper_validation": 0.2}}

RUNS = {
    **dict.fromkeys(("polblogs", "hamsterster", "advogato", "wiki-elec"), ([*STATIC, "dagrl"], {})),
    **dict.fromkeys(
        ("USAir", "NS", "Celegans", "Power"), (STATIC, {"evaluate": {"max_pairs": 300_000}})
    ),
    "citeseer": (STATIC, {}),
    "dysat-enron": (
        [*TEMPORAL, "dysat"],
        {"split": {"steps": 13, "protocol": "both"}} | DYSAT_PROTOCOL,
    ),
    "dysat-uci": (TEMPORAL, {"split": {"steps": 10}}),
    **dict.fromkeys(("dblp", "enron"), ([*TEMPORAL, "dadsat"], {})),
    **dict.fromkeys(("karate", "clubs", "cat-brain"), (STATIC, MANY_SEEDS)),
    **dict.fromkeys(("contact", "bitcoin"), (TEMPORAL, {"evaluate": {"max_pairs": 10**6}})),
}
SEAL_CHECKS = {
    "seal-USAir": ("USAir", {}),
    "seal-Celegans": ("Celegans", {"max_outer": 300, "max_links": 2000, "epochs": 30}),
}
SHOWN = ["auc", "mrr", "auc_new", "mrr_new", "hits_at_10", "precision_at_10"]


def run(folder: Path, out: Path, name: str) -> None:
    models, sections = RUNS[name]
    if missing := [model for model in models if not (out / name / model).exists()]:
        setting = experiment(folder, name, **sections)
        for model in missing:
            setting.evaluate(model, {}).save(out / name / model)
    results = {model: Evaluated.load(out / name / model) for model in models}
    means = pd.concat({m: result.means([10]) for m, result in results.items()}, names=["model"])
    table = means.reset_index().pivot(index=["protocol", "model"], columns="metric", values="mean")
    print(f"\n{name}\n{table.filter(SHOWN).round(4).to_string()}")
    for metric, terms, rows in (("auc", auc_terms, "pairs"), ("mrr", mrr_terms, "ranks")):
        scores = table.loc["strict", metric]
        rival = scores[scores.index.isin(HEURISTICS)].idxmax()
        ours, theirs = (
            terms(getattr(results[m].under("strict"), rows), True) for m in ("ranker", rival)
        )
        lead = scores["ranker"] - scores[rival]
        low, high = interval(lead, ours - theirs, 1000)
        print(f"ranker - {rival}, {metric}: {lead:+.4f} ({low:+.4f} to {high:+.4f})", flush=True)


def check_seal(folder: Path, name: str, params: dict) -> None:
    """SEAL's AUC on its own splits. Its ranks are slow, and not needed for that."""
    scores = []
    for _, fold, heldout in experiment(folder, name).folds:
        model = create_model("seal", params, Run(fold.seed))
        model.fit(fold.past, fold.validation)
        model.update(fold.history)
        scores.append(auc(heldout.test.labels, model.score(heldout.test.pairs)))
        print(
            f"seal on {name}, mean AUC of {len(scores)} splits: {np.mean(scores):.4f}", flush=True
        )


if __name__ == "__main__":
    for dataset in sys.argv[3:] or [*RUNS, *SEAL_CHECKS]:
        if dataset in SEAL_CHECKS:
            check_seal(Path(sys.argv[1]), *SEAL_CHECKS[dataset])
        else:
            run(Path(sys.argv[1]), Path(sys.argv[2]), dataset)
