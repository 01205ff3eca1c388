"""Events from a graph in memory: a DataFrame, an Arrow table, a networkx graph or PyG's Data."""

from typing import Any

import numpy as np
import pyarrow as pa

from linkcast.errors import LinkcastError
from linkcast.sources.download import locate
from linkcast.sources.events import Events
from linkcast.sources.read import check_options, events_from_rows
from linkcast.sources.rows import Rows
from linkcast.sources.spec import DatasetSpec
from linkcast.sources.tables import to_column


def events_from(data: Any, spec: DatasetSpec) -> Events:
    """`spec.source` is ignored. A networkx DiGraph is directed, whatever `spec` says."""
    check_options(spec, None)
    nodes = None
    if hasattr(data, "adj") and hasattr(data, "is_multigraph"):
        from linkcast.sources.graphs import graph_rows

        spec = spec.model_copy(update={"directed": spec.directed or data.is_directed()})
        rows, nodes = graph_rows(data, "The graph", spec)
    elif not hasattr(data, "columns") and hasattr(data, "edge_index"):
        rows, nodes = _pyg_rows(data, spec)
    else:
        rows = table_rows(data)
    files = locate(spec.model_copy(update={"source": None, "url": None, "format": None}))
    return events_from_rows(rows, nodes, files, spec)


def table_rows(data: Any) -> Rows:
    """A pandas DataFrame, or anything that speaks Arrow, such as a polars DataFrame."""
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        columns = [_series(data.iloc[:, i]) for i in range(data.shape[1])]
        named = not all(isinstance(name, int | np.integer) for name in data.columns)
        names = [str(name if named else i + 1) for i, name in enumerate(data.columns)]
        return Rows(pa.Table.from_arrays(columns, names), "The DataFrame", named)
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "iloc"):
        return Rows(pa.table(data), "The table")
    raise LinkcastError(
        f"Cannot read links from a {type(data).__name__}. Give a file, a pandas DataFrame, an "
        "Arrow table, a networkx graph or a PyG Data."
    )


def _series(series: Any) -> pa.Array:
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return to_column(series.astype(object).where(series.notna(), None).tolist())


def _pyg_rows(data: Any, spec: DatasetSpec) -> tuple[Rows, Rows | None]:
    """Ids are the node numbers. `weight` and `time` name attributes with a value for each edge."""
    if data.edge_index is None:
        raise LinkcastError("The PyG Data has no `edge_index`.")
    source, target = _array(data.edge_index)
    columns = {"source": source, "target": target}
    for name in spec.column_names():
        values = getattr(data, name, None)
        if values is None or len(values) != len(source) or _array(values).size != len(source):
            raise LinkcastError(f"The PyG Data has no attribute '{name}' with a value an edge.")
        columns[name] = _array(values).ravel()
    table = pa.table(columns)
    if not spec.directed and not spec.bipartite:
        table = _one_direction(table)
    if spec.bipartite:
        return Rows(table, "The PyG Data"), None
    size = len(data.x) if getattr(data, "x", None) is not None else data.num_nodes
    nodes = {"id": pa.array(np.arange(size))}
    if getattr(data, "x", None) is not None:
        x = _array(data.x).astype(np.float32).reshape(size, -1)
        nodes["x"] = pa.FixedSizeListArray.from_arrays(x.ravel(), x.shape[1])
    return Rows(table, "The PyG Data"), Rows(pa.table(nodes), "The PyG Data")


def _one_direction(table: pa.Table) -> pa.Table:
    """PyG stores an undirected link once in each direction, which is not a repeat."""
    names = table.column_names
    keys = [(name, "ascending") for name in names]
    mirrored = table.rename_columns([names[1], names[0], *names[2:]]).select(names)
    if not table.sort_by(keys).equals(mirrored.sort_by(keys)):
        return table
    return table.filter(table["source"].to_numpy() <= table["target"].to_numpy())


def _array(values: Any) -> np.ndarray:
    if hasattr(values, "detach"):
        values = values.detach().cpu().to_dense()
        values = values.double() if values.is_floating_point() else values
    return np.asarray(values)
