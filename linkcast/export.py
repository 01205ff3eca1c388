"""Predictions as files: Parquet holds ids exactly, and CSV is safe to open in a spreadsheet."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from linkcast.storage import atomic

FORMULA = r"^(\s*[=+\-@]|[\t\r])"
NUMBER = r"^[+-]?\d+(\.\d+)?$"


def _inert(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return column
    risky = pc.and_not(*(pc.match_substring_regex(column, kind) for kind in (FORMULA, NUMBER)))
    return pc.if_else(risky, pc.utf8_replace_slice(column, 0, 0, "'"), column)


def write_table(table: pa.Table, path: Path) -> None:
    """Parquet if `path` ends in .parquet; otherwise CSV, or with .tsv tab-separated text."""
    with atomic(path) as draft:
        if path.suffix.lower() == ".parquet":
            pq.write_table(table, draft)
            return
        delimiter = "\t" if path.suffix.lower() == ".tsv" else ","
        options = pyarrow.csv.WriteOptions(delimiter=delimiter, quoting_header="none")
        safe = pa.table([_inert(column) for column in table.columns], table.column_names)
        with pa.output_stream(draft) as stream:
            pyarrow.csv.write_csv(safe, stream, options)
