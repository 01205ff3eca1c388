import re
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from linkcast.errors import LinkcastError
from linkcast.sources.spec import DatasetSpec, resolve_spec

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", sorted(file.name for file in ROOT.glob("datasets/*.yaml")))
def test_named_datasets_resolve_anywhere_and_round_trip(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spec = resolve_spec({"source": f"datasets/{name}"}, "datasets.x")
    assert spec.format and spec.licence and str(ROOT) not in spec.model_dump_json()
    assert DatasetSpec.model_validate(spec.model_dump(mode="json")) == spec


def test_the_entry_overrides_the_defaults():
    spec = resolve_spec({"source": "datasets/dblp.yaml", "venues": [], "end": date(2000, 1, 2)}, "")
    assert (spec.venues, spec.end, spec.window) == ((), "2000-01-02", "4y")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"source": None}, "datasets.x needs a `source`"),
        ({"source": "datasets/enrno.yaml"}, "Did you mean 'datasets/enron.yaml'?"),
        ({"widow": "3mo"}, "Did you mean 'window'?"),
        ({"window": "3m"}, "datasets.x.window: '3m' is not a window"),
        ({"window": 0}, "not a window"),
        ({"window": "1.5y"}, "whole number"),
        ({"format": "parqet"}, "Did you mean 'parquet'?"),
        ({"time_format": "dayfirst"}, "Did you mean 'day-first'?"),
        ({"time": 0}, "position from 1"),
        ({"weight": True}, "position from 1"),
        ({"checksum": "abc"}, "sha256:<hex digits>"),
        ({"negatives": "n.csv"}, "`negatives` needs `part`"),
        ({"part": "p", "time": "t"}, "is static"),
    ],
)
def test_a_bad_entry(entry, message):
    with pytest.raises(LinkcastError, match=re.escape(message)):
        resolve_spec({"source": "links.csv"} | entry, "datasets.x")


def test_validating_loads_no_heavy_library():
    heavy = "{'numpy', 'pyarrow', 'pandas', 'networkx', 'pooch'}"
    code = f"import sys, linkcast.sources.download; sys.exit(bool({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0
