"""Has the daemon learn one still of a camera, and starts it again on another.

The daemon runs in real time, so its delays are shortened. They do not change what it makes of a
picture, only how soon it says so.
"""

import json
import random
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from days import ALARMS, FAULTS, Fault, covered, framed, is_visible, knocked, raised, read_day, y4m
from scoring import CORE_OFF, Camstat, Json, Picture, find, print_table, sets

PAIRS = 16  # of stills, for each camera
FPS = 10
FRAMES = 12  # of each run
QUICK = sets("health.learn=0.5", "health.on_delay=0.2", "health.off_delay=0.2")
ALONE = sets("name=accuracy", "mqtt.enabled=false", "http.enabled=false", "mqtt.interval=0.2")
CASES: dict[str, Fault] = {"nothing": framed, "a cover": covered, "a knock": knocked}


def last_summary(camstat: Camstat, folder: Path, picture: Picture) -> Json:
    clip = folder / "clip.y4m"
    clip.write_bytes(b"".join(y4m([picture] * FRAMES, FPS)))
    lines = camstat.run("run", *CORE_OFF, *QUICK, *ALONE, "--print", clip, state=folder / "state")
    summaries: list[Json] = [each for each in map(json.loads, lines) if "states" in each]
    return summaries[-1]


def verdict(case: str, summary: Json) -> str:
    alarms = raised(summary) & set(ALARMS)
    if case == "nothing":
        return "wrong" if alarms else "right"
    if raised(summary) & FAULTS[CASES[case]]:
        return "right"
    if not alarms and summary["states"]["moved"] is None:
        return "unknown"
    return "wrong"


def pairs(days: list[Path]) -> Iterator[list[Picture]]:
    for camera in sorted({day.parent for day in days}):
        stills = [still for day in days if day.parent == camera for still in read_day(day)]
        visible = list(filter(is_visible, stills))
        for seed in range(PAIRS):
            yield random.Random(seed).sample(visible, 2)


def rows(camstat: Camstat, days: list[Path]) -> Iterator[list[str]]:
    tally: Counter[tuple[str, str]] = Counter()
    for before, after in pairs(days):
        with tempfile.TemporaryDirectory() as scratch:
            last_summary(camstat, Path(scratch), framed(before))
            for case, stage in CASES.items():
                tally[case, verdict(case, last_summary(camstat, Path(scratch), stage(after)))] += 1
    for case in CASES:
        yield [case, *(str(tally[case, name]) for name in ("right", "unknown", "wrong"))]


def run(camstat: Camstat, data: Path) -> None:
    print_table(
        "states",
        ["while camstat was stopped", "right", "unknown", "wrong"],
        rows(camstat, find(data, "states/*/day-*.txt")),
        "The thresholds were tuned on the days that the manual lists. Every fault is staged.",
    )
