"""Draws one wheel of a counter, at any place in its turn, with what shows of its neighbours."""

import torch
from canvas import Canvas, box, paint, repeated
from cells import (
    Drawings,
    cell_canvas,
    lettering,
    misplacement,
    network_inputs,
    of_column,
    photograph_cells,
    seen_askew,
    shear,
)
from glyphs import Glyphs
from torch import Tensor


def wheel_colours(canvas: Canvas) -> tuple[Tensor, Tensor]:
    """The ground and the ink of three wheels. A neighbour may differ, as a fraction's do."""
    light = canvas.uniform(0.55, 1)
    dark = light * canvas.uniform(0.02, 0.6) + canvas.normal(0.02, 3)
    light_on_dark = canvas.chance(0.5) ^ canvas.chance(0.06, 3)
    return torch.where(light_on_dark, dark, light), torch.where(light_on_dark, light, dark)


def with_rims(
    canvas: Canvas, picture: Tensor, ink: Tensor, x: Tensor, around: Tensor, edge: Tensor
) -> Tensor:
    """Adds what lies beyond `edge`: fine divisions, and the teeth that carry to the next wheel."""
    divisions = canvas.stroke(
        repeated(around, canvas.sometimes(0.6, 0.2, 0.1)), canvas.uniform(0.01, 0.04)
    )
    side = canvas.fill(edge + canvas.uniform(-0.03, 0.12) - x * canvas.sometimes(0.8, 1.0, -1.0))
    picture = paint(picture, ink, divisions * side * canvas.chance(0.25))
    teeth = canvas.fill(
        repeated(around + canvas.uniform(0, 1), canvas.sometimes(0.7, 0.5, 0.25)).abs()
        - canvas.uniform(0.05, 0.18)
    )
    side = canvas.fill(
        edge
        + canvas.uniform(0.02, 0.14)
        - torch.where(canvas.chance(0.4), x.abs(), x * canvas.sign())
    )
    return paint(picture, canvas.uniform(0, 1), teeth * side * canvas.chance(0.35))


def with_window(
    canvas: Canvas,
    glyphs: Glyphs,
    picture: Tensor,
    x: Tensor,
    y: Tensor,
    edge: Tensor,
    height: Tensor,
) -> Tensor:
    """Adds the gaps between wheels, and the plate in front of them with its shadow."""
    gap = canvas.stroke(
        repeated(x + 0.5 + canvas.normal(0.03), 1),
        canvas.uniform(0.01, (0.45 - edge).clamp(min=0.02)),
    )
    picture = paint(
        picture,
        canvas.uniform(0, 0.8).square(),
        gap * canvas.sometimes(0.6, canvas.uniform(0.4, 1)),
    )
    half_height = height * canvas.uniform(0.56, 1.15)
    half_width = canvas.sometimes(0.6, edge + canvas.uniform(0.04, 0.25), 1)
    rounding = canvas.sometimes(0.3, canvas.uniform(0, 0.15))
    across, down = repeated(x, 1) - canvas.normal(0.015), y - canvas.normal(0.025)
    window = torch.hypot(
        (across.abs() - half_width + rounding).clamp(min=0),
        (down.abs() - half_height + rounding).clamp(min=0),
    )
    window = (
        window
        + box(across, down, half_width - rounding, half_height - rounding).clamp(max=0)
        - rounding
    )
    shade = (
        (down * canvas.sign() - half_height * canvas.uniform(0.4, 1)) * canvas.scale(8, 50)
    ).sigmoid()
    picture = picture * (1 - shade * canvas.sometimes(0.5, canvas.uniform(0, 0.7)))
    picture = paint(picture, canvas.uniform(0, 1), canvas.fill(-window) * canvas.chance(0.85))
    bevel = canvas.stroke(window - canvas.uniform(0, 0.06), canvas.uniform(0.005, 0.03))
    picture = paint(
        picture, canvas.uniform(0, 1), bevel * canvas.sometimes(0.4, canvas.uniform(0.3, 1))
    )
    index_line = canvas.stroke(y - canvas.normal(0.15), canvas.uniform(0.004, 0.02))
    picture = paint(
        picture, canvas.uniform(0, 1), index_line * canvas.sometimes(0.04, canvas.uniform(0.3, 1))
    )

    # A glossy wheel mirrors each lamp as a streak along its axis.
    glossy = canvas.chance(0.25)
    for share in (1, 0.5):
        streak = (-((y - canvas.uniform(-0.35, 0.35)) / canvas.scale(0.012, 0.07)).square()).exp()
        streak = (
            streak
            * (1 + canvas.clouds(4) * canvas.uniform(0, 0.4)).clamp(0, 1)
            * (glossy & canvas.chance(share))
        )
        picture = paint(picture, canvas.uniform(0.8, 1.1), streak * canvas.uniform(0.3, 1))
    return paint(picture, canvas.uniform(0, 1), lettering(canvas, glyphs, x, y, half_height))


