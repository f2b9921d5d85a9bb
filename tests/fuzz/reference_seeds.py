"""Fills a folder with reference files, whose checksums the fuzz target supplies."""

import random
import struct
import sys
from pathlib import Path


def scene(cells: list[int]) -> bytes:
    return struct.pack(f"<2H{len(cells)}H48f", 640, 480, *cells, *[20.0] * 48)


def write(name: str, version: int, payload: bytes) -> None:
    head = b"camstatR" + struct.pack("<I", version)
    Path(sys.argv[1], name).write_bytes(head + payload + bytes(192 * 133 + 8))


noise = random.Random(1).choices(range(65281), k=128 * 96)
write("version-1", 1, 2 * scene(noise[: 64 * 48]))
others = {"same": noise, "shifted": noise[645:] + noise[:645], "blank": [30000] * len(noise)}
in_place = struct.pack("<6f", 0.5, 1, 0, 0, 0, 0)
for name, cells in others.items():
    write(name, 2, b"\2\0" + scene(noise) + in_place + scene(cells) + in_place)
