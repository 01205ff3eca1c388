"""A generated co-authorship network, so that the default run needs no download.

Each author has a field and, within it, a subject, which titles name. Teams form from old
partners, partners' partners and strangers on the same subject. Authors drift to other subjects
and write on them alone first, so text shows a move a year before any link does.
"""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from linkcast.sources.coauthors import Papers
from linkcast.sources.draft import Draft
from linkcast.sources.spec import DatasetSpec

SEED = 20_160
YEARS = range(2016, 2024)
FOUNDERS, NEWCOMERS_A_YEAR, TEAM_PAPERS_A_YEAR = 180, 17, 80
DRIFT = 0.12
"""The share of authors who change subject in a year."""

SUBJECTS = (
    ("query optimization", "database indexes", "SQL joins", "transaction processing"),
    ("image segmentation", "object detection", "face recognition", "video tracking"),
    ("machine translation", "sentence parsing", "speech recognition", "text summarization"),
    ("protein folding", "gene expression", "DNA sequencing", "cell signalling"),
    ("public key encryption", "digital signatures", "malware detection", "password security"),
    ("robot grasping", "motion planning", "walking robots", "drone navigation"),
    ("wireless networks", "packet routing", "radio antennas", "network congestion"),
    ("ocean currents", "rainfall forecasts", "climate change", "melting glaciers"),
    ("stock prices", "online auctions", "credit risk", "interest rates"),
    ("distant galaxies", "black holes", "planet formation", "star clusters"),
    ("battery storage", "solar panels", "wind turbines", "power grids"),
    ("cancer screening", "heart disease", "clinical trials", "vaccine safety"),
)
TEMPLATES = (
    "A study of {} and {}",
    "What {} can teach us about {}",
    "New methods for {} and {}",
    "From {} to {}",
    "Measuring {} alongside {}",
    "Simple models of {} and {}",
    "Open problems in {} and {}",
    "Rethinking {} in the light of {}",
)


@dataclass
class _Author:
    subject: int
    energy: float
    partners: list[int] = field(default_factory=list)


def generate_coauthors(files: dict[str, Path], spec: DatasetSpec) -> Draft:
    random = np.random.RandomState(SEED)  # unlike Generator, the same in every NumPy release
    papers, authors = Papers("The synthetic co-authorship network"), list[_Author]()

    def publish(year: int, team: list[int]) -> None:
        topics = random.choice(SUBJECTS[authors[team[0]].subject], 2, replace=False)
        title = random.choice(TEMPLATES).format(*topics)
        papers.counts["papers generated"] += 1
        names = [f"synthetic-{member:03}" for member in team]
        papers.add(f"{papers.counts['papers generated']:04}", year, title, names)
        for member in team:
            authors[member].partners += [other for other in team if other != member]

    for year in YEARS:
        arrived = len(authors)
        for _ in range(NEWCOMERS_A_YEAR if authors else FOUNDERS):
            authors.append(_Author(random.randint(len(SUBJECTS)), random.lognormal(0, 0.6)))
        energy = np.array([author.energy for author in authors])
        leads = random.choice(len(authors), TEAM_PAPERS_A_YEAR, p=energy / energy.sum())
        for lead in [*leads, *(range(arrived, len(authors)) if arrived else ())]:
            publish(year, _team(int(lead), authors, random))
        for mover in np.flatnonzero(random.rand(len(authors)) < DRIFT):
            authors[mover].subject = random.randint(len(SUBJECTS))
            publish(year, [int(mover)])
    return papers.draft("This network is synthetic: its authors and papers are generated.")


def _team(lead: int, authors: list[_Author], random: np.random.RandomState) -> list[int]:
    partners = authors[lead].partners[-12:]
    friends_of_friends = [other for partner in partners for other in authors[partner].partners[-8:]]
    affinity = np.array([1.0 if a.subject == authors[lead].subject else 0.01 for a in authors])
    closeness = np.ones(len(authors))
    closeness[friends_of_friends] = 3
    closeness[partners] = 6
    chance = affinity * closeness * [author.energy for author in authors]
    chance[lead] = 0
    size = random.choice([1, 2, 3], p=[0.35, 0.45, 0.2])
    return [
        lead,
        *random.choice(len(authors), size, replace=False, p=chance / chance.sum()).tolist(),
    ]
