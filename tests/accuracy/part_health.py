"""Plays each real day four times, at one frame a second, and scores the health states."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import mean

import numpy as np
from days import ALARMS, FAULTS, KNOCK, Fault, framed, is_visible, raised, read_day, y4m
from scoring import Camstat, Picture, find, print_table

SECONDS = 20  # for each still, each fault, and the recovery from it
SAG_STILLS = 8  # about so many of a day's stills are passed through while the mount sags


def fade(last: Picture, still: Picture) -> Iterator[Picture]:
    start, end = framed(last), framed(still)
    for step in range(1, SECONDS + 1):
        yield start + (end - start) * (step / SECONDS)


def fading(stills: list[Picture], faults: dict[int, Fault]) -> Iterator[Picture]:
    """`faults` has the numbers of the stills after which a fault comes and goes."""
    yield from [framed(stills[0])] * SECONDS
    for number, (last, still) in enumerate(itertools.pairwise(stills), 1):
        yield from fade(last, still)
        if number in faults:
            yield from [faults[number](still)] * SECONDS
            yield from [framed(still)] * SECONDS


def cutting(stills: list[Picture]) -> Iterator[Picture]:
    for still in stills:
        yield from [framed(still)] * SECONDS


def sagging(stills: list[Picture]) -> Iterator[Picture]:
    """The mount gives way all through the day, which ends in the morning's light."""
    tour = [*stills[:: max(len(stills) // SAG_STILLS, 1)], stills[0]]
    yield from [framed(stills[0])] * SECONDS
    for number, (last, still) in enumerate(itertools.pairwise(tour)):
        for part in np.linspace(0, 1, SECONDS, dtype=np.float32):
            yield framed(last + (still - last) * part, KNOCK * (number + part) / (len(tour) - 1))
    yield from [framed(stills[0], KNOCK)] * SECONDS


def watch(camstat: Camstat, pictures: Iterable[Picture]) -> list[set[str]]:
    """The states that are on after each frame."""
    return [raised(report) for report in camstat.analyze("-", feed=y4m(pictures, fps=1))]


def alarmed_share(camstat: Camstat, pictures: Iterable[Picture]) -> float:
    return mean(not states.isdisjoint(ALARMS) for states in watch(camstat, pictures))


def place_faults(stills: list[Picture]) -> dict[int, Fault]:
    """Each fault comes twice, spread over the part of the day in which there is a picture."""
    visible = [number for number, still in enumerate(stills) if number and is_visible(still)]
    order = [*FAULTS, *reversed(FAULTS)]
    places = np.linspace(0, len(visible) - 1, len(order))
    return {visible[round(place)]: fault for place, fault in zip(places, order, strict=True)}


def faults_caught(camstat: Camstat, stills: list[Picture]) -> Iterator[bool]:
    faults = place_faults(stills)
    states = watch(camstat, fading(stills, faults))
    for earlier, (number, fault) in enumerate(faults.items()):
        start = (number + 1 + 2 * earlier) * SECONDS
        before, during, after = (states[start + step * SECONDS - 1] for step in range(3))
        yield (before | after).isdisjoint(ALARMS) and not during.isdisjoint(FAULTS[fault])


def rows(camstat: Camstat, days: list[Path]) -> Iterator[list[str]]:
    fades, cuts, sags = [], [], []
    caught: list[bool] = []
    for stills in map(read_day, days):
        fades.append(alarmed_share(camstat, fading(stills, {})))
        cuts.append(alarmed_share(camstat, cutting(stills)))
        caught += faults_caught(camstat, stills)
        sags.append("moved" in watch(camstat, sagging(stills))[-1])
    yield ["false alarms, as the stills fade into one another", f"{mean(fades):.1%} of the day"]
    yield ["false alarms, as they jump from one to the next", f"{mean(cuts):.1%} of the day"]
    yield ["faults caught", f"{sum(caught)} of {len(caught)}"]
    yield ["sags found", f"{sum(sags)} of {len(sags)}"]


def run(camstat: Camstat, data: Path) -> None:
    print_table(
        "states",
        ["figure", "result"],
        rows(camstat, find(data, "states/*/day-*.txt")),
        "The thresholds were tuned on the days that the manual lists. Every fault is staged.",
    )
