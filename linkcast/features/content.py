"""What nodes are about: their documents' vectors pooled up to a step, and their attributes."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from linkcast.graph.history import History


def with_text(history: History, vectors: np.ndarray) -> History:
    """Attach the vectors of the history's own documents, centred and scaled on those alone.

    `vectors` has a row per document of the dataset. A history with no documents is unchanged.
    """
    if not len(history.mentions):
        return history
    rows, document = np.unique(history.mentions.document, return_inverse=True)
    own = vectors[rows].astype(np.float32)
    own -= own.mean(axis=0)
    own /= max(float(np.sqrt(np.square(own).mean())), 1e-6)
    origins = history.origins[np.isin(history.origins.document, rows)]
    return replace(
        history,
        vectors=own,
        mentions=replace(history.mentions, document=document.astype(np.int32)),
        origins=replace(origins, document=np.searchsorted(rows, origins.document).astype(np.int32)),
    )


def pooling(history: History, step: int | None = None, decay: float = 1.0) -> sp.csr_array:
    """The nodes x documents matrix that averages each node's documents up to `step`.

    A document's weight is multiplied by `decay` for each step of its age.
    """
    assert history.vectors is not None
    step = history.steps - 1 if step is None else step
    mentions = history.mentions[history.mentions.step <= step]
    weight = np.maximum(decay ** (step - mentions.step).astype(np.float64), 1e-30)
    weight /= np.bincount(mentions.node, weight, history.n)[mentions.node]
    entries = (weight.astype(np.float32), (mentions.node, mentions.document))
    return sp.csr_array(entries, shape=(history.n, len(history.vectors)))


def standardised(attributes: np.ndarray) -> np.ndarray:
    """Centred columns with missing values at zero. All but 0/1 columns get unit variance."""
    values = np.ma.masked_invalid(attributes.astype(np.float64))
    flags = ((values == 0) | (values == 1)).all(axis=0).filled(True)
    spread = values.std(axis=0).filled(0)
    scale = np.where(flags | (spread == 0), 1, spread)
    return ((values - values.mean(axis=0)) / scale).filled(0).astype(np.float32)


def node_content(
    history: History, step: int | None = None, nodes: np.ndarray | None = None
) -> np.ndarray | None:
    """Pooled text and attributes of `nodes` at `step`, side by side; None if there is neither."""
    rows = slice(None) if nodes is None else nodes
    parts = []
    if history.vectors is not None:
        parts.append(pooling(history, step)[rows] @ history.vectors)
    if history.attributes is not None:
        parts.append(standardised(history.attributes)[rows])
    return np.hstack(parts) if parts else None
