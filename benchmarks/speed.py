"""The speed table of docs/performance.md. With a GPU, the rows that use one run on it.

python -m benchmarks.speed DATA [dagrl] [dadsat] [node2vec] [text] [ranker] [startup]
"""

import copy
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch

from benchmarks import stock
from benchmarks.data import ONE_FOLD, experiment
from benchmarks.timing import race
from linkcast.features import text as text_features
from linkcast.features.classifier import PairClassifier
from linkcast.features.node2vec import learn_from_walks
from linkcast.features.pretrained import precision
from linkcast.features.settings import Node2VecSettings, TextSettings
from linkcast.graph.auc import auc
from linkcast.jobs import ComputeSettings
from linkcast.models import create_model
from linkcast.models.self_attention import TokenGraph
from linkcast.nn.device import choose_device, repeatable
from linkcast.nn.run import TrainingParams
from linkcast.nn.sampling import LinkExamples, link_loss, to_edges, to_tensor
from linkcast.nn.steps import Adam, epoch_runner
from linkcast.nn.tokens import Tokens
from linkcast.nn.walk_loss import WalkLoss
from linkcast.process import keep_freed_memory

DEVICE = choose_device("auto")
GPU = DEVICE.type == "cuda"


def _epochs(title: str, networks: dict, losses: dict, rounds: int) -> None:
    """Check that the losses agree without dropout, then time a training step of each."""
    values = {}
    for name, loss in losses.items():
        networks[name].eval()
        torch.manual_seed(0)
        with torch.no_grad(), torch.compiler.set_stance("force_eager"):
            values[name] = float(loss())
    np.testing.assert_allclose(list(values.values()), values["linkcast"], rtol=1e-4)

    def stepper(name: str):
        network, loss = networks[name].train(), losses[name]
        if name != "linkcast":
            optimiser = torch.optim.Adam(network.parameters(), 1e-3, fused=True)
            return lambda: (optimiser.zero_grad(), loss().backward(), optimiser.step())
        one_epoch = epoch_runner(Adam(network, TrainingParams(lr=1e-3)), fixed=True)

        def step() -> None:
            with repeatable(DEVICE):
                one_epoch(loss() for _ in range(1))

        return step

    title = f"{title}; the same loss, {values['linkcast']:.4f}"
    race(title, {name: stepper(name) for name in losses}, rounds * (10 if GPU else 1), warm=2)


def _started(folder: Path, dataset: str, name: str):
    """The model after one epoch, and the history that it trains on."""
    fold = next(experiment(folder, dataset, **ONE_FOLD).trainings(name, {})).fold
    model = create_model(name, {"epochs": 1})
    model.fit(fold.past, fold.validation)
    return model, fold.past


def dagrl(folder: Path) -> None:
    for dataset in ("hamsterster", "wiki-elec"):
        _dagrl(dataset, *_started(folder, dataset, "dagrl"))


def _dagrl(dataset: str, model, history) -> None:
    x, edges = to_tensor(history.node2vec, DEVICE), to_edges(history.adjacency(), DEVICE)
    examples, ours = LinkExamples(history, DEVICE), model.network
    plain, compiled = (stock.StockDAGRL(copy.deepcopy(ours)).to(DEVICE) for _ in range(2))
    compiled.compile(dynamic=False)
    networks = {"linkcast": ours, "stock PyG": plain, "stock PyG, torch.compile": compiled}

    def loss(network):
        negatives, weights = examples.negatives(examples.positives.shape[1])
        pairs = torch.cat([examples.positives, negatives], dim=1)
        if network is ours:
            return link_loss(ours.decoder(ours(x, edges), pairs), weights)
        return link_loss(network(x, edges.index, pairs), weights)

    losses = {name: lambda network=network: loss(network) for name, network in networks.items()}
    _epochs(f"DAGRL epoch, {dataset}", networks, losses, 21)


def dadsat(folder: Path) -> None:
    for dataset in ("dysat-uci", "dblp"):
        _dadsat(dataset, *_started(folder, dataset, "dadsat"))


def _dadsat(dataset: str, model, history) -> None:
    tokens, ours = Tokens.of(history), model.network
    graph = TokenGraph.of(tokens, model.content(history, tokens), DEVICE)
    objective = WalkLoss(tokens.structure, model.params, model.rng, DEVICE, tokens.step)
    anchors = to_tensor(objective.anchors, DEVICE)
    plain = stock.StockDADSAT(copy.deepcopy(ours), graph, to_tensor(tokens.node, DEVICE))
    losses = {
        "linkcast": lambda: objective.loss(ours(graph), objective.draw(anchors)),
        "stock PyG and torch": lambda: stock.walk_loss(
            plain(), objective.draw(anchors), model.params
        ),
    }
    _epochs(f"DADSAT epoch, {dataset}", dict(zip(losses, (ours, plain), strict=True)), losses, 9)


