"""Compressed video beside its decoder alone: `analyze` at full speed, and the daemon at 25 fps."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from footage import FPS, FULL_HD, GROUP_OF_PICTURES, SIZES, Clip, Footage
from program import LINE, NO_CORE, Camstat
from tables import row, table
from timing import Bench, Command, Timer, frame_ms, processor_seconds

JOBS = {"the default pipeline": (), "motion, a line and health": (*NO_CORE, LINE)}
SETTLING = 2  # seconds, in which the daemon starts and motion learns the background


def decoder(clip: Clip, *options: str, frames: int = 0) -> Command:
    source = ["-threads", "1", *options, "-i", str(clip.path)]
    limit = ["-frames:v", str(frames or clip.frames)]
    return ["ffmpeg", "-v", "error", "-nostdin", *source, *limit, "-f", "null", "-"]


def decoder_ms(clip: Clip, frames: int, first: int) -> Timer:
    return frame_ms(lambda count: processor_seconds(decoder(clip, frames=count)), frames, first)


def at_full_speed(bench: Bench, camstat: Camstat, footage: Footage) -> None:
    cases = [("street", "H.264", size) for size in SIZES]
    cases += [("tiled street", "H.264", FULL_HD), ("street", "MJPEG", FULL_HD)]
    columns = [column for job in JOBS for column in (f"{job}, ms", "times the decoder")]
    title = "`analyze` on video, on one core: processor time of all processes"
    table(title, "frames", "FFmpeg's decoder, ms", *columns)
    for scene, kind, size in cases:
        clip = footage.clip(scene, kind, size, GROUP_OF_PICTURES)
        groups = min(max(round(2e6 / (size[0] * size[1])), 1), 3)
        first = groups * GROUP_OF_PICTURES
        frames = 2 * first
        timers = (
            camstat.analyze_ms(clip, *settings, clock=processor_seconds, frames=frames, first=first)
            for settings in JOBS.values()
        )
        theirs, *ours = bench.in_turns(decoder_ms(clip, frames, first), *timers)
        cells = [cell for ms in ours for cell in (ms, ms / theirs)]
        row(f"{size[0]} x {size[1]} {kind}, {scene}", theirs, *cells)


def family(pid: int) -> list[Path]:
    folder = Path(f"/proc/{pid}")
    children = [
        word for path in folder.glob("task/*/children") for word in path.read_text().split()
    ]
    return [folder, *(member for child in children for member in family(int(child)))]


def seconds_used(pid: int) -> float:
    threads = (path for member in family(pid) for path in member.glob("task/*/schedstat"))
    return 1e-9 * sum(int(path.read_text().split()[0]) for path in threads)


def resident_mib(pid: int) -> float:
    pages = sum(int((member / "statm").read_text().split()[1]) for member in family(pid))
    return pages * os.sysconf("SC_PAGESIZE") / 2**20


def watch(command: Command, seconds: float) -> tuple[float, float]:
    """The share of a core and the memory that it and its children take, once it has settled."""
    with tempfile.TemporaryDirectory() as state, tempfile.TemporaryFile("w+") as log:
        environment = {**os.environ, "STATE_DIRECTORY": state}
        with subprocess.Popen(command, env=environment, stderr=log) as process:
            try:
                time.sleep(SETTLING)
                before = seconds_used(process.pid)
                time.sleep(seconds)
                if process.poll() is not None:
                    log.seek(0)
                    raise RuntimeError(f"{command[0]} ended early: {log.read()}")
                return (seconds_used(process.pid) - before) / seconds, resident_mib(process.pid)
            finally:
                process.terminate()


def at_camera_speed(bench: Bench, camstat: Camstat, footage: Footage) -> None:
    seconds = GROUP_OF_PICTURES / FPS * min(bench.turns, 2)
    title = f"The daemon at 1080p and {FPS} fps, on one core: all processes"
    table(title, "frames", "", "share of a core", "times the decoder", "resident MiB")
    for kind in ("H.264", "MJPEG", "YUYV"):
        clip = footage.clip("street", kind, frames=GROUP_OF_PICTURES)
        theirs = 0.0
        if kind != "YUYV":
            theirs, memory = watch(decoder(clip, "-re"), seconds)
            row(kind, "FFmpeg's decoder", f"{theirs:.1%}", "", memory)
        for job, settings in list(JOBS.items())[: None if kind == "H.264" else 1]:
            settings += ("mqtt.enabled=false", "source.loop=true")
            settings += () if kind == "H.264" else (f"source.fps={FPS}",)
            processor_seconds(camstat.analyze(clip, 1, *settings))  # compiles
            ours, memory = watch([*camstat.command("run", clip, *settings), clip.path], seconds)
            row(kind, job, f"{ours:.1%}", ours / theirs if theirs else "", memory)


def run(bench: Bench, camstat: Camstat, footage: Footage) -> None:
    at_full_speed(bench, camstat, footage)
    at_camera_speed(bench, camstat, footage)
