"""The core metrics against exact arithmetic on photographs, and their zones and settings."""

import re
from pathlib import Path

import numpy as np
import oracle
import pytest
import skimage
from harness import analyze, camstat, sets
from PIL import Image

PHOTOGRAPHS = Path(skimage.__file__).parent / "data"
NAMES = ["camera.png", "brick.png", "grass.png", "moon.png", "coins.png", "astronaut.png"]
NAMES += ["coffee.png", "chelsea.png", "gravel.png", "page.png", "motorcycle_left.png"]
CORE = ("stats", "entropy", "edges", "blobs")


def grey(name):
    return np.asarray(Image.open(PHOTOGRAPHS / name).convert("L"))


def save(path, pixels):
    Image.fromarray(pixels).save(path)
    return path


def check(report, pixels, block=16, edge_settings=(), blob_settings=()):
    unit = pixels / 255
    exact = {"count": unit.size, "sum": unit.sum(), "min": unit.min(), "max": unit.max()}
    exact |= {"mean": unit.mean(), "variance": unit.var(), "std": unit.std()}
    assert report["stats"] == pytest.approx(exact, abs=1e-6, rel=0)
    assert report["entropy"]["bits"] == pytest.approx(oracle.entropy(pixels, block), abs=1e-3)
    edges = oracle.edges(unit, *edge_settings)
    assert report["edges"]["count"] == pytest.approx(edges, rel=0.005, abs=10)
    blobs = oracle.blobs(unit, *blob_settings)
    assert report["blobs"]["by_scale"] == pytest.approx(blobs, rel=0.02, abs=3)


def test_photographs_are_within_the_tolerances():
    reports = analyze(*(PHOTOGRAPHS / name for name in NAMES))
    for name, report in zip(NAMES, reports, strict=True):
        check(report, grey(name))


def test_odd_and_extreme_sizes_are_within_the_tolerances(tmp_path):
    scene = grey("camera.png")
    sizes = [(16, 16), (17, 16), (16, 31), (63, 65), (277, 127)]
    crops = [scene[150 : 150 + height, 220 : 220 + width] for width, height in sizes]
    crops.append(np.hstack(np.vsplit(scene, 16))[:17])
    crops.append(np.vstack(np.hsplit(scene, 16))[:, :19])
    reports = analyze(*(save(tmp_path / f"{n}.pgm", crop) for n, crop in enumerate(crops)))
    for crop, report in zip(crops, reports, strict=True):
        check(report, crop)


def test_the_settings_are_obeyed():
    settings = ["entropy.block=100", "edges={sigma=5.5; threshold=0.004}"]
    settings += ["blobs={sigma=0.7; threshold=0.01; scales=3}"]
    (report,) = analyze(PHOTOGRAPHS / "coins.png", *sets(*settings))
    check(report, grey("coins.png"), 100, (5.5, 0.004), (0.7, 0.01, 3))


def test_tiles_of_a_gpus_shape_give_the_same_numbers():
    shapes = [f"{metric}.work_group=[16, 16]" for metric in CORE]
    inputs = [PHOTOGRAPHS / "coins.png", PHOTOGRAPHS / "coffee.png", "--points"]
    # So large a frame has more tiles than the launch has groups.
    inputs += ["pattern", "--frames=1", *sets("source.width=1920", "source.height=1080")]
    assert analyze(*inputs, *sets("opencl.storage=image", *shapes)) == analyze(*inputs)


def test_sums_of_squares_past_32_bits_are_exact(tmp_path):
    pixels = np.full((600, 8192), 255, np.uint8)
    pixels[0, 0] = 254
    (report,) = analyze(save(tmp_path / "white.pgm", pixels))
    assert report["stats"]["variance"] == pytest.approx((pixels / 255).var(), rel=1e-9)
    assert report["edges"]["count"] == report["blobs"]["count"] == 0


def test_a_shape_past_the_devices_limit_is_refused_with_the_limit():
    result = camstat("check", *sets("edges.work_group=[4096, 4096]"), expect=78)
    assert re.search(r"edges\.work_group = \[4096, 4096\].* limit of .* is \d+", result.stderr)
    result = camstat("check", *sets("edges={work_group=[64, 64]; sigma=16}"), expect=78)
    assert re.search(r"edges\.work_group = \[64, 64\].* limit of .* is \d+", result.stderr)


def test_zones_that_tile_the_frame_add_up_to_it():
    zones = """zones=({name="a"; polygon=((0, 0), (1, 0), (0.37, 0.61))},
                      {name="b"; polygon=((0, 0), (0.37, 0.61), (0.5, 1), (0, 1))},
                      {name="c"; polygon=((1, 0), (1, 1), (0.5, 1), (0.37, 0.61))})"""
    (report,) = analyze(PHOTOGRAPHS / "coffee.png", *sets(zones))
    parts = report["zones"].values()
    for metric, field in [(m, "count") for m in ("stats", "edges", "blobs")] + [("blobs", "dark")]:
        assert sum(part[metric][field] for part in parts) == report[metric][field]
        assert all(part[metric][field] > 0 for part in parts)
    assert sum(part["stats"]["sum"] for part in parts) == pytest.approx(report["stats"]["sum"])


def test_zones_with_their_own_channels_give_every_colour_at_once():
    zones = ", ".join(f'{{name="{c}"; channel="{c}"}}' for c in ("red", "green", "blue"))
    only_stats = [f"{metric}.enabled=false" for metric in CORE[1:]]
    (report,) = analyze(PHOTOGRAPHS / "coffee.png", *sets(f"zones=({zones})", *only_stats))
    means = np.asarray(Image.open(PHOTOGRAPHS / "coffee.png")).mean(axis=(0, 1)) / 255
    assert [zone["stats"]["mean"] for zone in report["zones"].values()] == pytest.approx(means)
    assert report["stats"]["mean"] == pytest.approx(grey("coffee.png").mean() / 255)


def test_every_leaves_the_frames_between_null():
    sparse = analyze("pattern", "--frames", "5", *sets("edges.every=2"))
    dense = analyze("pattern", "--frames", "5")
    counts = [report["edges"]["count"] for report in dense]
    assert [r["edges"]["count"] for r in sparse] == [counts[0], None, counts[2], None, counts[4]]
    assert [r["blobs"] for r in sparse] == [r["blobs"] for r in dense]


def test_a_frames_numbers_never_leak_into_a_later_ones(tmp_path):
    clip = tmp_path / "same.pgm"
    clip.write_bytes(save(clip, grey("coins.png")[:64, :96]).read_bytes() * 40)
    reports = [[report[metric] for metric in CORE] for report in analyze(clip)]
    assert reports == [reports[0]] * 40
