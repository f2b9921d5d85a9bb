"""Draws a gauge, a water meter and a display, with the settings that read them.

They share no code with the drawings that the networks were trained on.
"""

import math

from harness import sets
from painter import as_image, texture
from PIL import Image, ImageDraw

WIDTH, HEIGHT = 160, 120
FINENESS = 4  # they are drawn this much larger, and then reduced

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, top, right and bottom

# Each digit as strokes in a box of 4 x 8. A stroke is the x and y of each of its points.
DIGITS = [
    ["103041473818070110"],
    ["122028"],
    ["01103041430848"],
    ["01103041433414", "344547381807"],
    ["38300646"],
    ["400003334447381807"],
    ["3010010718384744331304"],
    ["004018"],
    ["14344341301001031405071838474534"],
    ["1838474130100104153544"],
]
# The bars of a display, and those that each sign lights.
BARS = {"a": "0040", "b": "4044", "c": "4448", "d": "0848", "e": "0408", "f": "0004", "g": "0444"}
LIT = {
    "0": "abcdef", "1": "bc", "2": "abdeg", "3": "abcdg", "4": "bcfg", "5": "acdfg", "6": "acdefg",
    "7": "abc", "8": "abcdefg", "9": "abcdfg", " ": "", "-": "g", "E": "adefg", "r": "eg",
}  # fmt: skip

GAUGE_CENTRE, GAUGE_RADIUS = (80, 62), 48
ROW: Box = (30, 20, 130, 52)
SMALL_DIALS = {"tenths": (110, 86), "hundredths": (55, 86)}
SMALL_RADIUS = 20


class Sheet:
    """A picture of a wall, to draw on."""

    def __init__(self) -> None:
        wall = as_image(texture((WIDTH, HEIGHT), 5, 8, 40, 200)).convert("RGB")
        self.image = wall.resize((FINENESS * WIDTH, FINENESS * HEIGHT))
        self.pen = ImageDraw.Draw(self.image)

    def line(self, points: list[Point], colour: str, width: float) -> None:
        scaled = [(FINENESS * x, FINENESS * y) for x, y in points]
        self.pen.line(scaled, colour, round(FINENESS * width), "curve")

    def box(self, box: Box, colour: str) -> None:
        self.pen.rectangle([FINENESS * side for side in box], colour)

    def disc(self, centre: Point, radius: float, colour: str) -> None:
        sides = [place + way * radius for way in (-1, 1) for place in centre]
        self.pen.ellipse([FINENESS * side for side in sides], colour)

    def stroke(self, stroke: str, middle: Point, colour: str, width: float) -> None:
        pairs = zip(map(int, stroke[::2]), map(int, stroke[1::2]), strict=True)
        points = [(middle[0] + 2.4 * (x - 2), middle[1] + 2.3 * (y - 4)) for x, y in pairs]
        self.line(points, colour, width)

    def face(self, centre: Point, radius: float, ticks: list[float]) -> None:
        self.disc(centre, 1.12 * radius, "#e8e8e0")
        for turns in ticks:
            ends = [around(centre, share * radius, turns) for share in (0.85, 1)]
            self.line(ends, "#202020", 1)

    def picture(self) -> Image.Image:
        return self.image.reduce(FINENESS)


def around(centre: Point, radius: float, turns: float) -> Point:
    """Turns run clockwise from the top."""
    angle = 2 * math.pi * turns
    return centre[0] + radius * math.sin(angle), centre[1] - radius * math.cos(angle)


def gauge_turns(value: float) -> float:
    return 0.75 * (value / 4 - 0.5)


def gauge(value: float) -> Image.Image:
    """Its scale runs from 0 to 4."""
    sheet = Sheet()
    sheet.face(GAUGE_CENTRE, GAUGE_RADIUS, [gauge_turns(tick / 5) for tick in range(21)])
    ends = [around(GAUGE_CENTRE, share * GAUGE_RADIUS, gauge_turns(value)) for share in (-0.2, 0.9)]
    sheet.line(ends, "#101010", 2)
    sheet.disc(GAUGE_CENTRE, 5, "#101010")
    return sheet.picture()


