"""Cut Events into snapshots and folds. What is held out is stored apart from the folds."""

from linkcast.graph.snapshots import build_timeline, profile
from linkcast.graph.splits import make_folds
from linkcast.graph.windows import cut_windows
from linkcast.params import Params
from linkcast.sources.events import Events
from linkcast.storage import atomic, write_json

from .common import ARTIFACTS, dataset_spec, run


def snapshots(params: Params, dataset: str) -> None:
    events = Events.load(ARTIFACTS / "ingest" / dataset)
    timeline = build_timeline(events, cut_windows(events, dataset_spec(dataset)))
    with atomic(ARTIFACTS / "snapshots" / dataset) as draft:
        names = []
        for name, fold, heldout in make_folds(events, timeline, params.split):
            fold.save(draft / "folds" / name)
            heldout.save(draft / "heldout" / name)
            names.append(name)
        write_json(draft / "folds" / "names.json", names)
        write_json(draft / "profile.json", profile(events, timeline))


if __name__ == "__main__":
    run(snapshots)
