"""A split that comes with the data, and the negatives that its test links are ranked against."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from linkcast.errors import LinkcastError
from linkcast.sources.assemble import assemble
from linkcast.sources.draft import Draft, Listed, find_nodes, ranks
from linkcast.sources.edges import find_columns, find_ends
from linkcast.sources.events import PARTS, RIVALS, SPLITS, Events
from linkcast.sources.rows import Rows, look_numeric, matches
from linkcast.sources.spec import DatasetSpec

_VALIDATION, _NEGATIVE = "(val|valid|validation|dev)", "[-_ ]neg(ative)?s?"
_SPELLINGS = ("train(ing)?", _VALIDATION, "test", _VALIDATION + _NEGATIVE, "test" + _NEGATIVE)
_TRAIN, _TEST = PARTS.index("train"), PARTS.index("test")


def assemble_supplied(
    draft: Draft, rows: Rows, negatives: Rows | None, spec: DatasetSpec
) -> Events:
    """Events whose `links` are the split's true links. `draft` has a link for each of `rows`."""
    columns = find_columns(rows, spec)
    part = _parts(rows, columns["part"])
    split = np.zeros(len(part), np.int32)
    if "split_column" in columns:
        column = columns["split_column"]
        names = rows.ids(column)
        split = ranks(pa.array(rows.numbers(column)) if look_numeric(names).all() else names) - 1
    for needed in (_TRAIN, _TEST):
        if len(np.unique(split[part == needed])) <= split.max():
            raise LinkcastError(
                f"{rows.origin}: each split needs rows of the part {PARTS[needed]}."
            )

    true, loop = part <= _TEST, draft.source == draft.target
    pair = _pair_numbers(draft, spec.directed)
    member = pair * (int(split.max()) + 1) + split
    rows.refuse(
        (part == _TEST) & ~loop & np.isin(member, member[part == _TRAIN]),
        columns["part"],
        "is wrong for this link: it is in the training part too, so its score would mean nothing."
        + ("" if spec.directed else " If the links have a direction, set `directed`.")
        + ("" if split.any() else " If the file holds several splits, give `split_column`."),
    )
    # Each split lists the same graph again, so a link counts only in the first that has it.
    first_split = np.full(pair.max() + 1, split.max())
    np.minimum.at(first_split, pair[true], split[true])
    keep = true & (split == first_split[pair])
    counts = {
        "negative rows set apart": int((~true).sum()),
        "rows that repeat a link of an earlier split": int((true & ~keep).sum()),
    }
    per_link = {name: getattr(draft, name) for name in ("source", "target", "weight", "document")}
    links = replace(
        draft,
        **{name: values[keep] for name, values in per_link.items() if values is not None},
        listed=_list_all(draft),
        counts=draft.counts | counts,
    )
    events = assemble(links, spec)

    side = events.nodes["side"].to_numpy()
    row_of = np.where(
        draft.side == 0, *(find_nodes(draft.ids, events.nodes["id"], side == s) for s in (0, 1))
    )
    ends = _oriented(row_of[draft.source], row_of[draft.target], spec.directed)
    splits = pa.table([column[~loop] for column in (split, part, *ends)], schema=SPLITS)
    if negatives is None:
        return replace(events, splits=splits)
    if split.any():
        raise LinkcastError("`negatives` belongs to one split: leave out it or `split_column`.")
    return replace(events, splits=splits, rivals=_rivals(negatives, events, loop[part == _TEST]))


def _parts(rows: Rows, column: int) -> np.ndarray:
    names = rows.strings(column)
    part = np.full(len(names), -1, np.int8)
    for code, spelling in enumerate(_SPELLINGS):
        part[matches(names, f"(?i){spelling}")] = code
    rows.refuse(part < 0, column, f"is not a part. Choose from: {', '.join(PARTS)}.")
    return part


def _oriented(source: np.ndarray, target: np.ndarray, directed: bool) -> list[np.ndarray]:
    return (
        [source, target] if directed else [np.minimum(source, target), np.maximum(source, target)]
    )


def _pair_numbers(draft: Draft, directed: bool) -> np.ndarray:
    source, target = _oriented(draft.source, draft.target, directed)
    return np.unique(source.astype(np.int64) * len(draft.ids) + target, return_inverse=True)[1]


def _list_all(draft: Draft) -> Listed:
    """Every id is a node, even one that occurs only in a negative row."""
    listed = draft.listed or Listed(np.zeros(0, np.int32))
    rest = np.setdiff1d(np.arange(len(draft.ids)), listed.nodes)
    attributes, texts = listed.attributes, listed.texts
    if attributes is not None:
        attributes = np.pad(attributes, ((0, len(rest)), (0, 0)), constant_values=np.nan)
    if texts is not None:
        texts = pa.chunked_array([*texts.chunks, pa.repeat("", len(rest)).cast(texts.type)])
    return Listed(np.concatenate([listed.nodes, rest]), attributes, texts)


def _rivals(rows: Rows, events: Events, is_loop: np.ndarray) -> pa.Table:
    """`is_loop` marks the test rows that were dropped, which shifts the rows after them."""
    column = rows.find("test_row" if rows.named else 1, "negatives")
    numbers = rows.numbers(column)
    rows.refuse(
        (numbers % 1 != 0) | (numbers < 0) | (numbers >= len(is_loop)),
        column,
        f"is not a test row: they count from 0 to {len(is_loop) - 1}.",
    )
    side, ends = events.nodes["side"].to_numpy(), []
    for end, found in enumerate(find_ends(rows, taken=[column])):
        ends.append(find_nodes(rows.ids(found), events.nodes["id"], side == end * events.bipartite))
        rows.refuse(ends[-1] < 0, found, "is in no link. List such nodes in a `nodes` table.")
    test_row = numbers.astype(np.int32)
    keep = ~is_loop[test_row]
    shifted = (test_row - is_loop.cumsum()[test_row]).astype(np.int32)
    columns = (shifted, *_oriented(ends[0], ends[1], events.directed))
    return pa.table([values[keep] for values in columns], schema=RIVALS)
