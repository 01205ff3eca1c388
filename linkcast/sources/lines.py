"""A stream of bytes as numbered lines of text."""

import codecs
from collections.abc import Iterator
from typing import IO

from linkcast.errors import LinkcastError
from linkcast.sources import limits

BLOCK_BYTES = 2**22


def line_blocks(stream: IO[bytes], origin: str) -> Iterator[tuple[int, str]]:
    """UTF-8 text in blocks of whole lines, each with the number of its first line.

    Lines are separated by "\\n", whatever the file uses, and a block does not end in one.
    """
    number = 1

    def error(position: int, cause: str) -> LinkcastError:
        line = number + block.count(b"\n", 0, position)
        return LinkcastError(f"{origin}, line {line}: {cause}")

    advice = "Save the file as UTF-8 text (in Excel: CSV UTF-8)."
    while block := stream.read(BLOCK_BYTES):
        rest = stream.readline(limits.MAX_RECORD_BYTES)
        block = (block + rest).removeprefix(codecs.BOM_UTF8)
        if b"\r" in block:
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if len(rest) == limits.MAX_RECORD_BYTES:
            raise error(-1, f"it is longer than the limit of {len(rest) // 2**20} MB.")
        if b"\0" in block:
            raise error(block.index(b"\0"), f"it holds a zero byte, as UTF-16 does. {advice}")
        try:
            text = block.decode()
        except UnicodeDecodeError as bad:
            raise error(
                bad.start, f"byte 0x{block[bad.start]:02x} is not UTF-8. {advice}"
            ) from None
        yield number, text.removesuffix("\n")
        number += block.count(b"\n")
