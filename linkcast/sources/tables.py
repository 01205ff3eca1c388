"""Any tabular file as `Rows`: delimited text, Parquet or JSON Lines."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from linkcast.errors import LinkcastError
from linkcast.sources import limits
from linkcast.sources.delimited import read_delimited
from linkcast.sources.formats import recognise
from linkcast.sources.lines import line_blocks
from linkcast.sources.rows import Rows
from linkcast.sources.spec import TABLE_FORMATS
from linkcast.sources.streams import only_member, opening

parse_json = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None).decode
"""Numbers stay as they were typed, so that a 20-digit id keeps its digits."""


def read_rows(
    path: Path,
    kind: str | None = None,
    header: bool | None = None,
    given: Sequence[str] = (),
    is_data: Callable[[list[str]], bool] | None = None,
) -> Rows:
    """Read a table of the format `kind`, which is recognised if it is None."""
    kind = kind or recognise(path)
    if kind is not None and kind not in TABLE_FORMATS:
        raise LinkcastError(f"{path} is a {kind} file, but a table is needed, such as a CSV file.")
    if kind == "parquet":
        return Rows(_parquet(path), str(path))
    with only_member(path) as stream:
        if kind == "jsonl":
            return _json_lines(stream, str(path))
        return read_delimited(stream, str(path), kind, header, given, is_data)


def _parquet(path: Path) -> pa.Table:
    with opening(path):
        dataset = pq.ParquetDataset(path if _is_plain_parquet(path) else _unpacked(path))
        if sum(part.metadata.num_rows for part in dataset.fragments) > limits.MAX_LINKS:
            raise LinkcastError(f"{path} has more than the limit of {limits.MAX_LINKS:,} rows.")
        table = dataset.read()
        table.validate(full=True)
    return table.select(_without_index(table.column_names))


def _is_plain_parquet(path: Path) -> bool:
    if path.is_dir():
        return True
    with path.open("rb") as stream:
        return stream.read(4) == b"PAR1"


def _unpacked(path: Path) -> pa.BufferReader:
    with only_member(path) as stream:
        return pa.BufferReader(stream.read())


def _without_index(names: list[str]) -> list[int]:
    return [i for i, name in enumerate(names) if not name.startswith("__index_level_")]


def object_blocks(
    stream: IO[bytes],
    origin: str,
    keys: Sequence[str] | None = None,
    parse: Callable[[str], Any] = parse_json,
) -> Iterator[Rows]:
    """A file with an object a line, in blocks. The columns are `keys`, or all that occur."""
    for first, text in line_blocks(stream, origin):
        objects, lines = [], []
        for number, line in enumerate(text.split("\n"), first):
            if not line.strip() or line.startswith(("#", "//")):
                continue
            try:
                value = parse(line)
                if not isinstance(value, dict):
                    raise ValueError("it is another kind of value")
            except (ValueError, RecursionError) as error:
                cause = error.msg if isinstance(error, json.JSONDecodeError) else error
                raise LinkcastError(
                    f"{origin}, line {number}: it is not one whole object ({cause})."
                ) from None
            objects.append(value)
            lines.append(number)
        names = keys or list(dict.fromkeys(key for value in objects for key in value))
        if len(names) > limits.MAX_COLUMNS:
            raise LinkcastError(f"{origin} has more than {limits.MAX_COLUMNS:,} different keys.")
        table = pa.table({name: to_column([o.get(name) for o in objects]) for name in names})
        yield Rows(table, origin, lines=np.array(lines, np.int64))


def to_column(values: list[Any]) -> pa.Array:
    """Python values as one column: of their own type if they share one, else as text."""
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError, UnicodeError, TypeError):
        # Text cut in the middle of an emoji leaves half a surrogate pair, which Arrow refuses.
        encoded = [None if v is None else str(v).encode(errors="replace") for v in values]
        return pa.array(encoded, pa.string())


def _json_lines(stream: IO[bytes], origin: str) -> Rows:
    blocks = [rows for rows in object_blocks(stream, origin) if rows.table.num_rows]
    if not blocks:
        raise LinkcastError(f"{origin} holds no rows.")
    try:
        table = pa.concat_tables([rows.table for rows in blocks], promote_options="permissive")
    except pa.ArrowTypeError as error:
        raise LinkcastError(f"{origin}: a key changes its kind of value ({error}).") from None
    return Rows(table, origin, lines=np.concatenate([np.asarray(rows.lines) for rows in blocks]))
