"""Cut a timeline into folds: by seed, by target snapshot, or as the user supplied them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linkcast.errors import LinkcastError
from linkcast.graph.folds import Fold, HeldOut
from linkcast.graph.history import History
from linkcast.graph.pairs import NO_PAIRS, Labelled, Pairs, among, distinct
from linkcast.graph.snapshots import Timeline
from linkcast.graph.split_settings import SplitSettings
from linkcast.sources.events import PARTS, Events

NamedFold = tuple[str, Fold, HeldOut]

# Separate random streams, so that nothing drawn for the test can shift what training draws.
SPLIT, VALIDATION, TEST = range(3)


def make_folds(events: Events, timeline: Timeline, split: SplitSettings) -> Iterator[NamedFold]:
    if events.splits.num_rows:
        return _supplied_folds(events, timeline.history, split)
    if timeline.history.temporal:
        return _temporal_folds(timeline, split)
    return _static_folds(timeline.history, split)


def with_validation(history: History, share: float, seed: int) -> Fold:
    """Set validation links aside: the latest snapshot that can serve, else a share of the pairs.

    Their negatives avoid only what the history holds, so they know nothing of held-out links.
    """
    rng = np.random.default_rng([seed, VALIDATION])
    for step in range(history.steps - 1, 0, -1):
        past, positives = history.until(step), arrivals(history, step)
        if positives.size and len(past.links):
            return Fold(history, with_negatives(past, positives, positives, rng), seed, step)
    positives = _pick(history.pairs, int(share * history.pairs.shape[1] + 0.5), rng)
    if positives.shape[1] == history.pairs.shape[1]:
        positives = NO_PAIRS
    return Fold(history, with_negatives(history, positives, history.pairs, rng), seed)


def arrivals(history: History, step: int) -> Pairs:
    """The links of snapshot `step` between nodes that were seen before it."""
    pairs = history.snapshot(step).pairs
    return pairs[:, pairs.max(axis=0) < history.seen[step - 1]]


def with_negatives(
    history: History, positives: Pairs, taken: Pairs, rng: np.random.Generator
) -> Labelled:
    """Examples to learn or stop by: a negative per positive, or all there are if that is fewer."""
    count = min(positives.shape[1], history.space.free(taken))
    return Labelled(positives, history.space.negatives(count, taken, rng))


def _pick(pairs: Pairs, count: int, rng: np.random.Generator) -> Pairs:
    return pairs[:, np.sort(rng.permutation(pairs.shape[1])[:count])]


def _test_set(fold: Fold, positives: Pairs, truth: Pairs, *stream: int) -> Labelled:
    taken = np.hstack([truth, fold.validation.negatives])
    rng = np.random.default_rng([fold.seed, TEST, *stream])
    return Labelled(positives, fold.history.space.negatives(positives.shape[1], taken, rng))


def _by_protocol(
    name: str, fold: Fold, heldout: HeldOut, split: SplitSettings
) -> Iterator[NamedFold]:
    """Static folds differ by protocol in what training is shown, so each has its own."""
    if "strict" in split.protocols:
        yield name, fold, replace(heldout, protocols=("strict",))
    if "paper" in split.protocols:
        peek = np.hstack([fold.validation.positives, heldout.test.positives])
        peeking = replace(fold, history=replace(fold.history, peek=peek))
        yield f"paper-{name}", peeking, replace(heldout, protocols=("paper",))


def _static_folds(history: History, split: SplitSettings) -> Iterator[NamedFold]:
    total = len(history.links)
    for seed in split.seeds:
        hidden = np.random.default_rng([seed, SPLIT]).permutation(total) < round(split.test * total)
        fold = with_validation(history.without(hidden), split.validation, seed)
        if not hidden.any() or not fold.validation.positives.size:
            raise LinkcastError(
                f"The graph is too small to split: {total} links cannot fill a training set, a "
                f"validation share of {split.validation} and a test share of {split.test}."
            )
        test = _test_set(fold, history.links[hidden].pairs, history.pairs)
        yield from _by_protocol(f"seed{seed}", fold, HeldOut(test, (), f"seed {seed}"), split)


def _temporal_folds(timeline: Timeline, split: SplitSettings) -> Iterator[NamedFold]:
    whole = timeline.history
    complete = range(1, whole.steps - timeline.windows.incomplete)
    usable = [
        step for step in complete if step > whole.links.step[0] and arrivals(whole, step).size
    ]
    if not usable:
        raise LinkcastError(
            "There is nothing to forecast: no complete window after the first holds a link "
            "between nodes seen before it. Choose a shorter `window`, or leave out `time`."
        )
    for step in usable[-split.steps :]:
        history, positives = whole.until(step), arrivals(whole, step)
        lapsed = history.pairs[:, ~among(history.pairs, positives)]
        for seed in split.seeds[: split.seeds_per_step]:
            fold = with_validation(history, split.validation, seed)
            heldout = HeldOut(
                test=_test_set(fold, positives, positives, step),
                protocols=split.protocols,
                label=timeline.windows.labels[step],
                step=step,
                historical=_pick(lapsed, positives.shape[1], np.random.default_rng([seed, step])),
                unseen=len(whole.snapshot(step)) - positives.shape[1],
            )
            yield f"step{step}-seed{seed}", fold, heldout


def _supplied_folds(events: Events, whole: History, split: SplitSettings) -> Iterator[NamedFold]:
    """One fold per supplied split, or one per seed if the user supplied a single split."""
    if whole.temporal:
        raise LinkcastError("A supplied split (`part`) is for static data: leave out `time`.")
    columns = {name: events.splits[name].to_numpy() for name in events.splits.column_names}
    ends = whole.space.canonical(np.stack([columns["source"], columns["target"]]).astype(np.int64))
    rivals = np.stack([events.rivals[name].to_numpy() for name in events.rivals.column_names])
    numbers = np.unique(columns["split"]).tolist()
    for number in numbers:
        part = {
            name: ends[:, (columns["split"] == number) & (columns["part"] == code)]
            for code, name in enumerate(PARTS)
        }
        _check_supplied(part, number)
        history = whole.without(
            ~among(whole.links.pairs, np.hstack([part["train"], part["validation"]]))
        )
        if len(numbers) > 1:
            # Merged over the splits, a link's weight and count would tell how often it is listed.
            links = history.links
            once = replace(links, weight=links.weight / links.count, count=links.count * 0 + 1)
            history = replace(history, links=once)
        for seed in split.seeds if len(numbers) == 1 else split.seeds[:1]:
            fold = _supplied_validation(history, part, split.validation, seed)
            if part["test_negative"].size:
                test = Labelled(part["test"], part["test_negative"])
            else:
                test = _test_set(fold, part["test"], np.hstack([history.pairs, part["test"]]))
            heldout = HeldOut(
                test,
                protocols=(),
                label=f"split {number + 1}, seed {seed}",
                rivals=rivals[1:].astype(np.int64),
                rival_of=rivals[0],
            )
            yield from _by_protocol(f"split{number + 1}-seed{seed}", fold, heldout, split)


def _supplied_validation(history: History, part: dict[str, Pairs], share: float, seed: int) -> Fold:
    if not part["validation"].size:
        return with_validation(history, share, seed)
    if part["validation_negative"].size:
        validation = Labelled(part["validation"], part["validation_negative"])
    else:
        rng = np.random.default_rng([seed, VALIDATION])
        validation = with_negatives(history, part["validation"], history.pairs, rng)
    return Fold(history, validation, seed, rejoin=False)


def _check_supplied(part: dict[str, Pairs], number: int) -> None:
    for name in ("train", "test"):
        if not part[name].size:
            raise LinkcastError(f"Split {number + 1} has no '{name}' rows.")
    for one, other in (("test", "train"), ("test", "validation"), ("validation", "train")):
        if shared := int(among(distinct(part[one]), part[other]).sum()):
            raise LinkcastError(
                f"Split {number + 1} lists {shared} pairs under both '{other}' and '{one}'. "
                "If u,v and v,u are different links, set `directed`."
            )