def wheel_places(canvas: Canvas) -> Tensor:
    """Of three wheels, in digits. Many are at rest."""
    at_rest = canvas.integer(10, 3) + canvas.normal(0.05, 3)
    return torch.where(canvas.chance(0.25, 3), at_rest, canvas.uniform(0, 10, 3)) % 10


def draw(count: int, glyphs: Glyphs) -> Drawings:
    """The answer is in tenths of a digit."""
    canvas = cell_canvas(count)
    right, slant = misplacement(canvas), shear(canvas)
    x, y = seen_askew(canvas, right, canvas.normal(0.015), slant)
    height, width = canvas.uniform(0.32, 0.8), canvas.uniform(0.23, 0.68)
    weight = canvas.scale(0.04, 0.125)  # half a stroke, in heights
    outer_height = height * (1 + 2 * weight)
    pitch = outer_height * (1.02 + 0.8 * canvas.uniform(0, 1) ** 1.3)
    edge = width * (0.5 + 1.8 * weight)

    places = wheel_places(canvas)
    direction = canvas.sometimes(0.02, -1.0, 1.0)  # a few counters roll downwards
    spacing = canvas.uniform(1, 1.3).maximum(2.2 * edge)
    column = (x / spacing).round()
    across = x - column * spacing
    curvature = canvas.uniform(0, 0.5)
    around = of_column(places, column) + direction * y * (1 + curvature * y.square()) / pitch
    down = direction * (around - around.round()) * pitch

    # Bending the digits a little makes more shapes than the typefaces have.
    bend = canvas.uniform(0, 0.04)
    in_digit = across / width + bend * canvas.clouds(5), down / height + bend / 2 * canvas.clouds(5)
    distance = glyphs.distance(canvas.integer(glyphs.typefaces), around.round() % 10, *in_digit)
    worn = (1 + canvas.clouds(7) * canvas.uniform(0, 0.2)).clamp(min=0.4)

    ground, ink = (of_column(colours, column) for colours in wheel_colours(canvas))
    grime = canvas.clouds(6) * canvas.sometimes(0.3, canvas.uniform(0, 0.2))
    ground = ground + (ink - ground) * grime
    picture = paint(ground, ink, canvas.stroke(distance * height, weight * height * worn))
    picture = with_rims(canvas, picture, ink, across, around, edge)
    roundness = canvas.sometimes(0.5, canvas.uniform(0, 2.4))
    picture = picture * (1 - roundness * y.square()).clamp(min=0.15)
    picture = with_window(canvas, glyphs, picture, x / spacing, y, edge / spacing, outer_height)

    cells, nothing = photograph_cells(canvas, picture, height, 0.04)
    place = places[:, 1:2]
    nearest_digit_down = direction * (place.round() - place) * pitch
    return Drawings(
        cells,
        network_inputs(cells, row_detail=torch.zeros(1)),
        torch.where(nothing, -1, 10 * place).flatten(),
        torch.cat((right, nearest_digit_down, height, slant), 1).flatten(1),
    )
