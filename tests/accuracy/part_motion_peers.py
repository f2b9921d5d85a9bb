"""Scores OpenCV's background subtractors, followed by a plain tracker, on the same clips.

They run in colour with their defaults. Shadows are left out, and the mask is opened and closed.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from clips import Answer, Crossing, print_scores
from scipy.optimize import linear_sum_assignment
from scoring import Camstat, Json, Picture

LEAST_AREA = 0.001  # of the picture, for a blob
CLEARANCE = 0.01  # of the picture's width, by which a track must pass a line
LEAST_HITS = 3  # frames in which a track is seen before it can cross
MOST_MISSES = 5  # frames in a row that a track outlasts

Vector = Any  # x and y, in pixels


class Blob(NamedTuple):
    centre: Vector
    size: Vector


@dataclass
class Track:
    blob: Blob  # as it was last seen
    velocity: Vector = 0
    hits: int = 1
    misses: int = 0
    clear_at: dict[str, Vector] = field(default_factory=dict)  # where it was last clear of a line

    def cost(self, blob: Blob) -> float:
        """The distance from the prediction, in mean box sizes. It is 1 unless the boxes overlap."""
        distance = abs(self.blob.centre + self.velocity * self.misses - blob.centre)
        return min(float(np.max(distance / ((self.blob.size + blob.size) / 2))), 1)

    def move(self, blob: Blob) -> None:
        step = (blob.centre - self.blob.centre) / self.misses
        self.velocity = step if self.hits == 1 else (self.velocity + step) / 2
        self.blob = blob
        self.hits += 1
        self.misses = 0

    def crossings(self, line: Json, picture_size: Vector) -> Iterator[Crossing]:
        start = picture_size * line["from"]
        along = picture_size * line["to"] - start
        right = np.array([-along[1], along[0]]) / np.hypot(*along)
        centre = self.blob.centre
        last = self.clear_at.setdefault(line["name"], centre)
        was, now = (last - start) @ right, (centre - start) @ right
        if self.hits < LEAST_HITS or abs(now) < CLEARANCE * picture_size[0]:
            return
        self.clear_at[line["name"]] = centre
        if was * now < 0:
            through = last + (centre - last) * was / (was - now)
            if 0 <= (through - start) @ along <= along @ along:
                yield line["name"], "in" if now > 0 else "out"


def find_blobs(mask: Picture) -> list[Blob]:
    boxes = cv2.connectedComponentsWithStats(mask)[2][1:]
    large = boxes[boxes[:, cv2.CC_STAT_AREA] >= LEAST_AREA * mask.size]
    return [Blob(box[:2] + box[2:4] / 2, box[2:4]) for box in large]


def follow(tracks: list[Track], blobs: list[Blob]) -> list[Track]:
    for track in tracks:
        track.misses += 1
    costs = np.reshape([t.cost(blob) for t in tracks for blob in blobs], (len(tracks), len(blobs)))
    pairs = zip(*linear_sum_assignment(costs), strict=True)
    owners = {blob: tracks[track] for track, blob in pairs if costs[track, blob] < 1}
    for number, blob in enumerate(blobs):
        if number in owners:
            owners[number].move(blob)
        else:
            tracks.append(Track(blob))
    return [track for track in tracks if track.misses <= MOST_MISSES]


def answers(make_model: Callable[[], Any], video: Path, lines: list[Json]) -> Iterator[Answer]:
    cv2.setRNGSeed(1)
    model = make_model()
    capture = cv2.VideoCapture(str(video))
    tracks: list[Track] = []
    while (frame := capture.read()[1]) is not None:
        mask = (model.apply(frame) == 255).astype(np.uint8)
        mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3)))
        mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((5, 5)))
        blobs = find_blobs(mask)
        tracks = follow(tracks, blobs)
        size = np.array(mask.shape[::-1])
        crossings = [each for t in tracks for line in lines for each in t.crossings(line, size)]
        yield Answer(mask, bool(blobs), crossings)


def run(_camstat: Camstat, data: Path) -> None:
    cv2.setNumThreads(1)  # with more, KNN draws other random numbers on each run
    methods = {
        "OpenCV's KNN": cv2.createBackgroundSubtractorKNN,
        "OpenCV's MOG2": cv2.createBackgroundSubtractorMOG2,
    }
    print_scores(data, {name: functools.partial(answers, make) for name, make in methods.items()})
