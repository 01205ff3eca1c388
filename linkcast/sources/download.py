"""Finding a dataset's files: on disk, in a mirror, in the shared cache, or at its publisher."""

import hashlib
import json
import os
import re
import sys
import time
import zipfile
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from filelock import FileLock

from linkcast.errors import LinkcastError
from linkcast.sources.spec import BUILT_IN, DatasetSpec
from linkcast.storage import atomic, cache_folder

RETRY_WAITS = (1.0, 4.0)
"""Seconds to wait before each further attempt."""
TIMEOUT = 30
_ABOUT_THE_PUBLISHER = (
    *("description", "url", "checksum", "links_checksum"),
    *("terms", "accept_terms", "licence", "citation"),
)


class _Failure(Exception):
    def __init__(self, cause: str, retry: bool) -> None:
        super().__init__(cause)
        self.retry = retry


def locate(spec: DatasetSpec) -> dict[str, Path]:
    """Every local file that the dataset reads, by role. What is not local yet is downloaded."""
    given = {"nodes": spec.nodes, "negatives": spec.negatives}
    if spec.employees not in ("mailboxes", "all"):
        given["employees"] = spec.employees
    files = {role: _local(role, name, spec) for role, name in given.items() if name}
    if spec.format in BUILT_IN:
        return files
    url = spec.url or (spec.source if spec.source and _is_url(spec.source) else None)
    if url:
        return {"source": _fetch(url, spec.checksum, spec)} | files
    if spec.source:
        files = {"source": _local("source", spec.source, spec)} | files
        if spec.checksum and (problem := _problem(files["source"], spec.checksum)):
            raise LinkcastError(f"Cannot use {spec.source}: {problem}.")
    return files


def _is_url(name: str) -> bool:
    return name.startswith(("http://", "https://"))


def _local(role: str, name: str, spec: DatasetSpec) -> Path:
    if _is_url(name):
        return _fetch(name, None, spec)
    path = Path(name).expanduser()
    if not path.exists():
        looked = "" if path.is_absolute() else f" in {Path.cwd()}"
        raise LinkcastError(f"There is no file {name}{looked} (given as `{role}`).")
    if not path.is_file() and not path.is_dir():
        raise LinkcastError(f"{name} is a pipe or device. Save the data to a file first.")
    return path


def _fetch(url: str, checksum: str | None, spec: DatasetSpec) -> Path:
    if spec.terms and not spec.accept_terms:
        raise LinkcastError(
            f"{spec.source} may be used only on its publisher's terms: {spec.terms}\n"
            "If you accept them, add `accept_terms: true` to its entry in params.yaml."
        )
    name = Path(unquote(urlsplit(url).path)).name.strip(".") or "download"
    mirror, urls = os.environ.get("LINKCAST_MIRROR", ""), [url]
    if _is_url(mirror):
        urls.insert(0, f"{mirror.rstrip('/')}/{quote(name)}")
    elif mirror and (copy := Path(mirror.removeprefix("file://")).expanduser() / name).is_file():
        if problem := _problem(copy, checksum):
            raise LinkcastError(
                f"{copy}, in LINKCAST_MIRROR, is not the file at {url}: {problem}. If it is a "
                f"subset or another release, give it as the source: "
                f"{_entry(str(copy), spec)}."
            )
        return copy

    folder = cache_folder("downloads") / hashlib.sha256(url.encode()).hexdigest()[:16]
    folder.mkdir(exist_ok=True)
    target, receipt = folder / name, folder / f"{name}.checksum"
    failures = [f"{name} is not in LINKCAST_MIRROR ({mirror})."] if mirror and len(urls) < 2 else []
    with FileLock(folder / f"{name}.lock"):
        recorded = receipt.read_text(errors="replace") if receipt.is_file() else ""
        expected = checksum or (recorded if recorded.startswith("sha256:") else None)
        if expected and target.is_file() and not _problem(target, expected):
            return target
        for candidate in urls:
            try:
                _download(candidate, target, checksum)
            except _Failure as failure:
                failures.append(f"Could not download {candidate}: {failure}.")
            else:
                receipt.write_text(checksum or f"sha256:{_digest(target, 'sha256')}")
                return target
    raise LinkcastError(
        "\n".join(failures) + f"\nTo supply it by hand, download {url} in a browser, save it as "
        f"{name} in a folder, and set LINKCAST_MIRROR to that folder. Or give any copy as the "
        f"source: {_entry(f'/path/to/{name}', spec)}."
    )


def _entry(path: str, spec: DatasetSpec) -> str:
    """A line for params.yaml that reads `path` as `spec` would read the publisher's file."""
    given = spec.model_dump(mode="json", exclude_defaults=True, exclude=set(_ABOUT_THE_PUBLISHER))
    pairs = (f"{key}: {json.dumps(value)}" for key, value in (given | {"source": path}).items())
    return "{" + ", ".join(pairs) + "}"


def _download(url: str, target: Path, checksum: str | None) -> None:
    for wait in (*RETRY_WAITS, None):
        try:
            with atomic(target) as draft:
                _request(url, draft)
                if problem := _problem(draft, checksum):
                    raise _Failure(problem, retry=not _is_web_page(draft))
            return
        except _Failure as failure:
            if wait is None or not failure.retry:
                raise
            time.sleep(wait)


def _request(url: str, draft: Path) -> None:
    import pooch
    import requests

    download = pooch.HTTPDownloader(
        progressbar=sys.stderr.isatty(),
        chunk_size=2**18,
        timeout=TIMEOUT,
        headers={"User-Agent": "linkcast", "Accept-Encoding": "identity"},
    )
    print(f"Downloading {url}", file=sys.stderr)
    try:
        download(url, str(draft), None)
    except requests.HTTPError as error:
        assert error.response is not None
        status, reason = error.response.status_code, error.response.reason
        refusal = ", so it may refuse scripts" if status in (401, 403) else ""
        retry = status >= 500 or status in (408, 429)
        raise _Failure(f"the server answered {status} {reason}{refusal}", retry) from None
    except requests.exceptions.ChunkedEncodingError:
        raise _Failure("the file was cut off", retry=True) from None
    except requests.exceptions.SSLError as error:
        raise _Failure(f"the secure connection failed ({error})", retry=False) from None
    except (requests.ConnectionError, requests.Timeout):
        raise _Failure("the host cannot be reached or stopped answering", retry=True) from None
    except OSError as error:  # a full disk, or any other error of requests
        raise _Failure(str(error), retry=False) from None


def _problem(path: Path, checksum: str | None) -> str | None:
    """Why `path` is not the wanted file, if it is not."""
    if path.is_dir():
        return "it is a folder"
    if not path.stat().st_size:
        return "the file is empty"
    if _is_web_page(path):
        return "it is a web page, not the data"
    if checksum:
        algorithm, _, wanted = checksum.partition(":")
        if (found := _digest(path, algorithm)) != wanted.lower():
            return f"its {algorithm} checksum is {found}, not {wanted}: it is cut off or differs"
    elif path.suffix == ".zip" and not zipfile.is_zipfile(path):
        return "the zip file is cut off"
    return None


def _is_web_page(path: Path) -> bool:
    with path.open("rb") as stream:
        start = stream.read(1024)
    return bool(re.match(rb"(?is)(\xef\xbb\xbf)?\s*(<.*)?<(!doctype html|html|head|body)\b", start))


def _digest(path: Path, algorithm: str) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, algorithm).hexdigest()
