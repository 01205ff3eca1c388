"""Units of time, and the `start` and `end` options on a dataset's clock."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal, InvalidOperation

import numpy as np

from linkcast.errors import LinkcastError
from linkcast.sources.events import ALWAYS, Clock
from linkcast.sources.spec import DatasetSpec

SECOND = 10**6
DAY = 86_400 * SECOND
MONTH = 31 * DAY
YEAR = 366 * DAY
"""As `Clock.ticks` and `Clock.grain`, MONTH and YEAR stand for the calendar's, of any length."""

NEVER = np.iinfo(np.int64).max
SECONDS = Clock(calendar=True, ticks=SECOND, grain=SECOND)
YEARS = Clock(calendar=True, ticks=YEAR, grain=YEAR)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def from_years(years: np.ndarray | int) -> np.ndarray:
    return (np.asarray(years, np.int64) - 1970).astype("M8[Y]").astype("M8[us]").astype(np.int64)


def from_datetime(moment: datetime) -> int:
    """A time without a zone is in UTC, whatever the machine's zone is."""
    aware = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return (aware - _EPOCH) // timedelta(microseconds=1)


def clock_of(times: np.ndarray, calendar: bool, ticks: int | None = None) -> Clock:
    """The clock of a column. Its grain is the longest span that all `times` are multiples of."""
    step = int(np.gcd.reduce(times - times[0])) if len(times) else 0
    if not calendar:
        return Clock(False, ticks or 1, step or ticks or 1)
    if step % DAY or (len(times) and times[0] % DAY):
        return Clock(True, ticks or SECOND, step or 1)
    days = np.unique(times // DAY).astype("M8[D]")
    grain = step or DAY
    for unit, span in (("M8[M]", MONTH), ("M8[Y]", YEAR)):
        if (days.astype(unit) == days).all():
            grain = span
    return Clock(True, ticks or DAY, grain)


def period(spec: DatasetSpec, clock: Clock) -> tuple[int, int]:
    """The half-open span [start, end) that the options keep."""
    start = int(ALWAYS) if spec.start is None else _moment(spec.start, clock, "start")
    end = int(NEVER) if spec.end is None else _moment(spec.end, clock, "end")
    if start >= end:
        raise LinkcastError(
            f"`start` ({spec.start}) must lie before `end` ({spec.end}), which is not included."
        )
    return start, end


def _moment(value: int | float | str, clock: Clock, option: str) -> int:
    text = str(value).strip()
    if clock.calendar:
        try:
            if len(text) in (4, 7) and text[:4].isdecimal():  # a year, or a year and month
                text_date = text + "-01-01"[len(text) - 4 :]
                return from_datetime(datetime.fromisoformat(text_date))
            if len(text) == 8 or not text.replace(".", "").isdecimal():
                return from_datetime(datetime.fromisoformat(text))
        except ValueError:
            pass
    try:
        moment = int(Decimal(text[:40]).max(-(2**64)).min(2**64) * clock.ticks)
        if abs(moment) < 2**62 and not (clock.calendar and clock.ticks > SECOND):
            return moment
    except (InvalidOperation, ValueError):
        pass
    wanted = "a date such as 2001-07-01, or a year" if clock.calendar else "a number, as they are"
    raise LinkcastError(f"`{option}` is {value!r}, but for these times it must be {wanted}.")


def show(time: int, clock: Clock) -> str:
    """A time as the user would write it."""
    if not clock.calendar:
        return format(Decimal(time) / clock.ticks, "f")
    moment = np.datetime64(time, "us")
    unit = (
        "s" if time % DAY else "Y" if clock == YEARS and moment == moment.astype("M8[Y]") else "D"
    )
    return str(moment.astype(f"M8[{unit}]")).replace("T", " ")
