"""Matches the keypoints of photographs with those of their warped copies."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import skimage

PHOTOGRAPHS = Path(skimage.__file__).parent / "data"
MATCHED_PHOTOGRAPHS = ("camera.png", "astronaut.png", "coffee.png")

Array = Any  # OpenCV has no annotations
Keypoints = tuple[Array, Array]  # rows of x, y, size and angle, and the descriptors


def photograph(name: str) -> Array:
    return cv2.imread(str(PHOTOGRAPHS / name), cv2.IMREAD_GRAYSCALE)


def reported(report: dict[str, Any]) -> Keypoints:
    points = report["keypoints"]["points"]
    assert report["keypoints"]["count"] == len(points)
    places = np.array([[p["x"], p["y"], p["size"], p["angle"]] for p in points])
    return places, np.array([p["descriptor"] for p in points], np.float32)


def opencv(picture: Array, **settings: float) -> Keypoints:
    points, descriptors = cv2.SIFT_create(**settings).detectAndCompute(picture, None)
    return np.array([(*p.pt, p.size, p.angle) for p in points]), descriptors


def correct_matches(before: Keypoints, after: Keypoints, warp: Array) -> int:
    """Those that pass Lowe's ratio test and land within 3 pixels of the truth."""
    pairs = cv2.BFMatcher().knnMatch(before[1], after[1], k=2)
    matches = [best for best, second in pairs if best.distance < 0.8 * second.distance]
    truth = cv2.perspectiveTransform(before[0][None, [m.queryIdx for m in matches], :2], warp)[0]
    errors = np.linalg.norm(truth - after[0][[m.trainIdx for m in matches], :2], axis=1)
    return np.count_nonzero(errors < 3)


def warps(width: int, height: int) -> dict[str, Array]:
    def turn(degrees: float, scale: float) -> Array:
        rows = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, scale)
        return np.vstack([rows, [0, 0, 1]])

    def in_pixels(*corners: tuple[float, float]) -> Array:
        return np.array(corners, np.float32) * np.array([width, height], np.float32)

    upright = in_pixels((0, 0), (1, 0), (1, 1), (0, 1))
    tilted = in_pixels((0.2, 0.15), (0.8, 0.05), (1, 1), (0, 0.9))
    return {
        "rotated": turn(30, 1),
        "shrunk": turn(0, 0.6),
        "enlarged and rotated": turn(-110, 1.5),
        "tilted": cv2.getPerspectiveTransform(upright, tilted),
    }
