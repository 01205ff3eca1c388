"""From events to snapshots: number the nodes by first appearance and merge repeats."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from linkcast.graph.history import History, Links, Mentions, Origins
from linkcast.graph.pairs import Space, distinct, from_keys, to_keys
from linkcast.graph.tables import from_vectors
from linkcast.graph.windows import Windows
from linkcast.sources.events import Events


@dataclass(frozen=True)
class Timeline:
    """A whole dataset as snapshots. Folds are cut from it; models never see it."""

    history: History
    ids: pa.ChunkedArray
    """The user's id of each node."""
    windows: Windows


def build_timeline(events: Events, windows: Windows) -> Timeline:
    """Snapshots of `events`. Nodes that never appear in one are numbered last."""
    steps = len(windows.edges) - 1

    def step_of(time: np.ndarray) -> np.ndarray:
        return np.maximum(np.searchsorted(windows.edges, time, side="right") - 1, 0)

    time = events.links["time"].to_numpy()
    step = step_of(time)
    ends = np.stack([events.links[end].to_numpy() for end in ("source", "target")])
    document, node = (events.mentions[name].to_numpy() for name in ("document", "node"))
    written = events.documents["time"].to_numpy()[document]
    mention_step = step_of(written)

    first = np.full(events.nodes.num_rows, steps if events.clock else 0)
    for end in ends:
        np.minimum.at(first, end, step)
    dated = written >= windows.edges[0]
    np.minimum.at(first, node[dated], mention_step[dated])
    order = np.argsort(first, kind="stable")
    number = np.argsort(order).astype(np.int32)
    side = events.nodes["side"].to_numpy()[order]
    space = Space(side, events.directed and not events.bipartite, events.bipartite)

    start, length = windows.edges[step], np.diff(windows.edges)[step]
    links, row = _merge(
        step,
        to_keys(space.canonical(number[ends])),
        events.links["weight"].to_numpy(),
        step + (time - start) / length,
    )
    produced = np.stack([events.links["document"].to_numpy(), row])
    mention_step = np.maximum(mention_step, np.minimum(first[node], steps - 1))
    mentions = Mentions(document, number[node], mention_step.astype(np.int32))
    has_attributes = "attributes" in events.nodes.column_names
    history = History(
        links=links,
        seen=np.searchsorted(first[order], np.arange(steps), side="right"),
        side=side,
        directed=space.directed,
        bipartite=space.bipartite,
        temporal=events.clock is not None,
        mentions=mentions[mention_step < steps],
        origins=Origins(*distinct(produced[:, produced[0] >= 0]).astype(np.int32)),
        attributes=from_vectors(events.nodes["attributes"])[order] if has_attributes else None,
    )
    return Timeline(history, events.nodes["id"].take(order), windows)


def _merge(
    step: np.ndarray, keys: np.ndarray, weight: np.ndarray, moment: np.ndarray
) -> tuple[Links, np.ndarray]:
    """One link per snapshot and pair, and the link that each event went into."""
    order = np.lexsort((keys, step))
    step, keys = step[order], keys[order]
    opens = np.r_[True, (step[1:] != step[:-1]) | (keys[1:] != keys[:-1])]
    starts = np.flatnonzero(opens)
    row = np.empty(len(order), dtype=np.int64)
    row[order] = np.cumsum(opens) - 1
    source, target = from_keys(keys[starts]).astype(np.int32)
    links = Links(
        step=step[starts].astype(np.int32),
        source=source,
        target=target,
        weight=np.bincount(row, weights=weight).astype(np.float32),
        count=np.bincount(row).astype(np.int32),
        moment=np.maximum.reduceat(moment[order], starts),
    )
    return links, row


def profile(events: Events, timeline: Timeline) -> dict[str, Any]:
    """What was read and what it became, as plain values for `inspect` and the report."""
    history = timeline.history
    links = history.links
    _, first = np.unique(to_keys(links.pairs), return_index=True)
    per_step = np.bincount(links.step, minlength=history.steps)
    new = np.bincount(links.step[first], minlength=history.steps)
    degree = np.bincount(history.pairs.ravel(), minlength=history.n)
    return {
        "nodes": history.n,
        "links": len(first),
        "snapshots": history.steps,
        "directed": history.directed,
        "bipartite": history.bipartite,
        "temporal": history.temporal,
        "synthetic": events.synthetic,
        "documents": events.documents.num_rows,
        "attributes": 0 if history.attributes is None else history.attributes.shape[1],
        "repeated_share": 1 - len(first) / len(links),
        "median_degree": float(np.median(degree)),
        "max_degree": int(degree.max()),
        "counts": events.counts | {"repeats merged": events.links.num_rows - len(links)},
        "notes": [*events.notes, *timeline.windows.notes],
        "windows": [
            {"label": label, "links": int(count), "new_links": int(fresh), "nodes_seen": int(seen)}
            for label, count, fresh, seen in zip(
                timeline.windows.labels, per_step, new, history.seen, strict=True
            )
        ],
    }
