"""Read a dataset's files into Events."""

from linkcast.params import Params
from linkcast.sources.read import read_events

from .common import ARTIFACTS, dataset_spec, run


def ingest(params: Params, dataset: str) -> None:
    folder = (ARTIFACTS / "download" / dataset).resolve()
    files = {link.name: (folder / link.readlink()).resolve() for link in folder.iterdir()}
    read_events(dataset_spec(dataset), files).save(ARTIFACTS / "ingest" / dataset)


if __name__ == "__main__":
    run(ingest)
