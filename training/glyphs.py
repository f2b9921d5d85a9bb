"""Invents typefaces. A digit is a few strokes in a box from (0, 0) at its top left to (1, 1)."""

import math
import random
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional

Point = tuple[float, float]
Stroke = list[Point]

ASPECT = 0.55  # a digit's usual width over its height, at which its strokes are evenly thick
FIELD_WIDTH = 48  # of a digit's table of distances
FIELD_HEIGHT = 64
# From the digit's middle to that table's edges, in its width and its height.
FIELD_REACH = (1.1, 0.8)
MOST_LINES = 48  # in one digit


class Typeface:
    def __init__(self, dice: random.Random) -> None:
        self.dice = dice
        self.between = dice.uniform
        self.squareness = dice.choice(
            (2.0, 2.0, dice.uniform(2, 3), dice.uniform(2.5, 5), dice.uniform(3.5, 9))
        )

    def chance(self, share: float) -> bool:
        return self.dice.random() < share

    def arc(
        self,
        left: float,
        top: float,
        right: float,
        bottom: float,
        start: float = 0,
        end: float = 360,
    ) -> Stroke:
        """Part of the superellipse in a box. Degrees run clockwise from the right."""
        points = []
        for step in range(21):
            angle = math.radians(start + (end - start) * step / 20)
            x, y = math.cos(angle), math.sin(angle)
            radius = (abs(x) ** self.squareness + abs(y) ** self.squareness) ** (
                1 / self.squareness
            )
            points.append(
                (
                    (left + right + (right - left) * x / radius) / 2,
                    (top + bottom + (bottom - top) * y / radius) / 2,
                )
            )
        return points

    @staticmethod
    def curve(start: Point, pull: Point, end: Point) -> Stroke:
        weights = [
            ((1 - step / 8) ** 2, 2 * (1 - step / 8) * step / 8, (step / 8) ** 2)
            for step in range(9)
        ]
        return [
            (a * start[0] + b * pull[0] + c * end[0], a * start[1] + b * pull[1] + c * end[1])
            for a, b, c in weights
        ]

    def zero(self) -> list[Stroke]:
        if self.chance(0.5):
            return [self.arc(0, 0, 1, 1)]
        cap = self.between(0.35, 0.7)
        return [
            [*self.arc(0, 0, 1, cap, 180, 360), *self.arc(0, 1 - cap, 1, 1, 0, 180), (0, cap / 2)]
        ]

    def one(self) -> list[Stroke]:
        if self.chance(0.12):
            return [[(0.5, 0), (0.5, 1)]]
        stem = self.between(0.5, 0.8)
        strokes: list[Stroke] = [
            [(stem - self.between(0.25, 0.6), self.between(0.05, 0.48)), (stem, 0), (stem, 1)]
        ]
        if self.chance(0.2):
            strokes.append([(stem - 0.42, 1), (stem + 0.42, 1)])
        return strokes

    def two(self) -> list[Stroke]:
        if self.squareness > 3 and self.chance(0.6):
            waist = self.between(0.45, 0.58)
            slope = self.between(0, 0.1)
            head = self.arc(0, 0, 1, waist - slope, self.between(175, 215), 435)
            return [
                [
                    *head,
                    *self.curve((0.3, waist + slope), (0, waist + slope), (0, 0.8)),
                    (0, 1),
                    (1, 1),
                ]
            ]
        head = self.arc(
            self.between(0, 0.08),
            0,
            self.between(0.9, 1),
            self.between(0.4, 0.6),
            self.between(170, 215),
            self.between(375, 405),
        )
        if self.chance(0.3):
            neck = self.curve(head[-1], (self.between(-0.05, 0.2), self.between(0.6, 0.75)), (0, 1))
        else:
            neck = [(0, 1)]
        return [[*head, *neck, (1, 1)]]

    def three(self) -> list[Stroke]:
        waist, end = self.between(0.38, 0.5), self.between(485, 540)
        if self.chance(0.35):
            bowl = self.arc(0, waist - 0.03, 1, 1, 260, end)
            return [[(0.05, 0), (0.92, 0), (self.between(0.3, 0.45), waist), *bowl]]
        head = self.arc(0.05, 0, self.between(0.88, 1), waist, 720 - end, 450)
        return [[*head, (self.between(0.25, 0.45), waist)], self.arc(0, waist, 1, 1, 270, end)]

    def four(self) -> list[Stroke]:
        stem, bar = self.between(0.68, 0.85), self.between(0.64, 0.8)
        if self.chance(0.5):
            return [[(stem, 1), (stem, 0), (-0.05, bar), (1.05, bar)]]
        if self.chance(0.15):
            return [
                [(0.05, 0), (0, bar - 0.1), (1, bar - 0.1)],
                [(stem, self.between(0, 0.3)), (stem, 1)],
            ]
        return [
            [(self.between(0.3, 0.65), 0), (0, bar), (1.05, bar)],
            [(stem, self.between(0.3, 0.58)), (stem, 1)],
        ]

    def five(self) -> list[Stroke]:
        shoulder = self.between(0.33, 0.45)
        bowl = self.arc(
            self.between(-0.15, 0), shoulder, 1, 1, self.between(225, 255), self.between(480, 525)
        )
        bowl = [(max(x, 0), y) for x, y in bowl]
        return [
            [
                (self.between(0.8, 0.97), 0),
                (self.between(0.05, 0.22), 0),
                (0.06, bowl[0][1] + 0.02),
                *bowl,
            ]
        ]

    def six(self) -> list[Stroke]:
        shoulder = self.between(0.34, 0.48)
        bowl, side = self.arc(0, shoulder, 1, 1), (0.0, (1 + shoulder) / 2)
        if self.chance(0.4 if self.squareness < 3 else 0.75):
            return [
                bowl,
                [side, *self.arc(0, 0, 1, self.between(0.35, 0.9), 180, self.between(290, 350))],
            ]
        if self.chance(0.5):
            return [
                bowl,
                self.curve(
                    side,
                    (self.between(0, 0.15), self.between(0.05, 0.25)),
                    (self.between(0.6, 0.85), 0),
                ),
            ]
        return [bowl, [(0.04, side[1] - 0.12), (self.between(0.45, 0.75), 0)]]

    def seven(self) -> list[Stroke]:
        foot = self.between(0.15, 0.5)
        bend = self.dice.choice((0, 0, self.between(0, 0.25)))
        stroke = [(0.0, 0.0), *self.curve((1, 0), ((1 + foot) / 2 - bend, 0.5), (foot, 1))]
        if self.chance(0.25):
            stroke.insert(0, (0, self.between(0.08, 0.2)))
        return [stroke]

    def eight(self) -> list[Stroke]:
        waist, inset = self.between(0.42, 0.5), self.between(0, 0.12)
        return [self.arc(inset, 0, 1 - inset, waist), self.arc(0, waist, 1, 1)]

    def nine(self) -> list[Stroke]:
        return [[(1 - x, 1 - y) for x, y in stroke] for stroke in self.six()]

    def digits(self) -> list[list[Stroke]]:
        return [
            self.zero(),
            self.one(),
            self.two(),
            self.three(),
            self.four(),
            self.five(),
            self.six(),
            self.seven(),
            self.eight(),
            self.nine(),
        ]


