"""Filters as a user writes them. tests/kernel/filters_test.c holds each against a reference."""

import numpy as np
import pytest
from harness import STATS_ONLY, camstat, sets, write_pgm
from PIL import Image
from scipy import ndimage


def test_a_chain_agrees_with_scipy(tmp_path):
    grey = np.random.default_rng(1).integers(0, 256, (37, 131), dtype=np.uint8)
    picture = write_pgm(tmp_path / "in.pgm", 131, 37, grey.tobytes())
    config = tmp_path / "chain.conf"
    config.write_text("""filters = (
        { type = "gauss"; sigma = 1; kernel_size = [7, 3]; },
        { type = "convolve"; width = 3; height = 1; taps = (-1, 0.5, 1.5); },
        { type = "open"; element = "cross"; iterations = 2; } );""")
    camstat("analyze", "-c", config, *STATS_ONLY, "--plane", tmp_path / "out.pgm", picture)

    plane = ndimage.gaussian_filter1d(grey.astype(float), 1, 1, mode="nearest", truncate=3)
    plane = ndimage.gaussian_filter1d(plane, 1, 0, mode="nearest", truncate=1)
    plane = ndimage.correlate(plane, [[-1, 0.5, 1.5]], mode="nearest")
    for step in [ndimage.minimum_filter] * 2 + [ndimage.maximum_filter] * 2:
        plane = step(plane, footprint=ndimage.generate_binary_structure(2, 1), mode="nearest")
    assert np.abs(np.array(Image.open(tmp_path / "out.pgm")) - plane.clip(0, 255)).max() < 0.51


@pytest.mark.parametrize("storage", ["buffer", "image"])
@pytest.mark.parametrize("last", ["gauss", "threshold"])
def test_a_metric_alone_gives_what_it_does_among_others(tmp_path, last, storage):
    """Only the depths that are read are written."""
    grey = np.random.default_rng(2).integers(0, 256, (37, 131), dtype=np.uint8)
    picture = write_pgm(tmp_path / "in.pgm", 131, 37, grey.tobytes())
    chain = sets(f'filters=({{type="gauss"}}, {{type="{last}"}})', f"opencl.storage={storage}")

    def measure(*others):
        off = sets(*(f"{name}.enabled=false" for name in ("edges", "blobs", "health", *others)))
        return camstat("analyze", *chain, *off, picture).reports[0]

    both = measure()
    assert both["stats"]["std"] > 0 and both["entropy"]["bits"] > 0
    assert measure("entropy")["stats"] == both["stats"]
    assert measure("stats")["entropy"] == both["entropy"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('type = "blur";', "gauss"),
        ("sigma = 2;", "type"),
        ('type = "gauss"; kernel_size = 4;', "odd"),
        ('type = "gauss"; kernel_size = [3, 129];', "127"),
        ('type = "gauss"; sigma = 30;', "limit is 127"),
        ('type = "gauss"; element = "cube";', "element"),
        ('type = "dog"; sigma_a = 12;', "limit is 127"),
        ('type = "flow"; kernel_size = [3, 5];', "one number"),
        ('type = "erode"; element = "disc";', "cross"),
        ('type = "erode"; dims = 4;', "dims"),
        ('type = "erode"; element = "cube"; width = 1; height = 1; taps = [1];', "not both"),
        ('type = "erode"; width = 3; height = 1; taps = [0, 0, 0];', "every tap is 0"),
        ('type = "erode"; dims = 3; width = 3; height = 1; taps = [1, 1, 1];', "needs 9 taps"),
        ('type = "convolve";', "needs a kernel"),
        ('type = "convolve"; width = 3; taps = [1, 2, 1];', "height is missing"),
        ('type = "convolve"; width = 2; height = 1; taps = [1, 1];', "odd"),
        ('type = "convolve"; width = 3; height = 3; taps = [1, 2, 1];', "needs 9 taps"),
        ('type = "convolve"; width = 17; height = 17; taps = [1];', "limit is 225"),
        ('type = "threshold"; level = 128;', "otsu"),
    ],
)
def test_a_bad_filter_is_refused_with_its_line(tmp_path, keys, cause):
    config = tmp_path / "bad.conf"
    config.write_text(f'filters = (\n{{ type = "gauss"; }},\n{{ {keys} }}\n);\n')
    message = camstat("check", "-c", config, expect=78).stderr
    assert "bad.conf:3" in message
    assert cause in message


def test_too_long_a_chain_is_refused():
    chain = ", ".join(['{ type = "gauss"; }'] * 17)
    assert "16" in camstat("check", *sets(f"filters=({chain})"), expect=78).stderr
