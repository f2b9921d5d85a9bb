"""Counts from polarity and diameters alone, and the examples. tests/kernel/objects_test.c counts
seeded scenes of discs."""

from pathlib import Path

import numpy as np
import pytest
import skimage
from harness import DATA, ROOT, STATS_ONLY, analyze, camstat, sets, write_y4m
from PIL import Image
from scipy import ndimage

Y, X = np.mgrid[:240, :320]
FROM_MIDDLE = np.hypot(X - 160, Y - 120)
SPREAD = [(x, y) for x in (105, 142, 180, 216) for y in (80, 120, 161)]


def diameters(least, most, *more):
    keys = ("enabled=true", f"min_diameter={least}", f"max_diameter={most}", *more)
    return sets(*(f"objects.{key}" for key in keys))


def example(name):
    return ["-c", ROOT / "config" / name]


def counts(*arguments):
    return [report["objects"]["count"] for report in analyze(*STATS_ONLY, *arguments)]


def discs(centres, diameter):
    return np.max([(diameter / 2 + 0.5 - np.hypot(X - x, Y - y)).clip(0, 1) for x, y in centres], 0)


def grain(levels, clump=0.0, seed=1):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=X.shape), clump)
    return noise * levels / noise.std()


@pytest.fixture
def clip(tmp_path):
    """Writes pictures, grey or in colour, as the frames of one file."""

    def write(*pictures):
        with (tmp_path / "clip.pnm").open("wb") as file:
            for picture in pictures:
                Image.fromarray(np.rint(picture).clip(0, 255).astype(np.uint8)).save(file, "PPM")
        return tmp_path / "clip.pnm"

    return write


@pytest.mark.outside_data
@pytest.mark.parametrize(
    ("settings", "error"),
    [(example("counting-cells.conf"), 0.039), (diameters(3, 8), 0.07), (diameters(4, 14), 0.07)],
)
def test_crowded_cells_are_counted(settings, error):
    rows = [line.split() for line in (DATA / "cells/counts.tsv").read_text().splitlines()[1:]]
    found = np.array(counts(*settings, *(DATA / "cells" / name for name, _ in rows)))
    assert np.abs(found / [int(cells) for _, cells in rows] - 1).mean() <= error


@pytest.mark.outside_data
@pytest.mark.parametrize(
    ("settings", "error"),
    [(example("counting-nuclei.conf"), 2), (diameters(12, 24), 10), (diameters(8, 40), 10)],
)
def test_nuclei_are_counted(settings, error):
    assert counts(*settings, DATA / "nuclei/nuclei.png") == [pytest.approx(125, abs=error)]


def test_coins_are_counted():
    coins = Path(skimage.__file__).parent / "data/coins.png"
    assert counts(*diameters(35, 70), coins) == [24]


@pytest.mark.parametrize("method", ["spots", "regions"])
def test_grain_in_clumps_is_not_counted(method, clip):
    frames = clip(70 + grain(8, 1), 70 + 100 * discs(SPREAD, 14) + grain(8, 1))
    assert counts(*diameters(4, 24, f"method={method}"), frames) == [0, len(SPREAD)]


def test_regions_pass_over_coarse_grain_but_not_a_packed_tray(clip):
    coarse = 70 + grain(8, 2.5)
    packed = 60 + 40 * (9 - np.hypot(X % 20 - 10, Y % 20 - 10)).clip(0, 1) + grain(2)
    frames = clip(coarse, coarse + 100 * discs(SPREAD, 14), packed)
    assert counts(*diameters(4, 24, "method=regions"), frames) == [0, len(SPREAD), 16 * 12]


def test_the_lumps_of_a_rough_ground_are_not_counted(clip):
    """Tissue fills the right half. Its lumps would be objects on a smooth ground."""
    lumpy = 100 + (X > 160) * grain(14, 4) + 130 * discs(SPREAD, 22)
    frames = clip(lumpy + grain(1), lumpy + (X > 160) * grain(18, 1, seed=2))
    smooth, rough = counts(*diameters(15, 40), frames)
    assert smooth > rough == len(SPREAD)


def test_a_glinting_rim_and_dark_corners_are_not_counted(clip):
    rims = (np.exp(-((FROM_MIDDLE - r) ** 2) / 4) * (1 + grain(0.2, 3, r)) for r in (102, 108, 115))
    dish = (70 + 70 * sum(rims)) * (1 - 0.6 * (FROM_MIDDLE / 200) ** 2) + grain(2)
    frames = clip(dish, dish + 90 * discs(SPREAD, 9))
    assert counts(*diameters(5, 14), frames) == [0, len(SPREAD)]
    assert counts(*diameters(5, 14, "drop_clutter=false"), frames)[0] > 0


