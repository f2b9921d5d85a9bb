"""One scene, as other programs write it in many formats, gives one set of numbers."""

import subprocess

import numpy as np
import pytest
from harness import DATA, analyze, camstat, sets
from PIL import Image
from skimage import data

SCENE = data.astronaut()[20:116, 160:288]
HEIGHT, WIDTH = SCENE.shape[:2]
GREY = np.asarray(Image.fromarray(SCENE).convert("L"))
STATS_ALONE = sets(*(f"{name}.enabled=false" for name in ("entropy", "edges", "blobs", "health")))


def ffmpeg(*arguments):
    """What ffmpeg makes of the scene."""
    return subprocess.run(
        ["ffmpeg", "-v", "error", "-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{WIDTH}x{HEIGHT}"]
        + ["-i", "-", "-strict", "-1", *arguments, "-"],
        input=SCENE.tobytes(),
        stdout=subprocess.PIPE,
        check=True,
    ).stdout


def raw(pixel_format, *more):
    size = (f"source.width={WIDTH}", f"source.height={HEIGHT}")
    return sets(f"source.format={pixel_format}", *size, *more)


def assert_like(report, plane, within):
    """`within` is in grey levels."""
    assert report["stats"]["count"] == plane.size
    assert report["stats"]["mean"] * 255 == pytest.approx(plane.mean(), abs=within)
    assert report["stats"]["std"] * 255 == pytest.approx(plane.std(), abs=within)


@pytest.mark.parametrize("channel", ["luma", "blue"])
def test_limited_and_full_range_agree_within_a_level(tmp_path, channel):
    streams = [
        ffmpeg("-pix_fmt", "yuv420p", "-f", "yuv4mpegpipe"),
        ffmpeg("-pix_fmt", "yuvj422p", "-f", "yuv4mpegpipe"),
        ffmpeg("-pix_fmt", "yuvj422p", "-q:v", "1", "-f", "mjpeg"),
        # Straight from RGB, ffmpeg rounds this format down.
        ffmpeg("-vf", "format=yuv422p", "-pix_fmt", "yuyv422", "-f", "rawvideo"),
    ]
    paths = [tmp_path / str(number) for number in range(len(streams))]
    for path, stream in zip(paths, streams, strict=True):
        path.write_bytes(stream)
    Image.fromarray(SCENE).convert("CMYK").save(tmp_path / "inks.jpg", quality=98)
    paths.append(tmp_path / "inks.jpg")

    reports = analyze(*paths, *raw("YUYV", f"channel={channel}"), *STATS_ALONE)
    assert len(reports) == len(paths)
    for report in reports:
        assert_like(report, GREY if channel == "luma" else SCENE[..., 2], within=1)


@pytest.mark.parametrize("pixel_format", ["GREY", "YUYV", "NV12"])
def test_row_padding_changes_no_number(pixel_format):
    rows = {
        "GREY": GREY,
        "YUYV": np.dstack([GREY, np.full_like(GREY, 128)]).reshape(HEIGHT, -1),
        "NV12": np.vstack([GREY, np.full((HEIGHT // 2, WIDTH), 128, np.uint8)]),
    }[pixel_format]
    padded = np.pad(rows, ((0, 0), (0, 23)), constant_values=255)
    plain = camstat("analyze", "-", *raw(pixel_format), stdin=2 * rows.tobytes())
    stride = f"source.stride={padded.shape[1]}"
    wide = camstat("analyze", "-", *raw(pixel_format, stride), stdin=2 * padded.tobytes())
    assert len(plain.reports) == 2
    assert wide.reports == plain.reports


@pytest.mark.outside_data
def test_a_real_webcam_frame_with_no_huffman_tables():
    path = DATA / "mjpeg/no-huffman-tables.jpg"
    picture = Image.open(path)
    picture.draft("L", None)  # the Y plane itself
    assert_like(analyze(path, *STATS_ALONE)[0], np.asarray(picture), within=1e-3)


@pytest.mark.parametrize("sampling", ["3x1", "4x2", "1x4"])
def test_a_jpeg_with_unusual_chroma_sampling_keeps_its_colour(tmp_path, sampling):
    Image.new("RGB", (96, 64), (200, 90, 40)).save(tmp_path / "flat.ppm")
    encoded = subprocess.check_output(["cjpeg", "-sample", sampling, tmp_path / "flat.ppm"])
    result = camstat("analyze", "-", *STATS_ALONE, *sets("channel=red"), stdin=encoded)
    assert 255 * result.reports[0]["stats"]["mean"] == pytest.approx(200, abs=3)


def test_the_patterns_discs_are_counted_with_default_settings():
    reports = analyze("pattern", "--frames", "5", *sets("objects.enabled=true"))
    assert [report["objects"]["count"] for report in reports] == [12] * 5


def test_a_colour_channel_of_a_grey_source_is_null():
    zones = 'zones=({name="lamp"; channel="red";}, {name="wall";})'
    result = camstat("analyze", "pattern", "--frames=1", *STATS_ALONE, *sets(zones))
    (report,) = result.reports
    assert set(report["zones"]["lamp"]["stats"].values()) == {None}
    assert report["zones"]["wall"]["stats"] == report["stats"]
    assert report["stats"]["mean"] > 0
    assert "the source is grey" in result.stderr
