"""Papers as a co-authorship graph: a link for each pair of a paper's authors."""

from array import array
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from linkcast.errors import LinkcastError
from linkcast.sources import limits
from linkcast.sources.clock import YEARS, from_years
from linkcast.sources.draft import Documents, Draft, ranks

_BATCH = 50_000


class Papers:
    """Collects papers in flat arrays, a few dozen bytes beyond the title for each."""

    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.counts: Counter[str] = Counter()
        self._people: dict[str, int] = {}
        self._authors, self._sizes, self._years = array("i"), array("i"), array("i")
        self._pending: list[tuple[str, str]] = []
        self._keys: list[pa.Array] = []
        self._titles: list[pa.Array] = []
        self._links = 0

    def add(self, key: str, year: int, title: str, authors: Iterable[str]) -> None:
        people = self._people
        codes = {people.setdefault(name, len(people)) for name in authors}
        self._links += len(codes) * (len(codes) - 1) // 2
        if self._links > limits.MAX_LINKS:
            raise LinkcastError(
                f"{self.origin} gives more than {limits.MAX_LINKS:,} links. Keep fewer with "
                "`venues`, `start`, `end` or `max_authors`."
            )
        self._authors.extend(codes)
        self._sizes.append(len(codes))
        self._years.append(year)
        self._pending.append((key, title))
        if len(self._pending) == _BATCH:
            self._flush()

    def _flush(self) -> None:
        self._keys.append(pa.array([key for key, _ in self._pending], pa.large_string()))
        self._titles.append(pa.array([title for _, title in self._pending], pa.large_string()))
        self._pending.clear()

    def draft(self, note: str) -> Draft:
        """Hand over all that was added. Call it once."""
        self._flush()
        authors, sizes = np.asarray(self._authors), np.asarray(self._sizes)
        time, starts = from_years(np.asarray(self._years)), sizes.cumsum() - sizes
        source, target, document = (np.empty(self._links, np.int32) for _ in range(3))
        filled = 0
        for size in np.unique(sizes):
            papers = np.flatnonzero(sizes == size)
            teams = authors[starts[papers, None] + np.arange(size)]
            first, second = np.triu_indices(size, 1)
            place = slice(filled, filled := filled + len(papers) * len(first))
            source[place], target[place] = teams[:, first].ravel(), teams[:, second].ravel()
            document[place] = np.repeat(papers, len(first))
        mentions = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes), authors
        owner, titles = ranks(pa.chunked_array(self._keys)), pa.concat_arrays(self._titles)
        ids = pa.array(list(self._people), pa.large_string())
        for held in (self._keys, self._titles, self._people):
            held.clear()
        pa.default_memory_pool().release_unused()

        def texts(rows: np.ndarray) -> pa.Array:
            return titles if len(rows) == len(titles) else titles.take(rows)

        return Draft(
            self.origin,
            ids=ids,
            side=np.zeros(len(ids), np.int8),
            source=source,
            target=target,
            time=time[document],
            document=document,
            clock=YEARS,
            documents=Documents(time, owner, texts, mentions),
            counts={**self.counts, "papers kept": len(sizes)},
            notes=(note,),
        )
