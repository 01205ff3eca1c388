"""Line and bar charts as PNG, narrow enough to read on a phone.

Margins are set in inches: matplotlib's layout engines would draw every figure twice.
"""

import io
import math
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

from linkcast.report.palette import MUTED, Look
from linkcast.report.wording import MISSING

WIDTH, DPI = 5.2, 170
LINE = 0.19
"""The height of a line of text."""
LETTER = 0.075
"""About the width of a letter."""
LETTERS = int(WIDTH / LETTER) - 3
INK, FAINT = "#1f2933", "#66707c"
BACKING = {"facecolor": "white", "linewidth": 0, "pad": 0.3}
SLANTED: dict[str, Any] = {"rotation": 55, "ha": "right", "rotation_mode": "anchor"}

STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": 9.5,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED.colour,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e8eaed",
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "hatch.linewidth": 0.6,
}


@dataclass(frozen=True)
class Plot:
    name: str
    """The stem of its file."""
    title: str
    caption: str
    png: bytes


@dataclass(frozen=True)
class Heading:
    name: str
    title: str
    subtitle: str
    """The data and the protocol, so that the picture can travel alone."""
    caption: str = ""

    @property
    def lines(self) -> list[str]:
        return textwrap.wrap(self.subtitle, LETTERS)

    @property
    def height(self) -> float:
        return 0.42 + LINE * len(self.lines)


@dataclass(frozen=True)
class Line:
    label: str
    look: Look
    x: ArrayLike
    y: ArrayLike
    error: ArrayLike | None = None


@dataclass(frozen=True)
class Panel:
    title: str
    bars: dict[str, np.ndarray]
    """Per protocol, a row per model: mean and standard deviation, or NaN."""
    chance: float


@contextmanager
def _figure(heading: Heading, height: float) -> Iterator[Figure]:
    """A titled figure with `height` inches to draw in, whatever the user's matplotlibrc says."""
    with style.context(STYLE, after_reset=True):
        figure = Figure(figsize=(WIDTH, height + heading.height), dpi=DPI)
        top, inches = height + heading.height, figure.dpi_scale_trans
        title = _clipped(heading.title, 48)
        figure.text(0.1, top - 0.26, title, size=11, weight="bold", transform=inches)
        subtitle = "\n".join(heading.lines)
        figure.text(0.1, top - 0.34, subtitle, color=FAINT, va="top", transform=inches)
        yield figure


