"""Scores taught kinds: five crossings of people and five of vehicles must name the others."""

import json
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from part_motion import configuration
from scoring import Camstat, Json, find, print_table

# No clip has enough of both, so one of people is paired with one of vehicles of a similar size.
PAIRS = (
    ("pets09-west", "sbi-highway2"),
    ("concourse", "cdnet-highway"),
    ("femb-overhead", "wet-night"),
)
KINDS = ("person", "vehicle")
EXAMPLES = 5
DRAWS = 3


def crossings(camstat: Camstat, clip: Path, examples: list[Json]) -> list[Json]:
    """With `examples` as the taught kinds."""
    lines = json.loads((clip / "truth.json").read_text())["lines"]
    with tempfile.TemporaryDirectory() as scratch:
        state = Path(scratch)
        folder = state / "street/examples"
        folder.mkdir(parents=True)
        (folder / "kinds.json").write_text(json.dumps({"version": 1, "examples": examples}))
        (state / "motion.conf").write_text('name = "street";\n' + configuration(lines))
        reports = camstat.analyze("-c", state / "motion.conf", clip / "video.mp4", state=state)
    return [event for report in reports for event in report.get("events", []) if "line" in event]


def named_right(camstat: Camstat, clips: dict[str, Path]) -> Iterator[bool]:
    """For each crossing of a mover that gave no example, in each draw of the examples."""
    untaught = {kind: crossings(camstat, clip, []) for kind, clip in clips.items()}
    for draw in range(DRAWS):
        examples = [
            event | {"kind": kind}
            for kind, events in untaught.items()
            for event in random.Random(draw).sample(events, EXAMPLES)
        ]
        taught = {(example["kind"], example["track"]) for example in examples}
        for kind, clip in clips.items():
            for event in crossings(camstat, clip, examples):
                if (kind, event["track"]) not in taught:
                    yield event["kind"] == kind


def rows(camstat: Camstat, data: Path) -> Iterator[list[str]]:
    for names in PAIRS:
        clips = [find(data, f"motion/{name}/truth.json")[0].parent for name in names]
        verdicts = list(named_right(camstat, dict(zip(KINDS, clips, strict=True))))
        share = sum(verdicts) / len(verdicts)
        yield [*(f"`{name}`" for name in names), str(len(verdicts)), f"{share:.0%}"]


def run(camstat: Camstat, data: Path) -> None:
    print_table(
        "motion",
        ["people", "vehicles", "crossings judged", "named right"],
        rows(camstat, data),
        f"{EXAMPLES} examples of each kind, drawn {DRAWS} times. A kind of null is wrong.",
    )