def node2vec(folder: Path) -> None:
    for dataset, walks, rounds in (("hamsterster", 10, 3), ("slashdot", 2, 1)):
        [(_, fold, heldout)] = experiment(folder, dataset, **ONE_FOLD).folds
        _node2vec(dataset, Node2VecSettings(walks=walks, q=0.5), fold, heldout.test, rounds)


def _node2vec(dataset: str, settings: Node2VecSettings, fold, test, rounds: int) -> None:
    import fastnode2vec

    history = fold.past
    graph = history.adjacency()
    theirs = fastnode2vec.Graph(
        history.pairs.T.tolist(), directed=False, weighted=False, verbose=False
    )

    def peer() -> np.ndarray:
        model = fastnode2vec.Node2Vec(
            theirs,
            settings.dim,
            settings.length,
            settings.window,
            q=settings.q,
            workers=os.cpu_count(),
        )
        model.train(settings.walks, verbose=False)
        vectors = np.zeros((history.n, settings.dim), np.float32)
        vectors[model.wv.index_to_key] = model.wv.vectors
        return vectors

    def ours() -> np.ndarray:
        return learn_from_walks(graph, settings, np.random.default_rng(0)).inputs

    title = f"Node2Vec, {dataset}, {settings.walks} walks of 80, window 10, q 0.5"
    for name, z in race(
        title, {"linkcast": ours, "fastnode2vec": peer}, rounds, int(rounds > 1)
    ).items():
        scores = PairClassifier.fit(z, fold.validation, False).score(z, test.pairs)
        print(f"  {name}: link AUC {auc(test.labels, scores):.4f}")


def text(folder: Path) -> None:
    from sentence_transformers import SentenceTransformer

    settings = TextSettings()
    peers = {"sentence-transformers": SentenceTransformer(settings.model, device=str(DEVICE))}
    if (dtype := precision(str(DEVICE))) != torch.float32:
        peers["the same, at our precision"] = copy.deepcopy(peers["sentence-transformers"]).to(
            dtype
        )
    for dataset, count in (("dblp", 1000), ("enron", 250)):
        texts = sorted(set(experiment(folder, dataset).events.documents["text"].to_pylist()))
        count *= 8 if GPU else 1
        texts = np.random.default_rng(0).choice(np.array(texts, object), count, False).tolist()

        def ours(texts=texts) -> np.ndarray:
            with tempfile.TemporaryDirectory() as cold:
                os.environ["LINKCAST_CACHE"] = cold
                return text_features.embed_documents(texts, settings, ComputeSettings(workers=1))

        runners = {"linkcast": ours}
        for name, peer in peers.items():
            peer.max_seq_length = settings.max_tokens
            runners[name] = lambda peer=peer, texts=texts: peer.encode(texts)
            peer.encode(texts[:8])
        ours(texts[:8])
        found = race(f"DistilBERT, {count} documents of {dataset}, {dtype}", runners, 3, int(GPU))
        centred = [
            torch.tensor(v).float() - torch.tensor(v).float().mean(0) for v in found.values()
        ]
        print(f"  lowest cosine after centring: {torch.cosine_similarity(*centred[:2]).min():.5f}")
    del os.environ["LINKCAST_CACHE"]


def ranker(folder: Path) -> None:
    [(_, fold, heldout)] = experiment(folder, "hamsterster", **ONE_FOLD).folds

    def runner(name: str, fold=fold) -> float:
        model = create_model(name)
        model.fit(fold.past if model.validates else fold.history, fold.validation)
        if model.validates:
            model.update(fold.history)
        return auc(heldout.test.labels, model.score(heldout.test.pairs))

    runners = {name: lambda name=name: runner(name) for name in ("ranker", "seal")}
    print("  AUC:", race("Fit and score, hamsterster", runners, 1, 0))


def startup(folder: Path) -> None:
    """Run this where `dvc repro` has finished."""
    for command in ("linkcast --help", "dvc repro"):
        run = lambda c=command: subprocess.run(c.split(), check=True, capture_output=True)  # noqa: E731
        race(f"{command}, with nothing to do", {"linkcast": run}, 5)


if __name__ == "__main__":
    keep_freed_memory()
    print(f"{DEVICE}, {torch.get_num_threads()} threads, torch {torch.__version__}")
    rows = {row.__name__: row for row in (dagrl, dadsat, node2vec, text, ranker, startup)}
    for name in sys.argv[2:] or (["dagrl", "dadsat", "text"] if GPU else rows):
        rows[name](Path(sys.argv[1]))
