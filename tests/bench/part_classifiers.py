"""What a classifier of a hundred zones adds to a frame, and to the start."""

import shutil
from pathlib import Path

from footage import Clip, Footage
from program import NO_CORE, Camstat
from tables import row, table
from timing import Bench, processor_seconds

ZONES, PICTURES = 100, 20


def grid_of_zones() -> str:
    corners = ((0, 0), (0.9, 0), (1, 1), (0.1, 1))
    polygons = (
        tuple(((n % 10 + x) / 10, (n // 10 + y) / 10) for x, y in corners) for n in range(ZONES)
    )
    zones = (f'{{name="z{n}"; polygon={each}; metrics=[]}}' for n, each in enumerate(polygons))
    return f"zones=({', '.join(zones)})"


def write_labels(clip: Clip, labels: Path) -> None:
    """An example's name has its picture's, so each frame gets a file."""
    rows = []
    with clip.path.open("rb") as frames:
        for number in range(PICTURES):
            picture = labels.with_name(f"frame{number}.yuyv")
            picture.write_bytes(frames.read(clip.path.stat().st_size // clip.frames))
            rows += [
                f"{picture.name},z{n},{'upper' if n < 50 else 'lower'}\n" for n in range(ZONES)
            ]
    labels.write_text("".join(rows))


def run(bench: Bench, camstat: Camstat, footage: Footage) -> None:
    clip = footage.clip("street", "YUYV")
    examples, labels = footage.folder / "examples", footage.folder / "examples.csv"
    shutil.rmtree(examples, ignore_errors=True)
    plain = (*NO_CORE, grid_of_zones())
    keys = f'name="bench"; zones=["*"]; classes=["upper", "lower"]; examples="{examples}"'
    taught = (*plain, f"classifiers=({{{keys}}})")

    def start_ms() -> float:
        return 1e3 * processor_seconds(camstat.analyze(clip, 1, *taught))

    start_ms()  # compiles
    (untaught,) = bench.in_turns(start_ms)
    write_labels(clip, labels)
    processor_seconds([*camstat.command("teach", clip, *taught), "--labels", labels])
    timers = (
        camstat.analyze_ms(clip, *settings, clock=processor_seconds, frames=10 * clip.frames)
        for settings in (plain, taught)
    )
    without, with_classes, fitted = bench.in_turns(*timers, start_ms)
    table("Classifiers on 1080p YUYV, on one core", "", "processor ms")
    row(f"what {ZONES} zones add to a frame, with their JSON", with_classes - without)
    row(f"reading and fitting {len(list(examples.glob('*/*.png')))} examples", fitted - untaught)
