"""Draws a street for the demo, and writes it to standard output as a live stream of PPM frames.

A garage door opens and closes, cars come and go in three bays, a lamp blinks, a sign shows the
temperature, and people walk by.
"""

import itertools
import math
import random
import sys
import time

from PIL import Image, ImageChops, ImageDraw, ImageFilter

WIDTH, HEIGHT, FPS = 960, 540, 10
DOOR = (96, 122, 296, 250)
BAYS = (470, 620, 770)  # their left sides
CARS = ("#c8402f", "#2f6fc8", "#e8e6df")
COATS = ("#d9822b", "#7a3fb0", "#1f8f7a")
SIGN = (670, 40, 820, 110)  # the box round its three digits
# The ends of a digit's seven bars, in a box of 1 x 2, and the bars that each digit lights.
BARS = {
    "a": (0, 0, 1, 0), "b": (1, 0, 1, 1), "c": (1, 1, 1, 2), "d": (0, 2, 1, 2),
    "e": (0, 1, 0, 2), "f": (0, 0, 0, 1), "g": (0, 1, 1, 1),
}  # fmt: skip
DIGITS = ("abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg")


def grain(strength: float) -> Image.Image:
    """Noise around 128."""
    return Image.effect_noise((WIDTH, HEIGHT), strength).convert("RGB")


def draw_street() -> Image.Image:
    street = Image.new("RGB", (WIDTH, HEIGHT), "#6f9a55")
    draw = ImageDraw.Draw(street)
    chance = random.Random(1)
    for _ in range(260):
        x, y, radius = chance.randrange(380, WIDTH), chance.randrange(110), chance.randrange(9, 24)
        leaves = (chance.randrange(40, 75), chance.randrange(95, 135), chance.randrange(45, 65))
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), leaves)
    draw.rectangle((40, 40, 400, 250), "#b9775a")
    for row, y in enumerate(range(70, 250, 12)):
        draw.line((40, y, 400, y), "#cf9c82")
        for x in range(40 + 15 * (row % 2), 400, 30):
            draw.line((x, y, x, y + 12), "#cf9c82")
    draw.polygon(((22, 78), (52, 0), (388, 0), (418, 78)), "#4b4f59")
    for y in range(12, 78, 13):
        draw.line((52 - y * 0.38, y, 388 + y * 0.38, y), "#3c4049", 2)
    draw.rectangle((DOOR[0] - 7, DOOR[1] - 7, DOOR[2] + 7, DOOR[3]), "#efe9dc")
    draw.rectangle(DOOR, "#23252b")
    for x, colour in (112, "#55452f"), (150, "#3c4a5c"), (236, "#5c3c36"):
        draw.rectangle((x, 196, x + 32, 240), colour)
    draw.rectangle((326, 150, 378, 205), "#9cc3dc", "#efe9dc", 4)
    draw.polygon(((89, 250), (303, 250), (330, 390), (62, 390)), "#a9a59c")
    draw.rectangle((440, 150, 950, 390), "#5d6168")
    for x in (*BAYS, 920):
        draw.line((x, 160, x, 340), "#e9e9e2", 4)
    draw.line((470, 160, 920, 160), "#e9e9e2", 4)
    draw.rectangle((0, 390, WIDTH, 490), "#bdb8ad")
    for x in range(0, WIDTH, 64):
        draw.line((x, 390, x - 14, 490), "#a29d92", 2)
    draw.line((0, 440, WIDTH, 440), "#a29d92", 2)
    draw.rectangle((0, 490, WIDTH, HEIGHT), "#4e5259")
    draw.line((0, 491, WIDTH, 491), "#d8d4ca", 6)
    return ImageChops.add(street, grain(14).filter(ImageFilter.GaussianBlur(0.8)), 1, -128)


