from dataclasses import replace
from math import cos, sin

import numpy as np
import pytest
import torch
from torch.nn.functional import layer_norm

from linkcast.models.dadsat import RecursiveSkip, sinusoids
from linkcast.models.self_attention import TokenGraph
from linkcast.nn.tokens import Tokens
from linkcast.nn.walk_loss import WalkLoss, WalkLossParams
from tests.models.fitting import CPU, fit_on, fit_planted, history_of, model_of

SMALL = {"widths": [16, 8], "heads": [2, 2], "epochs": 2}
LINKS = [(0, 1), (1, 2), (2, 3), (0, 2), (1, 3), (0, 3)]
TIMES = [0, 0, 0, 1, 1, 2]

both = pytest.mark.parametrize("name", ["dadsat", "dysat"])


def outputs(model, links, time):
    """A dict from (node, step) to the network's output."""
    tokens = Tokens.of(history_of(links, time=time))
    with torch.no_grad():
        z = model.network(TokenGraph.of(tokens, None, CPU)).numpy()
    return dict(zip(zip(tokens.node, tokens.step, strict=True), z, strict=True))


def changed(name, links, time):
    """The (node, step) whose outputs differ from those on LINKS."""
    model = fit_on(history_of(LINKS, time=TIMES), name, **SMALL)
    one, other = outputs(model, LINKS, TIMES), outputs(model, links, time)
    return {key for key in one.keys() & other if not np.allclose(one[key], other[key], atol=1e-6)}


@both
def test_a_link_reaches_later_steps_but_no_earlier_ones(name):
    steps = {step for _, step in changed(name, [*LINKS, (0, 1)], [*TIMES, 1])}
    assert steps == {1, 2}


@both
def test_a_repeated_link_changes_the_attention(name):
    assert (1, 0) in changed(name, [*LINKS, *[(0, 1)] * 9], TIMES + [0] * 9)


@pytest.mark.parametrize("depth", range(4))
def test_the_skip_adds_the_structural_output_lambda_times(depth):
    c, h = torch.randn(2, 5, 6, generator=torch.Generator().manual_seed(0))
    first = layer_norm(c + h, [6])
    second = layer_norm(c + first, [6])
    expected = [h, first, second, layer_norm(c + second, [6])][depth]
    torch.testing.assert_close(RecursiveSkip(6, depth)(c, h), expected)


def test_sinusoids():
    expected = [[sin(t), cos(t), sin(t / 100), cos(t / 100)] for t in range(5)]
    np.testing.assert_allclose(sinusoids(torch.arange(5), 4), expected, atol=1e-6)


@pytest.mark.parametrize("text", [True, False])
def test_reads_text_only_if_asked_to(text):
    _, fold = fit_planted("dadsat", "temporal", **SMALL)
    one, other = (
        fit_on(replace(fold.past, vectors=sign * fold.past.vectors), "dadsat", text=text, **SMALL)
        for sign in (1, -1)
    )
    assert ("text" in model_of("dadsat", text=text).needs) == text
    assert np.array_equal(one.embeddings(), other.embeddings()) != text


def test_the_penalty_does_not_erase_the_table_of_a_large_graph():
    ring = [(node, (node + 1) % 3000) for node in range(3000)]
    model = fit_on(history_of(ring), "dysat", **SMALL | {"epochs": 30})
    assert model.structural.projections[0].norm(dim=1).mean() > 0.5


def test_contexts_and_noise_come_from_the_anchors_snapshot():
    tokens = Tokens.of(history_of(LINKS, time=TIMES))
    rng = np.random.default_rng(0)
    objective = WalkLoss(tokens.structure, WalkLossParams(), rng, CPU, tokens.step)
    steps = tokens.step[objective.draw(torch.from_numpy(objective.anchors))]
    assert (steps == steps[:, :1]).all() and set(steps[:, 0]) == {0, 1, 2}
