"""What a released linkcast stored must open whole. Never make these files again: add a version."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import linkcast
from linkcast.models import create_model
from linkcast.params import Params

HERE = Path(__file__).parent


@pytest.mark.parametrize("name", ["ranker", "dagrl", "dadsat"])
def test_a_model_of_format_1_scores_as_it_did(name):
    then = pd.read_csv(HERE / "1" / f"{name}.csv")
    now = linkcast.load(HERE / "1" / name).score(then[["source", "target"]])["score"]
    # Another processor's rounding can send the odd pair down another branch of a tree.
    assert np.isclose(now, then["score"], atol=1e-4).mean() > 0.9


def test_params_of_format_1_are_valid():
    params = Params.load(HERE / "1" / "params.yaml")
    assert create_model(*params.model("dagrl")).params.lr == 0.01
    assert all(params.dataset(name).format for name in params.datasets)
