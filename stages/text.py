"""Embed a dataset's documents, if any model reads text."""

import numpy as np

from linkcast.features.text import embed_documents
from linkcast.graph.tables import read_columns, write_matrix
from linkcast.params import Params
from linkcast.storage import atomic, read_json

from .common import ARTIFACTS, CHECKED, run


def text(params: Params, dataset: str) -> None:
    texts = read_columns(ARTIFACTS / "ingest" / dataset / "documents.parquet")["text"]
    vectors = np.empty((0, 1), dtype=np.float16)
    if len(texts) and read_json(CHECKED / "needed" / "text.json"):
        vectors = embed_documents(texts.tolist(), params.text, params.compute)
    with atomic(ARTIFACTS / "text" / f"{dataset}.parquet") as draft:
        write_matrix(draft, vectors)


if __name__ == "__main__":
    run(text)
