"""Paints what the tests' cameras see: scenery, things that move in it, and a sensor's noise.

A picture is an array of grey levels, by rows, which may be out of range until it is recorded.
"""

import io
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

PHOTOGRAPHS = "/usr/lib/python3/dist-packages/skimage/data"

Picture = NDArray[np.float32]
Size = tuple[int, int]  # the width and the height
# Changes a picture of the empty scene, given the time in seconds.
Act = Callable[[Picture, float], object]


def texture(size: Size, seed: int, grain: int, low: float = 0, high: float = 255) -> Picture:
    """Random levels that are `grain` pixels apart, and joined smoothly."""
    levels = np.random.default_rng(seed).uniform(low, high, (size[1] // grain, size[0] // grain))
    return np.array(Image.fromarray(levels.astype(np.float32)).resize(size, Image.BICUBIC))


def blocks(size: Size, seed: int, grain: int, low: float = 0, high: float = 255) -> Picture:
    """The same with sharp edges."""
    levels = texture((size[0] // grain, size[1] // grain), seed, 1, low, high)
    return levels.repeat(grain, 0).repeat(grain, 1)


def colour_texture(size: Size, seed: int, grain: int, high: float = 255) -> Image.Image:
    channels = [texture(size, seed + channel, grain, 0, high) for channel in range(3)]
    return as_image(np.dstack(channels))


def photograph(name: str, size: Size) -> Picture:
    return np.array(Image.open(f"{PHOTOGRAPHS}/{name}").convert("L").resize(size), np.float32)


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


def figure(*stops: tuple[float, float, float], size: Size = (16, 24)) -> Act:
    """The same for a dark thing with a pattern of its own, which goes by fractions of a pixel."""
    times, xs, ys = zip(*stops, strict=True)
    layers = [
        Image.fromarray(each) for each in (texture(size, 7, 4, 0, 50), np.ones(size[::-1], "f"))
    ]
    padded = [layer.crop((-1, -1, size[0] + 1, size[1] + 1)) for layer in layers]

    def act(picture: Picture, now: float) -> None:
        if now >= times[0]:
            x, y = (float(np.interp(now, times, each)) for each in (xs, ys))
            place = (1, 0, size[0] / 2 + 1 - x, 0, 1, size[1] / 2 + 1 - y)
            levels, cover = (
                np.array(layer.transform(picture.shape[::-1], Image.AFFINE, place, Image.BILINEAR))
                for layer in padded
            )
            picture += levels - cover * picture

    return act


def as_image(picture: Picture) -> Image.Image:
    return Image.fromarray(picture.clip(0, 255).astype(np.uint8))


def record(pictures: Iterable[Picture], noise: float = 2, seed: int = 2) -> Iterator[bytes]:
    """Each picture's pixels, with noise of that standard deviation."""
    chance = np.random.default_rng(seed)
    for picture in pictures:
        noisy = picture + noise * chance.standard_normal(picture.shape, np.float32)
        yield as_image(noisy).tobytes()


def encode(image: Image.Image, kind: str, **options: int) -> bytes:
    """As a file of a kind that Pillow writes, such as "PPM" or "JPEG"."""
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()
