#!/usr/bin/env python3
"""Trains one of the networks that read instruments, on drawings that it makes as it goes.

It needs PyTorch, NumPy and Pillow, and uses a GPU if there is one.
See docs/development/readings.md.
"""

import argparse
import math
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import dials
import segments
import torch
import wheels
from cells import CELL_CHANNELS, CELL_HEIGHT, CELL_WIDTH, Drawings
from glyphs import Glyphs
from network import Layer, Network
from PIL import Image
from torch import Tensor
from torch.nn import functional
from torch.optim.lr_scheduler import OneCycleLR

PLACES = 100  # in a turn of a wheel or a needle
SIGNS = 12  # the digits, a blank and a minus
# Of a cell: how far right and down its digit is, its height and its slant, and the logarithm of the
# first one's error.
GEOMETRY_OUTPUTS = 5
TARGET_SIGMA = 0.7  # places
NEAR = 3  # places within which an answer is right
STEPS_PER_DRAWING = 64  # each time that DRAWN_BATCHES are drawn
DRAWN_BATCHES = 8
KEPT_DRAWINGS = 64  # batches are picked from this many of the latest drawings
LEARNING_RATE = 0.006
WEIGHT_DECAY = 0.05


def cell_network(answers: int) -> Network:
    outputs = 4 * math.ceil((answers + 1 + GEOMETRY_OUTPUTS) / 4)
    return Network(
        CELL_CHANNELS,
        CELL_HEIGHT,
        CELL_WIDTH,
        [
            Layer(24, 4, 4, stride=2, padding=1),
            Layer(48, 3, 3, stride=2, padding=1),
            Layer(48, 3, 3, padding=1),
            Layer(64, 3, 3, stride=2, padding=1),
            Layer(64, 3, 3, padding=1),
            Layer(128, 4, 3),
            Layer(outputs),
        ],
    )


def dial_network() -> Network:
    """Each layer sees further round the dial, and one sees all four quarters."""
    return Network(
        2 * dials.RINGS,
        1,
        PLACES,
        [
            Layer(32, 1, 3, padding=1),
            Layer(32, 1, 3, padding=2, dilation=2),
            Layer(32, 1, 3, padding=5, dilation=5),
            Layer(32, 1, 3, padding=11, dilation=11),
            Layer(32, 1, 4, padding=25, dilation=25),
            Layer(32, 1, 3, padding=3, dilation=3),
            Layer(16, 1, 3, padding=1),
            Layer(4),
        ],
    )


def place_offsets(answer: Tensor) -> Tensor:
    return (torch.arange(PLACES) - answer[:, None] + PLACES / 2) % PLACES - PLACES / 2


def place_targets(answer: Tensor) -> Tensor:
    """The chance of each place, and then of nothing."""
    nothing = (answer < 0)[:, None]
    return torch.cat(
        ((-0.5 * (place_offsets(answer) / TARGET_SIGMA).square()).softmax(1) * ~nothing, nothing), 1
    )


def geometry_loss(outputs: Tensor, answer: Tensor, geometry: Tensor) -> Tensor:
    errors, log_error = (outputs[:, :4] - geometry).abs(), outputs[:, 4].clamp(-4, 0)
    loss = (
        0.1 * (errors[:, 0] / log_error.exp() + log_error)
        + errors[:, 1]
        + errors[:, 2]
        + 0.5 * errors[:, 3]
    )
    return (loss * (answer >= 0)).mean()


def wheel_loss(outputs: Tensor, answer: Tensor, geometry: Tensor) -> Tensor:
    outputs = outputs.flatten(1)
    place_loss = functional.cross_entropy(outputs[:, : PLACES + 1], place_targets(answer))
    return place_loss + geometry_loss(outputs[:, PLACES + 1 :], answer, geometry)


def segment_loss(outputs: Tensor, answer: Tensor, geometry: Tensor) -> Tensor:
    outputs = outputs.flatten(1)
    sign_loss = functional.cross_entropy(
        outputs[:, : SIGNS + 1], torch.where(answer < 0, SIGNS, answer).long()
    )
    return sign_loss + 0.5 * geometry_loss(outputs[:, SIGNS + 1 :], answer, geometry)


