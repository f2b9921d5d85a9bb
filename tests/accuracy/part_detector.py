"""Scores the lines with a detector, whose boxes were recorded beforehand."""

import functools
import json
import sys
from pathlib import Path

from clips import Score
from part_motion import answers
from scoring import Camstat, find, print_table

PLAYER = Path(__file__).with_name("recorded_detector.py")


def run(camstat: Camstat, data: Path) -> None:
    recordings = find(data, "detections/*.json.xz")
    alone, helped = Score(), Score()
    for recording in recordings:
        clip = data / "motion" / recording.name.removesuffix(".json.xz")
        command = json.dumps([sys.executable, str(PLAYER), str(recording)])
        detector = f"detector = {{ command = {command}; }};\n"
        alone.add(clip, functools.partial(answers, camstat))
        helped.add(clip, functools.partial(answers, camstat, more=detector))
    print_table(
        "detector",
        ["detector", "count error", "crossing F", "kinds named right"],
        [
            ["none", *alone.count_cells(), ""],
            ["YOLO26n", *helped.count_cells(), helped.kinds_cell()],
        ],
        f"The tracker was tuned on these {len(recordings)} clips.",
    )
