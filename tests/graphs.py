"""Small seeded graphs for tests."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from linkcast.features.content import with_text
from linkcast.features.node2vec import node2vec_features
from linkcast.features.settings import Node2VecSettings
from linkcast.graph.snapshots import build_timeline
from linkcast.graph.split_settings import SplitSettings
from linkcast.graph.splits import make_folds
from linkcast.graph.windows import cut_windows
from linkcast.sources.events import DOCUMENTS, LINKS, MENTIONS, NODES, Clock, Events
from linkcast.sources.spec import DatasetSpec

TEXT_WIDTH = 16


def events_of(source, target, time=None, *, n=None, directed=False, sides=None, text=False):
    """Events on nodes 0..n-1. With `text`, each link has a document about both its ends."""
    source, target = np.asarray(source), np.asarray(target)
    n = n or int(max(source.max(), target.max())) + 1
    if not directed:
        source, target = np.minimum(source, target), np.maximum(source, target)
    rows = np.arange(len(source))
    times = np.zeros(len(rows), int) if time is None else np.asarray(time)
    side = np.zeros(n, int) if sides is None else sides
    events = Events(
        nodes=pa.table([[f"n{i:05}" for i in range(n)], side], schema=NODES),
        links=pa.table(
            [source, target, times, np.ones(len(rows)), rows if text else rows * 0 - 1],
            schema=LINKS,
        ),
        directed=directed,
        bipartite=sides is not None,
        clock=None if time is None else Clock(calendar=False, ticks=1),
    )
    if not text:
        return events
    return replace(
        events,
        documents=pa.table([times, [f"text {i}" for i in rows]], schema=DOCUMENTS),
        mentions=pa.table([np.r_[rows, rows], np.r_[source, target]], schema=MENTIONS),
    )


def planted(kind="static", *, n=120, links=900, groups=6, steps=5, mixing=0.03, seed=0):
    """Events and text vectors of a graph with communities; uniformly random if `mixing` is 1.

    `kind` holds any of the words temporal, directed and bipartite. The last three nodes have no
    links. A temporal graph has nodes that arrive late, and nothing in its second snapshot.
    """
    rng = np.random.default_rng(seed)
    active, half = n - 3, n // 2 // groups * groups
    source, target = rng.integers(active, size=(2, 40 * links))
    keep = (source != target) & (
        (source % groups == target % groups) | (rng.random(len(source)) < mixing)
    )
    time = None
    if "bipartite" in kind:
        keep &= (source < half) & (target >= half)
    if "temporal" in kind:
        time = rng.choice([0, *range(2, steps + 1)], size=len(source))
        keep &= np.maximum(source, target) < active - 2 * (steps - time)
        time = time[keep][:links]
    source, target = source[keep][:links], target[keep][:links]
    sides = (np.arange(n) >= half).astype(int) if "bipartite" in kind else None
    events = events_of(
        source, target, time, n=n, directed="directed" in kind, sides=sides, text=True
    )
    topics = rng.normal(size=(groups, TEXT_WIDTH))[source % groups] * (mixing < 1)
    return events, (topics + rng.normal(size=topics.shape)).astype(np.float32)


def timeline_of(events):
    spec = DatasetSpec.parse({"time": "t", "window": 1} if events.clock else {}, "")
    return build_timeline(events, cut_windows(events, spec))


def folds_of(events, **split):
    """A list of (name, fold, held-out)."""
    settings = SplitSettings(**{"seeds": [0], "steps": 1} | split)
    return list(make_folds(events, timeline_of(events), settings))


def with_features(fold, model, vectors):
    """The fold with what `model` needs attached, as the train stage does it."""
    history = with_text(fold.history, vectors) if "text" in model.needs else fold.history
    if "node2vec" in model.needs:
        settings = Node2VecSettings(dim=16, walks=8, length=20, window=5)
        history = replace(history, node2vec=node2vec_features(fold, settings))
    return replace(fold, history=history)
