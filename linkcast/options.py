"""The data options, which every command that reads EDGES takes."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer


def option(text: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, show_default=False)


DATA_OPTIONS = {
    "format": (str, option("The file's format, if its name does not tell.", "F")),
    "source_column": (str, option("The source column: a name, or a position from 1.", "C")),
    "target_column": (str, option("The target column.", "C")),
    "header": (bool, option("Whether the first row names the columns.")),
    "weight": (str, option("The column of link weights.", "C")),
    "time": (str, option("The column of times. Makes the graph temporal.", "C")),
    "time_format": (str, option("Such as day-first, seconds or %d/%m/%Y.", "F")),
    "window": (str, option("A snapshot's length: 60d, 3mo, 4y or a number.", "W")),
    "start": (str, option("Leave out events before this time.", "T")),
    "end": (str, option("Leave out events at or after this time.", "T")),
    "text": (str, option("The column of text.", "C")),
    "nodes": (str, option("A table of nodes with text or numbers.", "FILE")),
    "directed": (bool, option("Tell u,v from v,u.", None, "--directed")),
    "bipartite": (bool, option("Whether sources and targets differ in kind.")),
}


def with_data_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options to a command. Its first argument gets those that the user gave, by key."""

    @wraps(command)
    def wrapper(**values: Any) -> None:
        given = {key: value for key in DATA_OPTIONS if (value := values.pop(key)) is not None}
        command(given, **values)

    _, *own = inspect.signature(command).parameters.values()
    added = [
        inspect.Parameter(
            key,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind | None, how],
        )
        for key, (kind, how) in DATA_OPTIONS.items()
    ]
    vars(wrapper)["__signature__"] = inspect.Signature([*own, *added])
    return wrapper
