"""One raw message of the Enron corpus: who wrote to whom, when, and in their own words what."""

import quopri
import re
from dataclasses import dataclass
from email.parser import HeaderParser
from email.utils import parsedate_to_datetime

from linkcast.sources.clock import from_datetime

_ADDRESS = re.compile(r"(?<![\w.'&+-])[\w.'&+-]++@[\w.-]*\w")
_LAST_HEADER = re.compile(r"^X-FileName:.*\n", re.MULTILINE)
_HEADER_NAMES = "Message-ID|Date|From|To|Subject|Cc|Bcc|Mime-Version|Content-[\\w-]+|X-[\\w-]+"
_BROKEN_FOLD = re.compile(rf"\n(?!(?:{_HEADER_NAMES}):)", re.IGNORECASE)
_QUOTED = re.compile(
    r"""^[ \t>]*+(?:
        -{3,}+[ ]*(?:Original[ ]Message|Forwarded[ ]by|Inline[ ]attachment)
      | From:.*\n\s*+(?:Sent|To|Date):
      | On[ ].{5,120}[ ]wrote:
      # Lotus Notes: a name, on this line or the one above, then a time stamp, then To.
      | (?:\S.{0,80}\n[ \t]*+|.{0,160}[ \t])?\d\d?/\d\d?/\d{2,4},?[ ]\d\d?:\d\d
        .{0,20}?\s*+(?:(?:Please[ ]respond|Sent[ ]by).*\s*+)?To:
    )""",
    re.MULTILINE | re.VERBOSE,
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ufffd]")
MAX_TEXT = 20_000
"""Characters kept of a body: several times what a language model reads."""


@dataclass(frozen=True)
class Message:
    """`time` is None if the date cannot be read. `body` is raw: `own_words` cleans it."""

    sender: str
    recipients: tuple[str, ...]
    time: int | None
    subject: str
    body: str
    quoted_printable: bool

    def own_words(self) -> str:
        """The body without the earlier mail that it quotes, as one line."""
        body = self.body[: 2 * MAX_TEXT]
        if self.quoted_printable:
            body = quopri.decodestring(body.encode("latin-1")).decode("latin-1")
        quote = _QUOTED.search(body)
        return _one_line(body[: quote.start() if quote else None])[:MAX_TEXT]


def parse_message(raw: bytes) -> Message:
    # The corpus declares ASCII and holds stray high bytes, each of which Latin-1 can show.
    text = raw.decode("latin-1").replace("\r\n", "\n")
    # Some subjects hold raw line breaks, even blank lines, so a blank line does not end the
    # headers. The corpus's own last header does.
    last = _LAST_HEADER.search(text)
    head, body = (text[: last.end()], text[last.end() :]) if last else text.partition("\n\n")[::2]
    headers = HeaderParser().parsestr(_BROKEN_FOLD.sub(" ", head.replace("\r", " ")))
    # Bcc is left out: in this corpus it only repeats Cc.
    recipients = _addresses(f"{headers.get('To', '')}, {headers.get('Cc', '')}")
    return Message(
        sender=(_addresses(headers.get("From", "")) or [""])[0],
        recipients=tuple(sorted(set(recipients))),
        time=_time(headers.get("Date", "")),
        subject=_one_line(headers.get("Subject", "")),
        body=body,
        quoted_printable="quoted" in headers.get("Content-Transfer-Encoding", "").lower(),
    )


def _addresses(field: str) -> list[str]:
    """`email.utils.getaddresses` gives up on a whole list for one address like `a <.b@c>`."""
    return [address.strip("'") for address in _ADDRESS.findall(field.lower())]


def _time(date: str) -> int | None:
    if not re.search(r" [12]\d{3} ", date):  # the library would take the year 0001 for 2001
        return None
    try:
        return from_datetime(parsedate_to_datetime(date))
    except (ValueError, OverflowError):
        return None


def _one_line(text: str) -> str:
    return " ".join(_CONTROL.sub(" ", text).split())
