"""Scores camstat's masks, its motion state and its lines, with one configuration for all clips."""

import functools
import tempfile
from collections.abc import Iterator
from pathlib import Path

from clips import Answer, print_scores, read_masks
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


def answers(camstat: Camstat, video: Path, lines: list[Json], more: str = "") -> Iterator[Answer]:
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "motion.conf")
        config.write_text(configuration(lines) + more)
        masks = Path(scratch, "masks.y4m")
        reports = camstat.analyze("-c", config, "--motion-mask", masks, video)
        for report, mask in zip(reports, read_masks(masks), strict=True):
            events = [event for event in report.get("events", []) if "line" in event]
            crossings = [(event["line"], event["direction"]) for event in events]
            kinds = [event["kind"] for event in events]
            yield Answer(mask, report["states"]["motion"] == 1, crossings, kinds)


def run(camstat: Camstat, data: Path) -> None:
    print_scores(data, {"camstat": functools.partial(answers, camstat)})
