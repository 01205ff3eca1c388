"""The way in: a dataset's spec becomes Events."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkcast.errors import LinkcastError
from linkcast.sources.assemble import assemble
from linkcast.sources.download import locate
from linkcast.sources.draft import Draft
from linkcast.sources.edges import draft_from_rows
from linkcast.sources.events import Events
from linkcast.sources.formats import recognise
from linkcast.sources.nodes import with_node_table
from linkcast.sources.rows import Rows
from linkcast.sources.spec import BUILT_IN, GRAPH_FORMATS, DatasetSpec
from linkcast.sources.streams import opening
from linkcast.sources.supplied import assemble_supplied
from linkcast.sources.tables import read_rows

_COLUMN_OPTIONS = ("source_column", "target_column", "header", "time_format", "part")
_ONLY_FOR = {
    "venues": ("dblp",),
    "max_authors": ("dblp",),
    "cities": ("yelp",),
    "employees": ("enron",),
}
_PAPER_FIELDS = {"time": ("year",), "text": ("title", "none")}
_REVIEW_FIELDS = {
    "time": ("date", "time"),
    "text": ("review", "text", "none"),
    "weight": ("stars",),
}
_FIELDS: dict[str, dict[str, tuple[str, ...]]] = {
    "dblp": _PAPER_FIELDS,
    "synthetic-coauthors": _PAPER_FIELDS,
    "enron": {"time": ("date",), "text": ("message", "subject", "none")},
    "yelp": _REVIEW_FIELDS,
    "epinions-reviews": _REVIEW_FIELDS,
    "epinions-trust": {"time": ("period",), "text": ("none",)},
}
"""The formats with a fixed layout, and what `time`, `text` and `weight` may be in each."""


def read_events(spec: DatasetSpec, files: dict[str, Path] | None = None) -> Events:
    """Read a dataset. `files` are what `locate` returns, which is called if they are not given."""
    files = locate(spec) if files is None else files
    if "source" not in files and spec.format not in BUILT_IN:
        raise LinkcastError("Give the dataset a `source`: a file, or a named dataset.")
    kind = spec.format or recognise(files["source"])
    if kind == "yelp" and spec.format is None and spec.source_column is not None:
        kind = "jsonl"
    check_options(spec, kind)
    if kind in _FIELDS:
        with opening(files.get("source", Path())):
            draft = _reader(kind)(files, spec)
        if "nodes" in files:
            draft = with_node_table(draft, read_rows(files["nodes"]))
        if spec.text == "none":
            draft = _without_text(draft)
        return replace(assemble(draft, spec), synthetic=kind == "synthetic-coauthors")
    if kind in (*GRAPH_FORMATS, "les-miserables"):
        from linkcast.sources.graphs import read_graph

        rows, nodes = read_graph(files.get("source"), kind, spec)
    else:
        rows, nodes = read_rows(files["source"], kind, spec.header, spec.column_names()), None
    return events_from_rows(rows, nodes, files, spec)


def _reader(kind: str) -> Callable[[dict[str, Path], DatasetSpec], Draft]:
    """The reader of a fixed layout, imported only when it is needed."""
    match kind:
        case "dblp":
            from linkcast.sources.dblp import read_dblp as reader
        case "enron":
            from linkcast.sources.enron import read_enron as reader
        case "yelp":
            from linkcast.sources.reviews import read_yelp as reader
        case "epinions-reviews":
            from linkcast.sources.reviews import read_epinions_reviews as reader
        case "epinions-trust":
            from linkcast.sources.trust import read_trust as reader
        case _:
            from linkcast.sources.synthetic import generate_coauthors as reader
    return reader


def events_from_rows(
    rows: Rows, nodes: Rows | None, files: dict[str, Path], spec: DatasetSpec
) -> Events:
    """Events from an edge list and the nodes that came with it, which a `nodes` file replaces."""
    draft = draft_from_rows(rows, spec)
    if spec.links_checksum and links_checksum(draft) != spec.links_checksum:
        warning = (
            f"The links in {rows.origin} differ from those that {spec.source} pins, so results "
            "may not compare with published ones."
        )
        logging.getLogger(__name__).warning(warning)
        draft = replace(draft, notes=(*draft.notes, warning))
    nodes = read_rows(files["nodes"]) if "nodes" in files else nodes
    if nodes is not None:
        draft = with_node_table(draft, nodes)
    if spec.part is None:
        return assemble(draft, spec)
    negatives = read_rows(files["negatives"]) if "negatives" in files else None
    return assemble_supplied(draft, rows, negatives, spec)


def check_options(spec: DatasetSpec, kind: str | None) -> None:
    """Refuse an option that the format would ignore."""
    for option, kinds in _ONLY_FOR.items():
        if getattr(spec, option) and kind not in kinds:
            raise LinkcastError(f"`{option}` applies only to the format {kinds[0]}.")
    if kind not in _FIELDS:
        return
    for option in _COLUMN_OPTIONS:
        if getattr(spec, option) is not None:
            raise LinkcastError(f"The format {kind} has a fixed layout: leave out `{option}`.")
    for option in ("time", "text", "weight"):
        values = _FIELDS[kind].get(option, ())
        if getattr(spec, option) not in (None, *values):
            advice = (
                f"choose from {', '.join(values)}, or leave it out" if values else "leave it out"
            )
            raise LinkcastError(f"The format {kind} has no such `{option}`: {advice}.")
    if spec.bipartite and _FIELDS[kind] is not _REVIEW_FIELDS:
        raise LinkcastError(f"The format {kind} links people to people: leave out `bipartite`.")
    if spec.directed and _FIELDS[kind] is _PAPER_FIELDS:
        raise LinkcastError("Co-authorship has no direction: leave out `directed`.")


def _without_text(draft: Draft) -> Draft:
    """Empty documents still count as activity, and are then left out."""
    if draft.documents is None:
        return draft
    blank = replace(draft.documents, texts=lambda rows: pa.repeat("", len(rows)))
    return replace(draft, documents=blank)


def links_checksum(draft: Draft) -> str:
    """A hash of the distinct undirected pairs, which packaging and row order do not change."""
    proper = np.flatnonzero(draft.source != draft.target)
    ends = [draft.ids.take(end[proper]) for end in (draft.source, draft.target)]
    tab = pa.scalar("\t", pa.large_string())
    pairs = pc.binary_join_element_wise(pc.min_element_wise(*ends), pc.max_element_wise(*ends), tab)
    return (
        "sha256:"
        + hashlib.sha256("\n".join(pairs.unique().sort().to_pylist()).encode()).hexdigest()
    )