def dial_loss(outputs: Tensor, answer: Tensor, pivot: Tensor) -> Tensor:
    """Each place gives its score, and where the pivot is along and across its own direction.

    Nothing scores 0.
    """
    scores, along, across = outputs[:, 0, 0], outputs[:, 1, 0], outputs[:, 2, 0]
    loss = functional.cross_entropy(functional.pad(scores, (0, 1)), place_targets(answer))

    # If the needle is off a dial's scale, its tail must not be read in its place.
    elsewhere = scores.masked_fill(place_offsets(answer).abs() < PLACES / 8, -math.inf)
    loss = loss + 0.1 * functional.softplus(elsewhere.logsumexp(1)).mean()

    # A gauge's scale may have only a quarter of the places, so their fractions matter.
    offsets = place_offsets(answer)
    mean_offset = (
        scores.masked_fill(offsets.abs() > NEAR + 0.5, -math.inf).softmax(1) * offsets
    ).sum(1)
    loss = loss + (mean_offset.abs() * (answer >= 0)).mean()

    angles = torch.arange(PLACES) * 2 * math.pi / PLACES
    found = torch.stack(
        (
            (along * angles.cos() - across * angles.sin()).mean(1),
            (along * angles.sin() + across * angles.cos()).mean(1),
        ),
        1,
    )
    return loss + 4 * ((found - pivot).abs().sum(1) * (answer >= 0)).mean()


class Task(NamedTuple):
    draw: Callable[[int, Glyphs], Drawings]
    network: Callable[[], Network]
    loss: Callable[[Tensor, Tensor, Tensor], Tensor]
    steps: int


TASKS = {
    "wheels": Task(wheels.draw, lambda: cell_network(PLACES), wheel_loss, 19500),
    "segments": Task(segments.draw, lambda: cell_network(SIGNS), segment_loss, 18000),
    "dials": Task(dials.draw, dial_network, dial_loss, 13500),
}


def train(task: Task, glyphs: Glyphs, steps: int, batch: int) -> Network:
    network = task.network()
    network.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.1)
    kept: deque[tuple[Tensor, Tensor, Tensor]] = deque(maxlen=KEPT_DRAWINGS)
    started = time.monotonic()
    for step in range(1, steps + 1):
        if step % STEPS_PER_DRAWING == 1:
            _, inputs, answer, geometry = task.draw(DRAWN_BATCHES * batch, glyphs)
            kept.append((inputs.contiguous(memory_format=torch.channels_last), answer, geometry))
        chosen = torch.randint(DRAWN_BATCHES * batch, (batch,))
        inputs, answer, geometry = (each[chosen] for each in kept[step % len(kept)])
        with torch.autocast("cuda", torch.bfloat16, enabled=inputs.is_cuda):
            outputs = network(inputs)
        loss = task.loss(outputs.float(), answer, geometry)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % max(steps // 5, 1) == 0:
            seconds = time.monotonic() - started
            print(f"step {step}: loss {loss.item():.3f} after {seconds:.1f} s", flush=True)
    return network


def save_sheet(task: Task, glyphs: Glyphs, path: Path) -> None:
    columns, rows = 24, 12
    pictures = task.draw(columns * rows, glyphs).pictures.expand(-1, 3, -1, -1)
    pictures = functional.pad(pictures, (1, 1, 1, 1)).unflatten(0, (rows, columns))
    sheet = pictures.permute(0, 3, 1, 4, 2).flatten(2, 3).flatten(0, 1)
    Image.fromarray(sheet.byte().cpu().numpy()).save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=TASKS)
    parser.add_argument("output", type=Path, help="for the weights; a .png gets some drawings")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--steps", type=int, help="by default, as the committed weights had")
    parser.add_argument("--batch", type=int, default=1024)
    parser.add_argument("--typefaces", type=int, default=1000)
    arguments = parser.parse_args()

    if torch.cuda.is_available():
        torch.set_default_device("cuda")
    torch.backends.cudnn.deterministic = True
    torch.manual_seed(arguments.seed)
    task, glyphs = TASKS[arguments.kind], Glyphs(arguments.typefaces, arguments.seed)
    if arguments.output.suffix == ".png":
        save_sheet(task, glyphs, arguments.output)
    else:
        network = train(task, glyphs, arguments.steps or task.steps, arguments.batch)
        arguments.output.write_bytes(network.to_bytes())


if __name__ == "__main__":
    main()
