"""Reading Events back as plain Python values, and writing files in the publishers' layouts."""

import io
import json
import tarfile
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from linkcast.sources.events import TABLES, Events
from linkcast.sources.read import read_events
from linkcast.sources.spec import resolve_spec


def read(source: Path | str, **options: Any) -> Events:
    return read_events(resolve_spec({"source": source, **options}, "datasets.test"))


def ids(events: Events) -> list[str]:
    return events.nodes["id"].to_pylist()


def pairs(events: Events) -> list[tuple[str, str]]:
    names = ids(events)
    return [(names[link["source"]], names[link["target"]]) for link in events.links.to_pylist()]


def dates(events: Events, unit: str = "s") -> list[str]:
    times = events.links["time"].to_numpy().astype("M8[us]")
    return np.datetime_as_string(times.astype(f"M8[{unit}]")).tolist()


def described(events: Events) -> list[tuple[str, list[str]]]:
    """Each document's text, and the nodes that it describes."""
    names, mentions = ids(events), events.mentions.to_pylist()
    return [
        (text, [names[m["node"]] for m in mentions if m["document"] == row])
        for row, text in enumerate(events.documents["text"].to_pylist())
    ]


def content(events: Events) -> dict[str, Any]:
    """All but the account of how the file was read."""
    tables = {name: getattr(events, name).to_pydict() for name in TABLES}
    return tables | {"kind": (events.directed, events.bipartite, events.clock)}


def tar_bytes(files: dict[str, str | bytes], mode: Any = "w:gz") -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, text in files.items():
            data = text.encode() if isinstance(text, str) else text
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def zip_bytes(files: dict[str, str | bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def json_lines(objects: list[dict[str, Any]]) -> str:
    return "".join(json.dumps(value) + "\n" for value in objects)


def yelp_zip(reviews: list[dict[str, Any]], businesses: list[dict[str, Any]]) -> bytes:
    inner = {
        "Dataset_User_Agreement.pdf": "%PDF",
        "yelp_academic_dataset_checkin.json": "{}\n",
        "yelp_academic_dataset_review.json": json_lines(reviews),
        "yelp_academic_dataset_business.json": json_lines(businesses),
    }
    return zip_bytes(
        {
            "__MACOSX/Yelp JSON/._yelp_dataset.tar": b"\0\5\26\7",
            "Yelp JSON/yelp_dataset.tar": tar_bytes(inner),
        }
    )


def epinions_tar(reviews: list[dict[str, Any]]) -> bytes:
    lines = "".join(f"{review!r}\n" for review in reviews)
    return tar_bytes(
        {"epinions_data/network_trust.txt": "a trust b\n", "epinions_data/epinions.json": lines}
    )


def mail(
    sender: str = "ann.lee@enron.com",
    to: str | None = "bob.ray@enron.com",
    date: str = "Mon, 14 May 2001 09:30:00 -0700 (PDT)",
    subject: str = "Plans",
    body: str = "See you at ten.",
    extra: str = "",
) -> bytes:
    head = f"Message-ID: <1.JavaMail@host>\nDate: {date}\nFrom: {sender}\n"
    head += f"To: {to}\n" if to else ""
    head += f"Subject: {subject}\n{extra}Mime-Version: 1.0\nX-From: Someone\nX-FileName: a.nsf\n"
    return (head.replace("\n", "\r\n") + f"\r\n{body}\n").encode("latin-1")
