"""Timers for OpenCV's functions, on one thread."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from footage import FULL_HD, Footage
from timing import Bench, Timer

cv2.setNumThreads(1)


def grey_frames(footage: Footage, scene: str, frames: int = 30) -> Any:
    clip = footage.clip(scene, "bare grey", frames=frames)
    return np.fromfile(clip.path, np.uint8).reshape(-1, *reversed(FULL_HD))


def call_ms(bench: Bench, call: Callable[[Any], Any], frames: Any) -> Timer:
    """Each frame has just been copied, untimed, to one buffer: as a source leaves it."""
    buffer = np.empty_like(frames[0])

    def timer() -> float:
        times: list[float] = []
        while sum(times) < bench.seconds / 5:
            np.copyto(buffer, frames[len(times) % len(frames)])
            start = time.perf_counter()
            call(buffer)
            times.append(time.perf_counter() - start)
        return 1e3 * statistics.median(times)

    return timer
