"""Reads real instruments: each picture alone, from rough corners, after teaching, and in order."""

import json
import math
import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFilter
from scoring import CORE_OFF, Camstat, Json, find, print_table, sets

TITLES = {
    "wheels": "single wheels",
    "segments": "seven segments",
    "rows": "whole displays",
    "dials": "small dials",
    "taught": "small dials, taught three pictures",
    "gauges": "gauges",
    "meters": "a whole water meter",
    "runs": "the same as a counter",
    "spoiled": "all of them, black, fogged or half in glare",
}
ROUGHNESS = 0.05  # of a box's width and height, or of a dial's radius
ROUGH_DRAWS = 4
SPOILED_PICTURES = 8  # of each instrument
NO_HEALTH = sets("health.enabled=false")

Answers = Sequence[float | None]


class Score(NamedTuple):
    """Shares. An unknown is neither right nor wrong."""

    right: float
    wrong: float


def average(scores: Sequence[Score]) -> Score:
    return Score(mean(each.right for each in scores), mean(each.wrong for each in scores))


def judge(truth: Json, values: Sequence[float], answers: Answers) -> Score:
    errors = [
        abs(said - value) for said, value in zip(answers, values, strict=True) if said is not None
    ]
    if turn := truth.get("turn"):
        errors = [min(error, turn - error) for error in errors]
    right = sum(error <= truth["tolerance"] + 1e-7 for error in errors)
    return Score(right / len(values), (len(errors) - right) / len(values))


def configuration(truth: Json, **keys: object) -> str:
    """The `keys` are for the last reading, which is the one that is scored."""
    *parts, last = truth["readings"]
    lists = {"zones": truth.get("zones", []), "readings": [*parts, last | keys]}
    text = "".join(f"{key} = ({json.dumps(items)[1:-1]});\n" for key, items in lists.items())
    return re.sub(r'(?:, )?"(\w+)": ', r" \1 = ", text)


def roughened(truth: Json, seed: int) -> Json:
    """Moves every corner, centre and mark by itself, along each axis."""
    dice, rough = random.Random(seed), deepcopy(truth)

    def move(points: list[list[float]], reach: Sequence[float]) -> None:
        for point in points:
            for axis in (0, 1):
                place = point[axis] + reach[axis] * dice.uniform(-ROUGHNESS, ROUGHNESS)
                point[axis] = round(min(max(place, 0.0), 1.0), 4)

    for zone in rough.get("zones", []):
        move(
            zone["polygon"], [max(axis) - min(axis) for axis in zip(*zone["polygon"], strict=True)]
        )
    for dial in (reading for reading in rough["readings"] if "marks" in reading):
        radius = mean(math.dist(mark[:2], dial["centre"]) for mark in dial["marks"])
        move([dial["centre"], *dial["marks"]], (radius, radius))
    return rough


