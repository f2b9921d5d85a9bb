"""Draws one digit of a seven-segment display, with what shows of its neighbours."""

import torch
from canvas import Canvas, box, disc, paint
from cells import (
    Drawings,
    cell_canvas,
    clutter,
    detail_strength,
    lettering,
    misplacement,
    network_inputs,
    of_column,
    photograph_cells,
    seen_askew,
    shear,
)
from glyphs import Glyphs
from photography import blurred
from torch import Tensor

# These match src/analyzer/readings/row.h.
BLANK = 10
MINUS = 11

NOTHING = -1
# The segments run clockwise from a at the top, and g is in the middle.
# Each row is a pattern, what it means, and how often it is drawn.
PATTERNS = [
    ("abcdef", 0, 20),
    ("bc", 1, 20),
    ("abdeg", 2, 20),
    ("abcdg", 3, 20),
    ("bcfg", 4, 20),
    ("acdfg", 5, 20),
    ("acdefg", 6, 17),
    ("cdefg", 6, 3),
    ("abc", 7, 13),
    ("abcf", 7, 7),
    ("abcdefg", 8, 20),
    ("abcdfg", 9, 16),
    ("abcfg", 9, 4),
    ("", BLANK, 44),
    ("g", MINUS, 5),
    # The letters of messages such as "Err", "Hi", "Lo" and "OFF".
    ("adefg", NOTHING, 1),
    ("eg", NOTHING, 1),
    ("bcefg", NOTHING, 1),
    ("def", NOTHING, 1),
    ("cdeg", NOTHING, 1),
    ("aefg", NOTHING, 1),
    ("abefg", NOTHING, 1),
    ("adef", NOTHING, 1),
    ("abcefg", NOTHING, 1),
    ("bcdeg", NOTHING, 1),
    ("bcdef", NOTHING, 1),
    ("ceg", NOTHING, 1),
]


def segment_covers(
    canvas: Canvas, x: Tensor, y: Tensor, width: Tensor, height: Tensor
) -> list[Tensor]:
    """From a to g. The width and the height are between the middles of the outer segments."""
    thick = (height * canvas.scale(0.028, 0.105)).minimum(0.2 * width)
    upright_thick = (thick * canvas.uniform(0.9, 1.8)).minimum(0.27 * width)
    gap = canvas.uniform(-0.02, 0.035) * height
    mitre = canvas.sometimes(0.75, canvas.uniform(0.5, 1))
    waist = canvas.normal(0.015) * height
    corner = canvas.sometimes(0.4, canvas.uniform(0, 1.3)) * thick
    outline = canvas.fill(
        (x.abs() - width / 2 - upright_thick + y.abs() - height / 2 - thick + 1.5 * corner) * 0.7
    )

    def bar(along: Tensor, across: Tensor, half_length: Tensor, half_width: Tensor) -> Tensor:
        end = along.abs() - half_length + gap + mitre * across.abs()
        return canvas.stroke(across, half_width) * canvas.fill(end) * outline

    def level(at: Tensor) -> Tensor:
        return bar(x, y - at, width / 2, thick)

    def upright(side: int, end: Tensor) -> Tensor:
        return bar(
            y - (end + waist) / 2, x - side * width / 2, (end - waist).abs() / 2, upright_thick
        )

    top, bottom = -height / 2, height / 2
    return [
        level(top),
        upright(1, top),
        upright(1, bottom),
        level(bottom),
        upright(-1, bottom),
        upright(-1, top),
        level(waist),
    ]


def punctuation(canvas: Canvas, x: Tensor, y: Tensor, spacing: Tensor, height: Tensor) -> Tensor:
    """A point, a comma or a colon, before or after the digit."""
    x = x - canvas.sign() * spacing * canvas.uniform(0.44, 0.54)
    size = height * canvas.uniform(0.04, 0.09)
    point = box(
        x, y - height * canvas.uniform(0.45, 0.6), size, size * canvas.sometimes(0.3, 2.0, 1.0)
    )
    colon = disc(x, y.abs() - height / 4, size)
    return canvas.fill(torch.where(canvas.chance(0.85), point, colon)) * canvas.chance(0.4)


def rules(canvas: Canvas, x: Tensor, y: Tensor, width: Tensor, height: Tensor) -> Tensor:
    """Bars over or under a digit, or a frame round it, which mark decimals or point to a legend."""
    clear = canvas.uniform(0.64, 0.85) * height
    half_width = height * canvas.uniform(0.015, 0.055)
    bars = canvas.stroke(
        torch.where(canvas.chance(0.5), y.abs(), y * canvas.sign()) - clear, half_width
    )
    bars = bars * canvas.fill(x.abs() - width * canvas.uniform(0.4, 1.2))
    side = canvas.stroke(
        x * canvas.sign() - width * canvas.uniform(0.8, 1.1), half_width
    ) * canvas.fill(y.abs() - clear)
    return bars.maximum(side * canvas.chance(0.3)) * canvas.chance(0.18)


