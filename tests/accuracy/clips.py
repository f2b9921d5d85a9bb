"""Clips with known movers and crossings, and the score of any method's answers on them."""

import itertools
import json
import lzma
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scoring import Json, Picture, find, print_table

TUNED_ON = {
    "cdnet-canoe",
    "cdnet-highway",
    "cdnet-office",
    "cdnet-traffic",
    "concourse",
    "femb-overhead",
    "footfall-door",
    "intel-cars",
    "intel-mixed",
    "makeshift-belt",
    "pets09-west",
    "sbi-caviar1",
    "sbi-highway2",
    "wallflower-trees",
    "wet-night",
}
DIRECTIONS = ("in", "out")
MOVER, BACKGROUND = 255, 0  # in a true mask; any other level is not scored
# The kinds that are scored, and what each is scored as.
KIND_GROUPS = {
    "person": "person",
    **dict.fromkeys(("bicycle", "motorcycle"), "cycle"),
    **dict.fromkeys(("car", "van", "lorry", "truck", "bus"), "vehicle"),
}

Crossing = tuple[str, str]  # a line's name, and a direction


class Answer(NamedTuple):
    """What a method says of one frame."""

    mask: Picture
    moving: bool
    crossings: list[Crossing]
    kinds: Sequence[str | None] = ()  # of those, if the method names any


Method = Callable[[Path, list[Json]], Iterable[Answer]]  # from a video and its lines


def read_masks(path: Path) -> Iterator[Picture]:
    """Reads a mono Y4M file, which may be compressed."""
    with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as file:
        tags = {word[0]: word[1:] for word in file.readline().decode().split()}
        width, height = int(tags["W"]), int(tags["H"])
        while file.readline():
            yield np.frombuffer(file.read(width * height), np.uint8).reshape(height, width)


def count_matches(counted: list[int], true: list[int], slack: float) -> int:
    """The size of the largest one-to-one matching of two sorted lists of frames."""
    matches = ours = theirs = 0
    while ours < len(counted) and theirs < len(true):
        gap = counted[ours] - true[theirs]
        if abs(gap) <= slack:
            matches += 1
        if gap <= slack:
            ours += 1
        if gap >= -slack:
            theirs += 1
    return matches


def tally_pixels(mask: Picture, true_mask: Picture) -> Counter[str]:
    found = cv2.resize(mask, true_mask.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
    mover = true_mask == MOVER
    wrong = (found & (true_mask == BACKGROUND)) | (~found & mover)
    return Counter(right=np.count_nonzero(found & mover), wrong=np.count_nonzero(wrong))


def tally_flag(truth: Json, frame: int, moving: bool) -> Counter[str]:
    """A frame counts as empty once it has been so for a second."""
    if any(first <= frame <= last for first, last in truth["moving"]):
        return Counter(moving=1, moving_flagged=int(moving))
    if any(first + math.ceil(truth["fps"]) <= frame <= last for first, last in truth["empty"]):
        return Counter(empty=1, empty_flagged=int(moving))
    return Counter()


def tally_crossings(truth: Json, counted: dict[Crossing, list[int]]) -> Counter[str]:
    sums: Counter[str] = Counter()
    for line, direction in itertools.product(truth["lines"], DIRECTIONS):
        ours, true = counted[line["name"], direction], line[direction]
        sums["counted"] += len(ours)
        sums["true"] += len(true)
        sums["miscounted"] += abs(len(ours) - len(true))
        sums["matched"] += count_matches(ours, true, slack=truth["fps"])
    return sums


def tally_kind(truth: Json, frame: int, crossing: Crossing, kind: str | None) -> Counter[str]:
    """Against the nearest true crossing, if that is within a second and has a kind."""
    name, direction = crossing
    line = next(line for line in truth["lines"] if line["name"] == name)
    if "kinds" not in line or not line[direction]:
        return Counter()
    gaps = [abs(true - frame) for true in line[direction]]
    group = KIND_GROUPS.get(line["kinds"][direction][gaps.index(min(gaps))])
    if min(gaps) > truth["fps"] or group is None:
        return Counter()
    return Counter(of_a_kind=1, named=int(KIND_GROUPS.get(kind or "") == group))


def share_cell(part: float, whole: float, style: str) -> str:
    return format(part / whole, style) if whole else ""


class Score:
    """The sums over some clips."""

    def __init__(self) -> None:
        self.sums: Counter[str] = Counter()
        self.pixel_fs: list[float] = []  # of each clip that has true masks

    def add(self, clip: Path, method: Method) -> None:
        truth = json.loads((clip / "truth.json").read_text())
        masks_file = clip / "masks.y4m.xz"
        true_masks = read_masks(masks_file) if masks_file.exists() else iter(())
        pixels: Counter[str] = Counter()
        counted: dict[Crossing, list[int]] = defaultdict(list)
        answers = method(clip / "video.mp4", truth["lines"])
        for frame, answer in zip(range(truth["frames"]), answers, strict=True):
            true_mask = next(true_masks, None)
            if frame < truth["first_scored"]:
                continue
            if true_mask is not None:
                pixels += tally_pixels(answer.mask, true_mask)
            self.sums += tally_flag(truth, frame, answer.moving)
            for crossing in answer.crossings:
                counted[crossing].append(frame)
            for crossing, kind in zip(answer.crossings, answer.kinds, strict=False):
                self.sums += tally_kind(truth, frame, crossing, kind)
        self.sums += tally_crossings(truth, counted)
        if pixels:
            self.pixel_fs.append(2 * pixels["right"] / (2 * pixels["right"] + pixels["wrong"]))

    def count_cells(self) -> list[str]:
        sums = self.sums
        return [
            share_cell(sums["miscounted"], sums["true"], ".0%"),
            share_cell(2 * sums["matched"], sums["counted"] + sums["true"], ".2f"),
        ]

    def kinds_cell(self) -> str:
        return share_cell(self.sums["named"], self.sums["of_a_kind"], ".0%")

    def cells(self) -> list[str]:
        sums = self.sums
        return [
            share_cell(sum(self.pixel_fs), len(self.pixel_fs), ".2f"),
            share_cell(sums["moving_flagged"], sums["moving"], ".0%"),
            share_cell(sums["empty_flagged"], sums["empty"], ".0%"),
            *self.count_cells(),
        ]


def rows(clips: list[Path], methods: dict[str, Method]) -> Iterator[list[str]]:
    groups = {
        "tuned on": [clip for clip in clips if clip.name in TUNED_ON],
        "others": [clip for clip in clips if clip.name not in TUNED_ON],
    }
    for (group, members), (name, method) in itertools.product(groups.items(), methods.items()):
        score = Score()
        for clip in members:
            score.add(clip, method)
        if members:
            yield [f"{len(members)} {group}", name, *score.cells()]


def print_scores(data: Path, methods: dict[str, Method]) -> None:
    clips = [path.parent for path in find(data, "motion/*/truth.json")]
    figures = ["frames with a mover found", "false alarms in empty frames", "count error"]
    print_table(
        "motion",
        ["clips", "method", "pixel F", *figures, "crossing F"],
        rows(clips, methods),
        f"camstat was tuned on {', '.join(sorted(TUNED_ON))}.",
    )
