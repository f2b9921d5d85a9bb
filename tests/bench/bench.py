"""Times camstat beside its baselines on real footage, and prints Markdown tables.

The two sides of each ratio take turns within one run, and each figure is the median of its turns.
"""

import argparse
import importlib.util
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

FOOTAGE = Path("/usr/share/doc/opencv-doc/examples/data/vtest.avi")
FRAMES = 30
MOTION_FRAMES = 150  # enough to track for long after the background is learned
TURNS = 5
ALL_CORES = os.sched_getaffinity(0)
NOTHING_ELSE = [f"{name}.enabled=false" for name in ("entropy", "edges", "blobs", "health")]

Timer = Callable[[], float]


def use_cores(one: bool) -> None:
    """Children inherit it."""
    os.sched_setaffinity(0, {max(ALL_CORES)} if one else ALL_CORES)


def in_turns(*timers: Timer) -> list[float]:
    turns = [[timer() for timer in timers] for _ in range(TURNS)]
    return [statistics.median(times) for times in zip(*turns, strict=True)]


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def row(*cells: str | float) -> None:
    texts = (cell if isinstance(cell, str) else f"{cell:.3g}" for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


class Bench:
    def __init__(self, camstat: Path, folder: Path) -> None:
        self.camstat = camstat
        self.folder = folder

    def clip(
        self, width: int = 1920, height: int = 1080, kind: str = "y4m", frames: int = FRAMES
    ) -> Path:
        """Full-range grey, as Y4M, raw or PFM floats; or raw YUYV, as a webcam gives it."""
        path = self.folder / f"{width}x{height}x{frames}.{kind}"
        pixels = {"yuyv": "yuyv422", "pfm": "grayf32le"}.get(kind, "gray")
        container = {"y4m": "-f yuv4mpegpipe", "pfm": "-f image2pipe -c:v pfm"}
        if not path.exists():
            command = ["ffmpeg", "-v", "error", "-i", str(FOOTAGE), "-frames:v", str(frames)]
            command += ["-vf", f"scale={width}:{height}:flags=lanczos", "-pix_fmt", pixels]
            command += [*container.get(kind, "-f rawvideo").split(), str(path)]
            subprocess.run(command, check=True)
        return path

    def command(self, name: str, settings: Sequence[str], *words: str | Path) -> list[str | Path]:
        return [self.camstat, name, *(f"--set={setting}" for setting in settings), *words]

    def analyze_seconds(self, settings: Sequence[str], *words: str | Path) -> float:
        start = time.perf_counter()
        command = self.command("analyze", settings, *words)
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    def processor_seconds(self, settings: Sequence[str], *words: str | Path) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.analyze_seconds(settings, *words)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def analyze_ms(self, clip: Path, *settings: str, passes: int = 10) -> Timer:
        """A frame's share of a whole `camstat analyze`, reading and JSON included, start aside."""
        self.analyze_seconds(settings, clip, "--frames=1")

        def timer() -> float:
            start_up = self.analyze_seconds(settings, clip, "--frames=1")
            whole = self.analyze_seconds(settings, *[clip] * passes)
            return 1e3 * (whole - start_up) / (passes * FRAMES - 1)

        return timer

    def figures(self, clip: Path, *settings: str, seconds: float = 0.3) -> dict[str, Any]:
        command = self.command("bench", settings, "--json", f"--seconds={seconds}", clip)
        figures: dict[str, Any] = json.loads(subprocess.check_output(command))
        return figures

    def stage_ms(self, stage: str, clip: Path, *settings: str) -> Timer:
        settings += ("opencl.device=cpu", *NOTHING_ELSE)
        return lambda: float(self.figures(clip, *settings, seconds=0.1)["stages_ms"][stage])

    def opencv_ms(self, width: int, height: int, one_core: bool) -> Timer:
        numbers = (width, height, FRAMES, 1 if one_core else len(ALL_CORES))
        command = [self.folder / "opencv_peer", self.clip(width, height, "grey")]
        words = [*map(str, command), *map(str, numbers)]
        return lambda: float(json.loads(subprocess.check_output(words))["ms"])


def on_cores(one: bool, timer: Timer) -> Timer:
    def confined() -> float:
        use_cores(one)
        return timer()

    return confined


def core(bench: Bench) -> None:
    yuyv = ("source.format=YUYV", "source.width=1920", "source.height=1080")
    cases = [(640, 480, "y4m", True), (1920, 1080, "y4m", True), (3840, 2160, "y4m", True)]
    cases += [(1920, 1080, "yuyv", True), (1920, 1080, "y4m", False)]
    timers = []
    for width, height, kind, one in cases:
        settings = ("opencl.device=cpu", *(yuyv if kind == "yuyv" else ()))
        passes = round(2e7 / (width * height)) + 1
        ours = bench.analyze_ms(bench.clip(width, height, kind), *settings, passes=passes)
        timers += [on_cores(one, ours), on_cores(one, bench.opencv_ms(width, height, one))]
    # All the sizes take turns, so that they can be compared with each other too.
    times = in_turns(*timers)
    table("The default pipeline", "frames", "cores", "camstat ms", "OpenCV ms", "ratio", "ns/pixel")
    for n, (width, height, kind, one) in enumerate(cases):
        camstat, opencv = times[2 * n : 2 * n + 2]
        name = f"{width} x {height} {'YUYV' if kind == 'yuyv' else 'grey'}"
        cores = 1 if one else len(ALL_CORES)
        row(name, cores, camstat, opencv, opencv / camstat, 1e6 * camstat / (width * height))


def stages(bench: Bench) -> None:
    use_cores(one=True)
    runs = [bench.figures(bench.clip(), "opencl.device=cpu") for _ in range(TURNS)]
    figures = runs[0]
    table(f"By stage, at 1080p on one core of {figures['device']}", "stage", "ms")
    for stage in figures["stages_ms"]:
        row(stage, statistics.median(run["stages_ms"][stage] for run in runs))
    (start,) = in_turns(lambda: bench.analyze_seconds((), bench.clip(), "--frames=1"))
    print(f"\nMemory plan: {figures['plan_bytes'] / 2**20:.1f} MiB. First report: {start:.2f} s.")


def extras(bench: Bench) -> None:
    use_cores(one=True)
    slanted = [[(n, 0), (n + 1.4, 0.1), (n + 1, 1), (n + 0.2, 0.9)] for n in range(8)]
    polygons = [tuple((round(x / 8.4, 3), y) for x, y in corners) for corners in slanted]
    zones = ", ".join(f'{{name="z{n}"; polygon={polygon}}}' for n, polygon in enumerate(polygons))
    variants = [("health.enabled=false",), (), (f"zones=({zones})",)]
    bare, default, zoned = in_turns(
        *(bench.analyze_ms(bench.clip(), "opencl.device=cpu", *each) for each in variants)
    )
    table("What health and zones add, at 1080p on one core", "", "without, ms", "with, ms", "more")
    row("health", bare, default, f"{default / bare - 1:.1%}")
    row("8 slanted zones", default, zoned, f"{zoned / default - 1:.1%}")


def toolbox(bench: Bench) -> None:
    import cv2
    import numpy as np

    use_cores(one=True)
    cv2.setNumThreads(1)
    grey = np.fromfile(bench.clip(kind="grey"), np.uint8).reshape(-1, 1080, 1920)
    planes = (grey / 255).astype(np.float32)
    out = np.empty_like(planes[0])
    edge = {"dst": out, "borderType": cv2.BORDER_REPLICATE}
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    cube = np.ones((3, 3), np.uint8)
    sift = cv2.SIFT_create()

    def opencv_ms(call: Callable[[Any], Any], frames: Any) -> Timer:
        def timer() -> float:
            start = time.perf_counter()
            for frame in frames:
                call(frame)
            return 1e3 * (time.perf_counter() - start) / len(frames)

        return timer

    filters: dict[str, Callable[[Any], Any]] = {
        'type="gauss"; sigma=1': lambda plane: cv2.GaussianBlur(plane, (9, 9), 1, **edge),
        'type="gauss"; sigma=2': lambda plane: cv2.GaussianBlur(plane, (17, 17), 2, **edge),
        'type="erode"; element="cube"': lambda plane: cv2.erode(plane, cube, **edge),
        'type="open"; element="cross"': lambda plane: cv2.morphologyEx(
            plane, cv2.MORPH_OPEN, cross, **edge
        ),
    }
    title = "The toolbox, at 1080p on one core; OpenCV's filters on a float plane"
    table(title, "", "OpenCV ms", "camstat ms", "ratio", "from a float frame, ms", "ratio")
    for keys, call in filters.items():
        setting = f"filters=({{{keys}}})"
        timers = (bench.stage_ms("filters", bench.clip(kind=k), setting) for k in ("y4m", "pfm"))
        theirs, ours, deep = in_turns(opencv_ms(call, planes), *timers)
        row(f"`{keys}`", theirs, ours, theirs / ours, deep, theirs / deep)
    timer = bench.stage_ms("keypoints", bench.clip(), "keypoints={enabled=true; upscale=true}")
    theirs, ours = in_turns(opencv_ms(sift.detect, grey[:3]), timer)
    row("keypoint detection, upscaled", theirs, ours, theirs / ours, "", "")


def motion(bench: Bench) -> None:
    import cv2
    import numpy as np

    use_cores(one=True)
    cv2.setNumThreads(1)
    clip = bench.clip(frames=MOTION_FRAMES)
    grey = np.fromfile(bench.clip(kind="grey", frames=MOTION_FRAMES), np.uint8)
    frames = grey.reshape(-1, 1080, 1920)
    settings: tuple[str, ...] = ("opencl.device=cpu", "stats.enabled=false", *NOTHING_ELSE)
    settings += ('lines=({name="west"; from=(0.44, 0); to=(0.44, 1)})',)

    def ours() -> float:
        start_up = bench.processor_seconds(settings, clip, "--frames=1")
        return (
            1e3
            * (bench.processor_seconds(settings, clip, clip, clip) - start_up)
            / (3 * MOTION_FRAMES - 1)
        )

    def opencv_ms(create: Callable[[], Any]) -> Timer:
        def timer() -> float:
            model, start = create(), time.process_time()
            for frame in frames:
                model.apply(cv2.resize(frame, (480, 270), interpolation=cv2.INTER_AREA))
            return 1e3 * (time.process_time() - start) / len(frames)

        return timer

    plan_bytes = bench.figures(clip, *settings, seconds=0.01)["plan_bytes"]
    peers = {"MOG2": cv2.createBackgroundSubtractorMOG2, "KNN": cv2.createBackgroundSubtractorKNN}
    camstat, *theirs = in_turns(ours, *map(opencv_ms, peers.values()))
    table("Motion at 1080p on one core, all reduced to 480 x 270", "", "processor ms", "ratio")
    row("camstat, with reading, tracking, a line and JSON", camstat, "")
    for name, ms in zip(peers, theirs, strict=True):
        row(f"OpenCV's {name}, the mask alone", ms, ms / camstat)
    print(f"\nMemory plan: {plan_bytes / (480 * 270):.1f} bytes for each pixel of the model.")


def classifiers(bench: Bench) -> None:
    use_cores(one=True)
    examples = bench.folder.resolve() / "examples"
    shutil.rmtree(examples, ignore_errors=True)
    corners = ((0, 0), (0.9, 0), (1, 1), (0.1, 1))
    polygons = (
        tuple(((n % 10 + x) / 10, (n // 10 + y) / 10) for x, y in corners) for n in range(100)
    )
    zones = (f'{{name="z{n}"; polygon={each}; metrics=[]}}' for n, each in enumerate(polygons))
    plain = ("opencl.device=cpu", f"zones=({', '.join(zones)})", *NOTHING_ELSE)
    plain += ('source={format="YUYV"; width=1920; height=1080}',)
    keys = f'name="bench"; zones=["*"]; classes=["upper", "lower"]; examples="{examples}"'
    taught = (*plain, f"classifiers=({{{keys}}})")
    clip = bench.clip(kind="yuyv")

    def start_up() -> float:
        return bench.processor_seconds(taught, clip, "--frames=1")

    start_up()
    (untaught,) = in_turns(start_up)
    # Twenty frames of a hundred zones. An example's name has its picture's, so each is kept.
    rows = []
    with clip.open("rb") as frames:
        for number in range(20):
            (picture := examples.with_name(f"frame{number}.yuyv")).write_bytes(
                frames.read(2 * 1920 * 1080)
            )
            rows += [f"{picture.name},z{n},{'upper' if n < 50 else 'lower'}\n" for n in range(100)]
    (labels := examples.with_suffix(".csv")).write_text("".join(rows))
    subprocess.run(
        bench.command("teach", taught, "--labels", labels), check=True, stdout=subprocess.DEVNULL
    )

    def frame_ms(settings: Sequence[str]) -> Timer:
        def timer() -> float:
            first = bench.processor_seconds(settings, clip, "--frames=1")
            return (
                1e3 * (bench.processor_seconds(settings, *[clip] * 20) - first) / (20 * FRAMES - 1)
            )

        return timer

    without, with_classes, fitted = in_turns(frame_ms(plain), frame_ms(taught), start_up)
    table("Classifiers on 1080p YUYV, on one core", "", "processor ms")
    row("what 100 zones add to a frame, with their JSON", with_classes - without)
    row(
        f"reading and fitting {len(list(examples.glob('*/*.png')))} examples",
        1e3 * (fitted - untaught),
    )


def gpu(bench: Bench) -> None:
    use_cores(one=False)
    check = subprocess.run(bench.command("check", ["opencl.device=gpu"]), capture_output=True)
    if check.returncode != 0:
        print("\nThere is no GPU to time.")
        return
    runs = [bench.figures(bench.clip(), "opencl.device=gpu") for _ in range(TURNS)]
    table(f"1080p on {runs[0]['device']}", "", "ms a frame", "frames a second")
    ordinary = [run["ordinary_memory"] for run in runs]
    for name, turns in ("from pinned memory", runs), ("from ordinary memory", ordinary):
        rate = statistics.median(turn["frames_per_second"] for turn in turns)
        row(name, statistics.median(turn["frame_ms"] for turn in turns), f"{rate:.0f}")
    settings = ("opencl.device=gpu", "keypoints={enabled=true; descriptors=true}", *NOTHING_ELSE)
    row("keypoints with descriptors", bench.figures(bench.clip(), *settings)["frame_ms"], "")
    if importlib.util.find_spec("torch"):
        peer = Path(__file__).with_name("torch_peer.py")
        output = subprocess.check_output([sys.executable, peer, bench.clip(kind="grey")])
        row("compiled PyTorch, from pinned memory", float(output), "")
    row("stages, each with its own waits", json.dumps(runs[0]["stages_ms"]), "")
    print(f"\nMemory plan: {runs[0]['plan_bytes'] / 2**20:.1f} MiB.")


def main() -> None:
    parts = {
        part.__name__: part for part in (core, stages, extras, toolbox, motion, classifiers, gpu)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--camstat", type=Path, required=True)
    parser.add_argument("--folder", type=Path, required=True, help="of the peer and the clips")
    parser.add_argument("parts", nargs="*", default=list(parts), help=f"of {', '.join(parts)}")
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](Bench(arguments.camstat.resolve(), arguments.folder))


if __name__ == "__main__":
    main()
