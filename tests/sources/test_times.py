import re
import time

import pandas as pd
import pytest

from linkcast.errors import LinkcastError
from linkcast.sources.memory import events_from
from linkcast.sources.spec import DatasetSpec
from tests.sources.helpers import dates, read

DAYS = ["2021-03-04T00:00:00", "2021-12-25T00:00:00"]
MOMENTS = ["2021-03-04T05:06:07", "2021-12-25T18:00:01"]


@pytest.fixture
def column(write):
    def read_column(values, **options):
        rows = "".join(f"a\tb\t{value}\n" for value in values)
        return read(write("from\tto\twhen\n" + rows), time="when", **options)

    return read_column


@pytest.fixture(autouse=True)
def far_from_utc(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("values", "time_format", "expected"),
    [
        (["2021-03-04", "2021-12-25"], None, DAYS),
        (["2021/3/4", "2021/12/25"], None, DAYS),
        (["20210304", "20211225"], None, DAYS),
        (["04/03/2021", "25/12/2021"], None, DAYS),
        (["3/4/2021", "12/25/2021"], None, DAYS),
        (["4.3.21", "25.12.21"], "day-first", DAYS),
        (["4 March 2021", "Dec 25, 2021"], None, DAYS),
        (["063 of 2021", "359 of 2021"], "%j of %Y", DAYS),
        (["44259", "44555"], "spreadsheet", DAYS),
        (MOMENTS, None, MOMENTS),
        (["2021-03-04T07:06:07+02:00", "2021-12-25T18:00:01Z"], None, MOMENTS),
        (["2021-03-04T07:06:07+02:00", "2021-12-25 18:00:01"], None, MOMENTS),
        (["2021-03-04 05:06:07 UTC", "2021-12-25 18:00:01 UTC"], None, MOMENTS),
        (["3/4/2021 5:06:07 AM", "12/25/2021 6:00:01 PM"], None, MOMENTS),
        (["Thu, 4 Mar 2021 00:06:07 -0500", "Sat, 25 Dec 2021 18:00:01 GMT"], None, MOMENTS),
        (["2021-03-04 07:06:07 GMT+2", "25 Dec 2021 19:00:01 UTC+0100"], None, MOMENTS),
        (["202103", "202112"], None, ["2021-03-01T00:00:00", "2021-12-01T00:00:00"]),
        (["1614834367", "1640455201"], None, MOMENTS),
        (["1614834367.0", "1640455201.25"], None, MOMENTS),
        (["1614834367000", "1640455201000"], None, MOMENTS),
        (["1614834367000000000", "1640455201000000000"], None, MOMENTS),
        (["0", "61"], "seconds", ["1970-01-01T00:00:00", "1970-01-01T00:01:01"]),
        (["1959", "2015"], None, ["1959-01-01T00:00:00", "2015-01-01T00:00:00"]),
    ],
)
def test_ways_to_write_a_time(column, values, time_format, expected):
    assert dates(column(values[::-1], time_format=time_format)) == expected


def test_steps_keep_their_value(column):
    assert column([0, 2000, 16_777_217]).links["time"].to_pylist() == [0, 2000, 16_777_217]
    fractions = column([0.5, 2])
    assert not fractions.clock.calendar
    assert [t / fractions.clock.ticks for t in fractions.links["time"].to_pylist()] == [0.5, 2]
    assert not column([2001, 2002], time_format="step").clock.calendar


def test_typed_timestamps():
    when = pd.to_datetime(MOMENTS, utc=True).tz_convert("America/Chicago").as_unit("ns")
    frame = pd.DataFrame({"from": ["a", "b"], "to": ["b", "c"], "when": when})
    assert dates(events_from(frame, DatasetSpec(time="when"))) == MOMENTS


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (["01/02/2021", "03/04/2021"], {}, "line 2: column 'when' holds '01/02/2021', which could"),
        (["21/03/04"], {}, "two-digit year"),
        (["13/01/2021", "14/01/2021", "01/15/2021"], {}, "line 4: column 'when' holds '01/15"),
        (["2021-03-04", "2021-02-30"], {}, "line 3: column 'when' holds '2021-02-30'"),
        (["2021-03-04", "2021-13-01"], {}, "line 3: column 'when' holds '2021-13-01'"),
        (["2021-03-04", ""], {}, "line 3: column 'when' is empty"),
        (["2021-03-04", "now"], {}, "line 3"),
        (["2021-03-04", "March 5"], {}, "line 3"),
        (["2021-03-04 10:00 JST"], {}, "line 2"),
        (["1", "2", "soon"], {}, "line 4: column 'when' holds 'soon'"),
        ([1614834367, 1614834368, 1614834367000], {}, "line 4"),
        ([1614834367, 1614834368, 0], {}, "not in Unix seconds like the others"),
        ([*range(2000, 2020), 20011], {}, "not a year like the others"),
        (["2021-03-04"], {"time_format": "%d/%m/%Y"}, "does not fit"),
        (["2021-03-04"], {"time_format": "%Q"}, "is not a pattern"),
        (["2021-03-04"], {"start": "4/3/2021"}, "must be a date such as"),
        ([1, 2], {"start": "2021-03-04"}, "must be a number"),
        ([1, 2], {"start": 2, "end": 2}, "must lie before"),
        ([2001, 2005], {"start": 2010}, "its times run from 2001 to 2005"),
    ],
)
def test_a_bad_time_is_named(column, values, options, message):
    with pytest.raises(LinkcastError, match=re.escape(message)):
        column(values, **options)


@pytest.mark.parametrize(
    ("start", "end"),
    [(2021, "2021-12-25"), ("2021-03", "2021-12-25T18:00:01Z"), (1614834367, 1640455201)],
)
def test_start_is_included_and_end_is_not(column, start, end):
    events = column([1500000000, 1614834367, 1640455201], start=start, end=end)
    assert dates(events) == MOMENTS[:1]
    assert events.counts["links before start dropped"] == 1
    assert events.counts["links from end on dropped"] == 1
