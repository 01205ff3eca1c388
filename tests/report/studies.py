"""Studies whose metrics are known in advance, put together by the real evaluation code."""

from dataclasses import dataclass

import numpy as np

from linkcast.evaluation.evaluated import Evaluated
from linkcast.evaluation.protocols import Outcome
from linkcast.evaluation.settings import EvaluateSettings
from linkcast.evaluation.study import Comparison, Study
from linkcast.graph.snapshots import profile
from linkcast.report.standings import Standings
from tests.graphs import planted, timeline_of

LINKS = 200
HEURISTICS = frozenset({"katz", "recency"})
SETTINGS = EvaluateSettings(bootstrap=100)


@dataclass(frozen=True)
class Skill:
    auc: float
    """In the first fold; each later one adds 0.01."""
    ranks: tuple[int, ...]
    """The held-out links take these ranks in turn."""
    validation: float | None = None
    """The validation MRR, if it is not that of the test."""
    leak: float = 0.0
    """What `paper` adds to the AUC."""
    epochs: int = 0


def _outcome(auc, ranks):
    links = np.arange(LINKS)
    score = np.r_[np.where(links < round(auc * LINKS), 1.0, -1.0), np.zeros(2 * LINKS)]
    rows = np.arange(3 * LINKS)
    pairs = {
        "source": rows % LINKS,
        "target": rows + LINKS,
        "part": rows * 0,
        "label": rows < LINKS,
        "score": score,
        "called": score > 0,
        "repeated": (rows < LINKS) & (rows % 2 == 0),
        "historical": rows >= 2 * LINKS,
    }
    queries = {
        "source": links,
        "target": links + LINKS,
        "rank": np.resize(np.array(ranks or [1], dtype=float), LINKS),
        "candidates": links * 0 + 100,
        "precision": np.full(LINKS, 0.25),
        "repeated": links % 2 == 0,
        "degree": links,
    }
    return Outcome(pairs, queries if ranks else {k: v[:0] for k, v in queries.items()})


def evaluated(skill, labels, protocols=("strict",), temporal=False):
    mrr = skill.validation or float(np.mean(1 / np.array(skill.ranks)))
    curve = [{"epoch": e, "loss": 1 / e, "validation": None} for e in range(1, skill.epochs + 1)]
    folds = []
    for index, label in enumerate(labels):
        facts = {
            "fold": f"fold{index}",
            "label": label,
            "step": index + 2 if temporal else None,
            "protocols": list(protocols),
            "unseen": LINKS // 4,
            "validation": {"mrr": mrr, "auc": skill.auc},
            "curve": curve,
        }
        outcomes = {
            protocol: _outcome(
                skill.auc + index / 100 + skill.leak * (protocol == "paper"),
                () if temporal and protocol == "paper" else skill.ranks,
            )
            for protocol in protocols
        }
        folds.append((facts, outcomes))
    return Evaluated.of(folds)


def comparison(skills, labels="abc", protocols=("strict",), temporal=False, facts=None, **extras):
    events, _ = planted("temporal" if temporal else "static")
    return Comparison.of(
        {name: evaluated(skill, labels, protocols, temporal) for name, skill in skills.items()},
        profile(events, timeline_of(events)) | (facts or {}),
        SETTINGS,
        **extras,
    )


def standings(skills, name="web", **options):
    return Standings(name, comparison(skills, **options), HEURISTICS)


def study(sweeps=None, **datasets):
    return Study(datasets, HEURISTICS, sweeps or {})
