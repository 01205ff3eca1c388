"""A node table: ids that exist with or without links, their numbers and their text."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkcast.sources.draft import Draft, Listed, find_nodes, ranks
from linkcast.sources.layout import NODE_NAMES, SOURCE_NAMES, TARGET_NAMES
from linkcast.sources.rows import Rows, is_numeric, look_numeric, matches, plain

_MISSING = r"(?i)|na|n/a|#n/a|nan|null|none|-|\?"
_SIDES = ("(?i)0|source|user|left", "(?i)1|target|item|right")


def with_node_table(draft: Draft, rows: Rows) -> Draft:
    names = [plain(name) for name in rows.table.column_names]
    usual = [i for i, name in enumerate(names) if NODE_NAMES.fullmatch(name)]
    key = (usual or [i for i, name in enumerate(names) if name] or [0])[0]
    side_column = names.index("side") if "side" in names and draft.side.any() else None
    ids = rows.ids(key).combine_chunks()
    found = [find_nodes(ids, draft.ids, draft.side == side) for side in (0, 1)]
    side = (
        _sides(rows, key, side_column, found) if draft.side.any() else np.zeros(len(ids), np.int8)
    )
    repeated = np.ones(len(ids), bool)
    repeated[np.unique(ranks(ids) * 2 + side, return_index=True)[1]] = False
    rows.refuse(repeated, key, "has a row further up. Give each node one row.")
    nodes = np.where(side == 0, *found)
    new = nodes < 0
    if new.all() and len(new):
        example = draft.ids[0].as_py()
        rows.refuse(new, key, f"is in no link, nor is any other id here. Links have {example!r}.")
    nodes[new] = len(draft.ids) + np.arange(new.sum())

    numbers, texts, uses = [], [], []
    for column in range(len(names)):
        if column in (key, side_column) or not names[column]:
            continue
        values = _numbers(rows, column)
        if values is None:
            texts.append(rows.strings(column))
        elif not np.isnan(values).all():
            too_large = np.asarray((abs(values) > np.finfo(np.float32).max).any(axis=1))
            rows.refuse(too_large, column, "is too large for an attribute.")
            numbers.append(values.astype(np.float32))
        uses.append(f"{rows.label(column)} as {'text' if values is None else 'numbers'}")
    more = f" and {len(uses) - 10:,} more" if len(uses) > 10 else ""
    note = f"Node table: {', '.join([f'{rows.label(key)} as ids', *uses[:10]])}{more}."
    counts = {
        "nodes only in the node table": int(new.sum()),
        "nodes missing from the node table": len(draft.ids) - int((~new).sum()),
    }
    return replace(
        draft,
        ids=pa.concat_arrays([draft.ids, ids.filter(new)]),
        side=np.concatenate([draft.side, side[new]]),
        listed=Listed(nodes, np.hstack(numbers) if numbers else None, _join(texts)),
        counts=draft.counts | counts,
        notes=(*draft.notes, note),
    )


def _sides(rows: Rows, key: int, column: int | None, found: list[np.ndarray]) -> np.ndarray:
    """In a bipartite graph: by a `side` column, the id column's name, or where the links put it."""
    if column is not None:
        source, target = (matches(rows.strings(column), pattern) for pattern in _SIDES)
        rows.refuse(~source & ~target, column, "is not a side. Write source or target.")
        return target.astype(np.int8)
    for side, patterns in enumerate((SOURCE_NAMES, TARGET_NAMES)):
        if any(pattern.fullmatch(plain(rows.table.column_names[key])) for pattern in patterns):
            return np.full(rows.table.num_rows, side, np.int8)
    source, target = found[0] >= 0, found[1] >= 0
    if source.any() != target.any():
        return np.full(len(source), target.any(), np.int8)
    rows.refuse(
        source == target,
        key,
        "could be on either side of this bipartite graph. Add a column `side` that says source "
        "or target.",
    )
    return target.astype(np.int8)


def _numbers(rows: Rows, column: int) -> np.ndarray | None:
    """A column of numbers or of lists of them as [rows, width], or None if it holds text."""
    values = rows.table.column(column)
    if hasattr(values.type, "value_field"):
        return _vectors(rows, column)
    if is_numeric(values.type):
        return rows.numbers(column, np.asarray(values.is_null(nan_is_null=True)))[:, None]
    text = rows.strings(column)
    missing = matches(text, _MISSING)
    flags = matches(text, "(?i)true|false")
    if (flags | missing).all():
        return np.where(missing, np.nan, matches(text, "(?i)true"))[:, None]
    # A column of numbers with a typo must not quietly become text.
    if look_numeric(text)[~missing].mean() < 0.9:
        return None
    return rows.numbers(column, missing)[:, None]


def _vectors(rows: Rows, column: int) -> np.ndarray:
    lists = rows.table.column(column).combine_chunks()
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    width, given = int(lengths.max(initial=0)), lengths > 0
    if (short := given & (lengths != width)).any():
        row = int(short.argmax())
        raise rows.error(row, f"{rows.label(column)} has {lengths[row]} numbers, not {width}.")
    try:
        flat = lists.flatten().cast(pa.float32(), safe=False).to_numpy(zero_copy_only=False)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        raise rows.error(int(given.argmax()), f"{rows.label(column)} must list numbers.") from None
    values = np.full((len(lists), width), np.nan, np.float32)
    values[given] = flat.reshape(given.sum(), width)
    if (infinite := np.isinf(values).any(axis=1)).any():
        raise rows.error(int(infinite.argmax()), f"{rows.label(column)} has an infinite number.")
    return values


def _join(texts: list[pa.ChunkedArray]) -> pa.ChunkedArray | None:
    if not texts:
        return None
    joined = pc.binary_join_element_wise(*texts, pa.scalar("\n", pa.large_string()))
    return pc.utf8_trim_whitespace(joined)
