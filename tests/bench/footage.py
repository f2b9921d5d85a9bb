"""Clips of each scene, size and format, made on first use from the videos in opencv-doc."""

import gzip
import subprocess
from dataclasses import dataclass
from pathlib import Path

DOCS = Path("/usr/share/doc/opencv-doc")
FULL_HD = (1920, 1080)
SIZES = ((640, 480), FULL_HD, (3840, 2160))
FPS = 25
GROUP_OF_PICTURES = 2 * FPS
REPEATS = 8  # of a compressed clip's frames, which makes it long at little cost

# Scaling a video up smooths it. Tiling keeps its detail, and needs its size.
SCENES = {
    "quiet": ("opencv4/html/cup.mp4.gz", None),
    "street": ("examples/data/vtest.avi", None),
    "tiled street": ("examples/data/vtest.avi", (768, 576)),
    "foliage": ("examples/data/tree.avi", (320, 240)),
}

# The file's ending, and FFmpeg's options.
FORMATS = {
    "grey": ("y4m", "-pix_fmt gray"),
    "bare grey": ("raw", "-pix_fmt gray -f rawvideo"),  # for the peers
    "float": ("pfm", "-pix_fmt grayf32le -c:v pfm -f image2pipe"),
    "YUV 4:2:0": ("420.y4m", "-pix_fmt yuv420p"),
    "YUYV": ("yuyv", "-pix_fmt yuyv422 -f rawvideo"),
    "NV12": ("nv12", "-pix_fmt nv12 -f rawvideo"),
    "MJPEG": ("mjpeg", "-pix_fmt yuvj422p -q:v 4 -huffman default"),
    "H.264": ("mp4", f"-pix_fmt yuv420p -preset veryfast -bf 0 -g {GROUP_OF_PICTURES}"),
}


@dataclass
class Clip:
    path: Path
    frames: int
    settings: tuple[str, ...]  # that camstat needs to read it


def ffmpeg(*words: str | Path) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-nostdin", "-y", *words], check=True)


def fit(tile: tuple[int, int] | None, width: int, height: int) -> str:
    if not tile:
        return f"scale={width}:{height}:flags=lanczos"
    across, down = width // tile[0] + 2, height // tile[1] + 2
    return f"split={across},hstack={across},split={down},vstack={down},crop={width}:{height}:0:0"


class Footage:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def video(self, name: str) -> Path:
        if not name.endswith(".gz"):
            return DOCS / name
        path = self.folder / Path(name).stem
        path.write_bytes(gzip.decompress((DOCS / name).read_bytes()))
        return path

    def clip(
        self, scene: str, kind: str = "grey", size: tuple[int, int] = FULL_HD, frames: int = 30
    ) -> Clip:
        ending, options = FORMATS[kind]
        repeats = REPEATS if kind in ("MJPEG", "H.264") else 1
        width, height = size
        path = self.folder / f"{scene.replace(' ', '-')}-{width}x{height}x{frames}.{ending}"
        if not path.exists():
            name, tile = SCENES[scene]
            options += f" -b:v {2 * width * height}" if kind == "H.264" else ""  # 4 Mbit/s at 1080p
            once, whole = self.folder / f"once.{ending}", self.folder / f"whole.{ending}"
            source = ["-r", str(FPS), "-i", str(self.video(name)), "-an", "-frames:v", str(frames)]
            ffmpeg(*source, "-vf", fit(tile, width, height), *options.split(), once)
            if kind == "H.264":
                ffmpeg("-stream_loop", str(repeats - 1), "-i", once, "-c", "copy", whole)
                whole.replace(once)
            elif kind == "MJPEG":
                once.write_bytes(once.read_bytes() * repeats)
            once.replace(path)
        raw = (f"source.format={kind}", f"source.width={width}", f"source.height={height}")
        return Clip(path, frames * repeats, raw if kind in ("YUYV", "NV12") else ())
