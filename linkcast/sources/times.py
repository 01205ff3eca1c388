"""A time column as int64 and its clock: dates, Unix times, years or step numbers."""

import re
import warnings

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkcast.errors import LinkcastError
from linkcast.sources.clock import SECOND, YEARS, clock_of, from_years
from linkcast.sources.events import ALWAYS, Clock
from linkcast.sources.rows import Rows, is_numeric, look_numeric, matches, try_cast

Times = tuple[np.ndarray, Clock, str]
"""The times, their clock, and what they were read as."""

_PER_SECOND = {"seconds": 1, "milliseconds": 10**3, "microseconds": 10**6, "nanoseconds": 10**9}
_EARLIEST_UNIX = 10**8  # March 1973. Smaller numbers are steps; 1000 times more is the next unit.
_LATEST_UNIX = 253_402_300_800  # the year 10000
_SPREADSHEET_1970 = 25_569
_COMPACT_DATES = {
    r"(19|20)\d\d(0[1-9]|1[0-2])": "%Y%m",
    r"(19|20)\d\d(0[1-9]|1[0-2])([0-2]\d|3[01])": "%Y%m%d",
    r"(19|20)\d\d(0[1-9]|1[0-2])([0-2]\d|3[01])[0-2]\d[0-5]\d[0-5]\d": "%Y%m%d%H%M%S",
}
_DAY_MONTH = r"^(?P<a>\d\d?)[-/.] ?(?P<b>\d\d?)[-/.] ?(?P<year>\d{4}|\d\d),?(?P<rest>[ T].*)?$"
_NOT_A_TIME = (
    "is not a time like the others. Correct it, or give `time_format` as a pattern such as "
    "'%d %b %Y'."
)


def read_times(rows: Rows, column: int, time_format: str | None) -> Times:
    values = rows.table.column(column)
    rows.refuse(np.asarray(values.is_null(nan_is_null=True)), column, "is not a time.")
    if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
        seconds = values.cast(pa.timestamp("s"), safe=False).cast(pa.int64()).to_numpy()
        rows.refuse(abs(seconds) >= _LATEST_UNIX, column, "lies beyond the year 9999.")
        return _dates(_microseconds(values), "dates")
    if time_format and "%" in time_format:
        return _dates(_parse(rows, column, rows.strings(column), time_format), time_format)
    if time_format not in ("iso", "day-first", "month-first"):
        numbers = _numbers(rows, column, required=time_format is not None)
        if numbers is not None:
            return _from_numbers(rows, column, numbers, time_format)
    return _from_text(rows, column, time_format)


def _dates(times: np.ndarray, kind: str) -> Times:
    return times, clock_of(times, calendar=True), f"{kind}, in UTC unless they give a zone"


def _microseconds(values: pa.ChunkedArray) -> np.ndarray:
    kind = pa.timestamp("us", getattr(values.type, "tz", None))
    return values.cast(kind, safe=False).cast(pa.int64()).to_numpy()


def _numbers(rows: Rows, column: int, required: bool) -> np.ndarray | None:
    """The column as int64 if it can be, else float64, or None if it mostly holds no numbers."""
    values = rows.table.column(column)
    if not is_numeric(values.type):
        values = rows.strings(column)
        if not required and look_numeric(values.slice(0, 1000)).mean() <= 0.5:
            return None
    whole = try_cast(values, pa.int64())
    if whole is not None:
        return whole.to_numpy()
    numbers = rows.numbers(column)
    rows.refuse(abs(numbers) >= 2.0**63, column, "is too large for a time.")
    return numbers.astype(np.int64) if (numbers == np.floor(numbers)).all() else numbers