def swing(seconds: float, period: float, change: float) -> float:
    """0 for half of each period and 1 for the other half, with `change` seconds in between."""
    slope = math.asin(math.sin(2 * math.pi * seconds / period)) * period / (2 * math.pi * change)
    return min(max(0.5 + slope, 0), 1)


def draw_door(draw: ImageDraw.ImageDraw, seconds: float) -> None:
    left, top, right, bottom = DOOR
    edge = bottom - round((bottom - top - 8) * swing(seconds - 11, 24, 1.5))
    draw.rectangle((left, top, right, edge), "#dfe3e6")
    for y in range(edge, top, -16):
        draw.line((left, y, right, y), "#a8afb6", 2)
    draw.ellipse((346, 112, 358, 124), "#ffe873" if seconds % 10 < 4 else "#5d5645")


def draw_sign(draw: ImageDraw.ImageDraw, seconds: float) -> None:
    left, top, right, bottom = SIGN
    for x in left + 20, right - 20:
        draw.line((x, bottom, x, bottom + 38), "#8a8f96", 6)
    draw.rounded_rectangle((left - 12, top - 9, right + 12, bottom + 9), 6, "#17181b", "#8a8f96", 3)
    tenths = round(214 + 12 * math.sin(seconds // 4 / 6))
    for cell, digit in enumerate(str(tenths)):
        x, y = left + 50 * cell + 12, top + 9
        for bar in DIGITS[int(digit)]:
            x0, y0, x1, y1 = BARS[bar]
            draw.line((x + 26 * x0, y + 26 * y0, x + 26 * x1, y + 26 * y1), "#ffb22e", 7)
    draw.ellipse((left + 97, bottom - 11, left + 103, bottom - 5), "#ffb22e")


def draw_car(draw: ImageDraw.ImageDraw, x: float, y: float, colour: str) -> None:
    draw.rounded_rectangle((x + 6, y + 8, x + 92, y + 158), 22, "#44474d")
    draw.rounded_rectangle((x, y, x + 86, y + 152), 22, colour)
    draw.rounded_rectangle((x + 9, y + 36, x + 77, y + 128), 12, "#26323f")
    draw.rounded_rectangle((x + 12, y + 60, x + 74, y + 112), 6, colour)


def draw_walker(draw: ImageDraw.ImageDraw, x: float, y: float, coat: str) -> None:
    stride = 11 * math.sin(x / 9)
    for side in -1, 1:
        draw.line((x, y - 30, x + side * stride, y), "#2b3140", 8)
    draw.rounded_rectangle((x - 12, y - 66, x + 12, y - 26), 8, coat)
    draw.ellipse((x - 9, y - 85, x + 9, y - 66), "#d9a582")
    draw.pieslice((x - 9, y - 86, x + 9, y - 68), 180, 360, "#3a2a20")


def draw_frame(street: Image.Image, seconds: float) -> Image.Image:
    frame = street.copy()
    draw = ImageDraw.Draw(frame)
    draw_door(draw, seconds)
    draw_sign(draw, seconds)
    for i, (left, colour) in enumerate(zip(BAYS, CARS, strict=True)):
        draw_car(draw, left + 32, 174 + 380 * swing(seconds + 19 * i + 24, 44 + 9 * i, 3), colour)
    for i, coat in enumerate(COATS):
        along = (seconds * (85 + 14 * i) + 600 * i + 1300) % 1900 - 40
        draw_walker(draw, WIDTH - along if i % 2 else along, 444 + 18 * i, coat)
    return frame


def main() -> None:
    street = draw_street()
    noise = grain(2)
    start = time.monotonic()
    for number in itertools.count():
        time.sleep(max(start + number / FPS - time.monotonic(), 0))
        fresh = ImageChops.offset(noise, random.randrange(WIDTH), random.randrange(HEIGHT))
        frame = ImageChops.add(draw_frame(street, number / FPS), fresh, 1, -128)
        sys.stdout.buffer.write(b"P6 %d %d 255\n" % frame.size + frame.tobytes())
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
