"""The Enron maildir, streamed: a link from the sender to each recipient among the employees."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pyarrow as pa

from linkcast.errors import LinkcastError
from linkcast.sources import limits
from linkcast.sources.clock import SECOND, SECONDS, from_datetime, period
from linkcast.sources.draft import Documents, Draft, number_nodes, ranks
from linkcast.sources.mail import parse_message
from linkcast.sources.spec import DatasetSpec
from linkcast.sources.streams import members
from linkcast.sources.tables import read_rows

HOUR = 3600 * SECOND
MAX_SHIFT = 12 * HOUR
"""Copies of one message differ in Date by whole hours, as their mailboxes' time zones do."""
CORPUS_SPAN = (from_datetime(datetime(1998, 1, 1)), from_datetime(datetime(2003, 1, 1)))
"""Dates outside it come from wrong clocks."""

_SENT_FOLDER = re.compile(
    r"(?:.*maildir/|\./)?([^/]+)/(?:.*/)?(?:_?sent|_?sent_mail|sent_items)/", re.IGNORECASE
)


def read_enron(files: dict[str, Path], spec: DatasetSpec) -> Draft:
    path = files["source"]
    person_of, note = _employees(files, spec)
    start, end = period(spec, SECONDS)
    counts: Counter[str] = Counter()
    # The times of a message's copies, by its sender, recipients and a digest of its content.
    copies: dict[tuple[str, tuple[str, ...], bytes], list[int]] = defaultdict(list)
    texts: dict[bytes, str] = {}
    for _, stream in members(path):
        counts["messages read"] += 1
        message = parse_message(stream.read(limits.MAX_RECORD_BYTES))
        sender = person_of(message.sender)
        people = {person_of(address) for address in message.recipients} - {sender}
        recipients = tuple(sorted(filter(None, people)))
        if message.time is None or not CORPUS_SPAN[0] <= message.time < CORPUS_SPAN[1]:
            counts["messages with an impossible date dropped"] += 1
        elif not start - MAX_SHIFT <= message.time < end + MAX_SHIFT:  # copies may straddle them
            counts["messages outside start and end dropped"] += 1
        elif not message.recipients:
            counts["messages without a recipient dropped"] += 1
        elif not sender or not recipients:
            counts["messages not between two employees dropped"] += 1
        else:
            words = message.own_words()
            # Mailboxes wrap the same body differently.
            digest = hashlib.sha1(f"{message.subject}\n{words}".replace(" ", "").encode()).digest()
            text = message.subject if spec.text == "subject" else f"{message.subject}\n{words}"
            texts[digest] = min(texts.get(digest, text.strip()), text.strip())
            copies[sender, recipients, digest].append(message.time)

    rows: list[tuple[str, str, int]] = []
    kept: list[tuple[int, str, str]] = []
    for (sender, recipients, digest), times in copies.items():
        originals = _originals(times)
        counts["copies of a message dropped"] += len(times) - len(originals)
        for time in originals:
            rows += [(sender, recipient, len(kept)) for recipient in recipients]
            kept.append((time, sender, texts[digest]))
    counts["messages kept"] = len(kept)

    def strings(values: list[str]) -> pa.ChunkedArray:
        return pa.chunked_array([values], pa.large_string())

    when = np.array([time for time, _, _ in kept], np.int64)
    document = np.array([row[2] for row in rows], np.int32)
    owner = ranks(strings([sender for _, sender, _ in kept]))
    return Draft(
        str(path),
        *number_nodes(strings([r[0] for r in rows]), strings([r[1] for r in rows]), False),
        time=when[document],
        document=document,
        clock=SECONDS,
        documents=Documents(when, owner, strings([text for _, _, text in kept]).take),
        counts=dict(counts),
        notes=("It is a maildir: senders are linked to the people in To and Cc.", note),
    )


def _originals(times: list[int]) -> list[int]:
    """The times of one text's distinct sendings: of each set of copies, the earliest."""
    originals: list[int] = []
    latest: dict[int, int] = {}
    for time in sorted(times):
        if time % HOUR not in latest or time - latest[time % HOUR] > MAX_SHIFT:
            latest[time % HOUR] = time
            originals.append(time)
    return originals


def _employees(
    files: dict[str, Path], spec: DatasetSpec
) -> tuple[Callable[[str], str | None], str]:
    """Who an address belongs to, if to an employee, and a note on how that was decided."""
    if "employees" in files:
        rows = read_rows(files["employees"], given=("address", "person"))
        columns = ("address", "person") if rows.named else (1, 2)
        addresses, people = (rows.ids(rows.find(c, "employees")).to_pylist() for c in columns)
        listed = dict(zip(map(str.lower, addresses), people, strict=True))
        return listed.get, f"The employees are the {len(set(people)):,} people in `employees`."
    owners = mailbox_owners(files["source"])
    if spec.employees == "all":
        note = "Every address at enron.com is an employee; a mailbox owner's addresses are merged."
        return lambda a: owners.get(a, a if a.endswith("@enron.com") else None), note
    if not owners:
        raise LinkcastError(
            f"{files['source']} has no <mailbox>/sent folders to tell the employees by. Set "
            "`employees` to all, or to a table with the columns address and person."
        )
    return owners.get, (
        f"The employees are the {len(set(owners.values())):,} mailbox owners, with "
        f"{len(owners):,} addresses found in their sent folders."
    )


def mailbox_owners(path: Path) -> dict[str, str]:
    """Address -> mailbox, for the senders in its sent folders who have its owner's surname.

    The surname leaves out assistants. An address that fits several mailboxes goes to the one
    whose initial it has, then to the one that it sent the most from.
    """
    sent: Counter[tuple[str, str]] = Counter()
    for name, stream in members(path):
        if folder := _SENT_FOLDER.match(name):
            sent[parse_message(stream.read(limits.MAX_RECORD_BYTES)).sender, folder[1]] += 1
    claims = []
    for (address, mailbox), count in sent.items():
        surname, _, initial = mailbox.lower().rpartition("-")
        local, _, domain = address.partition("@")
        if domain == "enron.com" and _has_surname(local, surname or initial):
            claims.append((local[:1] == initial[:1], count, mailbox, address))
    return {address: mailbox for _, _, mailbox, address in sorted(claims)}


def _has_surname(local: str, surname: str) -> bool:
    """Allows for double names, and for the mailboxes whose name has a letter wrong."""
    words = re.findall("[a-z]+", local)
    return any(
        name in "".join(words) or get_close_matches(name, words, cutoff=0.82)
        for name in surname.split("-")
        if name
    )
