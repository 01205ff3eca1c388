"""What the numbers of one dataset come to, in plain words."""

from collections.abc import Sequence

from linkcast.report.palette import FLAGSHIPS
from linkcast.report.standings import Standings
from linkcast.report.wording import listed, metric_name

GOOD_AUC = 0.75
"""An AUC that a reader would take for success."""
NAMED = 4
"""The most models that get a sentence each, or that one sentence lists."""


def summary(dataset: Standings) -> list[str]:
    best, metric = dataset.best, dataset.headline
    role = "the best model on validation data" if len(dataset.models) > 1 else "the only model"
    scores = [
        f"{metric_name(name)} {row.mean:.3f} (chance: {row.chance:.3f})"
        for name in ("mrr", "auc")
        if (row := dataset.result(best, name))
    ]
    sentences = [
        f"{best} is {role}.",
        f"On held-out links, under the {dataset.protocol} protocol, it has {listed(scores)}.",
    ]
    if hits := dataset.result(best, "hits_at_10"):
        sentences.append(f"It ranks {hits.mean:.0%} of them among the top ten candidates.")
    verdicts = {model: dataset.result(model, metric).verdict for model in dataset.models}
    for verdict, words in (("ahead", "Ahead of it"), ("tie", "Tied with it")):
        if models := [model for model in verdicts if verdicts[model] == verdict]:
            sentences.append(f"{words} in {metric_name(metric)}: {_some(models)}.")
    if set(verdicts.values()) == {"best", "behind"}:
        sentences.append(f"Every other model is behind it in {metric_name(metric)}.")
    return sentences + _paper_gain(dataset)


def _some(models: Sequence[str]) -> str:
    if len(models) <= NAMED:
        return listed(models)
    return listed([*models[: NAMED - 1], f"{len(models) - NAMED + 1} others"])


def _paper_gain(dataset: Standings) -> list[str]:
    """The model that the leaky protocol flatters most, if the gain reaches a point of AUC."""
    if len(dataset.protocols) < 2:
        return []
    aucs = {
        m: [dataset.result(m, "auc", p).mean for p in dataset.protocols] for m in dataset.models
    }
    model = max(aucs, key=lambda model: aucs[model][1] - aucs[model][0])
    strict, paper = aucs[model]
    if paper - strict < 0.01:
        return []
    return [
        f"The paper protocol flatters {model} most: its AUC goes from {strict:.3f} to {paper:.3f}."
    ]


def heuristic_warning(dataset: Standings) -> str | None:
    """Said when a fixed formula scores above every learned model, in MRR or failing that in AUC."""
    for metric in dict.fromkeys([dataset.headline, "auc"]):
        formula, learned = (dataset.leader(metric, heuristic=kind) for kind in (True, False))
        if not (formula and learned):
            return None
        high, low = (dataset.result(model, metric).mean for model in (formula, learned))
        if round(high, 3) <= round(low, 3):
            continue
        figures = f"{formula} has {high:.3f}, and the nearest, {learned}, has {low:.3f}"
        where = f"in {metric_name(metric)} ({dataset.protocol} protocol)"
        if dataset.tied(formula, learned, metric):
            return f"A heuristic matches the learned models {where}: {figures}, which is a tie."
        doubt = _doubt(dataset, formula, learned, metric)
        return f"A heuristic beats every learned model {where}: {figures}{doubt}."
    return None


def _doubt(dataset: Standings, one: str, other: str, metric: str) -> str:
    return ", a gap that may be noise" if dataset.close(one, other, metric) else ""


def ranking_warnings(dataset: Standings) -> list[str]:
    """Learned models whose good AUC hides that a heuristic ranks links better."""
    if not (formula := dataset.leader("mrr", heuristic=True)):
        return []
    auc, mrr = ({m: dataset.result(m, k).mean for m in dataset.ranked(k)} for k in ("auc", "mrr"))
    flattered = [
        model
        for model in sorted(auc, key=lambda model: model not in FLAGSHIPS)
        if model not in dataset.heuristics
        and auc[model] >= min(GOOD_AUC, auc[formula])
        and round(mrr[model], 3) < round(mrr[formula], 3)
        and not dataset.tied(model, formula, "mrr")
    ]
    sentences = [
        f"{model} has AUC {auc[model]:.3f}, yet the heuristic {formula} (AUC {auc[formula]:.3f}) "
        f"ranks links better: MRR {mrr[formula]:.3f} against {mrr[model]:.3f}"
        f"{_doubt(dataset, formula, model, 'mrr')}."
        for model in flattered[:NAMED]
    ]
    if rest := flattered[NAMED:]:
        sentences.append(f"The same holds for {listed(rest)}.")
    return sentences


def precision(dataset: Standings) -> str | None:
    """How far to trust a top ten."""
    if not (row := dataset.result(dataset.best, "precision_at_10")):
        return None
    return (
        f"Measured on held-out links under the {dataset.protocol} protocol, {dataset.best} has a "
        f"precision at 10 of {row.mean:.3f}: about {10 * row.mean:.1f} of a node's top ten were "
        "true links. That is an average over the held-out links, so busy nodes count more, and "
        "nodes that gained no link do not count."
    )
