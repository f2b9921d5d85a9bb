"""Real footage, and what a daemon that watches it with default settings must publish."""

from pathlib import Path

from harness import Json, analyze

FOOTAGE = Path("/usr/share/doc/opencv-doc/examples/data/vtest.avi")
CORE_METRICS = ("stats", "entropy", "edges", "blobs")
SUMMARIES = 5
# FFmpeg's releases and processors round the footage's inverse DCT differently.
DECODER_TOLERANCE = 0.02


def assert_summaries_of_the_footage(summaries: list[Json]) -> None:
    """A live daemon drops frames as it must, so each mean is held to the range of all frames."""
    reports = analyze(FOOTAGE)
    assert len(summaries) >= SUMMARIES
    first = summaries[0]["seq"]
    assert [summary["seq"] for summary in summaries] == list(range(first, first + len(summaries)))
    for metric in CORE_METRICS:
        numbers = [key for key, value in reports[0][metric].items() if not isinstance(value, list)]
        for field in numbers:
            values = [report[metric][field] for report in reports]
            least = min(values) * (1 - DECODER_TOLERANCE)
            most = max(values) * (1 + DECODER_TOLERANCE)
            for summary in summaries:
                assert least <= summary["mean"][metric][field] <= most, (metric, field)
    assert len({summary["mean"]["edges"]["count"] for summary in summaries}) > 1, "a still picture"
    assert summaries[-1]["mean"]["health"]["sharpness"] > 0
    print(summaries[-1])