def _from_numbers(rows: Rows, column: int, numbers: np.ndarray, unit: str | None) -> Times:
    whole = numbers.dtype == np.int64
    size = abs(numbers.astype(np.float64))
    if unit is None:
        ends = [str(numbers.min()), str(numbers.max())]
        for shape, pattern in _COMPACT_DATES.items():
            if all(re.fullmatch(shape, end) for end in ends):
                digits = pa.chunked_array([numbers]).cast(pa.string())
                if matches(digits, shape).all():
                    return _dates(_parse(rows, column, digits, pattern), f"dates like {ends[0]}")
        unit = _guess_unit(rows, column, size, whole)
    if unit == "year":
        rows.refuse((numbers % 1 != 0) | (numbers < 1) | (numbers > 9999), column, "is not a year.")
        return from_years(numbers), YEARS, "years"
    if unit == "spreadsheet":
        rows.refuse(size > 2_958_465, column, "is too large for a spreadsheet's day number.")
        seconds = np.rint((numbers - _SPREADSHEET_1970) * 86_400).astype(np.int64)
        return _dates(seconds * SECOND, "a spreadsheet's day numbers")
    if unit == "step":
        ticks = 1 if whole else SECOND
        rows.refuse(size * ticks >= 2.0**61, column, "is too large for a step number.")
        times = numbers if whole else np.rint(numbers * ticks).astype(np.int64)
        kind = "step numbers"
        if numbers.min() > _SPREADSHEET_1970 and numbers.max() < 2 * _SPREADSHEET_1970:
            kind += " (if they are a spreadsheet's dates, set `time_format` to spreadsheet)"
        return times, clock_of(times, False, ticks), kind
    per_second = _PER_SECOND[unit]
    rows.refuse(size / per_second >= _LATEST_UNIX, column, f"is too large for Unix {unit}.")
    ticks = max(SECOND // per_second, 1)
    if per_second > SECOND:
        times = (numbers // (per_second // SECOND)).astype(np.int64)
    else:
        times = numbers * ticks if whole else np.rint(numbers * ticks).astype(np.int64)
    return times, clock_of(times, True, ticks), f"Unix {unit}"


def _guess_unit(rows: Rows, column: int, size: np.ndarray, whole: bool) -> str:
    typical = np.median(size[:: max(len(size) // 10_000, 1)]) if size.max() >= 1500 else 0
    advice = "Correct it, or say what the column holds with `time_format`"
    if whole and 1800 <= typical <= 2100 and ((size >= 1500) & (size <= 2200)).mean() > 0.9:
        odd = (size < 1000) | (size > 2200)
        rows.refuse(odd, column, f"is not a year like the others. {advice} (year or step).")
        return "year"
    for unit, per_second in reversed(_PER_SECOND.items()):
        if typical >= _EARLIEST_UNIX * per_second:
            seconds = size / per_second
            # A value in the next unit up or down, or a 0 that stands for "unknown".
            odd = (seconds < _EARLIEST_UNIX / 20) | (seconds >= _EARLIEST_UNIX * 1000)
            rows.refuse(odd, column, f"is not in Unix {unit} like the others. {advice} ({unit}).")
            return unit
    return "step"


def _from_text(rows: Rows, column: int, order: str | None) -> Times:
    text = rows.strings(column)
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        if (parsed := try_cast(text, kind)) is not None:
            return _dates(_microseconds(parsed), "ISO dates")
    parts = pc.extract_regex(text, _DAY_MONTH)
    local = np.asarray(parts.is_valid())
    if not local.any():
        return _dates(_parse(rows, column, text, None), "dates")
    a, b, year, rest = (pc.struct_field(parts, i).fill_null("0") for i in range(4))
    short = np.asarray(pc.equal(pc.utf8_length(year), 2))
    if order not in ("day-first", "month-first"):
        advice = "Give `time_format`: day-first, month-first, or a pattern such as '%d/%m/%y'."
        rows.refuse(short, column, f"has a two-digit year, so its order is unclear. {advice}")
        first, second = (part.cast(pa.int8()).to_numpy() for part in (a, b))
        if not ((first > 12) | (second > 12)).any():
            rows.refuse(first != second, column, f"could be day-first or month-first. {advice}")
        order = "day-first" if (first > 12).sum() >= (second > 12).sum() else "month-first"
    day, month = (a, b) if order == "day-first" else (b, a)
    rows.refuse(month.cast(pa.int8()).to_numpy() > 12, column, f"is not {order} like the others.")
    years = year.cast(pa.int64()).to_numpy()
    years = pa.array(years + short * np.where(years < 69, 2000, 1900))  # as strptime's %y
    pieces = (years, "-", pc.utf8_lpad(month, 2, "0"), "-", pc.utf8_lpad(day, 2, "0"), rest, "")
    iso = pc.binary_join_element_wise(*(pc.cast(piece, pa.large_string()) for piece in pieces))
    return _dates(_parse(rows, column, pc.if_else(local, iso, text), None), f"{order} dates")


def _parse(rows: Rows, column: int, text: pa.ChunkedArray, pattern: str | None) -> np.ndarray:
    """Parse each distinct value with pandas: by `pattern`, else as ISO or a spelled-out date."""
    import pandas as pd

    def parse(values: pa.Array, how: str) -> np.ndarray:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            found = pd.to_datetime(values.to_pandas(), format=how, utc=True, errors="coerce")
        return found.dt.tz_localize(None).to_numpy("M8[us]").astype(np.int64)  # NaT is ALWAYS

    encoded = text.combine_chunks().dictionary_encode()
    values, times = encoded.dictionary, np.full(len(encoded.dictionary), ALWAYS)
    if pattern:
        try:
            times = parse(values, pattern)
        except (ValueError, re.error) as error:
            raise LinkcastError(f"`time_format` '{pattern}' is not a pattern: {error}") from None
        times[matches(values, "now|today")] = ALWAYS  # pandas reads these by any pattern
    else:
        values = pc.replace_substring_regex(values, r" ?(UTC|GMT)$", "Z")
        values = pc.replace_substring_regex(values, r"(UTC|GMT)([-+])", r"\2")  # not POSIX's sign
        # Only forms that cannot be misread: the year first, or the month by name. A zone's name,
        # such as CST, has several meanings, and pandas would consult the machine's zone.
        year_first = matches(values, r"\d{4}([-/.]\d.*|\d{4}(T.*)?)?")
        by_name = matches(values, r"(.*\D)?\d{4}(\D.*)?") & matches(values, ".*[A-Za-z]{3}.*")
        zone_name = matches(values, r".*:\d\d.*\b([A-Z]{2,4}T|[A-Z]{3})\b\s*(\d{4})?")
        for how, eligible in (("ISO8601", year_first), ("mixed", year_first | by_name)):
            todo = eligible & ~zone_name & (times == ALWAYS)
            if todo.any():
                times[todo] = parse(values.filter(todo), how)
    times = times[encoded.indices.to_numpy()]
    cause = f"does not fit the `time_format` '{pattern}'." if pattern else _NOT_A_TIME
    rows.refuse(times == ALWAYS, column, cause)
    return times
