"""The counting examples. tests/kernel/objects_test.c counts seeded scenes."""

import numpy as np
import pytest
from harness import DATA, ROOT, STATS_ONLY, analyze, camstat, write_y4m


def counts(example, *pictures):
    reports = analyze("-c", ROOT / "config" / example, *STATS_ONLY, *pictures)
    return np.array([report["objects"]["count"] for report in reports])


@pytest.mark.skipif(not (DATA / "cells").is_dir(), reason="needs the VGG cells set")
def test_crowded_cells_are_counted_within_5_percent():
    rows = [line.split() for line in (DATA / "cells/counts.tsv").read_text().splitlines()[1:]]
    found = counts("counting-cells.conf", *(DATA / "cells" / name for name, _ in rows))
    assert np.abs(found / [int(cells) for _, cells in rows] - 1).mean() <= 0.05


@pytest.mark.skipif(not (DATA / "nuclei").is_dir(), reason="needs the picture of nuclei")
def test_nuclei_are_counted_within_8_percent():
    (found,) = counts("counting-nuclei.conf", DATA / "nuclei/nuclei.png")
    assert found == pytest.approx(125, rel=0.08)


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
