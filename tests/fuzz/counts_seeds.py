"""Fills a folder with files of told counts."""

import json
import sys
from pathlib import Path


def record(count: int, untold: int) -> dict[str, object]:
    def falling(steps: int) -> list[int]:
        return [untold * (steps - step) // steps for step in range(steps)]

    return {
        "name": "objects",
        "picture": "tray.png",
        "settings": "bright spots of 4 to 40",
        "count": count,
        "untold": [untold],
        "thresholds": falling(32),
        "shares": falling(16),
        "splittings": falling(16)[::-1],
    }


seeds = {
    "none": [],
    "two": [record(12, 18), record(88, 70)],
    "extremes": [record(0, 2**31 - 1), record(2**31 - 1, 0)],
}
for name, counts in seeds.items():
    Path(sys.argv[1], name).write_text(json.dumps({"version": 1, "counts": counts}))
