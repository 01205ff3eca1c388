"""From a reader's draft to Events: the filters, then an order that the input's does not affect."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkcast.errors import LinkcastError
from linkcast.sources.clock import NEVER, period, show
from linkcast.sources.draft import Draft, ranks
from linkcast.sources.events import ALWAYS, DOCUMENTS, LINKS, MENTIONS, NODES, Events
from linkcast.sources.spec import DatasetSpec

Mentions = tuple[np.ndarray, np.ndarray]


def assemble(draft: Draft, spec: DatasetSpec) -> Events:
    counts = Counter(draft.counts)
    keep, mentions, present = _select(draft, spec, counts)
    if not keep.any():
        dropped = "; ".join(f"{reason}: {count:,}" for reason, count in (+counts).items())
        raise LinkcastError(f"{draft.origin} gives no links ({dropped or 'it has no rows'}).")
    nodes, row_of = _nodes(draft, present)
    documents, mentioned, document_row = _documents(draft, mentions, row_of)
    del mentions
    pa.default_memory_pool().release_unused()
    return Events(
        nodes=nodes,
        links=_links(draft, keep, row_of, document_row, spec.directed),
        documents=documents,
        mentions=mentioned,
        directed=spec.directed,
        bipartite=bool(draft.side.any()),
        clock=draft.clock,
        counts=dict(+counts),
        notes=draft.notes,
    )


def _links(
    draft: Draft, keep: np.ndarray, row_of: np.ndarray, document_row: np.ndarray, directed: bool
) -> pa.Table:
    """Sorted by time, pair, weight and document. Few columns are held twice at any moment."""
    source, target = row_of[draft.source[keep]], row_of[draft.target[keep]]
    if not directed:
        source, target = np.minimum(source, target), np.maximum(source, target)
    size = len(source)
    columns: list[np.ndarray] = [
        np.zeros(size, np.int64) if draft.time is None else draft.time[keep],
        source.astype(np.int64) << 32 | target,
        np.ones(size, np.float32) if draft.weight is None else draft.weight[keep],
        np.full(size, -1, np.int32)
        if draft.document is None
        else document_row[draft.document[keep]],
    ]
    del source, target
    order = _order(columns)
    for index in range(len(columns)):
        columns[index] = columns[index][order]
    del order
    time, pair, weight, document = columns
    ends = (pair >> 32).astype(np.int32), pair.astype(np.int32)
    return pa.table([*ends, time, weight, document], schema=LINKS)


def _order(keys: list[np.ndarray]) -> np.ndarray:
    """The order that sorts by `keys`, the first one foremost. Not all may be constant."""
    varied = [key for key in keys if len(key) and key.min() != key.max()] or keys[:1]
    table = pa.table({str(i): key for i, key in enumerate(varied)})
    return pc.sort_indices(table, [(name, "ascending") for name in table.column_names]).to_numpy()


def _select(
    draft: Draft, spec: DatasetSpec, counts: Counter[str]
) -> tuple[np.ndarray, Mentions, np.ndarray]:
    """Which links stay, the mentions that stay, and which nodes stay."""
    keep = np.ones(len(draft.source), bool)
    recorded = draft.documents.mentions if draft.documents else None
    document, node = recorded or (np.zeros(0, np.int32), np.zeros(0, np.int32))
    when = draft.documents.time[document] if draft.documents else np.zeros(0, np.int64)
    told = np.ones(len(node), bool)

    def drop(unwanted: np.ndarray, reason: str) -> None:
        counts[reason] += int((keep & unwanted).sum())
        keep[unwanted] = False

    if draft.clock is None or draft.time is None:
        for option in ("start", "end", "time_format", "min_activity"):
            if getattr(spec, option) != DatasetSpec.model_fields[option].default:
                raise LinkcastError(f"`{option}` needs `time`: name the column with the times.")
    else:
        start, end = period(spec, draft.clock)
        drop(draft.time < start, "links before start dropped")
        drop(draft.time >= end, "links from end on dropped")
        told = (when >= start) & (when < end)
        if len(keep) and not keep.any():
            first, last = (show(int(t), draft.clock) for t in (draft.time.min(), draft.time.max()))
            raise LinkcastError(
                f"{draft.origin} has no links between `start` and `end`: its times run from "
                f"{first} to {last}."
            )
    present = np.zeros(len(draft.ids), bool)
    present[draft.source[keep]] = present[draft.target[keep]] = present[node[told]] = True
    drop(draft.source == draft.target, "self-loops dropped")
    if spec.min_activity > 1 and draft.time is not None:
        if recorded:
            actors, times = node[told], when[told]
        else:
            actors = np.concatenate([draft.source[keep], draft.target[keep]])
            times = np.tile(draft.time[keep], 2)
        since = _active_since(actors, times, spec.min_activity, len(draft.ids))
        early = draft.time < np.maximum(since[draft.source], since[draft.target])
        drop(early, "links before both ends reached min_activity dropped")
        present[:] = False
        present[draft.source[keep]] = present[draft.target[keep]] = True
        if recorded and draft.document is not None:
            told &= (when >= since[node]) & present[node] & np.isin(document, draft.document[keep])
    if draft.listed:
        present[draft.listed.nodes] = True
    if recorded or draft.document is None:
        return keep, (document[told], node[told]), present
    ends = np.concatenate([draft.source[keep], draft.target[keep]])
    return keep, (np.tile(draft.document[keep], 2), ends), present


def _active_since(nodes: np.ndarray, times: np.ndarray, least: int, size: int) -> np.ndarray:
    """For each node, the time of its `least`-th event. Later events cannot change it."""
    events = np.bincount(nodes, minlength=size)
    enough = events >= least
    since = np.full(size, NEVER)
    if enough.any():
        since[enough] = times[
            _order([nodes, times])[(events.cumsum() - events)[enough] + least - 1]
        ]
    return since


def _nodes(draft: Draft, present: np.ndarray) -> tuple[pa.Table, np.ndarray]:
    """The node table, and the row in it of each of the draft's nodes."""
    kept = np.flatnonzero(present)
    kept = kept[_order([draft.side[kept], ranks(draft.ids.take(kept))])]
    row_of = np.full(len(present), -1, np.int32)
    row_of[kept] = np.arange(len(kept))
    nodes = pa.table([draft.ids.take(kept), draft.side[kept]], schema=NODES)
    if draft.listed and draft.listed.attributes is not None:
        width = draft.listed.attributes.shape[1]
        values = np.full((len(kept), width), np.nan, np.float32)
        values[row_of[draft.listed.nodes]] = draft.listed.attributes
        column = pa.FixedSizeListArray.from_arrays(pa.array(values.ravel()), width)
        nodes = nodes.append_column("attributes", column)
    return nodes, row_of


