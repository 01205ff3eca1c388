"""Files that appear whole or not at all, and the cache that checkouts share."""

import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from linkcast.errors import LinkcastError


def cache_folder(kind: str) -> Path:
    """The content-keyed cache for `kind` of thing, under LINKCAST_CACHE if that is set."""
    folder = Path(os.environ.get("LINKCAST_CACHE") or user_cache_path("linkcast")) / kind
    folder.mkdir(parents=True, exist_ok=True)
    return folder.resolve()


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at. It replaces `target` if the block succeeds.

    A target has one writer at a time, so any other draft of it was left by one that was killed.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".partial-{zlib.crc32(os.fsencode(target.name)):08x}-"
    for left in target.parent.glob(f"{prefix}*"):
        shutil.rmtree(left, ignore_errors=True)
    scratch = Path(tempfile.mkdtemp(prefix=prefix, dir=target.parent))
    try:
        draft = scratch / target.name
        yield draft
        if draft.is_dir() and target.is_dir():
            target.replace(scratch / f"{target.name}.old")
        draft.replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read something that linkcast stored at `path` into one clear message."""
    try:
        yield
    except (LinkcastError, MemoryError):
        raise
    except Exception as error:  # Parquet, safetensors and JSON share no error class
        raise LinkcastError(
            f"{path} is missing or damaged ({error}). Make it again: for a pipeline output, "
            "delete it and run `dvc repro`."
        ) from error


def write_json(path: Path, value: Any) -> None:
    with atomic(path) as draft:
        draft.write_text(json.dumps(value, indent=1) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    with reading(path):
        return json.loads(path.read_text(encoding="utf-8"))
