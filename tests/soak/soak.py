"""Runs the daemon for many frames, and fails if it grows by 1 MiB or loses a summary."""

import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from harness import Broker, Daemon, Subscriber, sets, wait_for

LIMIT_KIB = 1024
SETTINGS = sets("name=soak", "source.width=32", "source.height=32", "source.fps=1000000")


def measured(daemon: Daemon) -> int:
    return sum(int(summary["frames"]) for summary in daemon.summaries)


def run_for(daemon: Daemon, frames: int) -> int:
    """Returns the most resident memory seen meanwhile."""
    target = measured(daemon) + frames
    peak = 0
    while measured(daemon) < target:
        time.sleep(2)
        assert daemon.process.poll() is None, daemon.log
        peak = max(peak, daemon.resident_kib())
    return peak


def soak(folder: Path, frames: int, running: ExitStack) -> None:
    # The broker keeps the subscriber's messages while either is away.
    keeps = f"persistence true\npersistence_location {folder}/\nmax_queued_messages 0"
    broker = Broker(folder / "broker", f"allow_anonymous true\n{keeps}")
    broker.start()
    running.callback(broker.stop)
    subscriber = Subscriber(broker.port, "camstat/soak/summary", session="soak")
    running.callback(subscriber.stop)
    daemon = Daemon(folder / "daemon", "pattern", *SETTINGS, port=broker.port)
    running.callback(daemon.stop)

    subscriber.wait_objects("#")
    start, descriptors = daemon.resident_kib(), daemon.descriptors()
    peak = run_for(daemon, frames // 4)
    broker.stop(gently=True)
    peak = max(peak, run_for(daemon, frames // 2))
    broker.start()
    peak = max(peak, run_for(daemon, frames // 4))

    sent = {summary["seq"] for summary in daemon.summaries}
    wait_for(lambda: sent <= {got["seq"] for got in subscriber.objects("#")}, "every summary")
    print(
        f"{measured(daemon)} frames, {len(sent)} summaries, all delivered; "
        f"{start} KiB resident at the start, {peak - start} KiB more at the peak"
    )
    assert peak - start < LIMIT_KIB
    wait_for(lambda: daemon.descriptors() <= descriptors, "as few descriptors as at the start")
    assert daemon.stop() == 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        soak(Path(scratch), int(sys.argv[1]), stack)
