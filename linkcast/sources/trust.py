"""Epinions' dated trust (Tang et al.): a MATLAB matrix of truster, trustee and period."""

import io
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy.io import loadmat

from linkcast.errors import LinkcastError
from linkcast.sources.draft import Draft
from linkcast.sources.edges import draft_from_rows
from linkcast.sources.rows import Rows
from linkcast.sources.spec import DatasetSpec
from linkcast.sources.streams import only_member

_COLUMNS = ("truster", "trustee", "period")


def read_trust(files: dict[str, Path], spec: DatasetSpec) -> Draft:
    path = files["source"]
    with only_member(path) as stream:
        content = io.BytesIO(stream.read())
    try:
        trust = loadmat(content, variable_names=["trust"]).get("trust")
    except MemoryError:
        raise
    except Exception as error:  # SciPy has no one error for a damaged file
        raise LinkcastError(f"{path} is not a readable MATLAB file: {error}") from None
    if (
        not isinstance(trust, np.ndarray)
        or trust.shape[1:] != (3,)
        or trust.dtype.kind not in "iuf"
    ):
        raise LinkcastError(
            f"{path} has no matrix `trust` with the columns {', '.join(_COLUMNS)}. Epinions' trust "
            "file is the only MATLAB layout that is read: save other graphs as CSV."
        )
    table = pa.table(list(trust.T.astype(np.float64)), names=_COLUMNS)
    options = spec.model_copy(update={"time": "period", "time_format": "step", "text": None})
    return draft_from_rows(Rows(table, str(path), declared="directed"), options)
