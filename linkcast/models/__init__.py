"""The table of models. Entries are imported only when they are asked for."""

import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

from linkcast.errors import LinkcastError, suggest
from linkcast.models.base import Model
from linkcast.nn.run import Run

MODELS = {
    "dagrl": "dagrl:DAGRL",
    "dadsat": "dadsat:DADSAT",
    "gcn": "pair_baselines:GCN",
    "gat": "pair_baselines:GATModel",
    "gatv2": "pair_baselines:GATv2Model",
    "gin": "pair_baselines:GINModel",
    "dagnn": "pair_baselines:DAGNN",
    "dysat": "dysat:DySAT",
    "dynamic_triad": "dynamic_triad:DynamicTriad",
    "dane": "dane:DANE",
    "glodyne": "glodyne:GloDyNE",
    "dyng2g": "dyng2g:DynG2G",
    "ranker": "ranker:Ranker",
    "deepwalk": "skip_gram:DeepWalk",
    "node2vec": "skip_gram:Node2Vec",
    "line": "line:LINE",
    "graphsage": "graphsage:GraphSAGE",
    "gcn_ae": "autoencoders:GCNAutoencoder",
    "gat_ae": "autoencoders:GATAutoencoder",
    "seal": "seal:SEAL",
    "lspe": "lspe:LSPE",
    "common_neighbors": "heuristics:CommonNeighbors",
    "adamic_adar": "heuristics:AdamicAdar",
    "resource_allocation": "heuristics:ResourceAllocation",
    "katz": "heuristics:Katz",
    "edgebank": "heuristics:EdgeBank",
    "recency": "heuristics:Recency",
}

PLUGINS = Path("plugins")
"""A file NAME.py here that defines one Model subclass adds the model NAME."""


def model_class(name: str) -> type[Model]:
    if name in MODELS:
        module, attribute = MODELS[name].split(":")
        return getattr(importlib.import_module(f"{__name__}.{module}"), attribute)
    plugins = {path.stem: path for path in PLUGINS.glob("*.py")}
    if name not in plugins:
        raise LinkcastError(f"There is no model '{name}'. {suggest(name, [*MODELS, *plugins])}")
    return _plugin_class(plugins[name])


def create_model(name: str, params: Any = None, run: Run | None = None, where: str = "") -> Model:
    """A new model with validated params. `where` is their path in params.yaml, for messages."""
    cls = model_class(name)
    return cls(cls.Params.parse(params, where or name), run)


def _plugin_class(path: Path) -> type[Model]:
    spec = importlib.util.spec_from_file_location(f"linkcast_plugin_{path.stem}", path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    found = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Model) and value.__module__ == spec.name
    ]
    if len(found) != 1:
        raise LinkcastError(f"{path} must define one subclass of Model, but has {len(found)}.")
    return found[0]
