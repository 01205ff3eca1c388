"""The pairs that a user wants scored."""

from collections.abc import Container
from pathlib import Path

import pyarrow as pa

from linkcast.sources.edges import find_ends
from linkcast.sources.rows import Rows, plain
from linkcast.sources.spec import DatasetSpec
from linkcast.sources.tables import read_rows


def read_pairs(path: Path, spec: DatasetSpec, known: Container[str] = ()) -> pa.Table:
    """The columns `source` and `target` as text, a row for each row of the file, in order.

    The file has its own layout, so `header` and column positions in `spec` do not apply to it. A
    first row that starts with two `known` ids is a pair, even if they read like column names.
    """

    def is_pair(cells: list[str]) -> bool:
        return len(cells) > 1 and cells[0] in known and cells[1] in known

    return pairs_from_rows(read_rows(path, given=spec.column_names(), is_data=is_pair), spec)


def pairs_from_rows(rows: Rows, spec: DatasetSpec) -> pa.Table:
    names = {plain(name) for name in rows.table.column_names} if rows.named else set()
    source, target = (
        rows.find(name, "pairs") if name in spec.column_names() and plain(name) in names else None
        for name in (str(spec.source_column), str(spec.target_column))
    )
    source, target = find_ends(rows, source, target)
    return pa.table({"source": rows.ids(source), "target": rows.ids(target)})
