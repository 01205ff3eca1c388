"""The `node2vec` and `text` sections of params.yaml."""

from pydantic import Field, PositiveFloat, PositiveInt

from linkcast.settings import Settings


class WalkSettings(Settings):
    """Skip-gram over unbiased walks."""

    dim: PositiveInt = 128
    walks: PositiveInt = 10
    """Walks from each node."""
    length: int = Field(default=80, ge=2)
    window: PositiveInt = 10
    negatives: PositiveInt = 5
    epochs: PositiveInt = 1
    lr: PositiveFloat = 0.025


class Node2VecSettings(WalkSettings):
    p: float = Field(default=1.0, ge=0.01, le=100)
    q: float = Field(default=1.0, ge=0.01, le=100)


class TextSettings(Settings):
    model: str = "distilbert/distilbert-base-uncased"
    """A Hugging Face name, or a folder."""
    max_tokens: int = Field(default=128, ge=3, le=512)
