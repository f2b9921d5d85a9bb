"""Draws the places that the guides are about. Each is a function from seconds to a picture."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import street
from cameras import HttpCamera
from instruments import meter_sheet
from painter import encode
from PIL import Image, ImageChops, ImageDraw, ImageFilter

Scene = Callable[[float], Image.Image]

WIDTH, HEIGHT = 960, 540
LAMPS = {
    "red": ("#ff4034", "#5c1d1a"),
    "amber": ("#ffc02e", "#5e4716"),
    "green": ("#3dea70", "#17482a"),
}
STACK = (440, 50, 520, 260)  # the box round them
# A car is 180 pixels long, and so the picture spans 24 m. Each is a lane's y, a way and a speed.
ROAD_METRES = 24
TRAFFIC = ((330, -1, 30), (440, 1, 40))


def roughened(picture: Image.Image, strength: float) -> Image.Image:
    noise = Image.effect_noise(picture.size, strength).filter(ImageFilter.GaussianBlur(0.7))
    return ImageChops.add(picture, noise.convert("RGB"), 1, -128)


class SceneCamera(HttpCamera):
    """A network camera that shows its `scene`, with a little noise."""

    def __init__(self, folder: Path, scene: Scene) -> None:
        super().__init__(folder, "mjpeg")
        self.scene = scene
        self.started = time.monotonic()
        self.noise = Image.effect_noise((2 * WIDTH, 2 * HEIGHT), 2).convert("RGB")
        self.frames = 0

    def picture(self) -> bytes:
        frame = self.scene(time.monotonic() - self.started)
        self.frames += 1
        x, y = self.frames * 37 % WIDTH, self.frames * 53 % HEIGHT
        noise = self.noise.crop((x, y, x + frame.width, y + frame.height))
        return encode(ImageChops.add(frame, noise, 1, -128), "JPEG", quality=90)


@contextmanager
def filming(folder: Path, scene: Scene) -> Iterator[SceneCamera]:
    camera = SceneCamera(folder, scene)
    camera.start()
    try:
        yield camera
    finally:
        camera.stop()


def still(picture: Image.Image) -> Scene:
    return lambda _: picture


def garage(is_open: bool) -> Scene:
    return still(street.draw_frame(STREET, 17 if is_open else 5))


def draw_shop() -> Image.Image:
    """From the ceiling, with the door at the top."""
    floor = Image.new("RGB", (WIDTH, HEIGHT), "#cbc3b4")
    draw = ImageDraw.Draw(floor)
    for place in range(0, WIDTH, 60):
        draw.line((place, 0, place, HEIGHT), "#b3aa99", 2)
        draw.line((0, place, WIDTH, place), "#b3aa99", 2)
    draw.rectangle((0, 0, WIDTH, 26), "#585c63")
    draw.rectangle((300, 0, 660, 26), "#9fb7c4")
    draw.rounded_rectangle((330, 34, 630, 120), 8, "#a08e78")
    for left in 30, 770:
        draw.rectangle((left, 70, left + 160, 510), "#7c5b3c")
        for row in range(9):
            for column in range(3):
                x, y = left + 10 + 49 * column, 80 + 47 * row
                colour = (street.CARS + street.COATS)[(row * 5 + column * 7 + left) % 6]
                draw.rounded_rectangle((x, y, x + 42, y + 40), 5, colour)
    return roughened(floor, 12)


def shop(seconds: float) -> Image.Image:
    """Every six seconds, someone comes in, and then someone goes out."""
    frame = SHOP.copy()
    draw = ImageDraw.Draw(frame)
    for x, delay, way in (400, 0, 1), (560, 3, -1):
        turn, along = divmod(seconds + delay, 6)
        y = HEIGHT / 2 + way * 190 * (along - 3)
        step = 26 * math.sin(y / 30)
        for side in -1, 1:
            foot = x + 16 * side, y + step * side
            draw.ellipse((foot[0] - 10, foot[1] - 20, foot[0] + 10, foot[1] + 20), "#2b3140")
        draw.ellipse((x - 50, y - 26, x + 50, y + 26), street.COATS[int(turn + delay / 3) % 3])
        draw.ellipse((x - 21, y - 23, x + 21, y + 23), "#3a2a20")
    return frame


def draw_road() -> Image.Image:
    picture = Image.new("RGB", (WIDTH, HEIGHT), "#6f9a55")
    draw = ImageDraw.Draw(picture)
    for left, colour in zip(range(-40, WIDTH, 260), ("#b9775a", "#d8cdb4") * 2, strict=True):
        draw.rectangle((left, 0, left + 220, 130), colour)
        draw.rectangle((left + 92, 50, left + 132, 130), "#4a3b34")
        for x in left + 22, left + 152:
            draw.rectangle((x, 36, x + 48, 90), "#9cc3dc", "#efe9dc", 4)
    draw.rectangle((0, 170, WIDTH, 250), "#bdb8ad")
    draw.rectangle((0, 250, WIDTH, 480), "#7b7f86")
    for x in range(20, WIDTH, 140):
        draw.line((x, 362, x + 70, 362), "#e9e9e2", 5)
    draw.rectangle((0, 480, WIDTH, 500), "#bdb8ad")
    return roughened(picture, 12)


def draw_car(draw: ImageDraw.ImageDraw, x: float, y: float, colour: str) -> None:
    """From the side, standing on y."""
    draw.polygon(((x - 62, y - 42), (x - 38, y - 72), (x + 38, y - 72), (x + 62, y - 42)), colour)
    draw.polygon(
        ((x - 50, y - 44), (x - 33, y - 66), (x + 33, y - 66), (x + 50, y - 44)), "#26323f"
    )
    draw.rounded_rectangle((x - 90, y - 44, x + 90, y - 10), 10, colour)
    for wheel in x - 54, x + 54:
        draw.ellipse((wheel - 15, y - 28, wheel + 15, y + 2), "#15161a")
        draw.ellipse((wheel - 6, y - 19, wheel + 6, y - 7), "#b8bcc2")


def road(seconds: float) -> Image.Image:
    """Every six seconds, a car goes each way. Every twelve, someone walks by."""
    frame = ROAD.copy()
    draw = ImageDraw.Draw(frame)
    street.draw_walker(draw, seconds % 12 * 90 - 60, 232, "#3d2f66")
    for y, way, kmh in TRAFFIC:
        turn, along = divmod(seconds + 1.5 + 1.5 * way, 6)
        x = WIDTH / 2 + way * (along - 3) * kmh / 3.6 * WIDTH / ROAD_METRES
        draw_car(draw, x, y, ("#8f1d14", "#f1efe8", "#16336e")[int(turn + y) % 3])
    return frame


def water_meter(value: float) -> Scene:
    return still(meter_sheet(value).image)


def stack_light(lit: str) -> Scene:
    picture = MACHINE.copy()
    draw = ImageDraw.Draw(picture)
    left, top, right, _ = STACK
    for place, (name, (on, off)) in enumerate(LAMPS.items()):
        y = top + 10 + 64 * place
        draw.rounded_rectangle((left + 8, y, right - 8, y + 60), 6, on if name == lit else off)
    return still(picture)


def draw_machine() -> Image.Image:
    picture = Image.new("RGB", (WIDTH, HEIGHT), "#aeb4b8")
    draw = ImageDraw.Draw(picture)
    for x in range(0, WIDTH, 48):
        draw.line((x, 0, x, HEIGHT), "#999fa4", 3)
    draw.line((0, 30, WIDTH, 30), "#c9a227", 14)
    draw.rounded_rectangle((170, 330, 800, HEIGHT + 20), 14, "#3f6f93")
    draw.rounded_rectangle((220, 380, 540, HEIGHT + 20), 8, "#1e2a33", "#d5dade", 6)
    draw.rectangle((600, 375, 760, 455), "#c5d6c9", "#22272b", 6)
    for x, colour in (620, "#2f9e55"), (680, "#22272b"), (740, "#c8402f"):
        draw.ellipse((x - 16, 478, x + 16, 510), colour)
    left, top, right, bottom = STACK
    draw.line(((left + right) / 2, bottom, (left + right) / 2, 330), "#6d7278", 14)
    draw.rounded_rectangle((left + 4, top, right - 4, bottom), 10, "#24262a")
    return roughened(picture, 10)


STREET, SHOP, ROAD, MACHINE = street.draw_street(), draw_shop(), draw_road(), draw_machine()