def _documents(
    draft: Draft, mentions: Mentions, row_of: np.ndarray
) -> tuple[pa.Table, pa.Table, np.ndarray]:
    """The documents, their mentions, and the row of each of the draft's documents, or -1."""
    total = len(draft.documents.time) if draft.documents else 0
    document_row = np.full(total, -1, np.int32)
    is_used = np.zeros(total, bool)
    is_used[mentions[0]] = True
    used, document = np.flatnonzero(is_used), (is_used.cumsum(dtype=np.int32) - 1)[mentions[0]]
    node = row_of[mentions[1]]
    parts = []
    if draft.documents and len(used):
        found = draft.documents
        parts.append(_part(found.time[used], found.texts(used), found.owner[used]))
    if draft.listed and draft.listed.texts is not None:
        described = row_of[draft.listed.nodes]
        parts.append(_part(np.full(len(described), ALWAYS), draft.listed.texts, described))
        document = np.concatenate([document, len(used) + np.arange(len(described))])
        node = np.concatenate([node, described])
    if not parts:
        return DOCUMENTS.empty_table(), MENTIONS.empty_table(), document_row
    table = pa.concat_tables(parts)
    del parts
    keys = [table["time"].to_numpy(), ranks(table["text"]), table["owner"].to_numpy()]
    order = _order(keys)
    order = order[pc.binary_length(table["text"]).to_numpy()[order] > 0]
    is_new = np.ones(len(order), bool)
    is_new[1:] = np.any([key[order[1:]] != key[order[:-1]] for key in keys], axis=0)
    rows = np.full(len(table), -1, np.int64)
    rows[order] = is_new.cumsum() - 1
    document_row[used] = rows[: len(used)]
    table = table.select(["time", "text"]).combine_chunks()
    pairs = rows[document] << 32 | node
    pairs.sort()
    pairs = pairs[(pairs >= 0) & (np.diff(pairs, prepend=-1) != 0)]
    columns = [(pairs >> 32).astype(np.int32), pairs.astype(np.int32)]
    return table.take(order[is_new]), pa.table(columns, schema=MENTIONS), document_row


def _part(time: np.ndarray, texts: pa.Array | pa.ChunkedArray, owner: np.ndarray) -> pa.Table:
    return pa.table({"time": time, "text": texts.cast(pa.large_string()), "owner": owner})
