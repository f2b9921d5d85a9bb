"""Estimates the work that a frame gives a Mali, with no hardware.

docs/development/algorithms.md describes the method and its errors.
"""

import argparse
import os
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from cases import CASES, analyze, parser_for, street
from tables import row, table

OCLGRIND = "/usr/lib/oclgrind/liboclgrind-rt.so"
QUARTER_RATE = 4
COLUMNS = ("work", "instructions", "at a quarter of the rate", "memory", "bytes")


def simulate(arguments: argparse.Namespace, command: list[str], folder: Path, quick: bool) -> str:
    """Returns a line for each launch. A quick run skips most work-groups."""
    launches, errors = folder / "launches", folder / "errors"
    plugin = arguments.plugin.resolve()
    variables = {
        "LD_PRELOAD": f"{plugin}:{OCLGRIND}",
        "OCLGRIND_PLUGINS": str(plugin),
        "OCLGRIND_LOG": str(errors),
        "OCLGRIND_COMPUTE_UNITS": "4",
        "OCLGRIND_MAX_ERRORS": "3",
        "OCLGRIND_QUICK": str(int(quick)),
        "GPU_WORK_LOG": str(launches),
        "CACHE_DIRECTORY": str(folder),
    }
    environment = os.environ | variables
    subprocess.run(command, env=environment, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    # Oclgrind exits with 0 even after errors.
    if errors.exists() and errors.read_text():
        raise SystemExit(errors.read_text())
    return launches.read_text()


def run_case(arguments: argparse.Namespace, name: str) -> None:
    """The simulator is slow, and its counts repeat exactly. So one frame is measured."""
    case = CASES[name]
    frames = case.skipped + 1
    words = analyze(arguments, case, street(arguments, case.kind, frames), "gpu")
    with tempfile.TemporaryDirectory() as folder:
        # The first run only compiles, and counts the launches to leave out.
        skipped = simulate(arguments, [*words, f"--frames={case.skipped}"], Path(folder), True)
        launches = simulate(arguments, [*words, f"--frames={frames}"], Path(folder), False)

    width, height = arguments.size
    costs: dict[str, list[tuple[float, ...]]] = defaultdict(list)
    for line in launches.splitlines()[skipped.count("\n") :]:
        kernel, *numbers = line.split()
        full, quarter, messages, memory, moved = (float(n) / (width * height) for n in numbers)
        work = full + QUARTER_RATE * quarter + memory
        costs[kernel].append((work, full + quarter + messages, quarter, memory, moved))
    for kernel in case.uncounted:
        del costs[kernel]
    costs["**camstat**"] = [cost for each in costs.values() for cost in each]
    table(f"{name} on a Mali, for each pixel of {width} x {height}", "", *COLUMNS)
    for kernel, each in costs.items():
        row(kernel, *map(sum, zip(*each, strict=True)))


def main() -> None:
    arguments = parser_for(__doc__, "640x384").parse_args()
    for name in arguments.cases or CASES:
        run_case(arguments, name)


if __name__ == "__main__":
    main()