def distances(digits: list[list[Stroke]]) -> Tensor:
    """The digits' tables side by side: each place's distance from a stroke, in heights."""
    all_lines = []
    for strokes in digits:
        lines = [line for stroke in strokes for line in pairwise(stroke)]
        all_lines.append(lines + lines[:1] * (MOST_LINES - len(lines)))
    ends = (torch.tensor(all_lines, dtype=torch.float32) - 0.5) * torch.tensor([ASPECT, 1])
    start, along = ends[:, :, 0, None, None], (ends[:, :, 1] - ends[:, :, 0])[:, :, None, None]
    x = torch.linspace(-1, 1, FIELD_WIDTH) * FIELD_REACH[0] * ASPECT
    y = torch.linspace(-1, 1, FIELD_HEIGHT) * FIELD_REACH[1]
    offset = torch.stack(torch.meshgrid(x, y, indexing="xy"), -1) - start
    share = (
        (offset * along).sum(-1, keepdim=True) / (along.square().sum(-1, keepdim=True) + 1e-9)
    ).clamp(0, 1)
    return torch.cat(list((offset - share * along).norm(dim=-1).amin(1)), 1)


class Glyphs:
    """The digits of many typefaces."""

    def __init__(self, typefaces: int, seed: int) -> None:
        dice = random.Random(seed)
        self.typefaces = typefaces
        self.atlas = torch.cat([distances(Typeface(dice).digits()) for _ in range(typefaces)])[
            None, None
        ]

    def distance(self, typeface: Tensor, digit: Tensor, x: Tensor, y: Tensor) -> Tensor:
        """From a digit's strokes, in heights. x and y are from its middle, in its own size."""
        column = (
            digit * FIELD_WIDTH + ((x / FIELD_REACH[0]).clamp(-1, 1) + 1) * (FIELD_WIDTH - 1) / 2
        )
        row = (
            typeface * FIELD_HEIGHT
            + ((y / FIELD_REACH[1]).clamp(-1, 1) + 1) * (FIELD_HEIGHT - 1) / 2
        )
        column, row = torch.broadcast_tensors(column, row)
        places = (
            torch.stack((column / (self.atlas.shape[3] - 1), row / (self.atlas.shape[2] - 1)), -1)
            * 2
            - 1
        )
        found = functional.grid_sample(
            self.atlas, places.view(1, -1, column.shape[3], 2), align_corners=True
        )
        beyond = (
            (ASPECT * (x.abs() - FIELD_REACH[0])).maximum(y.abs() - FIELD_REACH[1]).clamp(min=0)
        )
        return found.view(column.shape) + beyond

    def text(self, typeface: Tensor, x: Tensor, y: Tensor, height: Tensor) -> Tensor:
        """The distance from an endless line of small print along y = 0, in the units of x and y."""
        place = x / (0.8 * height)
        digit = (place.round() * 7 + typeface) % 10
        return self.distance(typeface, digit, (place - place.round()) * 1.5, y / height) * height
