"""Makes clean drawings look as if a cheap camera had taken them through old glass."""

import math

import torch
from canvas import Canvas, box, disc, paint, turned
from torch import Tensor


def blurred(pictures: Tensor, sigma_x: Tensor, sigma_y: Tensor) -> Tensor:
    """Each picture has its own sigmas, in pixels."""

    def weights(size: int, sigma: Tensor) -> Tensor:
        places = torch.arange(size)
        return (-0.5 * ((places[:, None] - places) / sigma).square()).softmax(-1)

    return (
        weights(pictures.shape[2], sigma_y)
        @ pictures
        @ weights(pictures.shape[3], sigma_x).transpose(2, 3)
    )


def any_line(canvas: Canvas) -> tuple[Tensor, Tensor]:
    """Coordinates along and across a random line, in which the picture runs from -1 to 1."""
    x, y = (
        canvas.x / canvas.reach - canvas.uniform(-1, 1),
        canvas.y / canvas.reach - canvas.uniform(-1, 1),
    )
    return turned(x, y, canvas.uniform(0, 2 * math.pi))


def soiled(canvas: Canvas, pictures: Tensor) -> Tensor:
    """Adds stains, specks, a scratch, and the rim of a drop."""
    pictures = pictures * (1 + canvas.clouds(9) * canvas.sometimes(0.5, canvas.scale(0.01, 0.14)))
    specks = (canvas.clouds(14) - canvas.uniform(1.8, 3.2)).clamp(0, 1)
    pictures = paint(
        pictures, canvas.uniform(0, 1), specks * canvas.sometimes(0.3, canvas.uniform(0.3, 1))
    )
    along, across = any_line(canvas)
    scratch = canvas.stroke(across * canvas.reach, canvas.pixel * canvas.uniform(0.1, 0.9)) * (
        along.abs() < canvas.uniform(0.2, 1.5)
    )
    pictures = paint(
        pictures, canvas.uniform(0, 1), scratch * canvas.sometimes(0.12, canvas.uniform(0.1, 0.6))
    )
    along, across = any_line(canvas)
    rim = canvas.stroke(
        disc(along, across, canvas.uniform(0.1, 0.8)) * canvas.reach,
        canvas.pixel * canvas.uniform(0.3, 1.2),
    )
    return paint(
        pictures, canvas.uniform(0, 1), rim * canvas.sometimes(0.1, canvas.uniform(0.1, 0.6))
    )


def lit(canvas: Canvas, pictures: Tensor) -> Tensor:
    """Adds uneven light, the edge of a shadow, haze, and reflections."""
    pictures = pictures * (canvas.clouds(3) * canvas.uniform(0, 0.55).square()).exp()
    shadow = (any_line(canvas)[1] * canvas.scale(3, 40)).sigmoid()
    pictures = pictures * (1 - shadow * canvas.sometimes(0.25, canvas.uniform(0, 0.55)))
    haze = canvas.sometimes(0.35, canvas.uniform(0, 0.65)) * (1 + 0.12 * canvas.clouds(3))
    pictures = paint(pictures, canvas.uniform(0.3, 1), haze.clamp(0, 0.9))
    along, across = any_line(canvas)
    spread = (along / canvas.scale(0.08, 2)).square() + (across / canvas.scale(0.05, 0.7)).square()
    pictures = pictures + (-spread).exp() * canvas.sometimes(0.25, canvas.scale(0.08, 1))

    # Flat glass mirrors windows and doors, which have straight edges and are mostly upright.
    x = canvas.x / canvas.reach - canvas.uniform(-1.2, 1.2)
    y = canvas.y / canvas.reach - canvas.uniform(-1.2, 1.2)
    window = box(*turned(x, y, canvas.normal(0.2)), canvas.scale(0.1, 1.5), canvas.scale(0.1, 1.5))
    reflection = (-window * canvas.scale(5, 40)).sigmoid()
    return pictures + reflection * canvas.sometimes(0.2, canvas.scale(0.03, 0.35))


def dazzled(canvas: Canvas, pictures: Tensor) -> Tensor:
    """Hides part of some pictures, mostly behind glare, so that the networks learn to doubt."""
    along, across = any_line(canvas)
    oval = disc(along / canvas.uniform(0.4, 1.6), across / canvas.uniform(0.3, 1.2), 1)
    cover = (-oval * canvas.scale(4, 25)).sigmoid() * canvas.chance(0.12)
    level = canvas.sometimes(0.92, canvas.uniform(1, 1.15), canvas.uniform(0, 0.8))
    return paint(pictures, level, cover)


def compressed(canvas: Canvas, pictures: Tensor) -> Tensor:
    """Coarsens some pictures as JPEG does, in blocks of 8 x 8. They have levels from 0 to 255."""
    index = torch.arange(8.0)
    cosines = (math.pi / 8 * index[:, None] * (index + 0.5)).cos()
    cosines = cosines / cosines.norm(dim=1, keepdim=True)
    blocks = pictures.unflatten(3, (-1, 8)).unflatten(2, (-1, 8))
    spectra = torch.einsum("ui,bcyixj,vj->bcyxuv", cosines, blocks, cosines)
    step = canvas.scale(1.5, 10)[..., None, None] * (1 + 0.5 * (index[:, None] + index))
    coarse = torch.einsum("ui,bcyxuv,vj->bcyixj", cosines, (spectra / step).round() * step, cosines)
    return torch.where(canvas.chance(0.35), coarse.reshape(pictures.shape).clamp(0, 255), pictures)


def photographed(canvas: Canvas, pictures: Tensor, sigma: Tensor) -> Tensor:
    """`sigma` is the lens's blur, in pixels. The result has levels from 0 to 255."""
    pictures = lit(canvas, soiled(canvas, pictures))
    exposure = canvas.sometimes(0.2, canvas.scale(0.12, 0.7), canvas.scale(0.65, 1.45))
    pictures = dazzled(canvas, (pictures * exposure).clamp(0, 1.3))
    pictures = blurred(pictures, sigma * canvas.scale(0.8, 1.25), sigma * canvas.scale(0.8, 1.25))
    grain = canvas.uniform(0.4, 1.4)
    noise = torch.randn_like(pictures[:, :1]) + torch.randn_like(pictures) * canvas.uniform(0, 0.6)
    noise = blurred(noise, grain, grain) * grain * 3
    pictures = (pictures + noise * canvas.scale(0.003, 0.04) * exposure.sqrt()).clamp(0, 1)
    halo = canvas.uniform(1, 3)
    sharpening = canvas.sometimes(0.45, canvas.scale(0.3, 2.5))
    pictures = pictures + sharpening * (pictures - blurred(pictures, halo, halo))
    return (255 * pictures.clamp(0, 1) ** canvas.scale(0.75, 1.35)).round()
