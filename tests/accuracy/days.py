"""Real days of fixed cameras, as stills, and the faults that are staged on them."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from scoring import Json, Picture

ALARMS = ("moved", "covered", "blurred", "frozen")
NOISE = 1.5  # grey levels
MARGIN = 1 / 16  # of the shorter side, which is cut off so that the picture can move
KNOCK = 0.8  # of that margin
DEFOCUS = 0.01  # a sigma, as a share of the shorter side
# A fault is staged only on a still with this deviation and this mean, in grey levels.
LEAST_CONTRAST = 20
LEAST_LIGHT = 30

Fault = Callable[[Picture], Picture]


def read_day(day: Path) -> list[Picture]:
    paths = [day.parent / name for name in day.read_text().split()]
    return [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE).astype(np.float32) for path in paths]


def is_visible(still: Picture) -> bool:
    return bool(still.std() > LEAST_CONTRAST and still.mean() > LEAST_LIGHT)


def framed(still: Picture, shift: float = 0) -> Picture:
    """The middle of a still, or a part that lies so many margins to the right of that."""
    margin = int(MARGIN * min(still.shape))
    height, width = still.shape
    centre = ((width - 1) / 2 + shift * margin, (height - 1) / 2)
    return cv2.getRectSubPix(still, (width - 2 * margin, height - 2 * margin), centre)


def knocked(still: Picture) -> Picture:
    return framed(still, KNOCK)


def covered(still: Picture) -> Picture:
    height, width = framed(still).shape
    return np.tile(np.linspace(0.7, 0.9, width, dtype=np.float32) * still.mean(), (height, 1))


def turned(still: Picture) -> Picture:
    return framed(still)[::-1, ::-1]


def defocused(still: Picture) -> Picture:
    return framed(cv2.GaussianBlur(still, (0, 0), DEFOCUS * min(still.shape)))


# Each fault, and the states that may name it.
FAULTS: dict[Fault, set[str]] = {
    knocked: {"moved"},
    covered: {"covered", "dark"},
    turned: {"moved", "covered"},
    defocused: {"blurred"},
}


def y4m(pictures: Iterable[Picture], fps: int) -> Iterator[bytes]:
    """Adds a sensor's noise, which is the same on every run."""
    cv2.setRNGSeed(1)
    for number, picture in enumerate(pictures):
        if number == 0:
            height, width = picture.shape
            yield f"YUV4MPEG2 W{width} H{height} F{fps}:1 Cmono XCOLORRANGE=FULL\n".encode()
        noise = cv2.randn(np.empty(picture.shape, np.float32), 0, NOISE)
        yield b"FRAME\n" + cv2.add(picture, noise, dtype=cv2.CV_8U).tobytes()


def raised(report: Json) -> set[str]:
    return {name for name, on in report["states"].items() if on}
