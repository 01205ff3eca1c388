"""Text vectors by content, in one SQLite file per encoder that several runs can share."""

import hashlib
import sqlite3
import zlib
from collections.abc import Sequence
from typing import Self

import numpy as np

from linkcast.storage import cache_folder

DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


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
            return [self._one(text) for text in texts]
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in DAMAGED:
                raise OSError(f"{error}: {self.path}") from error
        self.database.close()
        self.path.unlink()
        return self.__enter__().get(texts)

    def _one(self, text: str) -> np.ndarray | None:
        query = "SELECT vector, crc FROM vectors WHERE key = ?"
        found = self.database.execute(query, (_digest(text),)).fetchone()
        if found and isinstance(found[0], bytes) and zlib.crc32(found[0]) == found[1]:
            return np.frombuffer(found[0], dtype=np.float16)
        return None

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
