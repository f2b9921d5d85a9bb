"""Scenes, and the faults and harmless changes that are staged on them."""

import functools
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

PHOTOGRAPHS = Path("/usr/lib/python3/dist-packages/skimage/data")
EXAMPLES = Path("/usr/share/doc/opencv-doc/examples/data")

LEARNED = 12.0  # seconds of the plain scene before a staging begins
WITHIN = 10.0  # seconds for a state to rise, and to clear

Picture = Any  # a two-dimensional array; OpenCV has no annotations
# From a picture, how far the staging has come (0..1) and the time since it began.
Effect = Callable[[Picture, float, float], Picture]


@dataclass(frozen=True)
class Scene:
    path: Path
    width: int
    height: int
    fps: int

    def __str__(self) -> str:
        return f"{self.path.stem}-{self.width}x{self.height}@{self.fps}"

    @property
    def is_film(self) -> bool:
        return self.path.suffix == ".avi"


@dataclass(frozen=True)
class Staging:
    name: str
    state: str | None  # the one that it must raise
    effect: Effect
    ramp: float = 0  # seconds to come to full strength
    noise: float = 2  # added afterwards, in grey levels
    quality: int = 0  # of JPEG, if not 0
    timeless: bool = True  # the effect ignores the time
    always: "Staging | None" = None  # conditions from the first frame to the last

    def __str__(self) -> str:
        return self.name

    @property
    def end(self) -> float:
        return LEARNED + self.ramp + WITHIN + 1


def resize(picture: Picture, width: int, height: int) -> Picture:
    method = cv2.INTER_AREA if width < picture.shape[1] else cv2.INTER_CUBIC
    return cv2.resize(picture, (width, height), interpolation=method)


@functools.lru_cache(maxsize=4)
def pictures(scene: Scene) -> list[Picture]:
    if not scene.is_film:
        return [resize(cv2.imread(str(scene.path), 0), scene.width, scene.height)]
    film = cv2.VideoCapture(str(scene.path))
    step = max(round(film.get(cv2.CAP_PROP_FPS) / scene.fps), 1)
    kept = []
    for number in range(int(film.get(cv2.CAP_PROP_FRAME_COUNT))):
        if film.grab() and number % step == 0:
            grey = cv2.cvtColor(film.retrieve()[1], cv2.COLOR_BGR2GRAY)
            kept.append(resize(grey, scene.width, scene.height))
    return kept


@functools.cache
def noise_pool() -> Picture:
    return np.random.default_rng(1).standard_normal(1 << 22, dtype=np.float32)


def record(picture: Picture, staging: Staging, random: np.random.Generator) -> Picture:
    start = random.integers(noise_pool().size - picture.size)
    noise = noise_pool()[start : start + picture.size].reshape(picture.shape)
    frame = cv2.addWeighted(picture, 1, noise, staging.noise, 0, dtype=cv2.CV_8U)
    if staging.quality:
        jpeg = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, staging.quality])[1]
        frame = cv2.imdecode(jpeg, 0)
    return frame


def frames(scene: Scene, staging: Staging) -> Iterator[Picture]:
    """The plain scene, the staging and, after a fault, the plain scene again."""
    random = np.random.default_rng(zlib.crc32(f"{scene}{staging}".encode()))
    sources = pictures(scene)
    usual = staging.always or PLAIN
    last_key = picture = frame = None
    for number in range(round((staging.end + (WITHIN + 1) * bool(staging.state)) * scene.fps)):
        time = number / scene.fps - LEARNED
        staged = 0 <= time < staging.end - LEARNED
        if staged and staging.state == "frozen" and frame is not None:
            yield frame
            continue
        amount = min(time / staging.ramp, 1) if staging.ramp else 1
        key = (number % len(sources), staged and (amount, staging.timeless or time))
        if key != last_key or picture is None or not usual.timeless:
            last_key = key
            picture = usual.effect(sources[key[0]].astype(np.float32), 1, number / scene.fps)
            picture = staging.effect(picture, amount, time) if staged else picture
        frame = record(picture, staging if staged and not staging.always else usual, random)
        yield frame


