"""What all the drawings share: random numbers, and shapes.

A whole batch is drawn at once. Every tensor has the axes (picture, channel, y, x), and a number
that each picture has one of is a tensor of the shape (pictures, 1, 1, 1). A shape is a signed
distance, which is negative inside it.
"""

import math
from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

Number: TypeAlias = Tensor | float


class Canvas:
    """A batch of pictures of one size. x and y run from -reach to reach, and y points down."""

    def __init__(self, count: int, width: int, height: int, reach: float) -> None:
        self.count, self.width, self.height, self.reach = count, width, height, reach
        self.x = ((torch.arange(width) + 0.5) / width * 2 - 1).view(1, 1, 1, width) * reach
        self.y = ((torch.arange(height) + 0.5) / height * 2 - 1).view(1, 1, height, 1) * reach
        self.pixel = 2 * reach / height

    def uniform(self, low: Number, high: Number, channels: int = 1) -> Tensor:
        return low + (high - low) * torch.rand(self.count, channels, 1, 1)

    def scale(self, low: float, high: float) -> Tensor:
        """Like uniform, for a size: each doubling is as likely as any other."""
        return self.uniform(math.log(low), math.log(high)).exp()

    def normal(self, deviation: Number, channels: int = 1) -> Tensor:
        return deviation * torch.randn(self.count, channels, 1, 1)

    def integer(self, count: int, channels: int = 1) -> Tensor:
        return torch.randint(count, (self.count, channels, 1, 1))

    def chance(self, share: float, channels: int = 1) -> Tensor:
        return self.uniform(0, 1, channels) < share

    def sign(self) -> Tensor:
        return self.integer(2) * 2.0 - 1

    def sometimes(self, share: float, then: Number, otherwise: Number = 0.0) -> Tensor:
        return torch.where(self.chance(share), then, otherwise)

    def clouds(self, cells: int) -> Tensor:
        """Smooth noise, with a deviation near 1 and about this many bumps across."""
        coarse = torch.randn(self.count, 1, cells, cells)
        return 1.4 * functional.interpolate(
            coarse, (self.height, self.width), mode="bilinear", align_corners=True
        )

    def fill(self, shape: Tensor) -> Tensor:
        """The share of each pixel that a shape covers."""
        return (0.5 - shape / self.pixel).clamp(0, 1)

    def stroke(self, distance: Tensor, half_width: Number) -> Tensor:
        """The same for a line, which may be thinner than a pixel."""
        return self.fill(distance.abs() - half_width) - self.fill(distance.abs() + half_width)


def paint(picture: Tensor, colour: Tensor, cover: Tensor) -> Tensor:
    return torch.lerp(picture, colour, cover)


def turned(x: Tensor, y: Tensor, angle: Tensor) -> tuple[Tensor, Tensor]:
    """The coordinates along and across axes that are turned clockwise by this angle."""
    cos, sin = angle.cos(), angle.sin()
    return x * cos + y * sin, y * cos - x * sin


def box(x: Tensor, y: Tensor, half_width: Number, half_height: Number) -> Tensor:
    return torch.maximum(x.abs() - half_width, y.abs() - half_height)


def disc(x: Tensor, y: Tensor, radius: Number) -> Tensor:
    return torch.hypot(x, y) - radius


def repeated(place: Tensor, period: Number) -> Tensor:
    """The signed distance to the nearest multiple of the period."""
    return place - (place / period).round() * period
