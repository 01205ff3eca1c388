import matplotlib as mpl
import numpy as np
import pytest

from linkcast.report import plots
from linkcast.report.drawing import Heading, Line, line_chart
from linkcast.report.palette import COLOURS, LOOKS, MUTED, palette_of
from tests.report.studies import Skill, standings


@pytest.fixture(scope="module")
def crowded():
    skills = {f"m{i}": Skill(0.8, (i + 1,)) for i in range(18)}
    return standings(skills | {"katz": Skill(0.6, (50,)), "dagrl": Skill(0.7, (60,))}, labels="a")


def test_of_twenty_models_the_few_that_matter_have_colours(crowded):
    palette = palette_of([crowded])
    assert set(palette) == {"dagrl", "katz", "m0", "m1", "m2", "m3"}
    assert len({look.colour for look in palette.values()} - {MUTED.colour}) == 6
    assert palette["dagrl"].colour == COLOURS[0]


def test_bars_hold_each_model_s_mean_and_spread(monkeypatch):
    monkeypatch.setattr(plots, "bar_chart", lambda *arguments: arguments)
    skills = {"dagrl": Skill(0.7, (4,), leak=0.1), "katz": Skill(0.8, (2,))}
    datasets = [
        standings(skills, protocols=("strict", "paper")),
        standings({"katz": skills["katz"]}, "made", facts={"synthetic": True}),
    ]
    heading, models, (web, made) = plots.bars(datasets, "auc", palette_of(datasets))
    assert list(models) == ["katz", "dagrl"]
    assert "strict and paper protocols" in heading.subtitle
    np.testing.assert_allclose(web.bars["strict"], [[0.81, 0.01], [0.71, 0.01]])
    np.testing.assert_allclose(web.bars["paper"], [[0.81, 0.01], [0.81, 0.01]])
    np.testing.assert_allclose(made.bars["strict"], [[0.81, 0.01], [np.nan, np.nan]])
    assert made.title == "made (synthetic data)"


def test_lines_over_time_follow_the_steps(monkeypatch):
    monkeypatch.setattr(plots, "line_chart", lambda *arguments, **_: arguments)
    skills = {"dadsat": Skill(0.7, (4,), leak=0.1)}
    dataset = standings(skills, labels=["9", "10"], protocols=("strict", "paper"), temporal=True)
    drawn = {found[0].name: found[1:] for found in plots.DatasetPlots(dataset, {}).results()}
    (line,), _, ticks, chance = drawn["auc-over-time-paper-web"]
    assert (ticks, list(line.x), chance) == (["9", "10"], [0, 1], 0.5)
    assert list(line.y) == pytest.approx([0.8, 0.81])
    assert "mrr-over-time-paper-web" not in drawn
    assert drawn["degree-strict-web"][2][2::6] == ["2-3\n(4)", "128+\n(144)"]


def chart(text):
    lines = [Line(text, LOOKS[0], [0, 1], [0.5, 0.6])]
    return line_chart(Heading("name", text, text), lines, (text, "AUC"), [text, "b"]).png


def test_dollars_are_not_mathematics():
    assert chart(r"$\nonsense{$") != chart(r"$\nonsense}$")  # as mathtext, both raise
    assert chart("$x$") != chart("${x}$")  # as mathtext, the same picture


def test_the_user_s_matplotlib_settings_change_nothing():
    with mpl.rc_context({"font.family": "serif", "savefig.dpi": 30, "axes.facecolor": "red"}):
        restyled = chart("a")
    assert restyled == chart("a")
