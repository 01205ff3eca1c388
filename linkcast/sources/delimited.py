"""Delimited text: CSV, TSV, whitespace edge lists, Matrix Market and KONECT files.

Arrow's CSV reader knows neither comments, runs of spaces nor line numbers, so blocks of lines are
split with Arrow's string kernels. Only blocks whose quotes matter go through the `csv` module.
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkcast.errors import LinkcastError
from linkcast.sources import limits
from linkcast.sources.layout import COMMENT, SPREADSHEET_ERROR, WHITESPACE, Layout, find_layout
from linkcast.sources.lines import line_blocks
from linkcast.sources.rows import NUMBER, Rows, matches

_SAMPLE_LINES = 200
# After the ids on a line with spaces: a comment, or the dict that nx.write_edgelist appends.
_TRAILER = re.compile(r"""(?m)^([^\s#%,;"]+[ \t][^{#,;"\n]+) (?:\{(?:'.*)?\}|# .*)$""")
_COMMENTS = "comment lines skipped"

Records = tuple[pa.ListArray, np.ndarray]
"""The fields of each record, and the line on which it starts."""


def read_delimited(
    stream: IO[bytes],
    origin: str,
    kind: str | None = None,
    header: bool | None = None,
    given: Sequence[str] = (),
    is_data: Callable[[list[str]], bool] | None = None,
) -> Rows:
    """Read every column as text. The last four arguments are those of `find_layout`."""
    csv.field_size_limit(max(csv.field_size_limit(), 4 * limits.MAX_RECORD_BYTES))
    blocks = line_blocks(stream, origin)
    _, text = next(blocks, (1, ""))
    preamble = re.match(rf"(?:(?:{COMMENT})?\n)*+", text)
    above = preamble[0].count("\n") if preamble else 0
    sample = text.split("\n", above + _SAMPLE_LINES)[: above + _SAMPLE_LINES]
    try:
        layout = find_layout([_TRAILER.sub(r"\1", s) for s in sample], kind, header, given, is_data)
    except ValueError as error:
        raise LinkcastError(f"{origin}: {error}") from None
    if layout.width > limits.MAX_COLUMNS:
        raise LinkcastError(f"{origin} has more than {limits.MAX_COLUMNS:,} columns.")
    rest = "".join(text.split("\n", layout.skip)[layout.skip :])
    counts: Counter[str] = Counter()
    names = layout.names or [str(i + 1) for i in range(layout.width)]
    batches, lines, total = [], [], 0
    for records in _records(chain([(layout.skip + 1, rest)], blocks), layout, origin, counts):
        columns, numbers = _columns(records, layout, origin, counts)
        batches.append(pa.record_batch(columns, names=names))
        lines.append(numbers)
        total += len(numbers)
        if total > limits.MAX_LINKS:
            raise LinkcastError(f"{origin} has more than the limit of {limits.MAX_LINKS:,} rows.")
    notes = layout.notes
    if layout.promised_rows not in (None, total):
        notes += (
            f"Its size line gives {layout.promised_rows:,} entries, but it holds {total:,}: "
            "it may be cut off or edited.",
        )
    table = pa.Table.from_batches(batches)
    named = layout.names is not None
    return Rows(table, origin, named, np.concatenate(lines), layout.declared, dict(+counts), notes)


def _records(
    blocks: Iterator[tuple[int, str]], layout: Layout, origin: str, counts: Counter[str]
) -> Iterator[Records]:
    delimiter = layout.delimiter
    open_line, unfinished = 0, ""
    for number, text in blocks:
        if unfinished:
            number, text, unfinished = open_line, f"{unfinished}\n{text}", ""
        if delimiter == WHITESPACE and ("{" in text or " # " in text):
            text = _TRAILER.sub(r"\1", text)
        if '"' in text and not _quotes_are_idle(text, delimiter):
            records, open_line, unfinished = _split_quoted(text, number, delimiter, origin, counts)
            yield records
            if len(unfinished) > limits.MAX_RECORD_BYTES:
                break
            continue
        lines = _lines(text.replace('"', ""))
        numbers = np.arange(number, number + len(lines))
        if "#" in text or "%" in text:
            keep = ~matches(lines, COMMENT)
            counts[_COMMENTS] += int((~keep).sum())
            lines, numbers = lines.filter(keep), numbers[keep]
        if delimiter == WHITESPACE:
            yield pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines)), numbers
        else:
            yield pc.split_pattern(lines, delimiter), numbers
    if unfinished:
        raise _open_quote(origin, open_line)


