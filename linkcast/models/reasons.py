"""A sentence for each of the ranker's predictions, from what its trees gave each topic.

Every split on a pair's path through a tree moves the score; the move is credited to the topic of
the feature that was split on (Saabas's method). The two topics that added most are put in words.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkcast.features.forest import Forest
from linkcast.features.largest import first_k
from linkcast.features.pair.block import Neighbourhoods
from linkcast.graph.pairs import Pairs

Columns = dict[str, np.ndarray]

PLAIN = {
    "alike": "similar nodes have such links",
    "region": "same region of the graph",
    "far": "joined by longer paths",
    "three": "joined by paths of three steps",
    "group": "their neighbourhoods are of a kind that gains links",
    "activity": "their level of activity",
}


def reasons(
    forest: Forest,
    x: np.ndarray,
    columns: Columns,
    pairs: Pairs,
    near: Neighbourhoods,
    ids: pa.Array,
) -> pa.Array:
    topics, topic_of = np.unique([name.partition("_")[0] for name in columns], return_inverse=True)
    gains = forest.contributions(x, topic_of)
    phrases = _phrases(columns, pairs, near, ids)
    for index, topic in enumerate(topics):
        # The score starts from these two topics, so they count for something even with no trees.
        gains[:, index] += 0.5 * (topic in ("shared", "contact"))
        gains[phrases[topic].is_null().to_numpy(zero_copy_only=False), index] = 0
    every = pa.concat_arrays([phrases[topic] for topic in topics])
    rows = np.arange(len(gains))
    first, second = (
        every.take(pa.array(best * len(rows) + rows, mask=gains[rows, best] <= 0))
        for best in np.argsort(-gains, axis=1, kind="stable")[:, :2].T
    )
    both = pc.binary_join_element_wise(first, second, "; ")
    return pc.coalesce(both, first, "no strong evidence; the best of what is left")


def _say(true: np.ndarray, *parts: str | np.ndarray | pa.Array) -> pa.Array:
    """The parts joined where `true`, and null elsewhere."""
    words = (p if isinstance(p, str) else pa.array(p).cast(pa.string()) for p in parts)
    return pc.if_else(true, pc.binary_join_element_wise(*words, ""), None)


def _count(values: np.ndarray, noun: str) -> pa.Array:
    values = values.astype(int)
    return _say(values >= 0, values, " ", noun, np.where(values == 1, "", "s"))


def _phrases(columns: Columns, pairs: Pairs, near: Neighbourhoods, ids: pa.Array) -> dict:
    """What can truthfully be said of each pair under each topic."""
    u, v = near.degree[pairs].astype(int)
    linked = (u > 0) & (v > 0)
    holds = {
        "alike": columns["alike_votes_1_sum"] > 0,
        "three": columns["three_allocation"] > 0,
        "region": (columns["region_connected"] > 0) & (columns["region_fit_20"] > 0.2),
        "far": columns.get("far_all", 0 * u) > 0,
    }
    found = {topic: _say(holds.get(topic, linked), words) for topic, words in PLAIN.items()}
    found["degree"] = _say(u + v > 0, "they have ", u, " and ", _count(v, "link"))
    found["shared"] = _shared(pairs, near, ids)
    for topic in ("text", "attributes"):
        if (cosine := columns.get(f"{topic}_cosine")) is not None:
            rounded = np.round(cosine.astype(np.float64), 2)
            found[topic] = _say(cosine > 0.1, f"similar {topic} (cosine ", rounded, ")")
    if "back_link" in columns:
        found["back"] = _say(columns["back_link"] > 0, "there is a link the other way")
    if "contact_last" in columns:
        ago = _count(np.floor(np.maximum(columns["contact_last"], 0)) + 1, "window")
        windows = _count(np.maximum(columns["contact_windows"], 0), "window")
        found["contact"] = _say(
            columns["contact_windows"] > 0, "linked in ", windows, ", last ", ago, " ago"
        )
    return found


def _shared(pairs: Pairs, near: Neighbourhoods, ids: pa.Array) -> pa.Array:
    """The number of common neighbours, and the two of them that have the fewest links."""
    count = np.zeros(pairs.shape[1], dtype=np.int64)
    named = np.zeros((2, pairs.shape[1]), dtype=np.int64)
    work = np.cumsum(near.degree[pairs].sum(axis=0, dtype=np.int64)) // 5_000_000
    for rows in np.split(np.arange(len(work)), np.flatnonzero(np.diff(work)) + 1):
        common = near.graph[pairs[0, rows]].multiply(near.graph[pairs[1, rows]]).tocsr()
        count[rows] = np.diff(common.indptr)
        entries = np.stack(common.tocoo().coords)
        (row, node), _, rank = first_k(entries, -near.degree[entries[1]], 2)
        named[rank - 1, rows[row]] = node
    one, other = (ids.take(nodes) for nodes in named)
    lead = np.where(count > 2, ", among them ", ": ")
    several = _say(count > 1, count, " shared neighbours", lead, one, " and ", other)
    return pc.coalesce(several, _say(count == 1, "1 shared neighbour: ", one))
