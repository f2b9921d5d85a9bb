"""Drawn scenes with movers whose paths are known."""

from collections.abc import Callable, Iterator

import numpy as np
from harness import Json, camstat, sets, y4m_header
from numpy.typing import NDArray
from PIL import Image

WIDTH, HEIGHT = 160, 120
LEARNING_FRAMES = 50
DOOR = 'lines=({name="door"; from=(0.5, 0.2); to=(0.5, 0.8)})'
MOTION_ONLY = sets(
    *(f"{name}.enabled=false" for name in ("stats", "entropy", "edges", "blobs", "health")),
    "motion={enabled=true; on_delay=0; off_delay=0}",
)

Picture = NDArray[np.float32]
# Changes a picture of the empty scene, given the seconds since the learning frames.
Act = Callable[[Picture, float], object]


def texture(seed: int, grain: int, low: float, high: float) -> Picture:
    """Twice as wide as the picture."""
    levels = np.random.default_rng(seed).uniform(low, high, (HEIGHT // grain, 2 * WIDTH // grain))
    image = Image.fromarray(levels.astype(np.float32))
    return np.array(image.resize((2 * WIDTH, HEIGHT), Image.BICUBIC))


SCENERY = texture(1, 8, 70, 150)


def put(picture: Picture, x: float, y: float, level: float = 230, size: int = 16) -> None:
    left, top = round(x - size / 2), round(y - size / 2)
    picture[max(top, 0) : max(top + size, 0), max(left, 0) : max(left + size, 0)] = level


def walk(*stops: tuple[float, float, float], level: float = 230, size: int = 16) -> Act:
    """A square that goes through stops of (seconds, x, y), and stays at the last."""
    times, xs, ys = zip(*stops, strict=True)

    def act(picture: Picture, now: float) -> None:
        if now >= times[0]:
            x, y = (float(np.interp(now, times, each)) for each in (xs, ys))
            put(picture, x, y, level, size)

    return act


def frames(seconds: float, *acts: Act, fps: int = 10) -> Iterator[bytes]:
    noise = np.random.default_rng(2)
    for number in range(-LEARNING_FRAMES, round(seconds * fps)):
        picture = SCENERY[:, :WIDTH].copy()
        for act in acts:
            act(picture, number / fps)
        picture += 2 * noise.standard_normal(picture.shape, np.float32)
        yield picture.clip(0, 255).astype(np.uint8).tobytes()


def clip(seconds: float, *acts: Act, fps: int = 10) -> bytes:
    pictures = frames(seconds, *acts, fps=fps)
    return y4m_header(WIDTH, HEIGHT, fps) + b"".join(b"FRAME\n" + each for each in pictures)


def watch(seconds: float, *acts: Act, fps: int = 10, more: tuple[str, ...] = ()) -> list[Json]:
    """The reports that follow the learning frames, with a line down the middle."""
    video = clip(seconds, *acts, fps=fps)
    reports = camstat("analyze", "-", *MOTION_ONLY, *sets(DOOR, *more), stdin=video).reports
    return reports[LEARNING_FRAMES:]
