"""The bytes inside a file, whatever it is packed in. Nothing is unpacked to disk."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from linkcast.errors import LinkcastError
from linkcast.sources import limits

_HEAD_BYTES = 4096
_MAX_NESTING = 4
_PACKED = (".tar", ".tgz", ".gz", ".bz2", ".xz")
_CODECS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY|\x17rE)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_NOT_DATA = re.compile(
    r"__MACOSX/|(^|/)(\.[^/]*|(readme|licen[cs]e)[^/]*|(meta|ent|rel)\.[^/]*|_SUCCESS)$"
    r"|\.(html?|pdf|md|dtd)$",
    re.IGNORECASE,
)
_DAMAGE = (
    *(OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
    *(pa.ArrowInvalid, NotImplementedError, UnicodeError),
)

Member = tuple[str, IO[bytes]]


@contextmanager
def opening(path: Path) -> Iterator[None]:
    """Turn the errors of a missing, cut-off or damaged file into one message."""
    try:
        yield
    except (FileNotFoundError, PermissionError) as error:
        raise LinkcastError(f"Cannot open {path}: {error.strerror or error}.") from None
    except _DAMAGE as error:
        raise LinkcastError(f"{path} is cut off or damaged: {error}") from None


@dataclass(frozen=True)
class _Source:
    """An open file, which is what bounds the size of its contents."""

    path: Path
    file: IO[bytes]
    size: int

    def check(self, unpacked: int, packed: int) -> None:
        if unpacked > limits.MAX_BYTES:
            raise LinkcastError(
                f"{self.path} holds more than the limit of {limits.MAX_BYTES // 2**30} GB."
            )
        if unpacked > max(limits.FREE_EXPANSION_BYTES, limits.MAX_EXPANSION * packed):
            raise LinkcastError(
                f"{self.path} unpacks to more than {limits.MAX_EXPANSION} times its size, which "
                "is the limit. If it really is that repetitive, unpack it first."
            )


class _Metered(io.RawIOBase):
    """A stream that stops as soon as it has given too much for the part of the file read."""

    def __init__(self, stream: IO[bytes], source: _Source) -> None:
        self.stream, self.source, self.given = stream, source, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.stream.read(len(buffer))
        self.given += len(data)
        self.source.check(self.given, self.source.file.tell())
        buffer[: len(data)] = data
        return len(data)


def members(path: Path) -> Generator[Member, None, None]:
    """The name and content of each data file in a file, archive or folder, one at a time."""
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        name = file.name if file == path else file.relative_to(path).as_posix()
        if file != path and (not file.is_file() or _NOT_DATA.search(name)):
            continue
        with file.open("rb") as stream:
            source = _Source(file, stream, file.stat().st_size)
            source.check(source.size, source.size)
            if stream.peek(4).startswith((b"PK\x03\x04", b"PK\x05\x06")):
                yield from _unzip(source)
            else:
                yield from _unpack(name, stream, source, 0)


def _unzip(source: _Source) -> Iterator[Member]:
    path = source.path
    with zipfile.ZipFile(source.file) as archive:
        if "[Content_Types].xml" in archive.namelist():
            raise LinkcastError(f"{path} is an Excel or Office file. Save it as CSV UTF-8.")
        source.check(sum(entry.file_size for entry in archive.infolist()), source.size)
        for entry in archive.infolist():
            if entry.filename.endswith("/") or _NOT_DATA.search(entry.filename):
                continue
            if entry.flag_bits & 1:
                raise LinkcastError(f"{path} has a password. Unpack it first.")
            with archive.open(entry) as inner:
                yield from _unpack(entry.filename, inner, source, 1)


def _unpack(name: str, raw: IO[bytes], source: _Source, depth: int) -> Iterator[Member]:
    if depth > _MAX_NESTING:
        raise LinkcastError(
            f"{source.path} is packed more than {_MAX_NESTING} times. Unpack it first."
        )
    stream = io.BufferedReader(_Metered(raw, source), 2**16)
    start = head(stream)
    codec = next((opener for magic, opener in _CODECS.items() if re.match(magic, start)), None)
    if codec:
        with codec(stream) as inner:
            yield from _unpack(name, inner, source, depth + 1)
    elif start[257:263] in (b"ustar\0", b"ustar "):
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            while entry := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # or it grows with the file
                if not entry.isfile() or _NOT_DATA.search(entry.name):
                    continue
                source.check(entry.size, source.size)
                content = archive.extractfile(entry)
                assert content is not None
                if entry.name.endswith(_PACKED):
                    yield from _unpack(entry.name, content, source, depth + 1)
                else:
                    yield entry.name, content
        while stream.read(2**20):  # the compressor's checksum comes after the tar's end
            pass
    else:
        yield name, stream


def head(stream: Any) -> bytes:
    """The first bytes of a member, which stay to be read."""
    return stream.peek(_HEAD_BYTES)[:_HEAD_BYTES]


@contextmanager
def only_member(path: Path) -> Iterator[IO[bytes]]:
    """The content of a file, or of the one data file in an archive."""
    with opening(path), closing(members(path)) as found:
        first = next(found, None)
        if first is None:
            raise LinkcastError(f"{path} holds no data file.")
        yield first[1]
        if second := next(found, None):
            raise LinkcastError(
                f"{path} holds several files ({first[0]}, {second[0]}). Give the one with the "
                "links by itself."
            )
