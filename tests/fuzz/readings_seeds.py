"""Fills a folder with the payloads of a dial's example, a told value and two kept counters."""

import math
import struct
import sys
from pathlib import Path

counter = struct.pack("<3Q7dQ", 1, 2, 3, 0, 123.4, -60, 0, 9, 9, math.inf, 0)
seeds = {
    "example": bytes(range(256)) * 25 + struct.pack("<d", 0.25),
    "value": struct.pack("<2d", 999.5, -60),
    "counters": 2 * counter,
}
for name, payload in seeds.items():
    Path(sys.argv[1], name).write_bytes(payload)
