"""Cutting a dataset's time span into the windows that become its snapshots."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from linkcast.errors import LinkcastError
from linkcast.sources.clock import DAY, MONTH, SECOND, YEAR, period, show
from linkcast.sources.events import Clock, Events
from linkcast.sources.limits import MAX_SNAPSHOTS
from linkcast.sources.spec import DatasetSpec, parse_window

USUAL_SNAPSHOTS = 12
MISSING_SHARE = 0.2
"""The last window is incomplete if the data stop more than this share of it before its end."""

_SPANS = {"s": SECOND, "min": 60 * SECOND, "h": 3600 * SECOND, "d": DAY, "w": 7 * DAY}
_MONTHS = {"mo": 1, "y": 12}
_A_MONDAY = 4 * DAY
_ROUND_WINDOWS = {
    "s": (1, 5, 15, 30),
    "min": (1, 2, 5, 15, 30),
    "h": (1, 2, 3, 6, 12),
    "d": (1, 2, 3),
    "w": (1, 2),
    "mo": (1, 2, 3, 6),
    "y": (1, 2, 3, 4, 5, 10, 20, 50, 100, 1000),
}


@dataclass(frozen=True)
class Windows:
    """Window t is [edges[t], edges[t + 1]). `incomplete`: the data stop well inside the last."""

    edges: np.ndarray
    labels: tuple[str, ...]
    incomplete: bool = False
    notes: tuple[str, ...] = ()


def cut_windows(events: Events, spec: DatasetSpec) -> Windows:
    """Windows from `start`, or from the calendar unit of the first link, past the last link."""
    clock = events.clock
    if clock is None:
        if spec.window is not None:
            raise LinkcastError("`window` needs `time`: name the column with the times.")
        return Windows(np.array([0, 1], np.int64), ("all",))
    times = events.links["time"].to_numpy()
    first, last = int(times.min()), int(times.max())
    start, end = period(spec, clock)
    aligned = spec.start is not None
    first = start if aligned else first
    notes = []
    window = spec.window
    if window is None:
        window = _round_window(last - first + clock.grain, clock)
        notes.append(f"No `window` was given, so {window} was chosen.")
    edges = _edges(first, last, aligned, window, clock)
    labels = _labels(edges, clock)

    empty = np.bincount(np.searchsorted(edges, times, "right"), minlength=len(edges))[1:] == 0
    if empty.any():
        notes.append(
            f"{empty.sum():,} of the {len(empty):,} windows hold no link, the first being "
            f"{labels[empty.argmax()]}."
        )
    missing = int(edges[-1]) - min(last + clock.grain, end)
    incomplete = missing > MISSING_SHARE * int(edges[-1] - edges[-2])
    if incomplete:
        notes.append(
            f"The last window, {labels[-1]}, is incomplete: the data stop at {show(last, clock)}."
        )
    return Windows(edges, labels, incomplete, tuple(notes))


def _round_window(span: int, clock: Clock) -> str:
    """The round window, no finer than the times are, that gives nearest the usual count."""
    if clock.calendar:
        units = _SPANS | {"mo": MONTH, "y": YEAR}
        lengths = {f"{n}{u}": n * units[u] for u, sizes in _ROUND_WINDOWS.items() for n in sizes}
    else:
        multiples = [n * 10**power * clock.grain for power in range(18) for n in (1, 2, 5)]
        if clock.grain < clock.ticks or span > 100 * clock.grain:
            multiples = [n * 10**power for power in range(18) for n in (1, 2, 5)]
        lengths = {show(length, clock): length for length in multiples}
    usable = [window for window in lengths if lengths[window] >= clock.grain] or list(lengths)
    return min(usable, key=lambda window: abs(math.log(span / lengths[window] / USUAL_SNAPSHOTS)))


def _edges(
    first: int, last: int, aligned: bool, window: int | float | str, clock: Clock
) -> np.ndarray:
    length, unit = parse_window(window)
    if unit and not clock.calendar:
        raise LinkcastError(
            f"The times are step numbers, so `window` must be a plain number, not {window}. If "
            "they are seconds or years, say so with `time_format`."
        )
    if not unit and clock.calendar and clock.ticks == YEAR:
        if not length.is_integer():
            raise LinkcastError(f"The times are years, so `window` cannot be {window}.")
        unit = "y"

    def steps(span: int, size: int, largest: int) -> np.ndarray:
        count = span // size + 1
        if count > MAX_SNAPSHOTS:
            raise LinkcastError(
                f"A window of {window} cuts {show(first, clock)} to {show(last, clock)} into "
                f"{count:,} snapshots, and the limit is {MAX_SNAPSHOTS:,}. Give a longer `window`"
                f"{', with a unit as in 30d' if clock.calendar and not unit else ''}, or cut off "
                "stray times with `start` and `end`."
            )
        if size > largest:
            raise LinkcastError(f"A window of {window} is too long.")
        return np.arange(count + 1, dtype=np.int64) * size

    if unit in _MONTHS:
        if not aligned:
            first = _floor(first, "Y" if unit == "y" else "M")
        month, final = (np.datetime64(time, "us").astype("M8[M]") for time in (first, last))
        months = month + steps(int((final - month).astype(int)), int(length) * _MONTHS[unit], 10**5)
        # From the 31st, a window of a shorter month starts on its last day.
        day, time_of_day = divmod(first - _floor(first, "M"), DAY)
        days = np.minimum(months.astype("M8[D]") + day, (months + 1).astype("M8[D]") - 1)
        edges = days.astype(np.int64) * DAY + time_of_day
        return edges[: np.searchsorted(edges, last, "right") + 1]
    span = _SPANS[unit] if unit else clock.ticks
    size = round(length * span)
    if size < 1 or not math.isclose(size, length * span):
        raise LinkcastError(f"A window of {window} is finer than the times: give a whole number.")
    if not aligned:
        first -= (first - (_A_MONDAY if unit == "w" else 0)) % min(span, span if unit else size)
    return first + steps(last - first, size, 2**61)


def _floor(time: int, unit: str) -> int:
    return int(np.datetime64(time, "us").astype(f"M8[{unit}]").astype("M8[us]").astype(np.int64))


def _labels(edges: np.ndarray, clock: Clock) -> tuple[str, ...]:
    """Years and steps as inclusive ranges. Other windows go by their start."""
    if not clock.calendar:
        if clock.ticks > 1:
            return tuple(show(int(edge), clock) for edge in edges[:-1])
        return _ranges(edges)
    moments = edges.astype("M8[us]")
    if (moments.astype("M8[Y]") == moments).all():
        return _ranges(moments.astype("M8[Y]").astype(np.int64) + 1970)
    unit = next(
        u for u in ("M", "D", "m", "s", "us") if (moments.astype(f"M8[{u}]") == moments).all()
    )
    return tuple(str(moment).replace("T", " ") for moment in moments[:-1].astype(f"M8[{unit}]"))


def _ranges(edges: np.ndarray) -> tuple[str, ...]:
    return tuple(f"{a}" if b == a + 1 else f"{a}-{b - 1}" for a, b in pairwise(edges.tolist()))
