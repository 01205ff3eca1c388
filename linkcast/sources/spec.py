"""What the user says about a dataset: one entry of `datasets` in params.yaml."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from linkcast.errors import LinkcastError, suggest
from linkcast.settings import Settings, read_yaml
from linkcast.sources.limits import MAX_PEOPLE_PER_RECORD

TEXT_FORMATS = ("csv", "tsv", "whitespace", "mtx", "konect")
TABLE_FORMATS = (*TEXT_FORMATS, "parquet", "jsonl")
GRAPH_FORMATS = ("graphml", "gml", "gexf")
DUMP_FORMATS = ("dblp", "enron", "yelp", "epinions-trust", "epinions-reviews")
BUILT_IN = ("les-miserables", "synthetic-coauthors")
FORMATS = (*TABLE_FORMATS, *GRAPH_FORMATS, *DUMP_FORMATS, *BUILT_IN)
TIME_FORMATS = (
    *("seconds", "milliseconds", "microseconds", "nanoseconds"),
    *("year", "step", "spreadsheet", "iso", "day-first", "month-first"),
)
_ALIASES = {
    "format": {"edges": "whitespace", "edgelist": "whitespace", "ndjson": "jsonl"},
    "time_format": {"s": "seconds", "unix": "seconds", "ms": "milliseconds", "years": "year"},
}
_WINDOW = re.compile(r"(\d{1,18}(?:\.\d+)?) ?(s|min|h|d|w|mo|y)?")
_PACKAGE = Path(__file__).parents[1]


def _column(value: Any) -> Any:
    if isinstance(value, bool) or value in (0, "0", ""):
        raise ValueError(f"give a column's name or its position from 1, not {value!r}")
    return value


def _moment(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else value


def _names(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _path(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else value


Column = Annotated[int | str, BeforeValidator(_column)]
Moment = Annotated[int | float | str, BeforeValidator(_moment)]
Names = Annotated[tuple[str, ...], BeforeValidator(_names)]
File = Annotated[str, BeforeValidator(_path)]


def parse_window(window: int | float | str) -> tuple[float, str]:
    """A window's length and unit. The unit is empty for a plain number."""
    found = _WINDOW.fullmatch(str(window).strip().lower())
    if not found or not float(found[1]):
        raise ValueError(
            f"{window!r} is not a window. Give a length above 0 and one of the units s, min, h, "
            "d, w, mo and y, as in 60d, 3mo or 4y, or a plain number in the time column's unit"
        )
    length, unit = float(found[1]), found[2] or ""
    if unit in ("mo", "y") and not length.is_integer():
        raise ValueError(f"{window!r} is not a whole number of months or years")
    return length, unit


class DatasetSpec(Settings):
    """Where a graph is and how to read it. docs/data.md describes each key."""

    source: File | None = None
    format: str | None = None
    source_column: Column | None = None
    target_column: Column | None = None
    header: bool | None = None
    weight: Column | None = None
    time: Column | None = None
    time_format: str | None = None
    window: int | float | str | None = None
    start: Moment | None = None
    end: Moment | None = None
    text: Column | None = None
    nodes: File | None = None
    directed: bool = False
    bipartite: bool | None = None
    min_activity: int = Field(default=1, ge=1)

    # A split that the user supplies.
    part: Column | None = None
    split_column: Column | None = None
    negatives: File | None = None

    # Subsets of the paper datasets.
    venues: Names = ()
    max_authors: int | None = Field(default=None, ge=2, le=MAX_PEOPLE_PER_RECORD)
    cities: Names = ()
    employees: File | None = None
    accept_terms: bool = False

    # What a named dataset's YAML says about its publisher.
    description: str | None = None
    url: str | None = None
    checksum: str | None = None
    links_checksum: str | None = None
    terms: str | None = None
    licence: str | None = None
    citation: str | None = None

    @field_validator("format", "time_format")
    @classmethod
    def _known_word(cls, value: str | None, info: Any) -> str | None:
        is_time = info.field_name == "time_format"
        if value is None or (is_time and "%" in value):
            return value
        known = TIME_FORMATS if is_time else FORMATS
        word = _ALIASES[info.field_name].get(value.lower(), value.lower())
        if word not in known:
            pattern = " A pattern such as %d/%m/%Y works too." if is_time else ""
            raise ValueError(f"'{value}' is unknown. {suggest(value, known)}{pattern}")
        return word

    @field_validator("window", mode="before")
    @classmethod
    def _valid_window(cls, value: Any) -> Any:
        if value is not None:
            parse_window(value)
        return value

    @field_validator("checksum")
    @classmethod
    def _valid_checksum(cls, value: str | None) -> str | None:
        if value and not re.fullmatch(r"(md5|sha1|sha256|sha512):[0-9a-fA-F]+", value):
            raise ValueError(f"write it as sha256:<hex digits> or md5:<hex digits>, not {value!r}")
        return value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for key in ("split_column", "negatives"):
            if getattr(self, key) is not None and self.part is None:
                raise ValueError(f"`{key}` needs `part`, the column that says train or test")
        if self.part is not None and self.time is not None:
            raise ValueError("a supplied split (`part`) is static: leave out `time` or `part`")
        return self

    def column_names(self) -> list[str]:
        """The columns that the options mention by name."""
        given = (self.source_column, self.target_column, self.weight, self.time, self.text)
        columns = (*given, self.part, self.split_column)
        return [c for c in columns if isinstance(c, str) and not c.isdecimal()]


def resolve_spec(entry: dict[str, Any], where: str) -> DatasetSpec:
    """Validate an entry. If its source is a named dataset, that one's keys are the defaults."""
    source = _path(entry.get("source")) if isinstance(entry, dict) else None
    if not source or not isinstance(source, str):
        raise LinkcastError(
            f"{where or 'The dataset'} needs a `source`: a file, or a named dataset, as in "
            "{source: datasets/soc-hamsterster.yaml}."
        )
    if not (file := named_dataset(source)):
        return DatasetSpec.parse(entry, where)
    named = read_yaml(file)
    if not isinstance(named, dict) or not isinstance(named.get("defaults", {}), dict):
        raise LinkcastError(f"{source} must hold keys such as url, format and defaults.")
    defaults = named.pop("defaults", {}) | named
    published = DatasetSpec.parse(defaults, source)
    if not published.url and published.format not in BUILT_IN:
        raise LinkcastError(f"{source} needs a `url`, from which to download the data.")
    return DatasetSpec.parse(defaults | entry, where)


def named_dataset(source: str) -> Path | None:
    """The YAML that `source` names, if any: outside a checkout, one that ships with linkcast."""
    path = Path(source)
    if path.suffix.lower() not in (".yaml", ".yml"):
        return None
    if path.expanduser().is_file():
        return path.expanduser()
    folders = (_PACKAGE / "project" / "datasets", _PACKAGE.parent / "datasets", path.parent)
    known = {f"datasets/{file.name}": file for folder in folders for file in folder.glob("*.yaml")}
    if path.as_posix() not in known:
        raise LinkcastError(f"There is no file {path}. {suggest(path.as_posix(), known)}")
    return known[path.as_posix()]
