"""What the temporal embedding models do about nodes that have had no link for a while."""

from typing import Annotated

import numpy as np
from pydantic import Field

from linkcast.graph.history import History

Fade = Annotated[float, Field(gt=0, le=1)]
"""A node's vector is multiplied by this for each idle snapshot. 1 leaves it as it is."""

LONGEST_PAUSE = 8
"""Vectors shrink no further after this many idle snapshots, so old nodes can still be ranked."""


def last_active(history: History) -> np.ndarray:
    """The last step at which each node has a link; 0 if it has none."""
    links = history.links
    latest = np.zeros(history.n, dtype=links.step.dtype)
    for end in (links.source, links.target):
        np.maximum.at(latest, end, links.step)
    return latest


def faded(z: np.ndarray, history: History, fade: float) -> np.ndarray:
    """`z` with each row shrunk by the time from the node's last link to the history's last link."""
    latest = last_active(history)
    pause = np.minimum(latest.max() - latest, LONGEST_PAUSE)
    return (z * fade ** pause[:, None]).astype(np.float32)
