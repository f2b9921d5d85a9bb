"""Runs camstat's commands on a clip, and makes timers of them."""

import json
import math
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from footage import Clip
from timing import Bench, Command, Timer, frame_ms, wall_seconds

NO_CORE = tuple(f"{name}.enabled=false" for name in ("stats", "entropy", "edges", "blobs"))
NOTHING = (*NO_CORE, "health.enabled=false")
LINE = 'lines=({name="west"; from=(0.44, 0); to=(0.44, 1)})'


class Camstat:
    def __init__(self, path: Path, bench: Bench, baseline: Path | None = None) -> None:
        self.path = path.resolve()
        self.bench = bench
        self.baseline: Camstat | None = Camstat(baseline, bench) if baseline else None

    def command(self, name: str, clip: Clip, *settings: str) -> list[str | Path]:
        """On the CPU, unless the settings say otherwise. The operands are left to the caller."""
        settings = ("opencl.device=cpu", *clip.settings, *settings)
        return [self.path, name, *(f"--set={setting}" for setting in settings)]

    def analyze(self, clip: Clip, frames: int, *settings: str) -> Command:
        """More frames than the clip has must be a multiple of its length."""
        inputs = [clip.path] * math.ceil(frames / clip.frames)
        return [*self.command("analyze", clip, *settings), f"--frames={frames}", *inputs]

    def analyze_ms(
        self,
        clip: Clip,
        *settings: str,
        clock: Callable[[Command], float] = wall_seconds,
        frames: int = 0,
        first: int = 1,
    ) -> Timer:
        """All of `camstat analyze` but its start: reading, measuring and writing the JSON.

        For motion, it reads a recording's first seconds before it reports on any frame. `first`
        must then be more than those, or their cost would be taken for part of the start.
        """

        def seconds_for(count: int) -> float:
            return clock(self.analyze(clip, count, *settings))

        seconds_for(1)  # compiles
        if not frames:
            estimate = max(frame_ms(seconds_for, min(clip.frames, 10))(), 0.3)
            frames = max(round(1e3 * self.bench.seconds / estimate), 4)
            frames = frames if frames < clip.frames else round(frames / clip.frames) * clip.frames
        return frame_ms(seconds_for, frames, first)

    def figures(self, clip: Clip, *settings: str, seconds: float = 0) -> dict[str, Any]:
        """What `camstat bench` gives. It spends the seconds on each of five figures."""
        command = self.command("bench", clip, *settings)
        command += ["--json", f"--seconds={seconds or self.bench.seconds / 5}", clip.path]
        figures: dict[str, Any] = json.loads(subprocess.check_output(command))
        return figures
