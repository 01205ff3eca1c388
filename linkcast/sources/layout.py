"""What the first lines of a delimited file say: its delimiter, title, header and columns."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from linkcast.sources.rows import NUMBER, plain

WHITESPACE = " "
COMMENT = r"[ \t]*[#%]([ \t#%].*)?"
"""A line that is a comment wherever it stands. `#python` may be an id."""

SPREADSHEET_ERROR = r"#(N/A|[A-Z/0]+[!?])"

_OPEN_QUOTE = re.compile(r'(?:^|[,;\t| ])"(?:[^"]|"")*+$')
_DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", WHITESPACE: "spaces"}
_SUFFIX = "(node)?(id|name)?"
USER_NAMES = re.compile(f"(user|customer|buyer){_SUFFIX}")
ITEM_NAMES = re.compile(f"(item|product|business|movie|sku){_SUFFIX}")
SOURCE_NAMES = (
    re.compile(f"(source|src|from|sender|origin|truster|trustor|follower|citing)(user)?{_SUFFIX}"),
    USER_NAMES,
)
TARGET_NAMES = (
    re.compile(
        f"(target|tgt|dst|dest|destination|to|recipient|receiver|trustee|followee|cited)(user)?"
        f"{_SUFFIX}"
    ),
    ITEM_NAMES,
)
"""Usual names of the two ends, the surer ones first."""
NODE_NAMES = re.compile("id|node|nodeid|vertex")
OTHER_NAMES = re.compile(
    "weight|rating|count|time|timestamp|date|datetime|year|text|title|label|index|part|split|"
    r"testrow|(edge|link|row)id|unnamed\d+"
)
_USUAL = (*SOURCE_NAMES, *TARGET_NAMES, NODE_NAMES, OTHER_NAMES)
_NUMBERED_PAIR = re.compile(r"([a-z]{2,})(?:1 \1[2]|a \1b)")
_NUMERIC = re.compile(rf"{NUMBER}|[-+]?\d+,\d+")
_TYPED = re.compile(rf"{_NUMERIC.pattern}|\d{{1,4}}[-/.]\d\d?([-/.]\d.*)?")
_BANNER = re.compile(r"%+\s*(?:(bip|sym|asym)\b|MatrixMarket\s+(.*))", re.IGNORECASE)
_MAX_TITLE_LINES = 10


@dataclass(frozen=True)
class Layout:
    """skip: the lines above the first row of data. names: the header's, if there is one."""

    delimiter: str
    skip: int
    width: int
    names: list[str] | None = None
    declared: str | None = None
    promised_rows: int | None = None
    notes: tuple[str, ...] = ()


