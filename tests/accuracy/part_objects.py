"""Counts objects in pictures that people have counted."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from scoring import ROOT, Camstat, find, print_table, sets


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
    Collection("marrow", "cells in stained bone marrow", "no", [diameters(15, 40, "dark")]),
]
NUCLEI = 125  # in the one picture of that set, by its published mask


def true_counts(data: Path, folder: str) -> dict[Path, int]:
    if folder == "nuclei":
        return {find(data, "nuclei/nuclei.png")[0]: NUCLEI}
    [table] = find(data, f"{folder}/counts.tsv")
    lines = [line.split("\t") for line in table.read_text().splitlines()]
    return {table.parent / name: int(count) for name, count in lines if count.isdigit()}


def errors(camstat: Camstat, truth: dict[Path, int], settings: Settings) -> list[float]:
    """For each picture, the surplus as a share of its true count."""
    reports = camstat.analyze(*settings.words, *sets("health.enabled=false"), *truth)
    return [report["objects"]["count"] / truth[Path(report["input"])] - 1 for report in reports]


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
            ]
            about = ["", ""]


def run(camstat: Camstat, data: Path) -> None:
    truths = {each.folder: true_counts(data, each.folder) for each in COLLECTIONS}
    print_table(
        "objects",
        ["pictures", "tuned on", "settings", "mean error", "bias"],
        rows(camstat, truths),
        "Only the totals are compared.",
    )
