"""How far each stage is from what the machine's arithmetic and memory allow.

python -m benchmarks.limits DATA

The floor is the larger of operations over the rate of a large matrix product, and bytes over the
rate of a large copy. Bytes are each input read once and each output written once.
"""

import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.data import ONE_FOLD, experiment
from linkcast.evaluation.ranking import rank_links
from linkcast.evaluation.top import TopPairs
from linkcast.features import skipgram, text
from linkcast.features.node2vec import node2vec_features
from linkcast.features.pretrained import load_encoder, precision
from linkcast.graph.pairs import NO_PAIRS, NO_VALIDATION, distinct
from linkcast.models import create_model
from linkcast.nn import ops
from linkcast.nn.dense import linear
from linkcast.nn.run import Run
from linkcast.process import keep_freed_memory


def seconds(work: Callable, rounds: int = 2) -> float:
    """The best of a few runs."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


@cache
def product_rate(dtype: torch.dtype) -> float:
    """Operations a second in a large product, by the faster of torch's two libraries."""
    square = torch.randn(3072, 3072, dtype=dtype)
    products = (lambda: square @ square, lambda: linear(square, square))
    return 2 * 3072**3 / min(seconds(product, 5) for product in products)


class Traffic(TorchDispatchMode):
    """Counts the bytes of every torch operation and fused kernel, and the kernels' arithmetic."""

    bytes = operations = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        out = function(*args, **(kwargs or {}))
        if not (function.is_view or "empty" in function.__name__):
            self.bytes += sum(getattr(t, "nbytes", 0) for t in tree_leaves((args, out)))
        return out

    def kernel(self, name, shape, *arguments, real=ops._run):
        out = real(name, shape, *arguments)
        arrays = [a for a in (*arguments, out) if getattr(a, "ndim", 0)]
        self.bytes += sum(array.nbytes for array in arrays)
        widths = [a[0].numel() for a in arrays if a.ndim == 3] or [out.shape[1]]
        self.operations += 2 * max(len(a) for a in arrays if a.ndim == 1) * widths[0]
        return out


def network(setting, name: str, epochs: int):
    past = next(setting.trainings(name, {})).fold.past
    model = create_model(name, {"epochs": epochs, "patience": epochs}, Run(device="cpu"))
    spent = seconds(lambda: model.fit(past, NO_VALIDATION))
    with (
        FlopCounterMode(display=False) as dense,
        Traffic() as traffic,
        patch.object(ops, "_run", traffic.kernel),
    ):
        model.fit(past, NO_VALIDATION)
    return model, (spent, dense.get_total_flops() + traffic.operations, traffic.bytes)


def stages(folder: Path):
    """Each stage's name, and its seconds, operations and bytes."""
    graph, papers = (experiment(folder, name, **ONE_FOLD) for name in ("wiki-elec", "dblp"))
    events, [(_, fold, heldout)] = graph.events.links.nbytes, graph.folds
    read = seconds(lambda: experiment(folder, "wiki-elec"))
    yield "ingest", (read, 0, Path(graph.spec.source).stat().st_size + events)
    cut = seconds(lambda: type(graph).folds.func(graph))
    yield "snapshots", (cut, 0, events + sum(a.nbytes for a in vars(fold.history.links).values()))

    titles, settings = papers.events.documents["text"].to_pylist()[-500:], papers.params.text
    tokens = sorted(text.tokenize(titles, settings), key=len)
    spent = seconds(lambda: text.encode((settings.model, tokens), "cpu"))
    weights = sum(p.numel() for p in load_encoder(settings.model, "cpu").transformer.parameters())
    yield "text", (spent, 2 * weights * sum(map(len, tokens)), 4 * weights)

    p, n = graph.params.node2vec, fold.history.n
    updates = n * p.walks * p.length * (p.window + 1 + p.negatives * skipgram.DRAWS)
    spent = seconds(lambda: node2vec_features(fold, p))
    yield "node2vec", (spent, 6 * p.dim * updates, 4 * n * (p.walks * p.length + 2 * p.dim))

    dagrl, counts = network(graph, "dagrl", 50)
    yield "train, dagrl", counts
    yield "train, dadsat", network(papers, "dadsat", 20)[1]

    ranker = create_model("ranker")
    spent = seconds(lambda: ranker.fit(fold.history, NO_VALIDATION), 1)
    rows = ranker.params.positives * (1 + ranker.params.negatives)
    features, (trees, splits) = len(ranker.table.at(NO_PAIRS)), ranker.forest.feature.shape
    yield "train, ranker", (spent, 0, rows * features * (4 + trees))  # a byte a value, each tree

    links = heldout.test.positives[:, :: len(heldout.test.positives[0]) // 700]
    pairs = len(np.unique(links[0])) * n
    spent = seconds(lambda: rank_links(dagrl, links, links, NO_PAIRS))
    yield "evaluate, dagrl", (spent, pairs * 2 * 4 * dagrl.params.width, 8 * pairs)

    sources = np.arange(0, n, 4)
    pairs = distinct(ranker.shortlist(sources, 10)).shape[1]
    spent = seconds(lambda: TopPairs(ranker, n)(sources, 10), 1)
    yield "predict, ranker", (spent, pairs * trees * splits * 2, pairs * features * 8)


if __name__ == "__main__":
    keep_freed_memory()
    long, copy = torch.ones(2**27), torch.ones(2**27)
    plain, encoder = product_rate(torch.float32), product_rate(precision("cpu"))
    bandwidth = 2 * long.nbytes / seconds(lambda: copy.copy_(long), 5)
    print(f"{plain / 1e9:.0f} GFLOP/s ({encoder / 1e9:.0f} for text), {bandwidth / 1e9:.0f} GB/s")
    for name, (spent, operations, moved) in stages(Path(sys.argv[1])):
        rate = encoder if name == "text" else plain
        floor, limit = max((operations / rate, "arithmetic"), (moved / bandwidth, "memory"))
        print(f"{name:18}{spent:8.3f} s, floor {floor:8.4f} s ({limit}): {spent / floor:.1f}x")
