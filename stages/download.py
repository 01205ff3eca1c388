"""Fetch a dataset's files into the shared cache, and link to them."""

from linkcast.params import Params
from linkcast.sources.download import locate
from linkcast.storage import atomic, write_json

from .common import ARTIFACTS, dataset_spec, run, watch


def download(params: Params, dataset: str) -> None:
    files = locate(dataset_spec(dataset))
    folder = ARTIFACTS / "download" / dataset
    with atomic(folder) as draft:
        watch(draft / "files", folder / "files", files)
        write_json(draft / "roles.json", sorted(files))


if __name__ == "__main__":
    run(download)