def _axes(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def _plot(heading: Heading, figure: Figure) -> Plot:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", metadata={"Software": None})
    title = f"{heading.title}: {heading.subtitle}"
    return Plot(heading.name, title, heading.caption, stream.getvalue())


def _clipped(text: str, letters: int) -> str:
    """Names that differ mostly do so at either end."""
    half = (letters - 1) // 2
    return text if len(text) <= letters else f"{text[:half]}…{text[-half:]}"


def line_chart(
    heading: Heading,
    lines: Sequence[Line],
    labels: tuple[str, str],
    ticks: Sequence[str] = (),
    chance: float = math.nan,
) -> Plot:
    """With `ticks`, x holds positions among them and points are marked. First lines lie on top."""
    muted = sum(line.look == MUTED for line in lines)
    others = f"{muted} other models"
    names = [others if muted > 1 and line.look == MUTED else line.label for line in lines]
    names = [_clipped(name, LETTERS - 8) for name in names]
    entries = len(set(names)) + (not math.isnan(chance))
    columns = min(entries, max(1, int(WIDTH / (0.4 + 0.85 * LETTER * max(map(len, names))))))
    ticks = [_clipped(tick, 19) for tick in ticks]
    stride, extra, slant = _tick_layout(ticks)
    bottom, height = 0.62 + extra + 0.205 * math.ceil(entries / columns), 2.3
    with _figure(heading, bottom + height) as figure:
        axes = _axes(figure, 0.75, bottom, WIDTH - 0.95, height)
        drawn = sorted(zip(names, lines, strict=True), key=lambda pair: pair[1].look == MUTED)
        legend = {
            name: _draw_line(axes, line, bool(ticks), zorder=3 - place / len(drawn))
            for place, (name, line) in enumerate(drawn)
        }
        if not math.isnan(chance):
            legend["chance"] = axes.axhline(chance, color=FAINT, linestyle=":", linewidth=1.2)
        if ticks:
            axes.set_xticks(
                range(0, len(ticks), stride), ticks[::stride], **(SLANTED if slant else {})
            )
            axes.set_xlim(-0.4, len(ticks) - 0.6)
        else:
            whole = axes.get_xlim()[1] > 2
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=whole, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.set(xlabel=_clipped(labels[0], LETTERS - 12), ylabel=labels[1])
        axes.grid(axis="y")
        figure.legend(legend.values(), legend.keys(), loc="lower center", ncols=columns)
        return _plot(heading, figure)


def _tick_layout(ticks: Sequence[str]) -> tuple[int, float, bool]:
    """Every how many ticks to label, and the extra inches they need, and whether they slant."""
    widths = [LETTER * max(map(len, tick.split("\n"))) for tick in ticks]
    widest = max(widths, default=0)
    if all((a + b) / 2 + 0.02 <= (WIDTH - 0.95) / len(ticks) for a, b in pairwise(widths)):
        return 1, LINE * any("\n" in tick for tick in ticks), False
    return math.ceil(len(ticks) / 13), 0.88 * widest, True


def _draw_line(axes: Axes, line: Line, marked: bool, zorder: float) -> Line2D:
    muted, colour = line.look == MUTED, line.look.colour
    if line.error is not None:
        axes.errorbar(line.x, line.y, line.error, fmt="none", color=colour, capsize=2, lw=0.9)
    return axes.plot(
        line.x,
        line.y,
        color=colour,
        marker=(line.look.marker or ".") if marked or np.size(line.x) == 1 else "",
        markersize=4.5,
        markerfacecolor="white" if line.look.dashed else colour,
        linestyle="--" if line.look.dashed else "-",
        linewidth=0.9 if muted else 1.7,
        zorder=zorder,
    )[0]


def bar_chart(heading: Heading, models: dict[str, Look], panels: Sequence[Panel]) -> Plot:
    """A panel per dataset, two abreast, with a row of bars per model."""
    protocols = list(dict.fromkeys(protocol for panel in panels for protocol in panel.bars))
    names = [_clipped(model, 24) for model in models]
    left, columns = 0.2 + LETTER * max(map(len, names)), min(2, len(panels))
    width, rows = (WIDTH - left) / columns, math.ceil(len(panels) / columns)
    titles = [textwrap.wrap(panel.title, int(width / LETTER) - 2) for panel in panels]
    height = len(models) * (0.07 + 0.15 * len(protocols)) + 0.08
    pitch = height + 0.36 + LINE * max(map(len, titles))
    reach = max(np.nanmax(bars.sum(axis=1)) for panel in panels for bars in panel.bars.values())
    with _figure(heading, rows * pitch + 0.3) as figure:
        for index, (panel, title) in enumerate(zip(panels, titles, strict=True)):
            row, column = divmod(index, columns)
            bottom = (rows - 1 - row) * pitch + 0.6
            axes = _axes(figure, left + column * width, bottom, width - 0.15, height)
            axes.set_title("\n".join(title), loc="left", size=9.5, y=1, pad=4)
            _draw_bars(axes, panel, [look.colour for look in models.values()], protocols)
            axes.set_yticks(*((range(len(names)), names) if column == 0 else ([], [])), color=INK)
            axes.tick_params(axis="y", length=0)
            axes.set(ylim=(len(names) - 0.45, -0.55), xlim=(0, reach * width / (width - 0.5)))
            ticks = MaxNLocator(3, steps=[1, 2, 5, 10]).tick_values(0, reach)
            axes.set_xticks([tick for tick in ticks if tick <= min(1, 1.15 * reach)])
        keys: dict[str, Artist] = {
            protocol: Patch(**_fill(FAINT, place))
            for place, protocol in enumerate(protocols)
            if len(protocols) > 1
        }
        keys["chance"] = Line2D([], [], color=INK, linestyle=":", linewidth=1)
        figure.legend(keys.values(), keys.keys(), loc="lower center", ncols=3, borderaxespad=0.1)
        return _plot(heading, figure)


def _fill(colour: str | list[str], place: int) -> dict[str, Any]:
    """Solid for the first protocol, hatched for the second."""
    if place == 0:
        return {"facecolor": colour, "linewidth": 0}
    return {"facecolor": "white", "edgecolor": colour, "hatch": "//////", "linewidth": 0.6}


def _draw_bars(axes: Axes, panel: Panel, colours: list[str], protocols: list[str]) -> None:
    thickness = 0.76 / len(protocols)
    beside = axes.transData + Affine2D().translate(0.04 * DPI, 0)
    for protocol, bars in panel.bars.items():
        place, (mean, std) = protocols.index(protocol), bars.T
        y = np.arange(len(bars)) + thickness * (place - (len(protocols) - 1) / 2)
        axes.barh(y, np.nan_to_num(mean), thickness * 0.92, **_fill(colours, place))
        axes.hlines(y, mean - std, mean + std, color=INK, linewidth=1.1)
        for at, value, end in zip(y, mean, np.nan_to_num(mean + std), strict=True):
            label = MISSING if np.isnan(value) else f"{value:.3f}"
            axes.text(end, at, label, transform=beside, va="center_baseline", size=8, bbox=BACKING)
    axes.axvline(panel.chance, color=INK, linestyle=":", linewidth=1)