def cell_middle(cell: int) -> Point:
    return ROW[0] + (ROW[2] - ROW[0]) * (cell + 0.5) / 5, (ROW[1] + ROW[3]) / 2


def draw_wheels(sheet: Sheet, value: float) -> None:
    """Each wheel moves on while the one after it goes from 9 to 0."""
    wheels = Sheet()
    wheels.box((0, 0, WIDTH, HEIGHT), "#181818")
    carry = max(0, 10 * (value % 1) - 9)
    for cell in reversed(range(5)):
        digit = int(value) // 10 ** (4 - cell) % 10
        x, y = cell_middle(cell)
        for step in (-1, 0, 1, 2):
            for stroke in DIGITS[(digit + step) % 10]:
                wheels.stroke(stroke, (x, y + 27 * (step - carry)), "#f0f0f0", 2.2)
        if digit != 9:
            carry = 0
    window = [round(FINENESS * side) for side in ROW]
    sheet.image.paste(wheels.image.crop(window), window)


def meter_sheet(value: float) -> Sheet:
    """Five wheels, and two small dials for the fraction."""
    sheet = Sheet()
    sheet.box((22, 12, 138, 112), "#d0d0c8")
    draw_wheels(sheet, value)
    for turns, centre in zip((value, 10 * value), SMALL_DIALS.values(), strict=True):
        sheet.face(centre, SMALL_RADIUS, [tick / 10 for tick in range(10)])
        blade = [around(centre, 5, turns - 0.25), around(centre, 16, turns)]
        blade.append(around(centre, 5, turns + 0.25))
        sheet.pen.polygon([(FINENESS * x, FINENESS * y) for x, y in blade], "#d02020")
        sheet.disc(centre, 6, "#d02020")
    return sheet


def meter(value: float) -> Image.Image:
    return meter_sheet(value).picture()


def display(text: str, ground: str = "#a8b0a0", ink: str = "#202820") -> Image.Image:
    """Five signs of seven segments."""
    sheet = Sheet()
    sheet.box((22, 14, 138, 58), ground)
    for cell, sign in enumerate(text.rjust(5)):
        for bar in LIT[sign]:
            sheet.stroke(BARS[bar], cell_middle(cell), ink, 2.4)
    return sheet.picture()


def place(point: Point, *more: float) -> str:
    return str((round(point[0] / WIDTH, 4), round(point[1] / HEIGHT, 4), *more))


def dial_keys(centre: Point, radius: float, marks: dict[float, float]) -> str:
    """`marks` has the turns of each value."""
    places = ", ".join(place(around(centre, radius, at), value) for value, at in marks.items())
    return f'type = "dial"; centre = {place(centre)}; marks = ({places});'


def row_zone(box: Box = ROW) -> str:
    left, top, right, bottom = box
    corners = ", ".join(map(place, [(left, top), (right, top), (right, bottom), (left, bottom)]))
    return f'zones = ({{ name = "row"; polygon = ({corners}); metrics = []; }})'


def gauge_reading(keys: str = "") -> str:
    dial = dial_keys(GAUGE_CENTRE, GAUGE_RADIUS, {value: gauge_turns(value) for value in (0, 2, 4)})
    return f'readings = ({{ name = "boiler"; {dial} unit = "bar"; {keys} }})'


def meter_readings(keys: str = "") -> str:
    quarters = {0: 0, 2.5: 0.25, 5: 0.5, 7.5: 0.75}
    dials = "".join(
        f'{{ name = "{name}"; {dial_keys(centre, SMALL_RADIUS, quarters)} turn = 10; }}, '
        for name, centre in SMALL_DIALS.items()
    )
    wheels = 'type = "wheels"; zone = "row"; digits = 5; dials = ["tenths", "hundredths"];'
    return f'readings = ({dials}{{ name = "water"; {wheels} unit = "m3"; {keys} }})'


GAUGE = sets(gauge_reading())
METER = sets(row_zone(), meter_readings("max_rate = 3;"))
DISPLAY = sets(
    row_zone(),
    'readings = ({ name = "oven"; type = "segments"; zone = "row"; digits = 5; decimals = 1; })',
)
