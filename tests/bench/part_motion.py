"""Motion with a line, beside OpenCV's background models."""

import time
from collections.abc import Callable
from typing import Any

import cv2
from footage import Footage
from opencv import grey_frames
from program import LINE, NOTHING, Camstat
from tables import row, table
from timing import Bench, Timer, processor_seconds

FRAMES = 150  # enough to track for long after the background is learned
LEARNING = 50  # of those, which camstat reads ahead to learn it
REDUCED = (480, 270)
PEERS = {"MOG2": cv2.createBackgroundSubtractorMOG2, "KNN": cv2.createBackgroundSubtractorKNN}


def model_ms(create: Callable[[], Any], frames: Any) -> Timer:
    def timer() -> float:
        model, start = create(), time.process_time()
        for frame in frames:
            model.apply(cv2.resize(frame, REDUCED, interpolation=cv2.INTER_AREA))
        return 1e3 * (time.process_time() - start) / len(frames)

    return timer


def run(bench: Bench, camstat: Camstat, footage: Footage) -> None:
    columns = [column for name in PEERS for column in (f"{name}'s mask alone, ms", "ratio")]
    title = "Motion at 1080p on one core, all reduced to 480 x 270: processor time"
    table(title, "scene", "camstat with reading, tracking, a line and JSON, ms", *columns)
    for scene in ("street", "tiled street"):
        clip, frames = footage.clip(scene, frames=FRAMES), grey_frames(footage, scene, FRAMES)
        timer = camstat.analyze_ms(
            clip, *NOTHING, LINE, clock=processor_seconds, frames=FRAMES, first=LEARNING
        )
        ours, *theirs = bench.in_turns(timer, *(model_ms(peer, frames) for peer in PEERS.values()))
        row(scene, ours, *(cell for ms in theirs for cell in (ms, ms / ours)))
    each = camstat.figures(clip, *NOTHING, LINE)["plan_bytes"] / (REDUCED[0] * REDUCED[1])
    print(f"\nMemory plan: {each:.1f} bytes for each pixel of the model.")
