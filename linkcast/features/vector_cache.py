"""Text vectors by content, in one SQLite file per encoder that several runs can share."""

import hashlib
import sqlite3
import zlib
from collections.abc import Sequence
from typing import Self

import numpy as np

from linkcast.storage import cache_folder

DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
KEYS_AT_ONCE = 900
"""Within the number of arguments that any SQLite takes."""


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]


class VectorCache:
    """A damaged entry reads as missing, and a damaged file is started again."""

    def __init__(self, encoder: str) -> None:
        self.path = cache_folder("text") / f"{_digest(encoder).hex()}.sqlite"

    def __enter__(self) -> Self:
        self.database = sqlite3.connect(self.path, timeout=600)
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def get(self, texts: Sequence[str]) -> list[np.ndarray | None]:
        try:
            self.database.execute(
                "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, crc INT)"
            )
            return self._find([_digest(text) for text in texts])
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in DAMAGED:
                raise OSError(f"{error}: {self.path}") from error
        self.database.close()
        self.path.unlink()
        return self.__enter__().get(texts)

    def _find(self, keys: list[bytes]) -> list[np.ndarray | None]:
        found = {}
        for start in range(0, len(keys), KEYS_AT_ONCE):
            some = keys[start : start + KEYS_AT_ONCE]
            query = f"SELECT * FROM vectors WHERE key IN ({','.join('?' * len(some))})"
            for key, vector, crc in self.database.execute(query, some):
                if isinstance(vector, bytes) and zlib.crc32(vector) == crc:
                    found[key] = np.frombuffer(vector, dtype=np.float16)
        return [found.get(key) for key in keys]

    def put(self, texts: Sequence[str], vectors: np.ndarray) -> None:
        rows = (
            (_digest(text), vector.tobytes(), zlib.crc32(vector.tobytes()))
            for text, vector in zip(texts, vectors, strict=True)
        )
        try:
            with self.database:
                self.database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        except sqlite3.DatabaseError as error:
            raise OSError(f"{error}: {self.path}") from error
