"""Which of the project's files a module runs, so that a stage reruns when just those change."""

import ast
import hashlib
import inspect
from collections.abc import Iterable
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent


def _file(path: Path) -> list[Path]:
    return [file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()]


@cache
def direct_imports(file: Path) -> frozenset[Path]:
    """The linkcast files, and those imported by relative name, that `file` imports anywhere."""
    found = []
    if file == PACKAGE / "__init__.py":  # it imports the API only when that is asked for
        return frozenset()
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            root = file.parents[node.level - 1] if node.level else PACKAGE.parent
            names = [f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names]
        elif isinstance(node, ast.Import):
            root, names = PACKAGE.parent, [alias.name for alias in node.names]
        else:
            continue
        for parts in (name.split(".") for name in names):
            if getattr(node, "level", 0) or parts[0] == "linkcast":
                for depth in range(len(parts)):
                    found += _file(root.joinpath(*parts[: depth + 1]))
    return frozenset(found)


def closure(*files: Path) -> set[Path]:
    """`files` and all that they import, directly or not."""
    found, waiting = set(files), list(files)
    while waiting:
        fresh = direct_imports(waiting.pop()) - found
        found |= fresh
        waiting += fresh
    return found


def source_of(cls: type) -> Path:
    return Path(inspect.getfile(cls)).resolve()


def uses_gpu(model: type) -> bool:
    """Whether the model's code chooses a device. Asking torch would mean importing it."""
    return PACKAGE / "nn" / "device.py" in closure(source_of(model))


def digest(paths: Iterable[Path]) -> str:
    """A hash of the names and bytes of these files, and of the files in these folders."""
    lines = []
    for path in paths:
        for file in filter(Path.is_file, path.rglob("*")) if path.is_dir() else [path]:
            with file.open("rb") as stream:
                content = hashlib.file_digest(stream, "sha256").hexdigest()
            lines.append(f"{file.relative_to(path.parent).as_posix()} {content}")
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()
