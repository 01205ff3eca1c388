"""Time and peak memory on large graphs, each case in a fresh process.

python -m benchmarks.scale DATA [CASE]...
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

import linkcast
from benchmarks.data import ONE_FOLD, entry, experiment
from linkcast.evaluation.jobs import train_job
from linkcast.evaluation.top import TopPairs
from linkcast.export import write_table
from linkcast.features.node2vec import learn_from_walks
from linkcast.features.settings import Node2VecSettings
from linkcast.graph.pairs import among
from linkcast.models import create_model
from linkcast.predictor import UNKNOWN, Predictor
from linkcast.process import keep_freed_memory

START = time.perf_counter()


def mark(what: str) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    spent = f"{time.perf_counter() - START:7.1f} s ({time.process_time():.0f} s of CPU)"
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_initialized():
        spent += f", {torch.cuda.max_memory_allocated() / 2**30:.2f} GB on the GPU"
    print(f"  {what:24}{spent}, peak {peak:.2f} GB", flush=True)


def top_ten(path: Path | str, checked: int = 200) -> linkcast.Predictor:
    fitted = linkcast.fit(path)
    mark("read and fitted")
    with tempfile.TemporaryDirectory() as scratch:
        write_table(fitted.top(10), Path(scratch) / "top.csv")
    mark("top ten written")
    nodes = np.sort(np.random.default_rng(0).choice(len(fitted.ids), checked, replace=False))
    top = TopPairs(fitted.model, len(fitted.ids))
    short, full = (top(nodes, 10, exhaustive=e)[0] for e in (False, True))
    print(f"  holds {among(full, short).mean():.1%} of the exhaustive top ten of {checked} nodes")
    return fitted


def generated(n: int) -> None:
    """Ten links a node, in communities of 200, with heavy-tailed degrees and a tenth at random."""
    rng = np.random.default_rng(0)
    source, far = (rng.integers(n // 200, size=10 * n) * 200 for _ in range(2))
    target = np.where(rng.random(10 * n) < 0.1, far, source)
    ends = [group + (200 * rng.random(10 * n) ** 1.5).astype(int) for group in (source, target)]
    with tempfile.TemporaryDirectory() as scratch:
        path, names = Path(scratch) / "links.csv", rng.permutation(n)
        pyarrow.csv.write_csv(pa.table({"source": names[ends[0]], "target": names[ends[1]]}), path)
        del source, target, far, ends
        mark("generated")
        history = top_ten(path, 10).model.history
    mark(f"{history.pairs.shape[1]:,} links")
    learn_from_walks(history.adjacency(), Node2VecSettings(walks=2, length=20, window=5), rng)
    mark("Node2Vec, 2 walks of 20")


def slashdot_dagrl(folder: Path) -> None:
    setting = experiment(folder, "slashdot", node2vec={"walks": 2}, **ONE_FOLD)
    training = next(setting.trainings("dagrl", {"epochs": 10}))
    mark("features")
    train_job(training, "auto")
    mark("10 epochs")


def dblp_dadsat(folder: Path) -> None:
    """Random vectors stand in for DistilBERT's: their values change neither time nor memory."""
    setting, model = experiment(folder, "dblp-broad"), create_model("dadsat", {"epochs": 5})
    shape = (setting.events.documents.num_rows, 768)
    vectors = np.random.default_rng(0).standard_normal(shape, np.float32).astype(np.float16)
    mark("read")
    Predictor.train(model, "dadsat", setting.events, setting.spec, vectors, Node2VecSettings())
    mark("5 + 5 epochs")
    print(f"  {model.history.n - UNKNOWN:,} authors, {model.history.steps} snapshots")


CASES = {
    "wiki-elec": lambda folder: top_ten(entry(folder, "wiki-elec")["source"]),
    "slashdot": lambda folder: top_ten(entry(folder, "slashdot")["source"], 100),
    "slashdot-dagrl": slashdot_dagrl,
    "dblp-dadsat": dblp_dadsat,
    "100k": lambda _: generated(100_000),
    "1m": lambda _: generated(1_000_000),
}

if __name__ == "__main__":
    if len(sys.argv) == 3:
        keep_freed_memory()
        print(sys.argv[2], flush=True)
        CASES[sys.argv[2]](Path(sys.argv[1]))
    else:
        for case in sys.argv[2:] or CASES:
            subprocess.run(
                [sys.executable, "-m", "benchmarks.scale", sys.argv[1], case], check=True
            )
