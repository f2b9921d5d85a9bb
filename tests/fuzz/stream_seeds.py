"""Fills a folder with one small stream of each kind."""

import io
import sys
from pathlib import Path

from PIL import Image


def encode(mode: str, kind: str, **options: int | bool) -> bytes:
    out = io.BytesIO()
    Image.radial_gradient("L").resize((17, 16)).convert(mode).save(out, kind, **options)
    return out.getvalue()


def write_seeds(folder: Path, streams: list[bytes]) -> None:
    """A seed's first byte chooses colour, and a file or a pipe."""
    for number, stream in enumerate(streams):
        for choice in (0, 3):
            (folder / f"seed{number}-{choice}").write_bytes(bytes([choice]) + 2 * stream)


def y4m(tags: bytes, frame_bytes: int) -> bytes:
    return b"YUV4MPEG2 W16 H16 F30000:1001 %s\nFRAME\n" % tags + bytes(frame_bytes)


if __name__ == "__main__":
    write_seeds(
        Path(sys.argv[1]),
        [
            y4m(b"C420jpeg XCOLORRANGE=FULL", 384),
            y4m(b"C422p10", 1024),
            y4m(b"C444alpha", 1024),
            y4m(b"Cmono XCOLORRANGE=LIMITED", 256),
            b"P2\n# note\n16 16\n999\n" + b"12 " * 256,
            b"P3 16 16 9\n" + b"1\n" * 768,
            b"P5\r\n16 16\r\n65535\r\n" + bytes(512),
            b"Pf\n16 16\n1.0\n" + bytes(1024),
            encode("RGB", "PPM"),
            *(encode(mode, "PNG") for mode in ("1", "L", "LA", "P", "RGBA", "I")),
        ],
    )
