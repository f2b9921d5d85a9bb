"""What both estimates can measure: settings for camstat, and OpenCV's stages for the same job."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from footage import Clip, Footage
from program import LINE, NOTHING

PATCHES = (
    'zones=({name="door"; polygon=((0.3, 0.2), (0.5, 0.25), (0.5, 0.7), (0.3, 0.6))})',
    'classifiers=({name="door"; zones=["door"]; classes=["open", "shut"]; examples="examples"})',
)


@dataclass(frozen=True)
class Case:
    settings: tuple[str, ...]
    kind: str  # of clip
    peer: tuple[str, ...]  # stages of opencv_stages.cpp
    skipped: int = 1  # frames before those that are measured
    frames: int = 2
    uncounted: tuple[str, ...] = ()  # kernels that run only so that the result has a use


CORE = ("floats", "stats", "entropy", "edges", "blobs")
CASES = {
    "default": Case((), "YUYV", ("yuyv", *CORE), 2, 4),
    "nv12": Case((), "NV12", CORE),
    "spots": Case(
        (*NOTHING, "objects={enabled=true; min_diameter=4; max_diameter=40}"), "grey", ("spots",)
    ),
    "gauss": Case(
        (*NOTHING, "stats.enabled=true", 'filters=({type="gauss"; sigma=1})'),
        "grey",
        ("gauss",),
        uncounted=("stats_deep",),
    ),
    "motion": Case((*NOTHING, LINE), "grey", ("motion",), 50, 10),
    "patches": Case((*NOTHING, *PATCHES), "YUYV", (), 1, 10),
}


def parser_for(description: str | None, size: str) -> argparse.ArgumentParser:
    def width_and_height(text: str) -> tuple[int, int]:
        width, height = map(int, text.split("x"))
        return width, height

    def case_name(text: str) -> str:
        if text not in CASES:
            raise argparse.ArgumentTypeError(f"choose from {', '.join(CASES)}")
        return text

    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--camstat", type=Path, required=True)
    parser.add_argument("--plugin", type=Path, required=True)
    parser.add_argument("--folder", type=Path, required=True, help="for the clips")
    parser.add_argument("--size", type=width_and_height, default=size)
    parser.add_argument("--set", action="append", default=[], help="one more setting for camstat")
    parser.add_argument("cases", nargs="*", type=case_name, help=f"of {', '.join(CASES)}")
    return parser


def street(arguments: argparse.Namespace, kind: str, frames: int) -> Clip:
    arguments.folder.mkdir(parents=True, exist_ok=True)
    return Footage(arguments.folder.resolve()).clip("street", kind, arguments.size, frames)


def analyze(arguments: argparse.Namespace, case: Case, clip: Clip, device: str) -> list[str]:
    """The self-test is off, since it would only add to the time that an emulator takes."""
    settings = [f"opencl.device={device}", "opencl.self_test=false"]
    settings += [*clip.settings, *case.settings, *arguments.set]
    program = str(arguments.camstat.resolve())
    return [program, "analyze", str(clip.path), *(f"--set={setting}" for setting in settings)]
