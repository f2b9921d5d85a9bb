"""Seeds for outbox_fuzz.c: two outbox files, whose blank checksums it fills in."""

import struct
import sys
from pathlib import Path


def outbox_file(serials: range, undelivered: int) -> bytes:
    header = b"CSOUTBOX" + struct.pack("<IQQQ", 1, 1 << 20, undelivered, 0)
    records = (b"\xffCR" + struct.pack("<BIQQ", 1 + n % 2, 2, n, 0) + b"{}" for n in serials)
    return header + b"".join(records)


for count in (1, 5):
    first = outbox_file(range(count), count // 2)
    second = outbox_file(range(count, count + 3), count)
    seed = struct.pack("<BH", count - 1, len(first)) + first + second
    (Path(sys.argv[1]) / f"seed{count}").write_bytes(seed)
