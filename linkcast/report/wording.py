"""What the report calls things, and how it writes numbers. All of it is plain, unescaped text."""

from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import quote

PROTOCOLS = ("strict", "paper")
MISSING = "n/a"
SPREAD = "Mean ± standard deviation"

METRICS = {
    "mrr": "MRR",
    "auc": "AUC",
    "auc_micro": "Micro AUC",
    "ap": "AP",
    "f1_macro": "F1-macro",
    "precision_at_10": "Precision@10",
    "mrr_new": "MRR, new",
    "mrr_repeated": "MRR, repeated",
    "auc_new": "AUC, new",
    "auc_repeated": "AUC, repeated",
    "auc_historical": "AUC, historical",
}

STRICT = "Under strict, models and their features are given nothing about the test links."
PAPER_STATIC = (
    "Under paper on static data, the Node2Vec features see the test links and the training "
    "negatives avoid them, so models that use either look better than they are."
)
PAPER_TEMPORAL = (
    "Under paper on temporal data, a classifier on a model's embeddings learns from part of the "
    "very snapshot that it is tested on, so the figures are not forecasts. No links are ranked."
)


def metric_name(metric: str) -> str:
    return METRICS.get(metric, metric.replace("hits_at_", "Hits@"))


def kind_of(profile: dict[str, Any]) -> str:
    sides = next((kind for kind in ("bipartite", "directed") if profile[kind]), "undirected")
    return f"{'temporal' if profile['temporal'] else 'static'}, {sides}"


def in_order(protocols: Iterable[str]) -> list[str]:
    """The distinct protocols, the trustworthy one first."""
    return sorted(set(protocols), key=PROTOCOLS.index)


def protocol_label(protocols: Sequence[str]) -> str:
    return f"{listed(protocols)} protocol{'s' * (len(protocols) > 1)}"


def what_paper_lets_in(protocols: Sequence[str], temporal: Iterable[bool]) -> list[str]:
    """A sentence for each kind of data, static or temporal, if `paper` ran."""
    kinds = sorted(set(temporal)) if "paper" in protocols else []
    return [PAPER_TEMPORAL if kind else PAPER_STATIC for kind in kinds]


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def spread(mean: float, std: float, folds: int) -> str:
    return f"{mean:.3f} ± {std:.3f}" if folds > 1 else f"{mean:.3f}"


def signed(value: float) -> str:
    return f"{value:+z.3f}".replace("-", "\N{MINUS SIGN}")


def duration(seconds: float) -> str:
    if seconds < 0.1:
        return "< 0.1 s"
    if seconds < 100:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def slug(*words: str) -> str:
    """A file name or an anchor. No word can make it a path, or the slug of another word."""
    return "-".join(quote(word, safe="") for word in words)
