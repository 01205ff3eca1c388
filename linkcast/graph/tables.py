"""NumPy columns, matrices and pair lists as Parquet."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from linkcast.graph.pairs import Pairs
from linkcast.storage import reading


def read_table(path: Path) -> pa.Table:
    with reading(path):
        return pq.ParquetFile(path, page_checksum_verification=True).read()


def write_columns(path: Path, **columns: np.ndarray | pa.Array) -> None:
    pq.write_table(pa.table(columns), path, use_dictionary=False, write_page_checksum=True)


def read_columns(path: Path) -> dict[str, np.ndarray]:
    table = read_table(path)
    return {name: np.array(table[name]) for name in table.column_names}


def to_vectors(matrix: np.ndarray) -> pa.Array:
    """A matrix as one Arrow column with a fixed-size list per row."""
    return pa.FixedSizeListArray.from_arrays(pa.array(matrix.ravel()), matrix.shape[1])


def from_vectors(column: pa.ChunkedArray) -> np.ndarray:
    return np.array(column.combine_chunks().flatten()).reshape(-1, column.type.list_size)


def write_matrix(path: Path, matrix: np.ndarray) -> None:
    write_columns(path, vector=to_vectors(matrix))


def read_matrix(path: Path) -> np.ndarray:
    return from_vectors(read_table(path)["vector"])


def write_pair_lists(path: Path, **lists: Pairs) -> None:
    """Several lists of pairs in one table, told apart by the column `role`."""
    source, target = np.hstack(list(lists.values()))
    codes = np.repeat(np.arange(len(lists)), [pairs.shape[1] for pairs in lists.values()])
    role = pa.DictionaryArray.from_arrays(codes.astype(np.int8), list(lists))
    pq.write_table(pa.table({"role": role, "source": source, "target": target}), path)


def read_pair_lists(path: Path, *roles: str) -> list[Pairs]:
    columns = read_columns(path)
    pairs = np.stack([columns["source"], columns["target"]])
    return [pairs[:, columns["role"] == role] for role in roles]
