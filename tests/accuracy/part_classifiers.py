"""Teaches a classifier from each labelled set, and scores it on the set's other days."""

import csv
import json
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from scoring import CORE_OFF, Camstat, Json, find, print_table

# The sets that the method was tuned on. Any other follows them, under its folder's name.
TITLES = {
    "ufpr05": "PKLot UFPR05, 40 bays",
    "one-bay": "PKLot UFPR04, one bay",
    "cnr3": "CNRPark-EXT camera 3, 21 bays",
    "lights": "traffic lights",
    "garage": "a garage door, 16 pictures",
}
FEW_EXAMPLES = 5  # of each class, for the whole camera
DRAWS = 3  # of so few examples, whose scores are averaged


class Label(NamedTuple):
    picture: Path
    zone: str
    truth: str


class Score(NamedTuple):
    """Shares, averaged over the classes. An unknown is neither right nor wrong."""

    right: float
    wrong: float


def configuration(zones: Json, classes: list[str]) -> str:
    groups = ",\n".join(
        f'{{ name = "{name}"; polygon = {json.dumps(corners)}; metrics = []; }}'
        for name, corners in zones.items()
    )
    keys = f'name = "set"; zones = ["*"]; classes = {json.dumps(classes)}; examples = "examples";'
    return f"zones = ({groups});\nclassifiers = ({{ {keys} }});\n"


def by_class(labels: list[Label]) -> dict[str, list[Label]]:
    classes = sorted({label.truth for label in labels})
    return {name: [label for label in labels if label.truth == name] for name in classes}


def trial(camstat: Camstat, zones: Json, examples: list[Label], tests: list[Label]) -> Score:
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "set.conf")
        config.write_text(configuration(zones, list(by_class(examples))))
        labels = Path(scratch, "labels.csv")
        with labels.open("w", newline="") as file:
            csv.writer(file).writerows(examples)
        camstat.run("teach", "-c", config, *CORE_OFF, "--labels", labels)
        reports = camstat.analyze("-c", config, *sorted({test.picture for test in tests}))

    classes = {Path(report["input"]): report["classes"] for report in reports}
    right, wrong = [], []
    for truth, group in by_class(tests).items():
        answers = [classes[test.picture][test.zone] for test in group]
        right.append(mean(answer == truth for answer in answers))
        wrong.append(mean(answer not in (truth, None) for answer in answers))
    return Score(mean(right), mean(wrong))


def draw(examples: list[Label], seed: int) -> list[Label]:
    drawn = []
    for group in by_class(examples).values():
        drawn += random.Random(seed).sample(group, min(FEW_EXAMPLES, len(group)))
    return drawn


def read_labels(folder: Path, part: str) -> list[Label]:
    rows = csv.reader((folder / "labels.csv").read_text().splitlines())
    return [Label(folder / row[0], row[1], row[2]) for row in rows if row[0].startswith(part)]


def score_set(camstat: Camstat, folder: Path) -> list[float]:
    zones = json.loads((folder / "zones.json").read_text())
    examples = read_labels(folder, "teach/")
    tests = read_labels(folder, "test/")
    few = [trial(camstat, zones, draw(examples, seed), tests).right for seed in range(DRAWS)]
    return [*trial(camstat, zones, examples, tests), mean(few)]


def rows(camstat: Camstat, folders: dict[str, Path]) -> Iterator[list[str]]:
    titles = {name: title for name, title in TITLES.items() if name in folders}
    titles |= {name: f"{name}, not tuned on" for name in folders if name not in TITLES}
    scores = []
    for name, title in titles.items():
        scores.append(score_set(camstat, folders[name]))
        yield [title, *(f"{100 * share:.1f}" for share in scores[-1])]
    yield ["mean", *(f"{100 * mean(column):.1f}" for column in zip(*scores, strict=True))]


def run(camstat: Camstat, data: Path) -> None:
    folders = {path.parent.name: path.parent for path in find(data, "states/*/labels.csv")}
    print_table(
        "classifiers",
        ["set", "right", "wrong", "right, from five examples of each class"],
        rows(camstat, folders),
        "The method was tuned on each of these sets, unless its row says otherwise.",
    )
