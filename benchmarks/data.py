"""The public datasets that the benchmarks read, by their place in a data folder."""

from pathlib import Path

from linkcast.experiment import Experiment
from linkcast.params import Params
from linkcast.settings import read_yaml
from linkcast.sources.read import read_events
from linkcast.workspace import PROJECT

ONE_FOLD = {"split": {"seeds": [0], "steps": 1}}
STEPS = {"time": "snapshot", "window": 1}
SEAL = {"part": "part", "split_column": "split"}
DBLP = {"source": "dblp/dblp_broad.xml.gz", "start": 1960, "end": 2016, "window": "4y"}
ENTRIES = {
    "polblogs": {"source": "network-repository/web-polblogs.mtx"},
    "hamsterster": {"source": "network-repository/soc-hamsterster.edges"},
    "advogato": {"source": "network-repository/soc-advogato.edges"},
    "wiki-elec": {"source": "network-repository/soc-wiki-elec.edges"},
    **{
        name: {"source": f"seal/{name}.parquet", **SEAL}
        for name in ("USAir", "NS", "Celegans", "Power")
    },
    "citeseer": {
        "source": "citeseer/links.parquet",
        "part": "part",
        "nodes": "citeseer/nodes.parquet",
        "negatives": "citeseer/hard_negatives.parquet",
    },
    "dysat-enron": {"source": "dysat/enron.csv.gz", **STEPS},
    "dysat-uci": {"source": "dysat/uci.csv.gz", **STEPS},
    "dblp": DBLP | {"venues": ["conf/sigmod", "conf/vldb", "conf/pods", "journals/pvldb"]},
    "dblp-broad": DBLP,
    "enron": {
        "source": "enron/enron_core_maildir.tar.xz",
        "start": "1999-04-01",
        "end": "2002-04-01",
        "window": "3mo",
    },
    "slashdot": {"source": "large/soc-Slashdot0902.txt.gz"},
    "contact": {"source": "edge-files/ia-contact.edges", "time": 4, "window": 20_000},
    "bitcoin": {"source": "edge-files/soc-sign-bitcoinotc.csv.gz", "time": 4, "window": "6mo"},
    "epinions": {"source": "epinions/epinion_trust_with_timestamp.mat"},
    "netscience": {"source": "edge-files/ca-netscience.zip"},
    "karate": {"source": "edge-files/soc-karate.zip"},
    "clubs": {"source": "edge-files/out.brunson_club-membership_club-membership"},
    "cat-brain": {"source": "edge-files/bn-cat-mixed-species_brain_1.edges"},
}


def entry(folder: Path, name: str) -> dict:
    files = ("source", "nodes", "negatives")
    return {k: str(folder / v) if k in files else v for k, v in ENTRIES[name].items()}


def experiment(folder: Path, name: str, **sections: dict) -> Experiment:
    """The dataset under the project's params.yaml, with some keys of its sections changed."""
    values = read_yaml(PROJECT / "params.yaml") | {"datasets": {name: entry(folder, name)}}
    params = Params.parse(values | {key: values[key] | own for key, own in sections.items()}, "")
    return Experiment(read_events(params.dataset(name)), params.dataset(name), params)