def test_the_threshold_follows_the_objects_unless_it_is_given(clip):
    faint = 15 * discs(SPREAD, 14)
    frames = clip(60 + faint, 60 + faint + 150 * discs([(30, y) for y in (40, 90, 140, 190)], 14))
    assert counts(*diameters(8, 20), frames) == [len(SPREAD), 4]
    assert counts(*diameters(8, 20, "threshold=0.04"), frames) == [len(SPREAD), len(SPREAD) + 4]
    assert counts(*diameters(8, 20, "threshold=0.2"), frames) == [0, 4]


def test_overlapping_pairs_among_discs_of_one_size_count_as_two(clip):
    pairs = [(x, y) for x in (30, 37) for y in (60, 120, 180)]
    frames = clip(40 + 120 * discs(SPREAD + pairs, 12) + grain(2))
    assert counts(*diameters(6, 24), frames) == [len(SPREAD) + len(pairs)]
    assert counts(*diameters(6, 24, "touching=false"), frames)[0] < len(SPREAD) + len(pairs)


def test_a_tray_with_more_overlaps_than_can_be_listed_is_counted(clip):
    """Each disc lies where four cells of the grid meet, so that its scales fall in several."""
    tray = 40 + 150 * (3 - np.hypot(X % 8 - 3.5, Y % 8 - 3.5)).clip(0, 1) + grain(2)
    assert counts(*diameters(3, 7), clip(tray, 40 + grain(2))) == [40 * 30, 0]


def coloured(red=0, green=0, blue=0):
    return 30 + np.dstack([part + grain(1, seed=i) for i, part in enumerate((red, green, blue))])


def test_objects_choose_their_channel_unless_it_is_given(clip):
    frames = clip(coloured(blue=50 * discs(SPREAD, 14)))
    assert counts(*diameters(8, 20), frames) == [len(SPREAD)]
    assert counts(*diameters(8, 20), *sets("channel=luma"), frames) == [0]


def test_the_channel_holds_through_a_brief_change_and_follows_a_lasting_one(clip):
    blue, red = coloured(blue=50 * discs(SPREAD, 14)), coloured(red=24 * discs(SPREAD[:9], 14))
    found = counts(*diameters(8, 20), clip(blue, red, blue, *[red] * 30))
    assert (found[:3], found[-1]) == ([len(SPREAD), 0, len(SPREAD)], 9)


@pytest.mark.parametrize("luma_sampling", [0x22, 0x14])
def test_colour_for_objects_changes_no_other_number(luma_sampling, clip, tmp_path):
    """Relabelled as 1 x 4, a JPEG's blocks move, and libturbojpeg cannot decode it to planes."""
    picture = clip(coloured(blue=200 * discs(SPREAD, 14))[:192] - 28)
    jpeg = tmp_path / "picture.jpg"
    Image.open(picture).save(jpeg, subsampling="4:2:0")
    data = bytearray(jpeg.read_bytes())
    data[data.index(b"\xff\xc0") + 11] = luma_sampling
    jpeg.write_bytes(data)
    (alone,), (both,) = analyze(*STATS_ONLY, jpeg), analyze(*STATS_ONLY, *diameters(8, 20), jpeg)
    assert both["objects"]["count"] > 0
    assert both["stats"] == alone["stats"]


def tray(parts):
    y, x = np.mgrid[:120, :160]
    picture = np.random.default_rng(parts).normal(70, 3, x.shape)
    for part in range(parts):
        picture[np.hypot(x - 25 - part % 5 * 27, y - 25 - part // 5 * 32) < 3 + part / 2] += 90
    return picture.astype(np.uint8).tobytes()


def test_the_tray_example_says_when_parts_run_low(tmp_path):
    clip = write_y4m(tmp_path / "tray.y4m", 160, 120, [tray(15)] * 40 + [tray(7)] * 80, fps=10)
    reports = analyze("-c", ROOT / "config/counting.conf", *STATS_ONLY, "--points", clip)
    for report, parts, low in ((reports[30], 15, 0), (reports[110], 7, 1)):
        assert report["zones"]["tray"]["objects"] == {"count": parts, "overflow": 0}
        assert report["states"]["running_low"] == low
        assert len(report["objects"]["points"]) == parts
        first = min(report["objects"]["points"], key=lambda point: point["diameter"])
        assert first == pytest.approx({"x": 25, "y": 25, "diameter": 6}, abs=0.5)


def test_diameters_in_the_wrong_order_are_refused(tmp_path):
    config = tmp_path / "bad.conf"
    config.write_text("objects = {\nmin_diameter = 50;\n};\n")
    message = camstat("check", "-c", config, expect=78).stderr
    assert "bad.conf:2" in message
    assert "max_diameter, which is 40" in message
