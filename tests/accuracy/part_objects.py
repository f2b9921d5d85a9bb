"""Counts objects in pictures that people have counted."""

import itertools
import json
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from scoring import CORE_OFF, ROOT, Camstat, find, print_table, sets


class Settings(NamedTuple):
    title: str
    words: list[str]


class Collection(NamedTuple):
    folder: str
    title: str
    tuned_on: str
    trials: list[Settings]


def diameters(least: int, most: int, polarity: str = "bright") -> Settings:
    keys = ("enabled=true", f"polarity={polarity}", f"min_diameter={least}", f"max_diameter={most}")
    return Settings(f"{polarity}, {least} to {most}", sets(*(f"objects.{key}" for key in keys)))


def example(name: str) -> Settings:
    return Settings(f"[{name}](../../config/{name})", ["-c", str(ROOT / "config" / name)])


COLLECTIONS = [
    Collection(
        "cells",
        "simulated crowded cells",
        "yes",
        [diameters(3, 8), diameters(4, 14), diameters(6, 12), example("counting-cells.conf")],
    ),
    Collection(
        "nuclei", "stained nuclei", "yes", [example("counting-nuclei.conf"), diameters(8, 40)]
    ),
    Collection("plates", "colonies on agar plates", "no", [diameters(5, 14)]),
    Collection("marrow", "cells in stained bone marrow", "yes", [diameters(15, 40, "dark")]),
]
TOLD_PICTURES = 3
TOLD_DRAWS = 10  # choices of those pictures
NUCLEI = 125  # in the one picture of that set, by its published mask


def true_counts(data: Path, folder: str) -> dict[Path, int]:
    if folder == "nuclei":
        return {find(data, "nuclei/nuclei.png")[0]: NUCLEI}
    [table] = find(data, f"{folder}/counts.tsv")
    lines = [line.split("\t") for line in table.read_text().splitlines()]
    return {(table.parent / name).resolve(): int(count) for name, count in lines if count.isdigit()}


def errors(camstat: Camstat, truth: dict[Path, int], settings: Settings) -> list[float]:
    """For each picture, the surplus as a share of its true count."""
    reports = camstat.analyze(*settings.words, *sets("health.enabled=false"), *truth)
    return [report["objects"]["count"] / truth[Path(report["input"])] - 1 for report in reports]


def told_error(camstat: Camstat, truth: dict[Path, int], settings: Settings) -> str:
    """The mean error on the other pictures, once camstat has been told the counts of a few."""
    choices = list(itertools.combinations(truth, TOLD_PICTURES))
    found = []
    for told in random.Random(0).sample(choices, min(TOLD_DRAWS, len(choices))):
        with tempfile.TemporaryDirectory() as scratch:
            labels = Path(scratch, "labels.csv")
            labels.write_text("".join(f'"{path}",objects,{truth[path]}\n' for path in told))
            words = [*settings.words, *CORE_OFF, *sets("health.enabled=false", "name=told")]
            camstat.run("teach", *words, "--labels", labels, state=Path(scratch))
            rest = [path for path in truth if path not in told]
            lines = camstat.run("analyze", *words, *rest, state=Path(scratch))
        for path, line in zip(rest, lines, strict=True):
            found.append(abs(json.loads(line)["objects"]["count"] / truth[path] - 1))
    return f"{mean(found):.1%}" if found else ""


def rows(camstat: Camstat, truths: dict[str, dict[Path, int]]) -> Iterator[list[str]]:
    for collection in COLLECTIONS:
        truth = truths[collection.folder]
        about = [f"{collection.title} ({len(truth)})", collection.tuned_on]
        for settings in collection.trials:
            found = errors(camstat, truth, settings)
            yield [
                *about,
                settings.title,
                f"{mean(abs(each) for each in found):.1%}",
                f"{mean(found):+.1%}",
                told_error(camstat, truth, settings),
            ]
            about = ["", ""]


def run(camstat: Camstat, data: Path) -> None:
    truths = {each.folder: true_counts(data, each.folder) for each in COLLECTIONS}
    print_table(
        "objects",
        ["pictures", "tuned on", "settings", "mean error", "bias", "mean error, told three counts"],
        rows(camstat, truths),
        "Only the totals are compared.",
    )
