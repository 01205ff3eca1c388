"""Recognising a file's format by its content."""

import re
from contextlib import closing
from pathlib import Path

from linkcast.errors import LinkcastError
from linkcast.sources.streams import head, members, opening

_BY_NAME = {
    r"yelp_academic_dataset_\w+\.json$": "yelp",
    r"(^|/)(epinions\.json$|epinions_data/)": "epinions-reviews",
}
_BY_CONTENT = {
    rb"PAR1[\x00-\x1f]": "parquet",
    rb"MATLAB \d": "epinions-trust",
    rb"Message-ID: ": "enron",
    rb"<.*?\b(?<=<)dblp\b|<\?xml.*<!DOCTYPE dblp": "dblp",
    rb"<.*?\b(?<=<)graphml\b": "graphml",
    rb"<.*?\b(?<=<)gexf\b": "gexf",
    rb"((Creator|Version|#)[^\n]*\n\s*)*graph\s*\[": "gml",
    rb'\{(?=[^\n]*"review_id")(?=[^\n]*"business_id")': "yelp",
    rb"\{u?'": "epinions-reviews",
    rb'((#|//)[^\n]*\n\s*)*\{\s*"': "jsonl",
}
_REFUSED = {
    rb"(?i)<!doctype html|<html": "a web page, not data. Download the file itself",
    rb"<\?xml": "XML, but not GraphML, GEXF or a dblp dump. If it is one, give `format`",
    rb"\[\s*[\[{]|\{\s*\n": "one JSON document. Save it as JSON Lines, with an object a line",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the data with `git lfs pull`",
    rb"\xd0\xcf\x11\xe0": "an Excel or Office file. Save it as CSV UTF-8",
}


def recognise(path: Path) -> str | None:
    """The format of `path`, or None for delimited text, whose reader works out the rest."""
    with opening(path), closing(members(path)) as found:
        name, stream = next(found, ("", None))
        start = head(stream).removeprefix(b"\xef\xbb\xbf").lstrip() if stream else b""
    for pattern, kind in _BY_NAME.items():
        if re.search(pattern, name):
            return kind
    for magic, problem in _REFUSED.items():
        if re.match(magic, start) and not re.search(rb"<(dblp|graphml|gexf)\b", start):
            raise LinkcastError(f"{path} is {problem}.")
    return next((kind for m, kind in _BY_CONTENT.items() if re.match(m, start, re.DOTALL)), None)
