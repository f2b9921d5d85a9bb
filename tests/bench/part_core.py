"""The default pipeline beside OpenCV, Halide and an earlier release; its cores and its stages."""

import json
import statistics
import subprocess
from pathlib import Path

from footage import FULL_HD, SIZES, Footage
from program import Camstat
from tables import row, table
from timing import CORES, Bench, Timer, on_cores, wall_seconds

SCENES = ("quiet", "street", "foliage")


def opencv_ms(footage: Footage, scene: str, size: tuple[int, int], threads: int = 1) -> Timer:
    frames = max(round(2e7 / (size[0] * size[1])), 3)
    command = [footage.folder / "opencv_peer", footage.clip(scene, "bare grey", size).path]
    words = [*map(str, command), *map(str, (*size, frames, threads))]
    return lambda: float(json.loads(subprocess.check_output(words))["ms"])


def halide_ms(peer: "subprocess.Popen[str]", footage: Footage, scene: str) -> Timer:
    path = footage.clip(scene, "bare grey").path

    def timer() -> float:
        assert peer.stdin and peer.stdout
        print(path, file=peer.stdin, flush=True)
        return float(json.loads(peer.stdout.readline())["ms"])

    return timer


def beside_peers(bench: Bench, camstat: Camstat, footage: Footage) -> None:
    cases = [("street", "grey", size) for size in SIZES if size != FULL_HD]
    cases += [*((scene, "grey", FULL_HD) for scene in SCENES), ("street", "YUYV", FULL_HD)]
    names = ["OpenCV", "Halide", *(["baseline"] if camstat.baseline else [])]
    columns = [column for name in names for column in (f"{name} ms", "ratio")]
    table("The default pipeline, on one core", "frames", "camstat ms", "ns/pixel", *columns)
    command = [str(Path(__file__).with_name("halide.sh")), *map(str, FULL_HD)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:
        halide_ms(peer, footage, SCENES[0])()  # it compiles first, on the core that is to be timed
        for scene, kind, size in cases:
            clip = footage.clip(scene, kind, size)
            peers = {"OpenCV": opencv_ms(footage, scene, size)}
            if size == FULL_HD:
                peers["Halide"] = halide_ms(peer, footage, scene)
            if camstat.baseline:
                peers["baseline"] = camstat.baseline.analyze_ms(clip)
            ours, *theirs = bench.in_turns(camstat.analyze_ms(clip), *peers.values())
            pairs = {name: (ms, ms / ours) for name, ms in zip(peers, theirs, strict=True)}
            cells = [cell for name in names for cell in pairs.get(name) or ("", "")]
            title = f"{size[0]} x {size[1]} {kind}, {scene}"
            row(title, ours, 1e6 * ours / (size[0] * size[1]), *cells)


def two_cores(bench: Bench, camstat: Camstat, footage: Footage) -> None:
    table("Two cores against one", "frames", "one, ms", "two, ms", "ratio", "OpenCV on two, ms")
    for size in SIZES:
        ours = camstat.analyze_ms(footage.clip("street", size=size))
        opencv = opencv_ms(footage, "street", size, threads=2)
        one, two, theirs = bench.in_turns(ours, on_cores(2, ours), on_cores(2, opencv))
        row(f"{size[0]} x {size[1]} grey, street", one, two, one / two, theirs)


def stages(bench: Bench, camstat: Camstat, footage: Footage) -> None:
    runs = [[camstat.figures(footage.clip(s)) for _ in range(bench.turns)] for s in SCENES]
    first = runs[0][0]
    table(f"By stage, in ms at 1080p on one core of {first['device']}", "stage", *SCENES)
    for stage in first["stages_ms"]:
        row(stage, *(statistics.median(run["stages_ms"][stage] for run in turns) for turns in runs))
    (start,) = bench.in_turns(lambda: wall_seconds(camstat.analyze(footage.clip("street"), 1)))
    print(f"\nMemory plan: {first['plan_bytes'] / 2**20:.1f} MiB. First report: {start:.2f} s.")


def run(bench: Bench, camstat: Camstat, footage: Footage) -> None:
    beside_peers(bench, camstat, footage)
    if len(CORES) > 1:
        two_cores(bench, camstat, footage)
    stages(bench, camstat, footage)
