"""Fills a folder with reference files, whose checksums the fuzz target supplies."""

import random
import struct
import sys
from pathlib import Path


def scene(width: int, height: int, cells: list[int]) -> bytes:
    return struct.pack("<2H3072H48f", width, height, *cells, *[20.0] * 48)


noise = random.Random(1).choices(range(65281), k=3072)
others = {"same": noise, "shifted": noise[197:] + noise[:197], "blank": [30000] * 3072}
for name, cells in others.items():
    scenes = scene(640, 480, noise) + scene(640, 480, cells)
    Path(sys.argv[1], name).write_bytes(b"camstatR\1\0\0\0" + scenes + bytes(192 * 133 + 8))
