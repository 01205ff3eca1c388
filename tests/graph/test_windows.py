import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkcast.errors import LinkcastError
from linkcast.graph.windows import Windows, cut_windows
from linkcast.sources.memory import events_from
from linkcast.sources.spec import DatasetSpec


def cut(times, **options) -> Windows:
    spec = DatasetSpec(**{"time": "time"} | options)
    frame = pd.DataFrame({"source": "a", "target": "b", "time": list(times)})
    return cut_windows(events_from(frame, spec), spec)


def test_a_static_graph_has_one_window():
    assert cut([5, 6], time=None).edges.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("times", "options", "labels"),
    [
        ([1999, 2003, 2006], {"window": "4y"}, ("1999-2002", "2003-2006")),
        ([1999, 2003, 2006], {"window": 4, "start": 1996}, ("1996-1999", "2000-2003", "2004-2007")),
        (["2001-02-14", "2001-05-01"], {"window": "3mo"}, ("2001-02", "2001-05")),
        (["2001-02-14", "2001-04-30"], {"window": "3mo"}, ("2001-02",)),
        (["2001-02-14", "2001-05-01"], {"window": "3mo", "start": 2001}, ("2001-01", "2001-04")),
        (["2001-03-30"], {"window": "1mo", "start": "2001-01-31"}, ("2001-01-31", "2001-02-28")),
        (["2024-01-03", "2024-01-08"], {"window": "1w"}, ("2024-01-01", "2024-01-08")),
        (["2024-01-03", "2024-01-08"], {"window": 5}, ("2024-01-03", "2024-01-08")),
        (["2024-01-03 10:20:00"], {"window": "6h"}, ("2024-01-03 10:00",)),
        ([1704067200, 1704153600], {"window": 86400}, ("2024-01-01", "2024-01-02")),
        ([1, 2, 3], {"window": 1}, ("1", "2", "3")),
        ([1, 4], {"window": 2}, ("1-2", "3-4")),
        ([0.25, 0.75], {"window": 0.5}, ("0", "0.5")),
    ],
)
def test_labels(times, options, labels):
    windows = cut(times, **options)
    assert windows.labels == labels and len(windows.edges) == len(labels) + 1


@pytest.mark.parametrize(
    ("times", "window", "incomplete"),
    [
        (range(2000, 2008), "4y", False),
        (range(2000, 2007), "4y", True),
        (range(2000, 2008), "1y", False),
        (["2001-01", "2001-02", "2001-06"], "3mo", False),
        (["2001-01-01", "2001-01-02", "2001-06-28"], "3mo", False),
        (["2001-01-01", "2001-01-02", "2001-04-20"], "3mo", True),
        ([0, 10, 20], 10, False),
        ([0, 1, 20], 10, True),
    ],
)
def test_an_incomplete_last_window(times, window, incomplete):
    windows = cut(times, window=window)
    assert windows.incomplete == incomplete == any("incomplete" in n for n in windows.notes)


def test_empty_windows_are_kept_and_reported():
    windows = cut([1, 2, 5], window=1)
    assert windows.notes == ("2 of the 5 windows hold no link, the first being 3.",)


@pytest.mark.parametrize(
    ("times", "window"),
    [
        (pd.date_range("2020-01-01", "2022-12-31"), "3mo"),
        (range(2010, 2015), "1y"),
        (range(16), "1"),
        (range(1200), "100"),
        (np.arange(0, 1.2, 0.01), "0.1"),
    ],
)
def test_a_round_window_is_chosen(times, window):
    assert cut(times).notes[0] == f"No `window` was given, so {window} was chosen."


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        ([1, 2], {"time": None, "window": 1}, "`window` needs `time`"),
        ([1, 2], {"window": "3mo"}, "step numbers"),
        ([1, 2], {"window": 0.5}, "finer than the times"),
        ([2001], {"window": 0.5}, "The times are years"),
        ([2001], {"window": "999999999999y"}, "too long"),
        (["2001-01-01 00:00:01", "2021-01-01 00:00:00"], {"window": 30}, "a unit as in 30d"),
    ],
)
def test_a_bad_window(times, options, message):
    with pytest.raises(LinkcastError, match=message):
        cut(times, **options)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.lists(st.integers(-(10**8), 10**8), min_size=2, max_size=6).map(sorted),
    st.sampled_from(["36h", "60d", "2w", "1mo", "7mo", "4y", 1_000_000]),
)
def test_windows_cover_the_links_and_later_links_move_no_edge(seconds, window):
    edges = cut(seconds, window=window, time_format="seconds").edges
    assert (np.diff(edges) > 0).all()
    assert (
        edges[0] <= seconds[0] * 10**6 < edges[1] and edges[-2] <= seconds[-1] * 10**6 < edges[-1]
    )
    earlier = cut(seconds[:-1], window=window, time_format="seconds").edges
    assert earlier.tolist() == edges[: len(earlier)].tolist()
