from dataclasses import replace

from linkcast.evaluation.study import Comparison, Sweep
from linkcast.report.leaderboards import leaderboard
from linkcast.report.standings import Standings
from linkcast.report.sweeps import SweepReport
from tests.report.studies import HEURISTICS, SETTINGS, Skill, evaluated, standings


def test_chance_of_ap_is_the_share_of_links_among_the_pairs():
    katz = evaluated(Skill(0.8, (2,)), "a")
    katz = replace(katz, pairs=katz.pairs.assign(historical=False))  # two non-links to a link
    comparison = Comparison.of(
        {"katz": katz}, {"directed": True, "synthetic": False, "temporal": False}, SETTINGS
    )
    table = leaderboard(Standings("web", comparison, HEURISTICS))
    chance = {c.title: cell.text for c, cell in zip(table.columns, table.rows[-1], strict=True)}
    assert (chance["AP"], chance["AUC"], chance["Hits@10"]) == ("0.333", "0.500", "0.100")


def test_a_sweep_sets_the_protocols_side_by_side():
    skill = Skill(0.7, (2,), leak=0.1)
    means = evaluated(skill, "a", ("strict", "paper"), temporal=True).means((10,))
    sweep = Sweep("dadsat", "skip", means.assign(dataset="web", value="2"))
    table = SweepReport("skip", sweep, {"web": standings({"dadsat": skill}, temporal=True)}).table()
    _, _, head, _, row, *_ = table.markdown().splitlines()
    assert head.startswith("| skip | Dataset | MRR: strict | AUC: strict | AUC: paper | Micro AUC")
    assert row.startswith("| 2 | web | 0.500 | 0.700 | 0.800 | 0.700 | 0.800 |")
