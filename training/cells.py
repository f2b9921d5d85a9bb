"""What the drawings of wheels and of segments share.

A cell is one digit's part of a row, and runs from -0.5 to 0.5.
"""

from typing import NamedTuple

import torch
from canvas import Canvas, box, paint, repeated, turned
from glyphs import Glyphs
from photography import compressed, photographed
from torch import Tensor
from torch.nn import functional

# These match src/analyzer/readings/cell.c.
CELL_WIDTH = 24
CELL_HEIGHT = 32
LEAST_DEVIATION = 1.5  # levels
LEAST_DETAIL = 1.0  # levels
DETAIL_REACH = 3  # pixels
MOST_DEVIATIONS = 4.5
CELL_CHANNELS = 3


class Drawings(NamedTuple):
    pictures: Tensor  # for people to look at, in levels
    inputs: Tensor  # for the network
    answer: Tensor  # a place or a sign; negative if there is nothing to read
    geometry: Tensor  # where the digit or the pivot truly is


def cell_canvas(count: int) -> Canvas:
    return Canvas(count, 2 * CELL_WIDTH, 2 * CELL_HEIGHT, 0.5)


def misplacement(canvas: Canvas) -> Tensor:
    """How far a digit is from its cell's middle. Most boxes are well drawn."""
    return canvas.sometimes(0.2, canvas.uniform(-0.48, 0.48), canvas.normal(0.08))


def shear(canvas: Canvas) -> Tensor:
    """How much further right a digit is at the cell's top than at its bottom.

    In a long row, rough corners make this large.
    """
    return canvas.sometimes(0.15, canvas.uniform(-0.8, 0.8), canvas.normal(0.06))


def seen_askew(canvas: Canvas, right: Tensor, down: Tensor, slant: Tensor) -> tuple[Tensor, Tensor]:
    """Coordinates from the digit's middle. At the frame's edge, the last pixels are repeated."""
    x = canvas.x.clamp(
        canvas.sometimes(0.08, canvas.uniform(-0.5, -0.3), -1),
        canvas.sometimes(0.08, canvas.uniform(0.3, 0.5), 1),
    )
    y = canvas.y.clamp(
        canvas.sometimes(0.05, canvas.uniform(-0.5, -0.4), -1),
        canvas.sometimes(0.05, canvas.uniform(0.4, 0.5), 1),
    )
    x, y = x - right, y - down
    return x + y * slant, y + x * canvas.normal(0.03)


def of_column(values: Tensor, column: Tensor) -> Tensor:
    """Picks one of three channels: the left neighbour's, the digit's own, or the right one's."""
    return torch.where(
        column < 0, values[:, :1], torch.where(column > 0, values[:, 2:], values[:, 1:2])
    )


def lettering(canvas: Canvas, glyphs: Glyphs, x: Tensor, y: Tensor, clear: Tensor) -> Tensor:
    """Small print above or below, further than `clear` from the middle."""
    height = canvas.uniform(0.1, 0.3)
    line = y - canvas.sign() * (clear + 0.6 * height + canvas.uniform(0.02, 0.12))
    distance = glyphs.text(canvas.integer(glyphs.typefaces), x + canvas.uniform(0, 9), line, height)
    return canvas.stroke(distance, height * canvas.uniform(0.04, 0.12)) * canvas.chance(0.25)


def clutter(canvas: Canvas) -> Tensor:
    """Anything but a digit."""
    picture = (
        canvas.uniform(0.1, 0.9)
        + canvas.clouds(5) * canvas.scale(0.005, 0.3)
        + canvas.clouds(12) * canvas.scale(0.002, 0.15)
    )
    for _ in range(3):
        x, y = turned(
            canvas.x - canvas.uniform(-0.5, 0.5),
            canvas.y - canvas.uniform(-0.5, 0.5),
            canvas.sometimes(0.6, canvas.uniform(0, 3.2)),
        )
        shape = box(
            repeated(x, canvas.sometimes(0.2, canvas.uniform(0.1, 0.5), 9)),
            y,
            canvas.scale(0.02, 0.6),
            canvas.scale(0.02, 0.6),
        )
        picture = paint(picture, canvas.uniform(0, 1), canvas.fill(shape) * canvas.chance(0.5))
    return picture


def photograph_cells(
    canvas: Canvas, pictures: Tensor, height: Tensor, spoiled: float
) -> tuple[Tensor, Tensor]:
    """Returns the cells at their true size, and which of them no longer show a digit.

    `height` is the digit's, and `spoiled` is the share of cells that are to show clutter or fog.
    """
    cluttered, fogged = canvas.chance(spoiled / 2), canvas.chance(spoiled / 2)
    blur = torch.where(fogged, canvas.uniform(0.17, 0.4), canvas.scale(0.018, 0.08))
    sigma = blur * height * canvas.height
    pictures = photographed(canvas, torch.where(cluttered, clutter(canvas), pictures), sigma)
    return compressed(canvas, functional.avg_pool2d(pictures, 2)), cluttered | fogged


def detail_of(cells: Tensor) -> Tensor:
    """Each pixel less four of those around it. Strokes stay, and most of a reflection goes."""
    reach, span = DETAIL_REACH, 2 * DETAIL_REACH
    padded = functional.pad(cells, (reach,) * 4, mode="replicate")
    rows, columns = padded[:, :, reach:-reach], padded[..., reach:-reach]
    around = rows[..., :-span] + rows[..., span:] + columns[:, :, :-span] + columns[:, :, span:]
    return cells - around / 4


def detail_strength(cells: Tensor) -> Tensor:
    return detail_of(cells).square().mean((2, 3), keepdim=True).sqrt()


def network_inputs(cells: Tensor, row_detail: Tensor) -> Tensor:
    """The shapes; the plain levels, by which glare is known; and the detail against the row's."""
    deviation = cells.std((2, 3), correction=0, keepdim=True).clamp(min=LEAST_DEVIATION)
    shapes = (cells - cells.mean((2, 3), keepdim=True)) / deviation
    detail = detail_of(cells) / row_detail.maximum(detail_strength(cells)).clamp(min=LEAST_DETAIL)
    channels = torch.cat((shapes, (cells - 128) / 128, detail), 1)
    return channels.clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS)
