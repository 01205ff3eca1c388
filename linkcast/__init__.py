"""Link prediction on static and temporal graphs. Start with `linkcast.fit`."""

from typing import TYPE_CHECKING, Any

from linkcast.errors import LinkcastError

if TYPE_CHECKING:
    from linkcast.predictor import Predictor, fit, load

__all__ = ["LinkcastError", "Predictor", "fit", "load"]


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that the command line and the stages start quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'linkcast' has no attribute '{name}'")
    from linkcast import predictor

    return getattr(predictor, name)
