"""Read a dataset's files into Events."""

import os
from pathlib import Path

from linkcast.params import Params
from linkcast.sources.read import read_events
from linkcast.storage import read_json

from .common import ARTIFACTS, dataset_spec, run


def ingest(params: Params, dataset: str) -> None:
    folder = ARTIFACTS / "download" / dataset
    links = [folder / "files" / role for role in read_json(folder / "roles.json")]
    # One step only: a reader goes by the name that the user gave, which may be a link itself.
    files = {
        link.name: Path(os.path.normpath(link.parent.resolve() / link.readlink())) for link in links
    }
    read_events(dataset_spec(dataset), files).save(ARTIFACTS / "ingest" / dataset)


if __name__ == "__main__":
    run(ingest)
