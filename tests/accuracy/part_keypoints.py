"""Compares keypoints with those of Lowe's own program, and their matches with OpenCV's."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from keypoint_matching import (
    MATCHED_PHOTOGRAPHS,
    Keypoints,
    correct_matches,
    opencv,
    photograph,
    reported,
    warps,
)
from scipy.spatial import cKDTree
from scoring import Camstat, Picture, find, print_table, sets

SETTINGS = sets(
    "health.enabled=false",
    "keypoints.enabled=true",
    "keypoints.descriptors=true",
    "keypoints.upscale=true",
)


def ours(camstat: Camstat, pictures: list[Picture]) -> list[Keypoints]:
    feed = (cv2.imencode(".pgm", picture)[1].tobytes() for picture in pictures)
    return [reported(report) for report in camstat.analyze("--points", *SETTINGS, "-", feed=feed)]


def lowes_row(camstat: Camstat, picture_file: Path, keypoints_file: Path) -> list[str]:
    """His file has a count and a length, and then row, column, scale, angle and descriptor."""
    count, _length, *numbers = keypoints_file.read_text().split()
    his = np.array(numbers, float).reshape(int(count), -1)[:, [1, 0]]
    picture = cv2.imread(str(picture_file), cv2.IMREAD_GRAYSCALE)
    cells = [f"Of the {count} keypoints of Lowe's own program, those with one within a pixel"]
    for places, _ in (*ours(camstat, [picture]), opencv(picture)):
        distances, _ = cKDTree(places[:, :2]).query(his)
        cells.append(f"{np.mean(distances <= 1):.0%}")
    return cells


def match_ratios(camstat: Camstat, picture: Picture) -> Iterator[float]:
    size = picture.shape[::-1]
    matrices = warps(*size).values()
    copies = [cv2.warpPerspective(picture, warp, size) for warp in matrices]
    our_first, *our_rest = ours(camstat, [picture, *copies])
    their_first = opencv(picture)
    for warp, copy, our_copy in zip(matrices, copies, our_rest, strict=True):
        theirs = correct_matches(their_first, opencv(copy), warp)
        yield correct_matches(our_first, our_copy, warp) / theirs


def matches_row(camstat: Camstat) -> list[str]:
    pictures = map(photograph, MATCHED_PHOTOGRAPHS)
    ratios = [ratio for picture in pictures for ratio in match_ratios(camstat, picture)]
    title = (
        "Correct matches between three photographs and their rotated, scaled and tilted copies, "
        "relative to OpenCV"
    )
    return [title, f"{min(ratios):.2f} to {max(ratios):.2f}", "1"]


def run(camstat: Camstat, data: Path) -> None:
    [picture_file] = find(data, "sift/box.pgm")
    [keypoints_file] = find(data, "sift/box.sift")
    print_table(
        "keypoints",
        ["", "camstat", f"OpenCV {cv2.__version__}"],
        [lowes_row(camstat, picture_file, keypoints_file), matches_row(camstat)],
        "The metric was developed with these pictures in view.",
    )
