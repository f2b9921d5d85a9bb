"""Draws gauges and panel meters with fine needles, and meters' small dials with stout pointers.

The unit is the distance from the centre that the user has marked to the scale's marks. Angles run
clockwise from the right.
"""

import math

import torch
from canvas import Canvas, box, disc, paint, repeated, turned
from cells import Drawings
from glyphs import Glyphs
from photography import blurred, compressed, photographed
from torch import Tensor
from torch.nn import functional

# These match src/analyzer/readings/tile.h, rings.h and rings.c.
SIDE = 56
REACH = 1.2
PLACES = 100
RINGS = 16
INNER_RING = 0.1
OUTER_RING = 1.05
LEAST_DEVIATION = 1.5  # levels
MOST_DEVIATIONS = 4.5

TURN = 2 * math.pi


def grey(canvas: Canvas, low: float, high: float) -> Tensor:
    return canvas.uniform(low, high) * (1 + canvas.normal(0.04, 3))


def red(canvas: Canvas) -> Tensor:
    """From crimson to orange, and from deep to faded."""
    green = canvas.uniform(0.05, 0.5)
    return canvas.uniform(0.45, 1) * torch.cat(
        (torch.ones_like(green), green, green * canvas.uniform(0.4, 1.3)), 1
    )


class Dial:
    """The parts are drawn in the order of the methods."""

    def __init__(self, count: int, glyphs: Glyphs) -> None:
        self.canvas = canvas = Canvas(count, SIDE, SIDE, REACH)
        self.glyphs = glyphs
        self.typeface = canvas.integer(glyphs.typefaces)
        self.stout = canvas.chance(0.55)
        self.panel = ~self.stout & canvas.chance(0.25)
        self.pivot = canvas.normal(canvas.sometimes(0.35, 0.11, 0.035), 2)

        # The face is seen a little from one side, and parallax sets the pivot off its middle.
        size = torch.where(self.stout, canvas.uniform(0.8, 1.25), canvas.uniform(0.92, 1.35))
        self.x = (canvas.x - self.pivot[:, :1]) / size + 0 * canvas.y
        self.y = (canvas.y - self.pivot[:, 1:]) / size + 0 * canvas.x
        self.face_x = (
            self.x * (1 + canvas.normal(0.045))
            + self.y * canvas.normal(0.03)
            + canvas.normal(0.035)
        )
        self.face_y = self.y * (1 + canvas.normal(0.035)) + canvas.normal(0.035)
        self.radius = torch.hypot(self.face_x, self.face_y)

        # `around` is the angle from the scale's middle.
        self.middle = canvas.uniform(0, TURN)
        self.span = torch.where(
            self.stout,
            TURN,
            torch.where(self.panel, canvas.uniform(1.3, 2.2), canvas.uniform(3.1, 5.6)),
        )
        self.around = repeated(torch.atan2(self.face_y, self.face_x) - self.middle, TURN)
        self.angle = self.middle + self.span * canvas.uniform(-0.52, 0.52)

        self.dark = canvas.chance(0.15)
        self.ground = torch.where(self.dark, grey(canvas, 0.03, 0.3), grey(canvas, 0.55, 1))
        self.ink = torch.where(self.dark, grey(canvas, 0.6, 1), grey(canvas, 0, 0.4))
        self.picture = self.ground

    def add(self, colour: Tensor, cover: Tensor) -> None:
        self.picture = paint(self.picture, colour, cover)

    def ring(self, inner: Tensor, outer: Tensor) -> Tensor:
        return self.canvas.stroke(self.radius - (inner + outer) / 2, (outer - inner) / 2)

    def draw_scale(self) -> None:
        canvas = self.canvas
        on_scale = self.around.abs() <= self.span / 2 + 0.02
        inner = canvas.uniform(0.3, 0.97)
        band = self.ring(inner, inner + canvas.uniform(0.03, 0.2))
        for _ in range(2):
            sector = (self.around - self.span * canvas.uniform(-0.5, 0.5)).abs() < canvas.uniform(
                0.1, 1.2
            )
            colour = torch.where(canvas.chance(0.5), red(canvas), canvas.uniform(0, 1, 3))
            self.add(colour, band * sector * (canvas.chance(0.2) & ~self.stout))

        ink = torch.where(canvas.chance(0.12), red(canvas), self.ink)
        strength = canvas.uniform(0.35, 1.3).clamp(max=1)
        step = self.span / torch.where(self.stout, 10, 3 + canvas.integer(10))
        start = self.around + self.span / 2
        length, outer = canvas.uniform(0.06, 0.2), torch.ones(1)
        ticks = canvas.stroke(
            repeated(start, step) * self.radius, canvas.scale(0.006, 0.03)
        ) * self.ring(1 - length, outer)
        fine = canvas.stroke(
            repeated(start, step / canvas.sometimes(0.6, 5.0, 2.0)) * self.radius,
            canvas.scale(0.003, 0.014),
        )
        fine = fine * self.ring(1 - 0.6 * length, outer) * canvas.chance(0.65)
        line = canvas.stroke(
            self.radius - canvas.sometimes(0.7, 1.0, canvas.uniform(0.5, 0.95)),
            canvas.scale(0.004, 0.025),
        )
        self.add(ink, ticks.maximum(fine).maximum(line * canvas.chance(0.6)) * on_scale * strength)

        height = torch.where(self.stout, canvas.uniform(0.16, 0.34), canvas.uniform(0.07, 0.19))
        radius = canvas.sometimes(
            0.85, 1 - length - height * canvas.uniform(0.55, 1.1), 1.03 + 0.7 * height
        )
        self.add(ink, self.numerals(start, step, radius, height) * strength)
        second_scale = self.numerals(
            start, step * 0.8, radius * canvas.uniform(0.55, 0.8), 0.7 * height
        )
        self.add(
            torch.where(canvas.chance(0.5), red(canvas), self.ink),
            second_scale * (canvas.chance(0.3) & ~self.stout),
        )

    def numerals(self, start: Tensor, step: Tensor, radius: Tensor, height: Tensor) -> Tensor:
        canvas = self.canvas
        number = (start / step).round()
        angle = number * step - self.span / 2 + self.middle
        x, y = turned(
            self.face_x - radius * angle.cos(),
            self.face_y - radius * angle.sin(),
            canvas.uniform(0, TURN),
        )
        figures = torch.where(self.stout, 1, 1 + canvas.integer(3))
        place = x / (0.75 * height) + (figures - 1) / 2
        figure = place.round().clamp(min=0).minimum(figures - 1)
        distance = self.glyphs.distance(
            self.typeface, (number + 3 * figure) % 10, (place - figure) * 1.4, y / height
        )
        return canvas.stroke(distance * height, height * canvas.uniform(0.04, 0.11)) * (
            number * step <= self.span + 0.01
        )

    def draw_labels(self) -> None:
        """The maker's name, the unit, screws, and a marker that was set by hand."""
        canvas = self.canvas
        x, y = turned(self.face_x, self.face_y, self.middle + TURN / 4)
        for _ in range(3):
            height = canvas.uniform(0.04, 0.18)
            across, down = x - canvas.normal(0.15), y - canvas.uniform(-0.6, 0.9)
            words = canvas.stroke(
                self.glyphs.text(self.typeface, across, down, height),
                height * canvas.uniform(0.05, 0.2),
            )
            shown = canvas.uniform(0, 1) < torch.where(self.stout, 0.1, 0.7)
            colour = torch.where(canvas.chance(0.25), canvas.uniform(0, 1, 3), self.ink)
            self.add(colour, words * (across.abs() < canvas.uniform(0.08, 0.4)) * shown)
        screws = disc(
            x.abs() - canvas.uniform(0.2, 0.5),
            y - canvas.uniform(-0.1, 0.5),
            canvas.uniform(0.02, 0.07),
        )
        self.add(grey(canvas, 0, 0.8), canvas.fill(screws) * (canvas.chance(0.35) & ~self.stout))
        along, across = turned(self.face_x, self.face_y, canvas.uniform(0, TURN))
        marker = canvas.fill(
            box(along - 1, across, canvas.uniform(0.05, 0.25), canvas.uniform(0.01, 0.04))
        )
        self.add(red(canvas), marker * (canvas.chance(0.15) & ~self.stout))

    def draw_surroundings(self) -> None:
        canvas = self.canvas
        rim = canvas.uniform(1.02, 1.35)
        outside = grey(canvas, 0, 1) + canvas.clouds(8) * canvas.uniform(0, 0.25)
        self.add(outside.clamp(0, 1), canvas.fill(rim - self.radius) * canvas.chance(0.6))
        self.add(
            grey(canvas, 0, 1),
            self.ring(rim, rim + canvas.uniform(0.02, 0.15)) * canvas.chance(0.5),
        )

        # A neighbouring dial or a flow wheel may reach into the picture.
        along, across = turned(self.face_x, self.face_y, canvas.uniform(0, TURN))
        neighbour = canvas.fill(
            disc(along - canvas.uniform(1.2, 1.6), across, canvas.uniform(0.2, 0.5))
        )
        self.add(
            torch.where(canvas.chance(0.5), red(canvas), grey(canvas, 0, 1)),
            neighbour * (canvas.chance(0.2) & self.stout),
        )

    def taper(
        self,
        along: Tensor,
        across: Tensor,
        start: Tensor,
        end: Tensor,
        widths: tuple[Tensor, Tensor],
    ) -> Tensor:
        """A blade with straight, hollow or bulging sides, and half-widths for its two ends."""
        canvas = self.canvas
        share = ((along - start) / (end - start)).clamp(0, 1) ** canvas.sometimes(
            0.5, canvas.scale(0.6, 2.5), 1.0
        )
        return canvas.stroke(across, torch.lerp(*widths, share)) * canvas.fill(
            (start - along).maximum(along - end)
        )

    def fine_needle(self, along: Tensor, across: Tensor) -> Tensor:
        canvas = self.canvas
        base = canvas.scale(0.01, 0.075) * torch.where(self.panel, 0.6, 1)
        length = canvas.uniform(0.65, 1.03)
        tip = canvas.uniform(0.003, 0.014)
        needle = self.taper(along, across, torch.zeros(1), length, (base, tip))

        # Some are a plain bar that ends in a knife edge.
        bar = canvas.stroke(
            across, torch.where(along < length * canvas.uniform(0.65, 0.95), base, tip)
        )
        needle = torch.where(
            canvas.chance(0.2), bar * canvas.fill((along - length / 2).abs() - length / 2), needle
        )
        spade = self.taper(
            along,
            across,
            length * canvas.uniform(0.55, 0.8),
            length,
            (canvas.uniform(0.03, 0.08), torch.zeros(1)),
        )
        tail_length = canvas.sometimes(0.85, canvas.uniform(0.12, 0.48), 0.01)
        tail = self.taper(
            -along, across, torch.zeros(1), tail_length, (base, base * canvas.scale(0.7, 2.5))
        )
        weight = canvas.fill(disc(along + tail_length, across, canvas.uniform(0.04, 0.12)))
        hub = canvas.fill(disc(along, across, canvas.uniform(0.04, 0.17)))
        return (
            needle + spade * canvas.chance(0.1) + tail + weight * canvas.chance(0.25) + hub
        ).clamp(max=1)

    def stout_pointer(self, along: Tensor, across: Tensor) -> Tensor:
        """A drop, which is a round hub with a point, or a wedge with a blunt back."""
        canvas = self.canvas
        hub = canvas.uniform(0.12, 0.46)
        length = (hub + canvas.uniform(0.18, 0.75)).clamp(0.48, 1.05)
        wedge = canvas.chance(0.3)
        back = torch.where(wedge, -canvas.uniform(0.12, 0.5), 0)
        base = hub * torch.where(wedge, canvas.uniform(0.6, 1), canvas.uniform(0.3, 1))
        blade = self.taper(along, across, back, length, (base, canvas.uniform(0, 0.06)))
        body = canvas.fill(disc(along, across, hub)) * (~wedge | canvas.chance(0.2))
        tail = self.taper(
            -along,
            across,
            torch.zeros(1),
            length * canvas.uniform(0.3, 0.6),
            (0.6 * base, base * canvas.uniform(0.3, 1)),
        )

        # Some have shorter arms, for balance.
        arm_along, arm_across = turned(along, across.abs(), canvas.uniform(1.5, 2.6))
        arms = self.taper(
            arm_along,
            arm_across,
            torch.zeros(1),
            length * canvas.uniform(0.5, 0.9),
            (0.6 * base, canvas.uniform(0.02, 0.08)),
        )
        return (blade + body + tail * canvas.chance(0.15) + arms * canvas.chance(0.07)).clamp(max=1)

    def draw_load(self, along: Tensor, across: Tensor, colour: Tensor, present: Tensor) -> None:
        """What a pointer may carry for a pulse sensor: a sector of metal, or a magnet."""
        canvas = self.canvas
        along, across = turned(along, across, canvas.sometimes(0.25, canvas.uniform(-1.6, 1.6)))
        distance, from_back = torch.hypot(along, across), torch.atan2(across.abs(), -along)
        sector = (distance - canvas.uniform(0.35, 0.85)).maximum(
            (from_back - canvas.uniform(0.9, 2.4)) * distance
        )
        sector = sector.maximum(canvas.sometimes(0.5, canvas.uniform(0.1, 0.3), -1) - distance)
        back = along + canvas.uniform(0.1, 0.6)
        block = torch.where(
            canvas.chance(0.6),
            box(back, across, canvas.uniform(0.1, 0.25), canvas.uniform(0.15, 0.45)),
            disc(back, across, canvas.uniform(0.12, 0.3)),
        )
        load = torch.where(canvas.chance(0.5), sector, block)
        loaded = present & self.stout & canvas.chance(0.3)
        holder = torch.where(canvas.chance(0.75), colour, grey(canvas, 0, 0.7))
        self.add(
            holder, canvas.fill(load - canvas.uniform(0.03, 0.16)) * (loaded & canvas.chance(0.65))
        )
        metal = (
            canvas.uniform(0.1, 1.1)
            * (1 + canvas.normal(0.12, 3))
            * (1 + canvas.clouds(5) * canvas.uniform(0, 0.2))
        )
        self.add(metal, canvas.fill(load) * loaded)

    def draw_pointer(self, present: Tensor) -> None:
        canvas = self.canvas
        along, across = turned(self.x, self.y, self.angle)
        is_stout = self.stout & canvas.chance(0.88)
        pointer = (
            torch.where(
                is_stout, self.stout_pointer(along, across), self.fine_needle(along, across)
            )
            * present
        )

        away = canvas.normal(0.07, 2).permute(0, 2, 3, 1)
        places = torch.stack(torch.broadcast_tensors(canvas.x[0], canvas.y[0]), -1) / REACH + away
        softness = canvas.uniform(0.5, 2)
        shadow = blurred(
            functional.grid_sample(pointer, places, align_corners=False), softness, softness
        )
        self.picture = self.picture * (1 - shadow * canvas.sometimes(0.6, canvas.uniform(0, 0.6)))

        colour = torch.where(
            canvas.uniform(0, 1) < torch.where(self.stout, 0.7, 0.25), red(canvas), self.ink
        )
        colour = torch.where(canvas.chance(0.06), canvas.uniform(0, 1, 3), colour)
        facets = (
            1
            + across.sign() * canvas.sometimes(0.3, canvas.normal(0.15))
            + canvas.clouds(7) * canvas.uniform(0, 0.15)
        )
        self.add(colour * facets, pointer * canvas.uniform(0.6, 2).clamp(max=1))
        self.draw_load(along, across, colour, present)
        cap = canvas.fill(disc(along, across, canvas.scale(0.03, 0.24)))
        self.add(canvas.uniform(0, 1) * (1 + canvas.normal(0.12, 3)), cap * canvas.chance(0.5))

    def draw_housing(self) -> None:
        """A panel meter's pivot is under a cover, and beyond its corner there may be anything."""
        canvas = self.canvas
        along, across = turned(self.x, self.y, self.middle)
        beyond = canvas.fill(
            along
            + canvas.uniform(-0.3, 0.6)
            - across.abs() * canvas.sometimes(0.5, -canvas.uniform(0, 1))
        )
        self.add(
            (grey(canvas, 0, 1) + canvas.clouds(6) * canvas.uniform(0, 0.2)).clamp(0, 1),
            beyond * self.panel,
        )
        edge = canvas.stroke(
            along + canvas.uniform(0, 0.6) + across.abs() * canvas.sometimes(0.5, -1.0),
            canvas.scale(0.01, 0.1),
        )
        self.add(grey(canvas, 0, 1), edge * beyond * self.panel)
        cover = canvas.fill(disc(along, across, canvas.uniform(0.1, 0.4)))
        self.add(grey(canvas, 0, 1), cover * (self.panel & canvas.chance(0.45)))


