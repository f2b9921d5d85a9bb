"""Scores camstat's masks, its motion state and its lines, with one configuration for all clips."""

import functools
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from clips import DIRECTIONS, Answer, Crossing, print_scores, read_masks
from scoring import Camstat, Json


def configuration(lines: list[Json]) -> str:
    point = "({:.4f}, {:.4f})".format
    groups = ", ".join(
        f'{{ name = "{line["name"]}"; from = {point(*line["from"])}; to = {point(*line["to"])}; }}'
        for line in lines
    )
    return (
        f"motion = {{ enabled = true; on_delay = 0.0; off_delay = 0.0; }};\nlines = ({groups});\n"
    )


def answers(camstat: Camstat, video: Path, lines: list[Json]) -> Iterator[Answer]:
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "motion.conf")
        config.write_text(configuration(lines))
        masks = Path(scratch, "masks.y4m")
        reports = camstat.analyze("-c", config, "--motion-mask", masks, video)
        before: Counter[Crossing] = Counter()
        for report, mask in zip(reports, read_masks(masks), strict=True):
            totals: Counter[Crossing] = Counter()
            for name, counts in report.get("lines", {}).items():
                totals.update({(name, way): counts[way] or 0 for way in DIRECTIONS})
            yield Answer(mask, report["states"]["motion"] == 1, list((totals - before).elements()))
            before = totals


def run(camstat: Camstat, data: Path) -> None:
    print_scores(data, {"camstat": functools.partial(answers, camstat)})
