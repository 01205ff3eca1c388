"""Text vectors: the mean of a frozen encoder's last layer over a document's tokens."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from linkcast.features.pretrained import load_encoder, load_tokenizer
from linkcast.features.settings import TextSettings
from linkcast.features.vector_cache import VectorCache
from linkcast.jobs import ComputeSettings, run_jobs

CPU_BATCH, GPU_BATCH = (1024, 16), (32_768, 8192)
"""The most tokens in a batch, and the padding that costs as much as one more call would."""

SHARD_TOKENS = 20_000
"""A shard is one job, and what an interrupted run can lose."""

MAX_WORKERS = 8
"""Each local worker holds a copy of the encoder."""

CHARACTERS_PER_TOKEN = 40
"""Text beyond this many characters per kept token is cut before the tokenizer sees it."""


def embed_documents(
    texts: Sequence[str], settings: TextSettings, compute: ComputeSettings | str = "auto"
) -> np.ndarray:
    """A float16 row per text. Each distinct text is embedded once, and then kept in the cache."""
    if isinstance(compute, str):
        compute = ComputeSettings(device=compute)
    rows: dict[str, int] = {}
    cut = settings.max_tokens * CHARACTERS_PER_TOKEN
    row_of = [rows.setdefault(text[:cut], len(rows)) for text in texts]
    distinct = list(rows)
    with VectorCache(f"{_identity(settings.model)} {settings.max_tokens}") as stored:
        vectors = stored.get(distinct)
        if missing := [row for row, vector in enumerate(vectors) if vector is None]:
            tokens = tokenize([distinct[row] for row in missing], settings)
            shards = list(_shards(tokens))
            jobs = ((settings.model, [tokens[index] for index in shard]) for shard in shards)
            results = run_jobs(encode, jobs, min(len(shards), MAX_WORKERS), compute, gpu=True)
            with tqdm(total=len(missing), desc="text", unit="doc", disable=None) as bar:
                for shard, block in zip(shards, results, strict=True):
                    stored.put([distinct[missing[index]] for index in shard], block)
                    for index, vector in zip(shard, block, strict=True):
                        vectors[missing[index]] = vector
                    bar.update(len(shard))
    return np.array(vectors, dtype=np.float16)[row_of]


def _identity(model: str) -> str:
    """A model's name, or for a folder a digest of its files."""
    if not Path(model).is_dir():
        return model
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, Path(model).iterdir())):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def tokenize(texts: list[str], settings: TextSettings) -> list[np.ndarray]:
    tokenizer = load_tokenizer(settings.model)
    options = {
        "truncation": True,
        "max_length": settings.max_tokens,
        "return_attention_mask": False,
    }
    return [
        np.array(ids, dtype=np.int32)
        for start in range(0, len(texts), 4096)
        for ids in tokenizer(texts[start : start + 4096], **options)["input_ids"]
    ]


def _shards(tokens: list[np.ndarray]) -> Iterator[list[int]]:
    shard, size = [], 0
    for index in np.argsort([len(ids) for ids in tokens], kind="stable").tolist():
        shard.append(index)
        if (size := size + len(tokens[index])) >= SHARD_TOKENS:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


def _batches(lengths: list[int], most: int, padding: int) -> Iterator[slice]:
    """Runs of the rising `lengths`, within both limits when padded to their last."""
    start = real = 0
    for index, length in enumerate(lengths):
        real, padded = real + length, (index + 1 - start) * length
        if index > start and (padded > most or padded - real > padding):
            yield slice(start, index)
            start, real = index, length
    yield slice(start, None)


def encode(job: tuple[str, list[np.ndarray]], device: str) -> np.ndarray:
    """Vectors for documents that are sorted by length, so that little is padded."""
    import torch
    from torch.nn.attention import SDPBackend, sdpa_kernel

    name, documents = job
    encoder, means = load_encoder(name, device), []
    lengths = [len(ids) for ids in documents]
    # cuDNN's attention would make a new plan for every shape.
    backends = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    with torch.inference_mode(), sdpa_kernel(backends):
        for batch in _batches(lengths, *(CPU_BATCH if device == "cpu" else GPU_BATCH)):
            real = np.arange(lengths[batch][-1]) < np.c_[lengths[batch]]
            padded = np.full(real.shape, encoder.config.pad_token_id or 0)
            padded[real] = np.concatenate(documents[batch])
            ids, mask = (torch.from_numpy(array).to(device) for array in (padded, real))
            hidden = encoder(input_ids=ids, attention_mask=mask).last_hidden_state
            total = (hidden * mask.unsqueeze(2)).sum(dim=1, dtype=torch.float32)
            means.append(total / mask.sum(dim=1, keepdim=True))
    return torch.cat(means).half().cpu().numpy()