def _lines(text: str) -> pa.Array:
    return pc.split_pattern(pa.array([text]), "\n").flatten()


def _quotes_are_idle(text: str, delimiter: str) -> bool:
    """Whether deleting every quote leaves each field as it is, as in most files from R."""
    if delimiter == WHITESPACE:
        return False
    cell = f'(?:"(?:[^"{delimiter}#%][^"{delimiter}]*)?"|[^"{delimiter}]*)'
    return bool(matches(_lines(text), f"{cell}(?:[{delimiter}]{cell})*").all())


def _split_quoted(
    text: str, number: int, delimiter: str, origin: str, counts: Counter[str]
) -> tuple[Records, int, str]:
    """The records of a block, then the line and text of a last one whose quote is still open."""
    lines, is_comment = text.split("\n"), re.compile(COMMENT).fullmatch
    if delimiter == WHITESPACE:
        lines = [line.replace("\t", " ").strip() for line in lines]
    rows: list[list[str]] = []
    starts: list[int] = []
    taken: list[str] = []

    def feed() -> Iterator[str]:
        for offset, line in enumerate(lines):
            if not taken and is_comment(line):
                counts[_COMMENTS] += 1
                continue
            if not taken:
                starts.append(number + offset)
            taken.append(line + "\n")
            yield taken[-1]
        if taken:
            raise EOFError

    try:
        for row in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True):
            if len(taken) > 1:  # a stray quote swallows lines up to the next one: strict sees it
                next(csv.reader(taken, delimiter=delimiter, skipinitialspace=True, strict=True))
            rows.append(row)
            taken.clear()
    except csv.Error:
        raise _open_quote(origin, starts[-1]) from None
    except EOFError:
        pass
    records = pa.array(rows, pa.list_(pa.string())), np.array(starts[: len(rows)], np.int64)
    return records, starts[-1] if taken else 0, "".join(taken).removesuffix("\n")


def _open_quote(origin: str, line: int) -> LinkcastError:
    return LinkcastError(
        f"{origin}, line {line}: a quote opens here and is not closed at the end of its field. "
        'Inside a quoted field, write a quote as "".'
    )


def _columns(
    records: Records, layout: Layout, origin: str, counts: Counter[str]
) -> tuple[list[pa.Array], np.ndarray]:
    """Records as columns, less blank rows and comments. A short row ends in missing values."""
    fields, numbers = records
    cells, offsets = pc.utf8_trim_whitespace(fields.values), fields.offsets.to_numpy()
    starts, ends = offsets[:-1], offsets[1:]
    filled = np.concatenate([[0], np.cumsum(pc.binary_length(cells).to_numpy() > 0)])
    keep = filled[ends] > filled[starts]
    starts, ends, numbers = starts[keep], ends[keep], numbers[keep]

    def column(index: int) -> pa.Array:
        absent = starts + index >= ends
        return cells.take(pa.array(starts + index, mask=absent if absent.any() else None))

    first = column(0)
    drop = np.asarray(pc.or_(pc.starts_with(first, "#"), pc.starts_with(first, "%")), bool)
    if drop.any():  # `#python` is an id, unless its row does not fit or the other ids are numbers
        numeric = not drop.all() and matches(first, NUMBER)[~drop].all()
        drop &= numeric | (ends - starts != layout.width)
        drop &= ~matches(first, SPREADSHEET_ERROR)
        counts[_COMMENTS] += int(drop.sum())
    if layout.names and pc.any(pc.equal(first, layout.names[0])).as_py():
        again = np.ones(len(starts), bool)
        for index, name in enumerate(layout.names):
            again &= np.asarray(pc.equal(column(index), name).fill_null(False))
        counts["repeated headers skipped"] += int(again.sum())
        drop |= again
    starts, ends, numbers = starts[~drop], ends[~drop], numbers[~drop]
    long = filled[ends] > filled[np.minimum(starts + layout.width, ends)]
    if long.any():
        row = long.argmax()
        raise LinkcastError(
            f"{origin}, line {numbers[row]}: it has {ends[row] - starts[row]} fields, but the "
            f"table has {layout.width}. Put quotes around a value that holds {layout.delimiter!r}."
        )
    return [column(index) for index in range(layout.width)], numbers
