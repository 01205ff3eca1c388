"""An edge list as a draft: which columns mean what, and their values."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from linkcast.errors import LinkcastError
from linkcast.sources.draft import Documents, Draft, number_nodes, ranks
from linkcast.sources.layout import (
    ITEM_NAMES,
    NODE_NAMES,
    OTHER_NAMES,
    SOURCE_NAMES,
    TARGET_NAMES,
    USER_NAMES,
)
from linkcast.sources.rows import Rows, matches, plain
from linkcast.sources.spec import DatasetSpec
from linkcast.sources.times import read_times

_OPTIONS = ("source_column", "target_column", "weight", "time", "text", "part", "split_column")


def find_columns(rows: Rows, spec: DatasetSpec) -> dict[str, int]:
    """The column of each option that is set, and of the two ends."""
    found: dict[str, int] = {}
    for option in _OPTIONS:
        if (given := getattr(spec, option)) is not None:
            found[option] = rows.find(given, option)
    ends = find_ends(rows, found.get("source_column"), found.get("target_column"), found.values())
    return found | dict(zip(_OPTIONS, ends, strict=False))


def find_ends(
    rows: Rows, source: int | None = None, target: int | None = None, taken: Collection[int] = ()
) -> tuple[int, int]:
    """The source and target columns: as given, else by a usual name, else the first free ones."""
    names = [plain(name) for name in rows.table.column_names]
    free = [i for i in range(len(names)) if i not in taken and i not in (source, target)]
    ends = [source, target]
    for end, patterns in enumerate((SOURCE_NAMES, TARGET_NAMES)):
        usual = [i for pattern in patterns for i in free if pattern.fullmatch(names[i])]
        if ends[end] is None and usual:
            ends[end] = usual[0]
            free.remove(usual[0])
    free.sort(
        key=lambda i: (
            not names[i] or bool(OTHER_NAMES.fullmatch(names[i])),
            len(names) > 2 and bool(NODE_NAMES.fullmatch(names[i])),
        )
    )
    if len(free) < ends.count(None):
        raise LinkcastError(
            f"{rows.origin} needs a source and a target column, but its columns are: "
            f"{', '.join(rows.table.column_names)}. Are they separated by commas, semicolons, "
            "tabs or spaces, and does no other option take one of the two?"
        )
    first, second = (free.pop(0) if end is None else end for end in ends)
    if first == second:
        raise LinkcastError(f"{rows.origin}: {rows.label(first)} is both source and target.")
    return first, second


def draft_from_rows(rows: Rows, spec: DatasetSpec) -> Draft:
    if not rows.table.num_rows:
        raise LinkcastError(f"{rows.origin} holds no links: it has no rows of data.")
    if rows.declared == "symmetric" and spec.directed:
        raise LinkcastError(
            f"{rows.origin} says that it is undirected. Such a file stores each pair in one id "
            "order, which a model would learn as if it were direction. Leave out `directed`."
        )
    columns = find_columns(rows, spec)
    source, target = columns["source_column"], columns["target_column"]
    notes = [*rows.notes, f"Links go from {rows.label(source)} to {rows.label(target)}."]
    if two_kinds := _why_bipartite(rows, (source, target), spec):
        notes.append(two_kinds)
    if rows.declared == "directed" and not spec.directed:
        notes.append("The file has directions, which are ignored unless `directed` is set.")
    if unused := [i for i in range(rows.table.num_columns) if i not in columns.values()]:
        notes.append(f"Not used: {', '.join(map(rows.label, unused[:20]))}.")
    bipartite = bool(spec.bipartite or two_kinds)
    draft = Draft(rows.origin, *number_nodes(rows.ids(source), rows.ids(target), bipartite))
    notes += _odd_ids(draft)
    if spec.bipartite is None and not bipartite and _never_both_ends(draft):
        notes.append("No id is both a source and a target. Set `bipartite` if they differ in kind.")
    if "weight" in columns:
        draft = replace(draft, weight=read_weights(rows, columns["weight"]))
    if "time" in columns:
        times, clock, kind = read_times(rows, columns["time"], spec.time_format)
        notes.append(f"The times in {rows.label(columns['time'])} were read as {kind}.")
        if (times[1:] < times[:-1]).any():
            notes.append("The rows were not in time order, and were sorted.")
        draft = replace(draft, time=times, clock=clock)
    if "text" in columns:
        when = np.zeros(len(draft.source), np.int64) if draft.time is None else draft.time
        texts = rows.strings(columns["text"]).take
        documents = Documents(when, ranks(draft.ids)[draft.source], texts)
        draft = replace(draft, documents=documents, document=np.arange(len(when), dtype=np.int32))
    counts = {"rows read": rows.table.num_rows} | rows.counts
    return replace(draft, counts=counts, notes=tuple(notes))


def _why_bipartite(rows: Rows, ends: tuple[int, int], spec: DatasetSpec) -> str | None:
    """What in the data shows that the ends differ in kind, so that user 1 is not item 1."""
    if rows.declared == "bipartite":
        return "The file says that the graph is bipartite."
    names = [plain(rows.table.column_names[end]) for end in ends]
    named = all(any(map(kind.fullmatch, names)) for kind in (USER_NAMES, ITEM_NAMES))
    if named and spec.bipartite is None:
        return "These are users and items, so the graph is bipartite unless `bipartite` is off."
    return None


def _never_both_ends(draft: Draft) -> bool:
    return not np.bincount(draft.source, minlength=len(draft.ids))[draft.target].any()


def _odd_ids(draft: Draft) -> list[str]:
    """Ids stay as typed, so say when some look like slips of a hand or of a spreadsheet."""
    notes, ids = [], draft.ids
    digits = np.asarray(pc.ascii_is_decimal(ids))
    if digits.all():
        return []
    if digits.mean() >= 0.8:
        words = ids.filter(~digits).sort()
        notes.append(
            f"Most ids are whole numbers, but {len(words):,} are not, such as {words[0].as_py()!r}."
        )
    elif (rounded := matches(ids, r"\d(\.\d+)?E\+\d+")).any():
        example = ids.filter(rounded).sort()[0].as_py()
        notes.append(f"Ids such as {example!r} look as if a spreadsheet rounded them.")
    folded = pc.utf8_lower(pc.utf8_normalize(ids, "NFKD"))
    groups = ranks(pc.replace_substring_regex(folded, r"\.0*$", "")) * 2 + draft.side
    sizes = np.bincount(groups)
    if sizes.max() > 1:
        first, second = ids.filter(groups == (sizes > 1).argmax()).sort()[:2].to_pylist()
        notes.append(
            f"{sizes[sizes > 1].sum():,} ids look like another, such as {first!r} and {second!r}. "
            "They are kept as different nodes."
        )
    return notes


def read_weights(rows: Rows, column: int) -> np.ndarray:
    weights = rows.numbers(column)
    rows.refuse(
        weights < 0,
        column,
        "is a negative weight. Leave out `weight` to count every row as a link, or remove the "
        "negative rows first.",
    )
    rows.refuse(weights > np.finfo(np.float32).max, column, "is too large for a weight.")
    return abs(weights).astype(np.float32)  # abs, for -0
