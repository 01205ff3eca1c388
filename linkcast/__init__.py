"""Link prediction on static and temporal graphs. Start with `linkcast.fit`."""

import os
from typing import TYPE_CHECKING, Any

from linkcast.errors import LinkcastError

if TYPE_CHECKING:
    from linkcast.predictor import Predictor, fit, load

__all__ = ["LinkcastError", "Predictor", "fit", "load"]

# An idle OpenMP thread spins for milliseconds. That slows the other libraries' threads, and beside
# a second run on the same cores each short parallel step takes a hundred times as long. Much less
# spinning than this, and threads fall asleep between the steps of a small epoch. OpenMP reads the
# setting when it is loaded, so it is made before any import.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that the command line and the stages start quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'linkcast' has no attribute '{name}'")
    from linkcast import predictor

    return getattr(predictor, name)
