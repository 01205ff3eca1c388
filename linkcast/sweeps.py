"""The variants that an entry of `sweeps` stands for."""

from collections.abc import Iterator

from linkcast.graph.split_settings import SplitSettings
from linkcast.models import create_model
from linkcast.models.base import Model
from linkcast.params import Params


def variants(params: Params, name: str) -> Iterator[tuple[str, SplitSettings, Model]]:
    """For each value of the sweep: its label, the split to use and the unfitted model."""
    sweep, where = params.sweeps[name], f"sweeps.{name}"
    model, own = params.model(sweep.model)
    for value in sweep.values:
        split, changed = params.split, sweep.fixed | {sweep.vary: value}
        if sweep.vary.startswith("split."):
            key = sweep.vary.removeprefix("split.")
            split = SplitSettings.parse(split.model_dump() | {key: changed.pop(sweep.vary)}, where)
        label = str(value).lower() if isinstance(value, bool) else str(value)
        yield label, split, create_model(model, own | changed, where=where)