def split_line(line: str, delimiter: str) -> list[str]:
    if delimiter == WHITESPACE:
        line = line.replace("\t", " ").strip()
    cells = next(csv.reader([line.replace("\n", " ")], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def find_layout(
    lines: list[str],
    kind: str | None,
    header: bool | None,
    given: Sequence[str],
    is_data: Callable[[list[str]], bool] | None = None,
) -> Layout:
    """Work out the layout from a file's first `lines`.

    `given` are column names from the options. `is_data` can vouch for a first row.
    """
    body = _body(lines)
    banner = next(filter(None, map(_BANNER.match, lines[: body[0][0] + 1 if body else None])), None)
    if banner or kind in ("mtx", "konect"):
        return _declared_layout(lines, banner, kind)
    unmarked = [line for _, line in body if line[0] not in "#%"] or [line for _, line in body]
    delimiter = _delimiter(unmarked, kind)
    rows = [(i, cells) for i, line in body if any(cells := split_line(line, delimiter))]
    if not rows:
        return Layout(delimiter, len(lines), 2)
    width = _usual_width([split_line(line, delimiter) for line in unmarked])
    notes = [f"Columns are separated by {_DELIMITERS[delimiter]}."]
    start = _first_row([cells for _, cells in rows], width, given)
    notes += [f"Line {i + 1} was skipped as a title or comment." for i, _ in rows[:start]]
    (line, first), below = rows[start], [cells for _, cells in rows[start + 1 :]]
    reason = "the options say so" if header else None
    if header is None and not (is_data and is_data(first)):
        reason = _why_header(first, below, given)
    if reason:
        notes.append(f"Line {line + 1} was taken as the header, because {reason}.")
        names = [first[0].lstrip("#% "), *first[1:]]
        skip = line + 1 + dict(body)[line].count("\n")
        return Layout(delimiter, skip, len(names), names, notes=tuple(notes))
    above = split_line(lines[line - 1].lstrip("#% \t"), delimiter) if line else []
    if header is None and len(above) == width and _known_names(above, given) >= 2:
        notes.append(f"The comment on line {line} was taken as the header.")
        return Layout(delimiter, line, width, above, notes=tuple(notes))
    notes.append(f"Line {line + 1} was taken as data: there is no header.")
    numeric = [len(row) for row in (first, *below) if all(map(_NUMERIC.fullmatch, row))]
    width = max(width, *numeric, 0) if delimiter == WHITESPACE else width
    return Layout(delimiter, line, width, notes=tuple(notes))


def _body(lines: list[str]) -> list[tuple[int, str]]:
    """The records that are not blank or comments, each with the index of its first line."""
    body: list[tuple[int, str]] = []
    inside_quotes = False
    for index, line in enumerate(lines):
        if inside_quotes:
            body[-1] = body[-1][0], f"{body[-1][1]}\n{line}"
            inside_quotes = line.count('"') % 2 == 0
        elif line.strip(" \t,;") and not re.fullmatch(COMMENT, line):
            body.append((index, line))
            inside_quotes = line.count('"') % 2 == 1 and bool(_OPEN_QUOTE.search(line))
    return body


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(len(row) for row in rows)
    return max(widths, key=lambda width: (width > 1, widths[width], -width), default=1)


def _delimiter(lines: list[str], kind: str | None) -> str:
    if kind in ("tsv", "whitespace"):
        return "\t" if kind == "tsv" else WHITESPACE

    def fit(delimiter: str) -> tuple[float, bool, int]:
        """The share of rows of one width. Tabs win a tie, as free text seldom holds them."""
        rows = [split_line(line, delimiter) for line in lines]
        width = _usual_width(rows)
        if width < 2:
            return 0, False, 0
        share = round(sum(len(row) == width for row in rows) / len(rows), 1)
        named = _known_names(rows[0], ()) >= 2  # a header outweighs the text below it
        return 2 if named else share, delimiter == "\t", width

    best = max((d for d in _DELIMITERS if d != WHITESPACE), key=fit)
    if kind == "csv":
        return best if fit(best)[0] else ","
    words = [line.split() for line in lines[1:] or lines]
    mixed = best != "\t" or any(" " in line.strip() for line in lines)
    if mixed and all(len(row) > 1 and all(map(_NUMERIC.fullmatch, row)) for row in words):
        return WHITESPACE
    if fit(best)[0] >= 0.5:
        return best
    return max((best, WHITESPACE), key=lambda delimiter: fit(delimiter)[0])


def _known_names(cells: list[str], given: Sequence[str]) -> int:
    wanted = {plain(name) for name in given}
    names = {plain(cell) for cell in cells}
    return sum(name in wanted or any(usual.fullmatch(name) for usual in _USUAL) for name in names)


def _first_row(rows: list[list[str]], width: int, given: Sequence[str]) -> int:
    """The index of the header or first row of data: the rows above it are a title."""
    for index, cells in enumerate(rows[: min(_MAX_TITLE_LINES, len(rows) - 1)]):
        following, known = rows[index + 1], _known_names(cells, given)
        marked = cells[0].startswith(("#", "%")) and not re.fullmatch(SPREADSHEET_ERROR, cells[0])
        if known >= 2 and (len(cells) == width or known == len(cells)):
            return index
        if all(_TYPED.fullmatch(cell) for cell in cells if cell):
            return index
        too_few = sum(map(bool, cells)) < min(width, 2)
        above_header = not known and (
            _known_names(following, given) >= 2
            or (" " in cells[0] and _differs_in_type(following, rows[index + 2 :]))
        )
        above_numbers = _NUMERIC.fullmatch(rows[-1][0]) and not _TYPED.fullmatch(cells[0])
        misfit = len(cells) != width and (marked or above_numbers or _header_follows(rows, given))
        if not (too_few or above_header or misfit or (marked and above_numbers)):
            return index
    return min(_MAX_TITLE_LINES, len(rows) - 1)


def _header_follows(rows: list[list[str]], given: Sequence[str]) -> bool:
    return any(_known_names(cells, given) >= 2 for cells in rows[1:_MAX_TITLE_LINES])


def _why_header(first: list[str], below: list[list[str]], given: Sequence[str]) -> str | None:
    # `time` and `count` may well be ids, and a word beside two numeric ids is a value.
    ends = [c for c in first[:2] if not OTHER_NAMES.fullmatch(plain(c)) or c in given]
    if _known_names(ends + first[2:], given) and not all(map(_TYPED.fullmatch, first[:2])):
        return "it holds a column name"
    names = " ".join(plain(cell) for cell in first[:2])
    pair = _NUMBERED_PAIR.fullmatch(names)  # node1,node2, unless node3 follows
    if pair and below and not any(plain(c).startswith(pair[1]) for row in below for c in row):
        return "it holds a column name"
    if _differs_in_type(first, below):
        return "it holds words above numbers or dates"
    if first[0] == "" and first[1:] == [str(i) for i in range(len(first) - 1)]:
        return "it holds the column numbers that pandas writes"
    return None


def _differs_in_type(first: list[str], below: list[list[str]]) -> bool:
    columns = [[row[i] for row in below if i < len(row) and row[i]] for i in range(len(first))]
    above_typed = [
        name
        for name, cells in zip(first, columns, strict=True)
        if cells and all(map(_TYPED.fullmatch, cells))
    ]
    is_an_id = any(cell in first[:2] for row in below if row != first for cell in row[:2] if cell)
    return any(above_typed) and not any(map(_TYPED.fullmatch, above_typed)) and not is_an_id


def _declared_layout(lines: list[str], banner: re.Match[str] | None, kind: str | None) -> Layout:
    """Matrix Market and KONECT files: no header, and the columns have fixed meanings."""
    data = [i for i, line in enumerate(lines) if line.strip() and line.lstrip()[0] not in "%#"]
    skip = data[0] if data else len(lines)
    delimiter = _delimiter([lines[i] for i in data], None) if data else WHITESPACE
    word = (banner[1] or "").lower() if banner else ""
    declared = {"bip": "bipartite", "sym": "symmetric", "asym": "directed"}.get(word)
    promised, name = None, "KONECT"
    if kind == "mtx" or (banner and not word):
        name, words = "Matrix Market", (banner[2] or "").lower() if banner else ""
        if "array" in words:
            raise ValueError("it is a dense matrix. Save it in the coordinate format.")
        declared = "symmetric" if re.search("symmetric|hermitian", words) else "directed"
        size = re.compile(r"[%\s]*(\d{1,18})\s+(\d{1,18})\s+(\d{1,18})\s*")
        found = size.fullmatch(lines[skip]) if data else None
        commented = size.fullmatch(lines[skip - 1]) if skip else None
        if found and (not commented or "pattern" in words):
            skip, data = skip + 1, data[1:]
        else:
            found = commented
        if found:
            promised = int(found[3])
            declared = declared if int(found[1]) == int(found[2]) else "bipartite"
    width = max([2, *(len(split_line(lines[i], delimiter)) for i in data)])
    names = ["source", "target", "weight", "time", *map(str, range(5, width + 1))][:width]
    note = f"It is a {name} file, with the columns {', '.join(names)}."
    return Layout(delimiter, skip, width, names, declared, promised, (note,))