def spoiled(picture: Image.Image, how: int) -> Image.Image:
    if how == 0:
        return picture.point(lambda level: level // 64)
    if how == 1:
        return picture.filter(ImageFilter.GaussianBlur(min(picture.size) / 5))
    width, height = picture.size
    glare = Image.new("L", picture.size)
    ovals = [(-width / 2, 0, width / 2, height), (0, -height / 2, width, height / 2)]
    ImageDraw.Draw(glare).ellipse(ovals[how - 2], 255)
    glare = glare.filter(ImageFilter.GaussianBlur(min(picture.size) / 20))
    return Image.composite(Image.new("RGB", picture.size, "white"), picture, glare)


class Instrument:
    """One instrument's pictures, as files in a scratch folder."""

    def __init__(self, camstat: Camstat, path: Path, scratch: Path) -> None:
        self.camstat, self.scratch = camstat, scratch
        self.truth: Json = json.loads(path.read_text())
        self.values: list[float] = self.truth["values"]
        self.config = scratch / "set.conf"
        sheet = Image.open(path.with_suffix(".jpg")).convert("RGB")
        width, height = self.truth["size"]
        corners = [(n % 10 * width, n // 10 * height) for n in range(len(self.values))]
        self.pictures = [sheet.crop((x, y, x + width, y + height)) for x, y in corners]
        self.files = self.save("picture", self.pictures)

    def save(self, name: str, pictures: Sequence[Image.Image]) -> list[Path]:
        files = [self.scratch / f"{name}{n}.ppm" for n in range(len(pictures))]
        for picture, file in zip(pictures, files, strict=True):
            picture.save(file)
        return files

    def read(self, config: str, *words: str | Path) -> Answers:
        self.config.write_text(config)
        reports = self.camstat.analyze("-c", self.config, *NO_HEALTH, *words)
        return [report["readings"]["value"] for report in reports]

    def score_alone(self, truth: Json) -> Score:
        return judge(truth, self.values, self.read(configuration(truth), *self.files))

    def score_spoiled(self) -> Score:
        chosen = [n * len(self.values) // SPOILED_PICTURES for n in range(SPOILED_PICTURES)]
        pictures = [spoiled(self.pictures[n], how % 4) for how, n in enumerate(chosen)]
        answers = self.read(configuration(self.truth), *self.save("spoiled", pictures))
        return judge(self.truth, [self.values[n] for n in chosen], answers)

    def score_taught(self, truth: Json) -> Score:
        examples = [len(self.values) * sixths // 6 for sixths in (1, 3, 5)]
        others = [n for n in range(len(self.values)) if n not in examples]
        config = configuration(truth, examples=tempfile.mkdtemp(dir=self.scratch))
        self.config.write_text(config)
        labels = self.scratch / "labels.csv"
        labels.write_text("".join(f"{self.files[n]},value,{self.values[n]}\n" for n in examples))
        self.camstat.run("teach", "-c", self.config, *CORE_OFF, *NO_HEALTH, "--labels", labels)
        answers = self.read(config, *(self.files[n] for n in others))
        return judge(truth, [self.values[n] for n in others], answers)

    def score_in_order(self, truth: Json) -> Score:
        """With a picture a minute."""
        config = configuration(truth, max_rate=round(60 * truth["rise"], 6))
        answers = self.read(config, "--join", *sets(f"source.fps={1 / 60}"), *self.files)
        known = [answer for answer in answers if answer is not None]
        if any(after < before for before, after in pairwise(known)):
            print("The counter fell.")
        return judge(truth, self.values, answers)


def trials(instrument: Instrument, kind: str) -> Iterator[tuple[str, Score, Score | None]]:
    """The name of each row that it counts in, its score, and that from rough corners."""
    ways = {kind: instrument.score_alone}
    if kind == "dials":
        ways["taught"] = instrument.score_taught
    if "rise" in instrument.truth:
        ways["runs"] = instrument.score_in_order
    rough = [roughened(instrument.truth, seed) for seed in range(ROUGH_DRAWS)]
    for row, score in ways.items():
        yield row, score(instrument.truth), average([score(truth) for truth in rough])
    yield "spoiled", instrument.score_spoiled(), None


def percentages(scores: Sequence[Score]) -> list[str]:
    return [f"{100 * share:.1f}" for share in average(scores)] if scores else ["", ""]


def run(camstat: Camstat, data: Path) -> None:
    exact: dict[str, list[Score]] = defaultdict(list)
    rough: dict[str, list[Score]] = defaultdict(list)
    for path in find(data, "readings/*/*.json"):
        with tempfile.TemporaryDirectory() as scratch:
            instrument = Instrument(camstat, path, Path(scratch))
            for row, score, rough_score in trials(instrument, path.parent.name):
                exact[row].append(score)
                if rough_score:
                    rough[row].append(rough_score)
    print_table(
        "readings",
        ["pictures of", "instruments", "right", "wrong", "right, if rough", "wrong, if rough"],
        (
            [title, str(len(exact[row])), *percentages(exact[row]), *percentages(rough[row])]
            for row, title in TITLES.items()
            if exact[row]
        ),
        "No network was trained on these pictures, but the method was tuned with them in view.",
    )
