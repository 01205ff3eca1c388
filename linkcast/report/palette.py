"""Each model's colour and marker, the same in every plot. Of many models only a few stand out."""

from dataclasses import dataclass

from linkcast.report.standings import Standings, all_models

FLAGSHIPS = ("dagrl", "dadsat", "ranker")
"""Always highlighted, and in the same colours from one report to the next."""

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#8e44ad", "#e69f00", "#56b4e9", "#cc79a7", "#7a5230")
COLOURS_WHEN_CROWDED = 6
MARKERS = "osD^vPX<"


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str = ""
    dashed: bool = False


MUTED = Look("#b9bec6")
LOOKS = [Look(colour, marker) for colour, marker in zip(COLOURS, MARKERS, strict=True)]

Palette = dict[str, Look]
"""The highlighted models. All others are `MUTED`."""


def palette_of(datasets: list[Standings]) -> Palette:
    models = all_models(datasets)
    wanted = [
        *(model for model in FLAGSHIPS if model in models),
        *(dataset.best for dataset in datasets),
        *[model for model in models if model in datasets[0].heuristics][:1],
    ]
    room = len(models) if len(models) <= len(LOOKS) else COLOURS_WHEN_CROWDED
    chosen = list(dict.fromkeys([*wanted, *models]))[: max(room, len(set(wanted)))][: len(LOOKS)]
    palette = {m: look for m, look in zip(FLAGSHIPS, LOOKS, strict=False) if m in chosen}
    spare = [*LOOKS[len(FLAGSHIPS) :], *LOOKS[: len(FLAGSHIPS)]]
    free = (look for look in spare if look not in palette.values())
    for model in sorted(set(chosen) - set(palette)):
        palette[model] = next(free)
    return palette
