"""Fills a folder with small MJPEG streams."""

import sys
from pathlib import Path

from stream_seeds import encode, write_seeds

plain = encode("RGB", "JPEG")
write_seeds(
    Path(sys.argv[1]),
    [
        b"--part\r\n\r\n" + plain,
        plain[:-20],
        plain[:2] + b"\xff\xe2\0\6MPF\0" + plain[2:],
        plain[: plain.index(b"\xff\xc4")] + plain[plain.index(b"\xff\xda") :],
        encode("L", "JPEG", progressive=True),
        encode("CMYK", "JPEG"),
        *(encode("RGB", "JPEG", subsampling=sampling, optimize=True) for sampling in (0, 1)),
    ],
)
