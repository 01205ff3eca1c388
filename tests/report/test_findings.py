import pytest

from linkcast.report.findings import heuristic_warning, precision, ranking_warnings, summary
from tests.report.studies import Skill, standings


def test_a_heuristic_that_ranks_better_is_warned_of():
    dataset = standings(
        {"dagrl": Skill(0.9, (10,)), "gcn": Skill(0.6, (20,)), "katz": Skill(0.8, (2,))}
    )
    assert heuristic_warning(dataset) == (
        "A heuristic beats every learned model in MRR (strict protocol): katz has 0.500, and the "
        "nearest, dagrl, has 0.100."
    )
    assert ranking_warnings(dataset) == [  # gcn's AUC misleads nobody
        "dagrl has AUC 0.910, yet the heuristic katz (AUC 0.810) ranks links better: "
        "MRR 0.500 against 0.100."
    ]


@pytest.mark.parametrize(
    "skills",
    [
        {"dagrl": Skill(0.9, (1,)), "katz": Skill(0.8, (2,))},
        {"dagrl": Skill(0.9, (2,)), "katz": Skill(0.9, (2,))},
        {"recency": Skill(0.9, (9,)), "katz": Skill(0.8, (2,))},
        {"dagrl": Skill(0.9, (9,)), "gcn": Skill(0.8, (2,))},
    ],
    ids=["learned is ahead", "equal", "only heuristics", "no heuristics"],
)
def test_no_warning(skills):
    dataset = standings(skills)
    assert heuristic_warning(dataset) is None
    assert ranking_warnings(dataset) == []


def test_one_model_is_warned_of_though_another_wins():
    dataset = standings(
        {"ranker": Skill(0.9, (1,)), "dadsat": Skill(0.9, (4,)), "katz": Skill(0.8, (2,))}
    )
    assert heuristic_warning(dataset) is None
    assert [sentence.split()[0] for sentence in ranking_warnings(dataset)] == ["dadsat"]


def test_a_lead_within_noise_is_a_tie():
    skills = {"dagrl": Skill(0.9, (11, 1)), "katz": Skill(0.8, (1, 10))}
    dataset = standings(skills)
    assert heuristic_warning(dataset).endswith("dagrl, has 0.545, which is a tie.")
    assert ranking_warnings(dataset) == []
    assert "Tied with it in MRR: katz." in summary(dataset)
    (sentence,) = ranking_warnings(standings(skills | {"ranker": Skill(0.9, (1,))}))
    assert sentence.endswith("0.550 against 0.545, a gap that may be noise.")


def test_without_ranks_the_warning_goes_by_auc():
    skills = {"dadsat": Skill(0.6, (1,)), "recency": Skill(0.9, (2,))}
    dataset = standings(skills, protocols=("paper",), temporal=True)
    assert "beats every learned model in AUC (paper protocol)" in heuristic_warning(dataset)
    assert precision(dataset) is None


def test_the_best_is_chosen_on_validation_even_if_it_loses_the_test():
    skills = {"dagrl": Skill(0.7, (4, 20), validation=0.9, leak=0.1), "katz": Skill(0.8, (2,))}
    assert summary(standings(skills, protocols=("strict", "paper"))) == [
        "dagrl is the best model on validation data.",
        "On held-out links, under the strict protocol, it has MRR 0.150 (chance: 0.052) and "
        "AUC 0.710 (chance: 0.500).",
        "It ranks 50% of them among the top ten candidates.",
        "Ahead of it in MRR: katz.",
        "The paper protocol flatters dagrl most: its AUC goes from 0.710 to 0.810.",
    ]
