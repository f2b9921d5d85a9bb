"""Drawn scenes with movers whose paths are known."""

from collections.abc import Iterator

from harness import Json, camstat, sets, y4m_header
from painter import Act, Picture, record, texture

WIDTH, HEIGHT = 160, 120
LEARNING_FRAMES = 50
DOOR = 'lines=({name="door"; from=(0.5, 0.2); to=(0.5, 0.8)})'
MOTION_ONLY = sets(
    *(f"{name}.enabled=false" for name in ("stats", "entropy", "edges", "blobs", "health")),
    "motion={enabled=true; on_delay=0; off_delay=0}",
)

WIDE = (2 * WIDTH, HEIGHT)  # leaves room for the camera to turn
SCENERY = texture(WIDE, 1, 8, 70, 150)


def frames(seconds: float, *acts: Act, fps: int = 10) -> Iterator[bytes]:
    """The acts' time is 0 after the learning frames."""

    def picture_at(now: float) -> Picture:
        picture = SCENERY[:, :WIDTH].copy()
        for act in acts:
            act(picture, now)
        return picture

    return record(picture_at(n / fps) for n in range(-LEARNING_FRAMES, round(seconds * fps)))


def clip(seconds: float, *acts: Act, fps: int = 10) -> bytes:
    pictures = frames(seconds, *acts, fps=fps)
    return y4m_header(WIDTH, HEIGHT, fps) + b"".join(b"FRAME\n" + each for each in pictures)


def watch(seconds: float, *acts: Act, fps: int = 10, more: tuple[str, ...] = ()) -> list[Json]:
    """The reports that follow the learning frames, with a line down the middle."""
    video = clip(seconds, *acts, fps=fps)
    reports = camstat("analyze", "-", *MOTION_ONLY, *sets(DOOR, *more), stdin=video).reports
    return reports[LEARNING_FRAMES:]


def counts(reports: list[Json]) -> tuple[int, int]:
    return reports[-1]["lines"]["door"]["in"], reports[-1]["lines"]["door"]["out"]


def states(reports: list[Json]) -> list[int | None]:
    return [report["states"]["motion"] for report in reports]


def events(reports: list[Json], key: str = "line") -> list[Json]:
    """Those that have this key: by default, the crossings."""
    return [event for report in reports for event in report.get("events", []) if key in event]
