"""Validated settings: the base class of every params section, and its error messages."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from ruamel.yaml import YAML, YAMLError

from linkcast.errors import LinkcastError, suggest


class Settings(BaseModel):
    """Frozen values that refuse unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if values is None:
            return {}
        if isinstance(values, dict):
            for key in values:
                if key not in cls.model_fields:
                    raise ValueError(f"unknown key '{key}'. {suggest(str(key), cls.model_fields)}")
        return values

    @classmethod
    def parse(cls, values: Any, where: str) -> Self:
        """Validate `values`. `where` is their dotted path in params.yaml, for the message."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = []
            for problem in error.errors():
                key = ".".join(str(part) for part in (where, *problem["loc"]) if part != "")
                text = problem["msg"].removeprefix("Value error, ")
                if problem["type"] not in ("value_error", "missing"):
                    text += f", but it is {problem['input']!r}"
                problems.append(f"{key}: {text}" if key else text)
            raise LinkcastError("\n".join(problems)) from None


def read_yaml(path: Path) -> Any:
    """Read a YAML 1.2 file, the dialect that DVC reads."""
    try:
        return YAML(typ="safe").load(path)
    except (OSError, YAMLError) as error:
        raise LinkcastError(f"Cannot read {path}: {error}") from None
