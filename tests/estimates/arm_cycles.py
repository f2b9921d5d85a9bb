"""Estimates what a frame costs on one ARM core, beside OpenCV, with no hardware.

docs/development/algorithms.md describes the method and its errors.
"""

import argparse
import os
import subprocess
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path

from cases import CASES, Case, analyze, parser_for, street
from tables import row, table
from traces import Costs, weigh

RUN = Path(__file__).resolve().parents[2] / "cross/run.sh"

Command = Callable[[int], list[str]]  # for so many frames


def emulate(arguments: argparse.Namespace, command: list[str], **variables: str) -> list[str]:
    environment = os.environ | variables | {"POCL_MAX_PTHREAD_COUNT": "1"}
    words = [RUN, arguments.arch, *command]
    output = subprocess.check_output(words, env=environment, cwd=arguments.folder, text=True)
    return output.splitlines()


def measure(
    arguments: argparse.Namespace, case: Case, command: Command, hottest: int = 0, **variables: str
) -> tuple[Costs, list[str]]:
    """The costs, and the command's output, which must have a line for each frame."""
    with tempfile.TemporaryDirectory() as folder:
        records = []
        for frames in (case.skipped, case.skipped + case.frames):
            records.append(Path(folder, str(frames)))
            plugin = f"{arguments.plugin.resolve()},from={case.skipped},to={frames}"
            plugin += f",out={records[-1]}"
            lines = emulate(arguments, command(frames), QEMU_PLUGIN=plugin, **variables)
            assert len(lines) == frames
        pixels = case.frames * arguments.size[0] * arguments.size[1]
        return weigh(records[0], records[1], pixels, arguments.arch == "arm64", hottest), lines


def measure_peer(arguments: argparse.Namespace, case: Case, stage: str) -> dict[str, float]:
    clip = street(arguments, "bare grey", case.skipped + case.frames)
    words = [str(arguments.peer.resolve()), stage, str(clip.path), *map(str, arguments.size)]
    costs, _ = measure(arguments, case, lambda frames: [*words, str(frames)], SYSROOT_WITH="opencv")
    return total_of(costs)


def total_of(costs: Costs) -> dict[str, float]:
    columns = next(iter(costs.values()))
    return {column: sum(cost[column] for cost in costs.values()) for column in columns}


def run_case(arguments: argparse.Namespace, name: str) -> None:
    case = CASES[name]
    clip = street(arguments, case.kind, case.skipped + case.frames)
    words = analyze(arguments, case, clip, "cpu")
    emulate(arguments, [*words, "--frames=1"])  # compiles the kernels
    costs, lines = measure(arguments, case, lambda n: [*words, f"--frames={n}"], arguments.hottest)
    for kernel in case.uncounted:
        del costs[kernel]
    ours = total_of(costs)
    width, height = arguments.size
    table(f"{name} on {arguments.arch}, for each pixel of {width} x {height}", "", *ours)
    for kernel, cost in costs.items():
        row(kernel, *cost.values())
    row("**camstat**", *ours.values())
    if arguments.peer and case.peer:
        stages = {stage: measure_peer(arguments, case, stage) for stage in case.peer}
        for stage, cost in stages.items():
            row(f"OpenCV's {stage}", *cost.values())
        theirs = total_of(stages)
        row("**OpenCV over camstat**", *(theirs[column] / ours[column] for column in ours))
    reports = "".join(lines).replace(str(clip.path), "")
    print(f"\nThe reports' checksum is {zlib.crc32(reports.encode()):08x}.")


def main() -> None:
    parser = parser_for(__doc__, "1920x1080")
    parser.add_argument("--arch", choices=("arm64", "armhf"), required=True)
    parser.add_argument("--peer", type=Path, help="opencv_stages.cpp, built for that architecture")
    parser.add_argument("--hottest", type=int, default=0, help="blocks to list for each kernel")
    arguments = parser.parse_args()
    for name in arguments.cases or CASES:
        run_case(arguments, name)


if __name__ == "__main__":
    main()
