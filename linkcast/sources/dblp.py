"""The dblp XML dump, streamed with expat: co-authors by year, with titles as text."""

from collections import Counter
from html.entities import name2codepoint
from pathlib import Path
from typing import IO, Any
from xml.parsers import expat

import numpy as np

from linkcast.errors import LinkcastError, suggest
from linkcast.sources import limits
from linkcast.sources.clock import YEARS, from_years, period
from linkcast.sources.coauthors import Papers
from linkcast.sources.draft import Draft
from linkcast.sources.spec import DatasetSpec
from linkcast.sources.streams import only_member

_PAPERS = {"article", "inproceedings", "incollection", "book", "phdthesis", "mastersthesis"}
_FIELDS = {"author", "title", "year"}
# The DTD's entities are HTML's. Declaring them here means that no DTD is fetched or opened.
_ENTITIES = "".join(
    f'<!ENTITY {name} "&#{point};">' for name, point in name2codepoint.items() if point > 127
)


def read_dblp(files: dict[str, Path], spec: DatasetSpec) -> Draft:
    with only_member(files["source"]) as stream:
        return parse_dblp(stream, str(files["source"]), spec)


def parse_dblp(stream: IO[bytes], origin: str, spec: DatasetSpec) -> Draft:
    reader = _Reader(origin, spec)
    parser, records, waiting = reader.parser, 0, 0
    try:
        while block := stream.read(2**20):
            parser.Parse(block, False)
            waiting = waiting + len(block) if records == reader.records else 0
            records = reader.records
            if waiting > limits.MAX_RECORD_BYTES:
                raise reader.error(f"a record is over {limits.MAX_RECORD_BYTES // 2**20} MB long.")
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise reader.error(f"the XML is cut off or malformed ({cause}).") from None
    except (LookupError, ValueError) as error:
        raise reader.error(f"its encoding cannot be read ({error}).") from None
    for venue in reader.venues:
        if not any(f"{seen}/".startswith(venue) for seen in reader.seen):
            wanted = venue.rstrip("/")
            raise LinkcastError(
                f"{origin} has no papers of the venue '{wanted}'. A venue is the start of a "
                f"record's key. {suggest(wanted, reader.common_venues(wanted))}"
            )
    reader.papers.counts = Counter({"records read": reader.records, **reader.papers.counts})
    return reader.papers.draft("It is a dblp dump: co-authors are linked, and titles are the text.")


class _Reader:
    """Expat's handlers. Most of a dump is fields and records to skip, so they do little."""

    def __init__(self, origin: str, spec: DatasetSpec) -> None:
        self.papers = Papers(origin)
        self.venues = tuple(venue.strip("/ ") + "/" for venue in spec.venues)
        self.max_authors = spec.max_authors or limits.MAX_PEOPLE_PER_RECORD
        start, end = period(spec, YEARS)
        self.years = {y for y, t in enumerate(from_years(np.arange(10_000))) if start <= t < end}
        self.seen: Counter[str] = Counter()
        self.records = self.depth = 0
        self.key: str | None = None
        self.fields: dict[str, list[str]] = {}
        self.pieces: list[str] = []
        self.parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
        parser.UseForeignDTD(True)
        parser.ExternalEntityRefHandler = self.load_entities
        parser.EntityDeclHandler = self.refuse_entity
        parser.SkippedEntityHandler = self.refuse_entity
        parser.StartElementHandler, parser.EndElementHandler = self.open, self.close

    def error(self, cause: str) -> LinkcastError:
        return LinkcastError(f"{self.papers.origin}, line {self.parser.CurrentLineNumber}: {cause}")

    def common_venues(self, wanted: str) -> list[str]:
        """Those with the wanted name in them, or else the largest."""
        like = [venue for venue in self.seen if wanted.rpartition("/")[2].lower() in venue]
        return like[:20] or [venue for venue, _ in self.seen.most_common(50)]

    def load_entities(self, context: str | None, *_: Any) -> int:
        inner = self.parser.ExternalEntityParserCreate(context)
        inner.EntityDeclHandler = None
        return inner.Parse(_ENTITIES, True)

    def refuse_entity(self, name: str, *_: Any) -> None:
        raise self.error(f"the entity '{name}' is not allowed here: only dblp's own are read.")

    def open(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if self.depth == 3:
            if self.key is not None and tag in _FIELDS:
                self.parser.CharacterDataHandler = self.pieces.append
        elif self.depth == 2:
            self.records += 1
            key = attributes.get("key", "")
            if reason := self.reason_to_skip(tag, key, attributes.get("publtype", "")):
                self.papers.counts[reason] += 1
            else:
                self.key, self.fields = key, {name: [] for name in _FIELDS}
        elif self.depth == 1 and tag != "dblp":
            raise self.error(f"the document is <{tag}>, not <dblp>.")

    def reason_to_skip(self, tag: str, key: str, kind: str) -> str | None:
        if tag not in _PAPERS:
            return "home pages, proceedings and data sets skipped"
        if self.venues:
            self.seen["/".join(key.split("/", 2)[:2]) if key.count("/") > 1 else ""] += 1
            if not key.startswith(self.venues):
                return "papers of other venues skipped"
        if "withdrawn" in kind or "informal" in kind:
            return "informal and withdrawn papers skipped"
        return None

    def close(self, tag: str) -> None:
        self.depth -= 1
        if self.key is None:
            return
        if self.depth == 2 and tag in _FIELDS:
            self.parser.CharacterDataHandler = None
            self.fields[tag].append(" ".join("".join(self.pieces).split()))
            self.pieces.clear()
        elif self.depth == 1:
            self.finish(self.key)
            self.key = None

    def finish(self, key: str) -> None:
        authors = list(dict.fromkeys(filter(None, self.fields["author"])))
        year = "".join(self.fields["year"][:1])
        if not authors:
            reason = "papers without authors skipped"
        elif len(year) != 4 or not year.isdecimal():
            reason = "papers without a year skipped"
        elif int(year) not in self.years:
            reason = "papers outside start and end skipped"
        elif len(authors) > self.max_authors:
            reason = f"papers with more than {self.max_authors:,} authors skipped"
        else:
            self.papers.add(key, int(year), "".join(self.fields["title"][:1]), authors)
            return
        self.papers.counts[reason] += 1
