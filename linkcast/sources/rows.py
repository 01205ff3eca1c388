"""A table as it was read, which can say where in its file a bad value stands."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkcast.errors import LinkcastError, suggest

NUMBER = r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?"
_WITH_POINT = rf"{NUMBER}|[-+]?[1-9]\d{{0,2}}(,\d{{3}})+(\.\d+)?"
_WITH_COMMA = r"[-+]?(\d+|\d*,\d+|[1-9]\d{0,2}(\.\d{3})+(,\d+)?)([eE][-+]?\d+)?"
_GROUPING_SPACE = "[ \u00a0\u202f'](\\d{3})"


def plain(name: str) -> str:
    """A column name without its case and punctuation: `Source ID` and `source_id` agree."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


def matches(values: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    """Which strings match `pattern` as a whole."""
    return np.asarray(pc.match_substring_regex(values, f"^(?:{pattern})$"), dtype=bool)


@dataclass(frozen=True)
class Rows:
    """table: its columns, which are named "1", "2"... unless `named`.
    origin: what to call the file in a message.
    lines: the line on which each row starts, if the file has lines.
    declared: what the file says about its graph: "bipartite", "symmetric" or "directed".
    """

    table: pa.Table
    origin: str
    named: bool = True
    lines: np.ndarray | None = None
    declared: str | None = None
    counts: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def find(self, column: int | str, option: str) -> int:
        """The index of a column that the option `option` gives by name or by position from 1."""
        names = self.table.column_names
        if isinstance(column, str) and self.named:
            exact = [i for i, name in enumerate(names) if name == column]
            found = exact or [i for i, name in enumerate(names) if plain(name) == plain(column)]
            if len(found) > 1:
                raise LinkcastError(
                    f"{self.origin} has {len(found)} columns named '{column}'. Give `{option}` "
                    f"as a position, such as {found[0] + 1}."
                )
            if found:
                return found[0]
        if isinstance(column, int) or column.isdecimal():
            if 1 <= int(column) <= len(names):
                return int(column) - 1
            advice = f"It has {len(names)} columns, counted from 1."
        elif self.named:
            advice = suggest(column, names)
        else:
            advice = "No header was found in it: give the column's position, counted from 1."
        raise LinkcastError(f"{self.origin} has no column '{column}' for `{option}`. {advice}")

    def label(self, column: int) -> str:
        name = self.table.column_names[column]
        return f"column '{name}'" if self.named and name else f"column {column + 1}"

    def error(self, row: int, cause: str) -> LinkcastError:
        place = f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"
        return LinkcastError(f"{self.origin}, {place}: {cause}")

    def refuse(self, bad: np.ndarray, column: int, cause: str) -> None:
        """Stop at the first bad row, if there is one. `cause` follows the value."""
        if not bad.any():
            return
        row, others = int(bad.argmax()), int(bad.sum()) - 1
        value = self._strings(self.table.column(column).slice(row, 1), column)[0].as_py()
        shown = f"holds {value[:60]!r}, which" if value else "is empty, which"
        more = f" Rows like it further down: {others:,}." if others else ""
        raise self.error(row, f"{self.label(column)} {shown} {cause}{more}")

    def strings(self, column: int) -> pa.ChunkedArray:
        """A column as text without surrounding space, empty where it is missing."""
        return self._strings(self.table.column(column), column)

    def _strings(self, values: pa.ChunkedArray, column: int) -> pa.ChunkedArray:
        try:
            return pc.utf8_trim_whitespace(values.cast(pa.large_string()).fill_null(""))
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            raise LinkcastError(
                f"{self.origin}: {self.label(column)} holds {values.type}, not text or numbers."
            ) from None

    def ids(self, column: int) -> pa.ChunkedArray:
        values = self.table.column(column)
        if pa.types.is_floating(values.type):  # pandas makes floats of integers that had a gap
            numbers = values.to_numpy()
            exact = 2.0 ** (np.finfo(numbers.dtype).nmant + 1)
            self.refuse(np.isnan(numbers), column, "is not an id. Each row needs one.")
            self.refuse(abs(numbers) > exact, column, "has lost digits. Store ids as text.")
            if (numbers == np.floor(numbers)).all():
                return self._strings(values.cast(pa.int64()), column)
        ids = self.strings(column)
        self.refuse(np.asarray(pc.equal(ids, "")), column, "is not an id. Each row needs one.")
        return ids

    def numbers(self, column: int, missing: np.ndarray | None = None) -> np.ndarray:
        """A column as float64. Rows that are `missing` become NaN; all others must be finite."""
        values = self.table.column(column)
        if not is_numeric(values.type):
            values = self.strings(column)
            if missing is not None:
                values = pc.if_else(pa.array(missing), "0", values)
            if try_cast(values, pa.float64()) is None:
                values = self._with_decimal_points(values, column)
        numbers = values.cast(pa.float64(), safe=False).to_numpy()
        absent = np.zeros(len(numbers), bool) if missing is None else missing
        self.refuse(~np.isfinite(numbers) & ~absent, column, "is not a finite number.")
        return np.where(absent, np.nan, numbers)

    def _with_decimal_points(self, values: pa.ChunkedArray, column: int) -> pa.ChunkedArray:
        """Numbers as other countries write them, if the column settles which mark is decimal."""
        values = pc.replace_substring_regex(values, _GROUPING_SPACE, r"\1")
        point, comma = matches(values, _WITH_POINT), matches(values, _WITH_COMMA)
        advice = "Write numbers like 1234.5."
        self.refuse(~point & ~comma, column, f"is not a number. {advice}")
        if point.all() == comma.all():
            unclear = np.asarray(pc.match_substring(values, ","))
            self.refuse(unclear, column, f"could have a decimal or a thousands comma. {advice}")
        if point.all():
            return pc.replace_substring(values, ",", "")
        return pc.replace_substring(pc.replace_substring(values, ".", ""), ",", ".")


def is_numeric(kind: pa.DataType) -> bool:
    tests: tuple[Callable[[pa.DataType], bool], ...] = (
        *(pa.types.is_integer, pa.types.is_floating),
        *(pa.types.is_decimal, pa.types.is_boolean),
    )
    return any(test(kind) for test in tests)


def look_numeric(values: pa.ChunkedArray) -> np.ndarray:
    return matches(values, f"{_WITH_POINT}|{_WITH_COMMA}")


def try_cast(values: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray | None:
    """`values` as `kind`, or None if any of them is not one."""
    try:
        values.slice(0, 100).cast(kind)  # Arrow goes on to the end of a chunk after an error
        return values.cast(kind)
    except pa.ArrowInvalid:
        return None
