"""Each filter alone beside OpenCV's, which takes the same frame and gives the same type."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from footage import FULL_HD, Clip, Footage
from opencv import call_ms, grey_frames
from program import NOTHING, Camstat
from tables import row, table
from timing import Bench, Timer

Filter = Callable[[Any], Any]

SCENE, FRAMES = "tiled street", 4
ONLY_STATS = (*NOTHING, "stats.enabled=true")  # which keeps the result in floats
EDGE = {"borderType": cv2.BORDER_REPLICATE}
CUBE = np.ones((3, 3), np.uint8)
CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
SHARPEN = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]])
RAMP = np.arange(1, 50).reshape(7, 7) / 1024

# Results go to memory that is there already.
FLOATS, OTHER, BYTES = (np.empty(FULL_HD[::-1], t) for t in (np.float32, np.float32, np.uint8))


def like(frame: Any) -> Any:
    return BYTES if frame.dtype == np.uint8 else FLOATS


def gauss(sigma: float, size: int, out: Any = FLOATS) -> Filter:
    taps = cv2.getGaussianKernel(size, sigma, cv2.CV_32F)
    return lambda frame: cv2.sepFilter2D(frame, cv2.CV_32F, taps, taps, dst=out, **EDGE)


def dog() -> Filter:
    narrow, wide = gauss(1, 13), gauss(1.6, 13, OTHER)
    return lambda frame: cv2.subtract(narrow(frame), wide(frame), dst=FLOATS)


def convolve(taps: Any) -> Filter:
    return lambda frame: cv2.filter2D(frame, cv2.CV_32F, np.float32(taps), dst=FLOATS, **EDGE)


def morph(operation: int, element: Any, iterations: int = 1) -> Filter:
    keys = {"iterations": iterations, **EDGE}
    return lambda frame: cv2.morphologyEx(frame, operation, element, dst=like(frame), **keys)


def threshold(frame: Any) -> Any:
    white = 255 if frame.dtype == np.uint8 else 1
    return cv2.threshold(frame, white / 2, white, cv2.THRESH_BINARY, dst=like(frame))


def otsu(frame: Any) -> Any:
    grey = frame if frame.dtype == np.uint8 else cv2.convertScaleAbs(frame, BYTES, 255)
    return cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU, dst=BYTES)


def erode_in_time() -> Filter:
    flat = morph(cv2.MORPH_ERODE, CUBE)
    earlier: list[Any] = []

    def erode(frame: Any) -> Any:
        if not earlier or earlier[0].dtype != frame.dtype:
            earlier[:] = frame.copy(), frame.copy()
        earlier.reverse()
        least = cv2.min(*earlier, dst=earlier[0])
        result = flat(cv2.min(least, frame, dst=least))
        np.copyto(earlier[0], frame)
        return result

    return erode


def own(kind: str, taps: Any) -> str:
    listed = tuple(taps.astype(float).flat)
    return f'type="{kind}"; width={len(taps)}; height={len(taps)}; taps={listed}'


FILTERS: dict[str, tuple[str, Filter]] = {
    "gauss, σ 1": ('type="gauss"; sigma=1', gauss(1, 9)),
    "gauss, σ 4": ('type="gauss"; sigma=4', gauss(4, 31)),
    "dog": ('type="dog"', dog()),
    "convolve, sharpen": (own("convolve", SHARPEN), convolve(SHARPEN)),
    "convolve, mean": ('type="convolve"; element="mean"', convolve(CUBE / 9)),
    "convolve, 7 x 7": (own("convolve", RAMP), convolve(RAMP)),
    "erode, cube": ('type="erode"', morph(cv2.MORPH_ERODE, CUBE)),
    "dilate, cross": ('type="dilate"; element="cross"', morph(cv2.MORPH_DILATE, CROSS)),
    "dilate, a disc of 7": (own("dilate", DISC), morph(cv2.MORPH_DILATE, DISC)),
    "erode, cube, 8 times": ('type="erode"; iterations=8', morph(cv2.MORPH_ERODE, CUBE, 8)),
    "open, cube, 3 times": ('type="open"; iterations=3', morph(cv2.MORPH_OPEN, CUBE, 3)),
    "close, cross, 3 times": (
        'type="close"; element="cross"; iterations=3',
        morph(cv2.MORPH_CLOSE, CROSS, 3),
    ),
    "erode, cube, in time too": ('type="erode"; dims=3', erode_in_time()),
    "threshold": ('type="threshold"; level=0.5', threshold),
    "threshold, Otsu's": ('type="threshold"', otsu),
}


def run(bench: Bench, camstat: Camstat, footage: Footage) -> None:
    def filter_ms(clip: Clip, keys: str) -> Timer:
        settings = (*ONLY_STATS, f"filters=({{{keys}}})")
        seconds = bench.seconds / 15
        return lambda: float(
            camstat.figures(clip, *settings, seconds=seconds)["stages_ms"]["filters"]
        )

    grey = grey_frames(footage, SCENE, FRAMES)
    depths = {"grey": grey, "float": np.float32(grey / 255)}
    columns = ("from 8 bits, ms", "OpenCV ms", "ratio", "from floats, ms", "OpenCV ms", "ratio")
    table("Filters, at 1080p on one core", "", *columns)
    for name, (keys, theirs) in FILTERS.items():
        cells = []
        for kind, frames in depths.items():
            timer = filter_ms(footage.clip(SCENE, kind, frames=FRAMES), keys)
            ours, opencv = bench.in_turns(timer, call_ms(bench, theirs, frames))
            cells += [ours, opencv, opencv / ours]
        row(name, *cells)
