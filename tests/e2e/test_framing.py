"""A picture that camstat turns, crops or reduces, against the same picture made beforehand."""

import numpy as np
import pytest
from cameras import ffmpeg
from harness import STATS_ONLY, analyze, camstat, sets
from PIL import Image, ImageOps

SCENE = np.random.default_rng(1).integers(0, 256, (90, 134, 3), np.uint8)
# A zone with no symmetry tells every turn and mirroring apart.
CORNER = sets('zones=({name="corner"; polygon=((0, 0), (0.7, 0), (0, 0.4));})')
LOOKING = [*STATS_ONLY, *CORNER]


def beforehand(pixels, rotate, crop, reduce):
    pixels = np.rot90(pixels, -rotate // 90)
    left, top, right, bottom = np.floor(np.multiply(crop, 2 * pixels.shape[1::-1]) + 0.5).astype(
        int
    )
    height, width = (bottom - top) // reduce, (right - left) // reduce
    kept = pixels[top : top + height * reduce, left : left + width * reduce]
    sums = kept.reshape(height, reduce, width, reduce, -1).sum((1, 3))
    return np.floor(sums / reduce**2 + 0.5).astype(pixels.dtype)


def write_yuv(path, planes, space):
    height, width = planes[0].shape
    header = f"YUV4MPEG2 W{width} H{height} F30:1 C{space}\nFRAME\n"
    path.write_bytes(header.encode() + b"".join(plane.tobytes() for plane in planes))
    return path


def numbers(path, *arguments):
    return [{**report, "input": None} for report in analyze(path, *LOOKING, *arguments)]


@pytest.mark.parametrize(
    ("rotate", "crop", "reduce", "depth", "more"),
    [
        (90, (0, 0, 1, 1), 1, "", "channel=luma"),
        (270, (0.03, 0.07, 0.98, 1), 1, "", "channel=blue"),
        (180, (0.11, 0.21, 0.9, 0.85), 2, "", "channel=green"),
        (270, (0.1, 0.13, 0.95, 0.8), 3, "", "opencl.kernels=tile"),
        (0, (0.02, 0.1, 1, 1), 2, "", "channel=green"),
        (0, (0, 0, 1, 1), 3, "", "channel=red"),
        (0, (0.25, 0, 1, 1), 5, "p16", "channel=luma"),
    ],
)
def test_the_numbers_are_those_of_the_picture_made_beforehand(
    tmp_path, rotate, crop, reduce, depth, more
):
    samples = SCENE * np.uint16(257) if depth else SCENE
    luma, chroma = samples[..., 0], samples[::2, ::2, 1:]
    stored = write_yuv(tmp_path / "stored", [luma, *chroma.transpose(2, 0, 1)], f"420{depth}")
    made = beforehand(np.dstack([luma, chroma.repeat(2, 0).repeat(2, 1)]), rotate, crop, reduce)
    expected = numbers(
        write_yuv(tmp_path / "made", made.transpose(2, 0, 1), f"444{depth}"), *sets(more)
    )
    framing = sets(f"source.rotate={rotate}", f"source.crop={crop}", f"source.reduce={reduce}")
    assert numbers(stored, *framing, *sets(more)) == expected


def test_every_exif_orientation_comes_before_the_rotation(tmp_path):
    stored, shown = [], []
    for orientation in range(1, 9):
        exif, kind = Image.Exif(), "png" if orientation % 3 == 0 else "jpg"
        exif[0x0112] = orientation
        exif.endian = "<>"[orientation % 2]
        stored.append(tmp_path / f"{orientation}.{kind}")
        shown.append(tmp_path / f"{orientation}.pgm")
        Image.fromarray(SCENE[..., 0]).save(stored[-1], exif=exif)
        ImageOps.exif_transpose(Image.open(stored[-1])).rotate(-90, expand=True).save(shown[-1])
    assert numbers(*stored, *sets("source.rotate=90")) == numbers(*shown)


def test_a_phones_video_is_measured_the_way_up_that_it_is_shown(tmp_path):
    Image.fromarray(SCENE).save(tmp_path / "scene.png")
    ffmpeg("-i", tmp_path / "scene.png", "-pix_fmt", "yuv420p", tmp_path / "stored.mp4")
    data = (tmp_path / "stored.mp4").read_bytes()
    matrix = data.index(b"tkhd") + 44
    quarter_turn = np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes()
    clip = tmp_path / "turned.mp4"
    clip.write_bytes(data[:matrix] + quarter_turn + data[matrix + len(quarter_turn) :])
    ffmpeg("-i", clip, tmp_path / "shown.y4m")
    assert numbers(clip) == numbers(tmp_path / "shown.y4m")
    assert numbers(clip)[0]["width"] == len(SCENE)


@pytest.mark.parametrize(
    ("setting", "cure"),
    [
        ("source.rotate=45", "0, 90, 180 or 270"),
        ("source.crop=(0.5, 0, 0.2, 1)", "(left, top, right, bottom)"),
        ("source.crop=(0, 0, 0.01, 1)", "crop or reduce less"),
    ],
)
def test_a_framing_that_cannot_work_is_refused(setting, cure):
    assert cure in camstat("analyze", "pattern", *sets(setting), expect=78).stderr