def unchanged(picture: Picture, _amount: float, _time: float) -> Picture:
    return picture


def light(gain: float = 1, offset: float = 0) -> Effect:
    return lambda picture, amount, _: picture * (1 + (gain - 1) * amount) + offset * amount


def contrast(share: float) -> Effect:
    return lambda picture, amount, _: picture + (picture.mean() - picture) * (1 - share) * amount


def gamma(power: float) -> Effect:
    return lambda picture, _amount, _time: 255 * (picture / 255) ** power


def exposure_steps(picture: Picture, _amount: float, time: float) -> Picture:
    return picture * (1.5, 0.6, 1.25, 0.45)[int(time / 1.5) % 4]


@functools.lru_cache(maxsize=4)
def clouds(shape: tuple[int, ...], across: int) -> Picture:
    """Smooth blotches, with a spread of about 1."""
    coarse = np.random.default_rng(across).standard_normal((across * 3 // 4 + 1, across))
    return resize(coarse.astype(np.float32), shape[1], shape[0])


def dappled(picture: Picture, amount: float, _time: float) -> Picture:
    return picture * (1 + amount * (0.3 * np.tanh(2 * clouds(picture.shape, 6)) - 0.2))


def side_light(picture: Picture, amount: float, _time: float) -> Picture:
    return picture * (1 + amount * np.linspace(-0.7, 0.3, picture.shape[1], dtype=np.float32))


def passers_by(count: int, size: float) -> Effect:
    """Ellipses `size` of the picture high."""

    def effect(picture: Picture, _amount: float, time: float) -> Picture:
        height, width = picture.shape
        random = np.random.default_rng(count)
        for start, speed, y, level in random.random((count, 4)):
            centre = (int((start + (speed - 0.5) * time / 3) % 1 * width), int(y * height))
            axes = (int(size * height / 5), int(size * height / 2))
            cv2.ellipse(picture, centre, axes, 0, 0, 360, 20 + 220 * level, -1)
        return picture

    return effect


def move(x: float = 0, y: float = 0, degrees: float = 0, zoom: float = 1) -> Effect:
    """x and y are shares of the width and the height."""

    def effect(picture: Picture, amount: float, _time: float) -> Picture:
        height, width = picture.shape
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees * amount, zoom**amount)
        matrix[:, 2] += (x * width * amount, y * height * amount)
        return cv2.warpAffine(picture, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)

    return effect


def shake(reach: float) -> Effect:
    def effect(picture: Picture, amount: float, time: float) -> Picture:
        x, y = np.random.default_rng(int(time * 1000)).uniform(-reach, reach, 2)
        return move(x, y, 10 * x)(picture, amount, time)

    return effect


def blur(sigma: float) -> Effect:
    """sigma is in pixels of a picture 640 wide, and at least 1.5 pixels of any."""

    def effect(picture: Picture, amount: float, _time: float) -> Picture:
        pixels = max(sigma * picture.shape[1] / 640, 1.5) * amount + 0.01
        return cv2.GaussianBlur(picture, (0, 0), pixels)

    return effect


def defocus(picture: Picture, _amount: float, _time: float) -> Picture:
    side = picture.shape[1] // 80 * 2 + 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)).astype(np.float32)
    return cv2.filter2D(picture, -1, disc / disc.sum())


def photograph(name: str) -> Callable[[tuple[int, ...]], Picture]:
    def load(shape: tuple[int, ...]) -> Picture:
        return resize(cv2.imread(str(EXAMPLES / name), 0), shape[1], shape[0]).astype(np.float32)

    return load


def blotches(level: float, spread: float, across: int = 4) -> Callable[[tuple[int, ...]], Picture]:
    return lambda shape: level + spread * clouds(shape, across)


def cover(
    material: Callable[[tuple[int, ...]], Picture], share: float = 1, opacity: float = 1
) -> Effect:
    """Fades in over the whole picture, or slides in from the left over a share of it."""

    def effect(picture: Picture, amount: float, _time: float) -> Picture:
        if share == 1:
            return picture + (material(picture.shape) - picture) * opacity * amount
        edge = int(share * amount * picture.shape[1])
        picture[:, :edge] = material(picture.shape)[:, :edge]
        return picture

    return effect


def discs_on(ground: float, level: float) -> Effect:
    def effect(picture: Picture, _amount: float, _time: float) -> Picture:
        height, width = picture.shape
        picture[:] = ground
        for x, y in np.random.default_rng(3).random((12, 2)):
            cv2.circle(picture, (int(x * width), int(y * height)), height // 30, level, -1)
        return picture

    return effect


def night_with_a_lamp(picture: Picture, _amount: float, _time: float) -> Picture:
    picture *= 0.04
    cv2.circle(picture, (picture.shape[1] // 3, picture.shape[0] // 4), len(picture) // 60, 255, -1)
    return picture


def moving_shadows(picture: Picture, amount: float, _time: float) -> Picture:
    return picture * (1 - amount * 0.3 * (1 + np.tanh(2 * clouds(picture.shape, 14))))


PLAIN = Staging("plain", None, unchanged)

FAULTS = [
    Staging("black", "dark", light(0), noise=0),
    Staging("night", "dark", light(0.05, 4), noise=4),
    Staging("nightfall", "dark", light(0.03), ramp=30),
    Staging("night-with-a-lamp", "dark", night_with_a_lamp),
    Staging("white", "overexposed", light(0, 255), noise=0),
    Staging("glare", "overexposed", light(8, 120)),
    Staging("long-exposure", "overexposed", light(8)),
    Staging("growing-glare", "overexposed", light(1, 245), ramp=20),
    Staging("grey-cover", "covered", cover(blotches(128, 0))),
    Staging("noiseless-cover", "covered", cover(blotches(90, 0)), noise=0),
    Staging("dim-noisy-cover", "covered", cover(blotches(45, 3)), noise=10),
    Staging("pale-cover", "covered", cover(blotches(205, 6)), quality=40),
    Staging("hand", "covered", cover(blotches(100, 30, 5))),
    Staging("blotchy-cover", "covered", cover(blotches(110, 15, 24))),
    Staging("cloth", "covered", cover(blotches(120, 25, 200))),
    Staging("paper", "covered", cover(blotches(150, 2), opacity=0.95)),
    Staging("two-thirds", "covered", cover(blotches(120, 0), share=0.67)),
    Staging("black-tape", "covered", cover(blotches(3, 0), share=0.8)),
    Staging("gravel", "covered", cover(photograph(str(PHOTOGRAPHS / "gravel.png")))),
    Staging("most-covered", "covered", cover(blotches(70, 4), share=0.8)),
    Staging("most-under-cloth", "covered", cover(blotches(140, 20, 120), share=0.8)),
    Staging("fading-cover", "covered", cover(blotches(110, 3)), ramp=40),
    Staging("sliding-cover", "covered", cover(blotches(110, 8, 40), share=0.95), ramp=40),
    Staging("mild-blur", "blurred", blur(2)),
    Staging("three-pixel-blur", "blurred", lambda p, *_: cv2.GaussianBlur(p, (0, 0), 3)),
    Staging("noisy-blur", "blurred", blur(3), noise=8),
    Staging("compressed-blur", "blurred", blur(4), noise=3, quality=50),
    Staging("heavy-blur", "blurred", blur(10), noise=4),
    Staging("extreme-blur", "blurred", blur(24)),
    Staging("defocus", "blurred", defocus),
    Staging("creeping-blur", "blurred", blur(4), ramp=40),
    Staging("frozen", "frozen", unchanged),
    Staging("nudge", "moved", move(x=0.02)),
    Staging("sag", "moved", move(y=0.03), noise=6),
    Staging("shift", "moved", move(x=-0.08, y=0.06)),
    Staging("large-shift", "moved", move(x=0.3, y=-0.15)),
    Staging("small-turn", "moved", move(degrees=2)),
    Staging("turn", "moved", move(degrees=-10), quality=50),
    Staging("knock", "moved", move(x=0.1, y=0.1, degrees=17)),
    Staging("large-turn", "moved", move(degrees=45)),
    Staging("upside-down", "moved", move(degrees=180)),
    Staging("zoom", "moved", move(zoom=1.1)),
    Staging("creep", "moved", move(x=0.04), ramp=40),
    Staging("another-view", "moved", cover(photograph("building.jpg"))),
]

HARMLESS = [
    PLAIN,
    Staging("dusk", None, light(0.25), ramp=30, noise=4),
    Staging("compressed-dusk", None, light(0.35), noise=3, quality=50),
    Staging("deep-dusk", None, light(0.2), noise=6),
    Staging("half-pixel", None, lambda p, *_: cv2.blur(p, (2, 2))),
    Staging("fog", None, contrast(0.25), noise=3),
    Staging("brighter", None, light(1.8)),
    Staging("lifted", None, light(1, 60)),
    Staging("crushed", None, light(1, -50)),
    Staging("gamma-up", None, gamma(0.5)),
    Staging("gamma-down", None, gamma(1.8)),
    Staging("exposure-steps", None, exposure_steps, timeless=False),
    Staging("side-light", None, side_light),
    Staging("dappled-light", None, dappled),
    Staging("daylight", None, moving_shadows, ramp=120),
    Staging("noise", None, unchanged, noise=15),
    Staging("mjpeg", None, unchanged, quality=30),
    Staging("poor-mjpeg", None, unchanged, noise=4, quality=10),
    Staging("crowd", None, passers_by(12, 0.3), timeless=False),
    Staging("close-passers-by", None, passers_by(2, 0.9), timeless=False),
    Staging("parked-van", None, cover(blotches(200, 5), share=0.3)),
    Staging("shake", None, shake(0.007), timeless=False),
    Staging("settling", None, move(x=0.004, y=0.005)),
]

# Cameras are seldom installed in good conditions: these hold while the scene is learned too.
CONDITIONS = [
    Staging("gloom", None, light(0.4), noise=6),
    Staging("mjpeg", None, unchanged, noise=3, quality=30),
    Staging("a-crowd", None, passers_by(6, 0.3), timeless=False),
    Staging("wind", None, shake(0.005), timeless=False),
]
UNDER_CONDITIONS = [
    replace(staging, name=f"{staging}-in-{condition}", always=condition)
    for staging in FAULTS + HARMLESS
    if staging.name in ("plain", "brighter", "hand", "noisy-blur", "sag", "frozen")
    for condition in CONDITIONS
]

SCENES = [
    Scene(EXAMPLES / "vtest.avi", 768, 576, 2),
    Scene(EXAMPLES / "vtest.avi", 320, 240, 10),
    Scene(PHOTOGRAPHS / "camera.png", 640, 480, 2),
    Scene(PHOTOGRAPHS / "astronaut.png", 1280, 720, 1),
    Scene(PHOTOGRAPHS / "coffee.png", 1920, 1080, 1),
    Scene(PHOTOGRAPHS / "chelsea.png", 320, 240, 30),
    Scene(PHOTOGRAPHS / "brick.png", 512, 512, 2),
    Scene(PHOTOGRAPHS / "grass.png", 320, 240, 5),
    Scene(PHOTOGRAPHS / "rocket.jpg", 640, 427, 1),
    Scene(PHOTOGRAPHS / "coins.png", 384, 303, 3),
    Scene(PHOTOGRAPHS / "moon.png", 480, 640, 2),
]
