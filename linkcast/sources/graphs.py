"""GraphML, GML and GEXF files, and networkx graphs, as an edge list and a node table."""

import io
import re
from numbers import Real
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pyarrow as pa

from linkcast.errors import LinkcastError
from linkcast.sources.rows import Rows, plain
from linkcast.sources.spec import DatasetSpec
from linkcast.sources.streams import only_member
from linkcast.sources.tables import to_column

_RESERVED = ("id", "side", "bipartite", "label")


def read_graph(path: Path | None, kind: str, spec: DatasetSpec) -> tuple[Rows, Rows]:
    if path is None:
        return graph_rows(nx.les_miserables_graph(), "Les Misérables", spec)
    with only_member(path) as stream:
        content = stream.read()
    try:
        graph = _parse(content, kind)
    except MemoryError:
        raise
    except Exception as error:  # networkx lets KeyError, TypeError and others through
        raise LinkcastError(f"{path} is not valid {kind.upper()}: {error}") from None
    return graph_rows(graph, str(path), spec)


def _parse(content: bytes, kind: str) -> nx.Graph:
    if kind != "gml":
        return (nx.read_graphml if kind == "graphml" else nx.read_gexf)(io.BytesIO(content))
    # Many GML files repeat a link without declaring a multigraph, which networkx refuses.
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", content.decode("utf-8-sig"), count=1)
    graph = nx.parse_gml(text, label=None)
    labels = nx.get_node_attributes(graph, "label")
    return nx.relabel_nodes(graph, labels) if len(set(labels.values())) == len(graph) else graph


def graph_rows(graph: nx.Graph, origin: str, spec: DatasetSpec) -> tuple[Rows, Rows]:
    """The edges with their attributes, and the nodes with their numbers and `text`."""
    names = {node: str(node) for node in graph}
    if len(set(names.values())) < len(names) and not spec.bipartite:
        raise LinkcastError(f"{origin} has different nodes that read the same, as 1 and '1' do.")
    edges = list(graph.edges(data=True))
    nodes: dict[str, Any] = {"id": pa.array(names.values(), pa.string())}
    if spec.bipartite:
        side = _sides(graph, origin)
        edges = [(v, u, data) if side[u] else (u, v, data) for u, v, data in edges]
        nodes["side"] = [side[node] for node in graph]
    columns = {
        "source": pa.array([names[edge[0]] for edge in edges], pa.string()),
        "target": pa.array([names[edge[1]] for edge in edges], pa.string()),
    }
    for key in dict.fromkeys(key for _, _, data in edges for key in data):
        if str(key) not in (*columns, "id"):
            default = graph.graph.get("edge_default", {}).get(key, 1 if key == "weight" else None)
            columns[str(key)] = to_column([data.get(key, default) for _, _, data in edges])
    for key in sorted({key for _, data in graph.nodes(data=True) for key in data}, key=str):
        default = graph.graph.get("node_default", {}).get(key)
        values = [value for _, value in graph.nodes(data=key, default=default)]
        if plain(str(key)) not in _RESERVED and (key == "text" or all(map(_is_numeric, values))):
            nodes[str(key)] = to_column([np.asarray(v).tolist() for v in values])
    declared = "directed" if graph.is_directed() else "symmetric"
    return Rows(pa.table(columns), origin, declared=declared), Rows(pa.table(nodes), origin)


def _is_numeric(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(isinstance(item, Real) for item in value)
    return value is None or isinstance(value, Real) or getattr(value, "ndim", None) in (0, 1)


def _sides(graph: nx.Graph, origin: str) -> dict[Any, int]:
    """By networkx's convention, the attribute `bipartite`; else, if directed, by direction."""
    marked = dict(graph.nodes(data="bipartite"))
    if all(value in (0, 1, "0", "1") for value in marked.values()):
        side = {node: int(value) for node, value in marked.items()}
    elif graph.is_directed():
        side = {node: int(degree > 0) for node, degree in graph.in_degree}
    else:
        raise LinkcastError(f"{origin}: give each node the attribute `bipartite`, 0 or 1.")
    for u, v in graph.edges():
        if side[u] == side[v]:
            raise LinkcastError(f"{origin} is not bipartite: {u!r} and {v!r} are on one side.")
    return side