def with_bezel(
    canvas: Canvas, picture: Tensor, x: Tensor, y: Tensor, width: Tensor, height: Tensor
) -> Tensor:
    """Adds the edges of the display's window."""
    for outwards, clear, share in (
        (y, 0.6 * height, 0.4),
        (-y, 0.6 * height, 0.4),
        (x * canvas.sign(), 0.7 * width, 0.2),
    ):
        beyond = outwards - clear - canvas.uniform(0, 0.2)
        band = canvas.fill(-beyond) * canvas.fill(beyond - canvas.scale(0.02, 0.8))
        picture = paint(
            picture, canvas.uniform(0, 1), band * canvas.sometimes(share, canvas.uniform(0.3, 1))
        )
    return picture


def with_light(canvas: Canvas, ink: Tensor) -> Tensor:
    """Makes the ink glow, or gives it a shadow on a liquid crystal's backing."""
    light = canvas.uniform(0.5, 1)
    dark = light * canvas.uniform(0.02, 0.8)
    spread = canvas.uniform(1, 5)
    halo = blurred(ink, spread, spread) * canvas.sometimes(0.5, canvas.uniform(0, 1))
    shadow = ink.roll((2, 2), (2, 3)) * canvas.sometimes(0.25, canvas.uniform(0, 0.4))
    glowing, shading = paint(dark / 2, light, ink + halo), paint(light, dark, ink.maximum(shadow))
    picture = torch.where(canvas.chance(0.3), glowing, shading)

    # Old glass is scuffed, and a deep bezel shades it.
    scuffs = canvas.clouds(4) * canvas.uniform(0, 0.2) + canvas.clouds(10) * canvas.uniform(0, 0.1)
    picture = picture + (light - dark) * scuffs * canvas.chance(0.3)
    picture = picture * (canvas.clouds(2) * canvas.sometimes(0.3, canvas.uniform(0, 0.4))).exp()

    # A display's flat glass mirrors whatever stands before it.
    strength = (light - dark) * canvas.sometimes(0.35, canvas.scale(0.15, 1.5))
    softness = canvas.scale(0.5, 4)
    mirrored = blurred(clutter(canvas), softness, softness).clamp(min=0)
    return (picture + strength * mirrored) / (1 + strength / 2)


def draw(count: int, glyphs: Glyphs) -> Drawings:
    """The answer is a digit, BLANK or MINUS."""
    canvas = cell_canvas(count)
    right = misplacement(canvas)
    down = canvas.sometimes(0.2, canvas.normal(0.12), canvas.normal(0.045))
    slant = shear(canvas) + canvas.sometimes(0.7, canvas.uniform(0, 0.25))
    x, y = seen_askew(canvas, right, down, slant)
    height, width = canvas.uniform(0.42, 0.92), canvas.uniform(0.3, 0.72)
    spacing = (width * canvas.uniform(1.4, 2)).maximum(canvas.uniform(0.65, 1.1))
    column = (x / spacing).round()
    across = x - column * spacing

    often = torch.tensor([float(row[2]) for row in PATTERNS])
    chosen = torch.multinomial(often, 3 * count, replacement=True).view(count, 3, 1, 1)
    meaning = torch.tensor([row[1] for row in PATTERNS])[chosen]
    answer = meaning[:, 1:2]
    ghost = canvas.sometimes(0.35, canvas.uniform(0, 0.17))
    shown = eight = torch.zeros(1)
    covers = segment_covers(canvas, across, y, width, height)
    for name, cover in zip("abcdefg", covers, strict=True):
        is_on = torch.tensor([name in row[0] for row in PATTERNS])[chosen]
        strength = torch.where(is_on, 1 - canvas.uniform(0, 0.6, 3).square(), ghost)
        shown, eight = shown.maximum(cover * of_column(strength, column)), eight.maximum(cover)

    # Some displays show their digits in a typeface.
    is_printed = canvas.chance(0.04) & (answer >= 0) & (answer < BLANK)
    typeface, digit = canvas.integer(glyphs.typefaces), of_column(meaning % 10, column)
    distance = glyphs.distance(typeface, digit, across / width, y / height)
    printed = canvas.stroke(distance * height, height * canvas.uniform(0.04, 0.1))
    shown = torch.where(is_printed, printed, shown)

    # A second channel shows an 8 in the same light. It stands for the row's other digits, whose
    # detail tells a blank from a faint 8, and from fog.
    ink = torch.cat((shown, eight), 1).maximum(punctuation(canvas, x, y, spacing, height))
    ink = ink.maximum(lettering(canvas, glyphs, x, y, 0.58 * height))
    ink = ink.maximum(rules(canvas, across, y, width, height))
    picture = with_bezel(canvas, with_light(canvas, ink), x, y, width, height)
    cells, nothing = photograph_cells(canvas, picture, height, 0.024)

    others = canvas.scale(0.65, 1.8) * (canvas.chance(0.7) | (answer == BLANK))
    return Drawings(
        cells[:, :1],
        network_inputs(cells[:, :1], others * detail_strength(cells[:, 1:])),
        torch.where(nothing, NOTHING, answer).flatten().float(),
        torch.cat((right, down, height, slant), 1).flatten(1),
    )