def network_inputs(pictures: Tensor) -> Tensor:
    """Unrolls the dial: each place in the turn has the luma of every ring, and then its redness."""
    angles = torch.arange(PLACES) * TURN / PLACES
    radii = torch.linspace(INNER_RING, OUTER_RING, RINGS)[:, None] / REACH
    places = torch.stack((radii * angles.cos(), radii * angles.sin()), -1).expand(
        len(pictures), -1, -1, -1
    )
    reds, greens, blues = functional.grid_sample(pictures, places, align_corners=False).split(1, 1)
    rings = torch.cat((0.299 * reds + 0.587 * greens + 0.114 * blues, reds - greens), 1)
    rings = rings - rings.mean((2, 3), keepdim=True)
    deviation = rings.square().mean((1, 2, 3), keepdim=True).sqrt().clamp(min=LEAST_DEVIATION)
    return (
        (rings / deviation).clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS).view(-1, 2 * RINGS, 1, PLACES)
    )


def draw(count: int, glyphs: Glyphs) -> Drawings:
    """The answer is in hundredths of a turn."""
    dial = Dial(count, glyphs)
    canvas = dial.canvas
    present, cluttered, fogged = canvas.chance(0.965), canvas.chance(0.015), canvas.chance(0.015)
    dial.draw_scale()
    dial.draw_labels()
    dial.draw_surroundings()
    dial.draw_pointer(present)
    dial.draw_housing()

    clutter = (
        canvas.uniform(0.2, 0.8, 3)
        + canvas.clouds(5) * canvas.normal(0.15, 3)
        + canvas.clouds(13) * canvas.normal(0.08)
    )
    pictures = torch.where(cluttered, clutter.clamp(0, 1), dial.picture)
    pictures = torch.where(
        canvas.chance(0.12), pictures.mean(1, keepdim=True), pictures * (1 + canvas.normal(0.08, 3))
    )
    sharp = torch.where(dial.stout, canvas.scale(0.35, 2), canvas.scale(0.3, 0.8))
    pictures = photographed(canvas, pictures, torch.where(fogged, canvas.uniform(5, 14), sharp))

    # Cameras keep less detail of colour than of brightness.
    luma, bleed = (
        pictures.mean(1, keepdim=True),
        canvas.sometimes(0.6, canvas.uniform(0.5, 2.2), 0.1),
    )
    pictures = (compressed(canvas, luma) + blurred(pictures - luma, bleed, bleed)).clamp(0, 255)
    answer = torch.where(present & ~cluttered & ~fogged, dial.angle / TURN % 1 * PLACES, -1)
    return Drawings(pictures, network_inputs(pictures), answer.flatten(), dial.pivot.flatten(1))
