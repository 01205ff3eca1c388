import sqlite3

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from linkcast.errors import LinkcastError
from linkcast.features import pretrained, text
from linkcast.features.content import node_content, with_text
from linkcast.features.settings import TextSettings
from linkcast.jobs import ComputeSettings
from linkcast.storage import cache_folder
from tests.graphs import events_of, timeline_of

pytestmark = pytest.mark.xdist_group("text")

TEXTS = ["Query optimisation.", "", "Graph neural networks " * 30, "Query optimisation.", "Zoë's"]
SETTINGS = TextSettings(max_tokens=24)


def embed(texts):
    return text.embed_documents(texts, SETTINGS, ComputeSettings(device="cpu", workers=1))


@pytest.fixture
def encoded(monkeypatch):
    """How many documents each call of the encoder got."""
    calls, real = [], text.encode
    monkeypatch.setattr(text, "encode", lambda job, d: calls.append(len(job[1])) or real(job, d))
    return calls


@pytest.mark.parametrize("packed", [False, True])
def test_vectors_are_the_masked_mean_of_distilberts_last_layer(packed, monkeypatch):
    from transformers import AutoModel, AutoTokenizer

    if packed and not torch.backends.mkldnn.is_available():
        pytest.skip("this torch has no oneDNN")
    monkeypatch.setattr(pretrained, "onednn_is_faster", lambda: packed)
    monkeypatch.setattr(text, "load_encoder", pretrained.load_encoder.__wrapped__)
    tokenizer = AutoTokenizer.from_pretrained(SETTINGS.model)
    batch = tokenizer(TEXTS, padding=True, truncation=True, max_length=24, return_tensors="pt")
    with torch.no_grad():
        hidden = AutoModel.from_pretrained(SETTINGS.model)(**batch).last_hidden_state
    mask = batch["attention_mask"].unsqueeze(-1)
    vectors = embed(TEXTS)
    assert vectors.shape == (5, 768)
    cosines = torch.cosine_similarity(torch.tensor(vectors).float(), (hidden * mask).sum(1))
    assert cosines.min() > 0.999
    np.testing.assert_allclose(vectors, (hidden * mask).sum(1) / mask.sum(1), atol=0.08)


@given(st.lists(st.integers(1, 40), min_size=1).map(sorted), st.integers(1, 99), st.integers(0, 9))
def test_batches_cover_every_document_within_their_limits(lengths, most, padding):
    batches = [lengths[batch] for batch in text._batches(lengths, most, padding)]
    assert [length for batch in batches for length in batch] == lengths
    for batch in batches:
        assert len(batch) == 1 or len(batch) * batch[-1] <= min(most, sum(batch) + padding)


def test_each_distinct_text_is_embedded_once_ever(encoded):
    first = embed(TEXTS)
    np.testing.assert_array_equal(embed([*TEXTS[::-1], "new"])[:5], first[::-1])
    assert encoded == [4, 1]


def test_an_interrupted_run_resumes_with_the_same_result(encoded, monkeypatch, tmp_path):
    monkeypatch.setattr(text, "SHARD_TOKENS", 6)
    whole = embed(TEXTS)
    shards, counting = len(encoded), text.encode
    monkeypatch.setenv("LINKCAST_CACHE", str(tmp_path))
    monkeypatch.setattr(text, "encode", lambda *a: 1 / (len(encoded) <= shards) and counting(*a))
    with pytest.raises(ZeroDivisionError):
        embed(TEXTS)
    monkeypatch.setattr(text, "encode", counting)
    assert embed(TEXTS).tobytes() == whole.tobytes()
    assert len(encoded) == 2 * shards > 2


def test_a_damaged_cache_is_made_again(encoded):
    first = embed(TEXTS[:1])
    [file] = cache_folder("text").iterdir()
    with sqlite3.connect(file) as database:
        database.execute("UPDATE vectors SET vector = zeroblob(1536)")
    database.close()
    assert embed(TEXTS[:1]).tobytes() == first.tobytes()
    file.write_bytes(b"not a database" * 100)
    assert embed(TEXTS[:1]).tobytes() == first.tobytes()
    assert encoded == [1, 1, 1]


def test_no_network_gives_one_message(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(LinkcastError, match=r"Cannot load the text model.*text\.model"):
        text.embed_documents(["a"], TextSettings(model="linkcast-test/not-downloaded"), "cpu")


def test_a_node_pools_its_documents_up_to_a_step():
    history = timeline_of(events_of([0, 0, 1], [1, 2, 2], [0, 1, 2], text=True)).history
    history = with_text(history, np.array([[1.0], [2.0], [6.0]]))
    a, b, c = history.vectors[:, 0]
    assert a + b + c == pytest.approx(0, abs=1e-6)
    np.testing.assert_allclose(node_content(history, 1)[:, 0], [(a + b) / 2, a, b])
    np.testing.assert_allclose(node_content(history)[:, 0], [(a + b) / 2, (a + c) / 2, (b + c) / 2])
