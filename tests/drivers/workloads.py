"""Clips and settings that between them reach every kernel."""

from pathlib import Path

import skimage
from harness import sets
from instruments import METER, meter
from PIL import Image

ZONES = """zones=({name="wedge"; polygon=((0, 0), (1, 0.1), (0.3, 1))},
                  {name="rest"; exclude=(((0.4, 0.4), (0.6, 0.4), (0.5, 0.7)))})"""
FILTERS = """filters=({type="gauss"; sigma=0.8}, {type="flow"; sigma=1; direction="along"},
                      {type="convolve"; element="mean"}, {type="close"; element="cross"; dims=3},
                      {type="dog"; sigma_a=1; sigma_b=1.6}, {type="threshold"; level="otsu"})"""
BYTE_FILTERS = """filters=({type="open"; iterations=2}, {type="flow"; sigma=0.5},
                           {type="threshold"; level=0.3})"""
NO_CORE = [f"{metric}.enabled=false" for metric in ("entropy", "edges", "blobs", "health")]

WORKLOADS = {
    "core": sets(ZONES),
    "filters": sets(FILTERS, ZONES, *NO_CORE),
    "bytes": sets(BYTE_FILTERS, *NO_CORE),
    "floats": sets('filters=({type="gauss"; sigma=0.8})', ZONES, *NO_CORE),
    "framing": sets("source={rotate=90; crop=(0.1, 0, 1, 0.9); reduce=2}", *NO_CORE),
    "keypoints": sets("keypoints={enabled=true; descriptors=true}", ZONES, *NO_CORE),
    "spots": sets("objects={enabled=true; max_diameter=12}", ZONES, *NO_CORE),
    "regions": sets('objects={enabled=true; method="regions"}', ZONES, *NO_CORE),
    "motion": sets("motion.enabled=true", ZONES, *NO_CORE),
}
FAMILIES = {
    "tiles": sets("opencl.kernels=tile", "opencl.storage=image"),
    "strips": sets("opencl.kernels=strip", "opencl.storage=buffer"),
}


def write_clip(folder: Path, width: int, height: int) -> Path:
    """Two frames in colour, so that ingest runs too."""
    photograph = Image.open(Path(skimage.__file__).parent / "data/astronaut.png")
    path = folder / "clip.ppm"
    with path.open("wb") as clip:
        for shift in (0, 9):
            photograph.resize((width, height), box=(shift, 0, 500, 400)).save(clip, "PPM")
    return path


def write_deep_picture(folder: Path) -> Path:
    """16 bits a pixel, which some metrics measure with kernels of their own."""
    pixels = skimage.data.camera()[:203, :301].astype(int) * 251
    path = folder / "deep.pgm"
    path.write_bytes(b"P5\n301 203\n65535\n" + pixels.astype(">u2").tobytes())
    return path


def teaching(folder: Path, clip: Path) -> list[str | Path]:
    """The arguments that cut each zone's patch into a file, whose name has a hash of its pixels."""
    keys = f'name="a"; zones=["*"]; classes=["x", "y"]; examples="{folder}"'
    return ["teach", "*", "x", clip, *sets(ZONES, f"classifiers=({{{keys}}})", *NO_CORE)]


def taught(folder: Path) -> set[str]:
    names = {path.name for path in folder.glob("x/*.png")}
    assert len(names) == 2
    return names


def reading(folder: Path) -> list[str | Path]:
    """The arguments that read a meter's wheels and dials, in pictures that are not quite sharp."""
    pictures = [folder / f"meter{number}.ppm" for number in range(3)]
    for value, path in zip((45678.23, 12399.96, 80.517), pictures, strict=True):
        meter(value).resize((301, 203)).save(path)
    return ["analyze", *pictures, *METER, *sets(*NO_CORE)]
