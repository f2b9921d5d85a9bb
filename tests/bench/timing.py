"""Timers, which give milliseconds a frame, and the taking of turns among them."""

import os
import resource
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

CORES = sorted(os.sched_getaffinity(0))

Timer = Callable[[], float]
Command = Sequence[str | Path]


def use_cores(count: int) -> None:
    """Children inherit it."""
    os.sched_setaffinity(0, CORES[-count:])


def on_cores(count: int, timer: Timer) -> Timer:
    def confined() -> float:
        use_cores(count)
        try:
            return timer()
        finally:
            use_cores(1)

    return confined


def wall_seconds(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def processor_seconds(command: Command) -> float:
    """Of the command and all its children."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    wall_seconds(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def frame_ms(seconds_for: Callable[[int], float], frames: int, first: int = 1) -> Timer:
    """A frame's share of a run of so many, less what a run of only the `first` takes."""
    return lambda: 1e3 * (seconds_for(frames) - seconds_for(first)) / (frames - first)


@dataclass
class Bench:
    turns: int
    seconds: float

    def in_turns(self, *timers: Timer) -> list[float]:
        turns = [[timer() for timer in timers] for _ in range(self.turns)]
        return [statistics.median(times) for times in zip(*turns, strict=True)]
