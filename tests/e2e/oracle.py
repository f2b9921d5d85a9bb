"""The core metrics of docs/reference/metrics.md, in float64, for clarity rather than speed."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Plane = NDArray[Any]
AROUND = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]


def blur(plane: Plane, sigma: float) -> Plane:
    radius = math.ceil(sigma * math.sqrt(2 * math.log(1000)))
    taps = np.exp(-(np.arange(-radius, radius + 1) ** 2) / (2 * sigma**2))
    for axis in (1, 0):
        plane = ndimage.correlate1d(plane, taps / taps.sum(), axis=axis, mode="nearest")
    return plane


def sample(plane: Plane, ys: Plane, xs: Plane) -> Plane:
    height, width = plane.shape
    return np.asarray(plane[np.ix_(ys.clip(0, height - 1), xs.clip(0, width - 1))])


def entropy(grey: Plane, block: int = 16) -> float:
    total = 0.0
    for y in range(0, grey.shape[0], block):
        for x in range(0, grey.shape[1], block):
            counts = np.unique(grey[y : y + block, x : x + block], return_counts=True)[1]
            total -= (counts * np.log2(counts / counts.sum())).sum()
    return total / int(grey.size)


def edges(unit: Plane, sigma: float = 2.0, threshold: float = 0.01) -> int:
    once = blur(unit, sigma)
    difference = blur(once, sigma) - once
    ys, xs = np.arange(unit.shape[0]), np.arange(unit.shape[1])
    ring = [sample(difference, ys + dy, xs + dx) for dy, dx in AROUND if dy or dx]
    return int(((np.min(ring, axis=0) < -threshold) & (np.max(ring, axis=0) > threshold)).sum())


def blobs(
    unit: Plane, sigma: float = math.sqrt(2), threshold: float = 0.03, scales: int = 5
) -> list[int]:
    layers = []
    for _ in range(scales + 2):
        blurred = blur(unit, sigma)
        layers.append(blurred - unit)
        unit = blurred[::2, ::2]
    counts = []
    for scale in range(1, scales + 1):
        finer, layer, coarser = layers[scale - 1 : scale + 2]
        ys, xs = np.arange(layer.shape[0]), np.arange(layer.shape[1])
        others = [sample(layer, ys + dy, xs + dx) for dy, dx in AROUND if dy or dx]
        others += [sample(finer, 2 * (ys + dy), 2 * (xs + dx)) for dy, dx in AROUND]
        others += [sample(coarser, (ys + dy) // 2, (xs + dx) // 2) for dy, dx in AROUND]
        dark = (layer > np.max(others, axis=0)) & (layer > threshold)
        bright = (layer < np.min(others, axis=0)) & (layer < -threshold)
        counts.append(int((dark | bright).sum()))
    return counts
