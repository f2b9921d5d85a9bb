"""A day's backlog is delivered whole in flat memory, and live summaries do not wait for it."""

import json
import os
import struct
import time
from contextlib import ExitStack

from harness import Broker, Daemon, Subscriber, sets
from mqtt_support import SUMMARY, outbox_files

COUNT = int(os.environ.get("BACKLOG", "86400"))
IN_A_FILE = 6000
SMALL = ["pattern", *sets("name=porch", "source.width=64", "source.height=48")]


def signed(head, payload=b""):
    checksum = 0xCBF29CE484222325
    for byte in head + payload:
        checksum = (checksum ^ byte) * 0x100000001B3 & 0xFFFFFFFFFFFFFFFF
    return head + struct.pack("<Q", checksum) + payload


def write_backlog(folder, summary):
    """In the format of docs/development/stored-formats.md."""
    for first in range(0, COUNT, IN_A_FILE):
        parts = [signed(b"CSOUTBOX" + struct.pack("<IQQ", 1, 2**20, first))]
        for seq in range(first, min(first + IN_A_FILE, COUNT)):
            payload = json.dumps(summary | {"run": 1, "seq": seq}, separators=",:").encode()
            parts.append(signed(b"\xffCR" + struct.pack("<BIQ", 1, len(payload), seq), payload))
        (folder / f"outbox-{first:015x}").write_bytes(b"".join(parts))


def test_a_long_backlog(tmp_path):
    with ExitStack() as running:
        broker = Broker(tmp_path / "broker")
        running.callback(broker.stop)
        running.callback((daemon := Daemon(tmp_path, *SMALL, port=broker.port)).stop)
        sample = daemon.wait_summaries()[0]
        daemon.stop()
        for path in outbox_files(daemon):
            path.unlink()
        write_backlog(daemon.state / "porch", sample)

        broker.start()
        running.callback((subscriber := Subscriber(broker.port, SUMMARY)).stop)
        daemon.start()
        old, lateness, memory, start = set(), [], [], time.time()
        while len(old) < COUNT:
            assert time.time() < start + 60 + COUNT / 100, daemon.log
            time.sleep(0.05)
            while subscriber.messages:
                summary = json.loads(subscriber.messages.pop(0).payload)
                if summary["run"] == 1:
                    old.add(summary["seq"])
                else:
                    lateness.append(time.time() - summary["time"])
                    memory.append(daemon.resident_kib())
        seconds = time.time() - start
        growth = memory[-1] - memory[len(memory) // 4]
        print(
            f"\n{COUNT} summaries in {seconds:.0f} s; {len(lateness)} live ones, at most "
            f"{max(lateness):.2f} s late; memory grew by {growth} KiB"
        )
        assert len(lateness) > seconds / 2 and max(lateness) < 2 and growth < 1024
        assert "the outbox" not in daemon.log
