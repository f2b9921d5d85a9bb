"""Each job on a GPU, and whether its numbers are the CPU's. PyTorch is timed if it is there."""

import importlib.util
import statistics
import subprocess
import sys
from pathlib import Path

from footage import Clip, Footage
from program import LINE, NOTHING, Camstat
from tables import row, table
from timing import CORES, Bench, use_cores

GPU = "opencl.device=gpu"
SCENES, FRAMES = ("street", "tiled street"), 3
JOBS = {
    "the default pipeline": (),
    "spots": (*NOTHING, "objects.enabled=true"),
    "regions": (*NOTHING, 'objects={enabled=true; method="regions"}'),
    "keypoints with descriptors": (*NOTHING, "keypoints={enabled=true; descriptors=true}"),
    "motion and a line": (*NOTHING, LINE),
    "the default pipeline after the flow filter": ('filters=({type="flow"})',),
}


def same_numbers(camstat: Camstat, clip: Clip, *settings: str) -> bool:
    commands = (camstat.analyze(clip, FRAMES, *settings, *device) for device in ((), (GPU,)))
    on_cpu, on_gpu = (subprocess.check_output([*each, "--points"]) for each in commands)
    return on_cpu == on_gpu


def run(bench: Bench, camstat: Camstat, footage: Footage) -> None:
    use_cores(len(CORES))
    clips = {scene: footage.clip(scene, frames=FRAMES) for scene in SCENES}
    street = clips["street"]
    if subprocess.run(camstat.command("check", street, GPU), capture_output=True).returncode != 0:
        print("\nThere is no GPU to time.")
        return
    default = camstat.figures(street, GPU)
    columns = ("scene", "ms a frame", "frames a second", "the CPU's numbers")
    table(f"1080p on {default['device']}, from pinned memory", "", *columns)
    for job, settings in JOBS.items():
        for scene, clip in clips.items():
            runs = [camstat.figures(clip, GPU, *settings) for _ in range(min(bench.turns, 3))]
            ms, rate = (
                statistics.median(run[key] for run in runs)
                for key in ("frame_ms", "frames_per_second")
            )
            row(job, scene, ms, rate, "yes" if same_numbers(camstat, clip, *settings) else "NO")
    ordinary = default["ordinary_memory"]
    title = "the default pipeline, from ordinary memory"
    row(title, "street", ordinary["frame_ms"], ordinary["frames_per_second"], "")
    if importlib.util.find_spec("torch"):
        peer = [sys.executable, str(Path(__file__).with_name("torch_peer.py")), str(street.path)]
        row("compiled PyTorch", "street", float(subprocess.check_output(peer)), "", "")
    table("The default pipeline's stages, with a wait after each launch", "stage", "ms")
    for stage, ms in default["stages_ms"].items():
        row(stage, ms)
    print(f"\nMemory plan: {default['plan_bytes'] / 2**20:.1f} MiB.")
