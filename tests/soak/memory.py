"""What the daemon and its children hold at 1080p, from an empty cache through two compiles, and
whether that grows with saves from the page."""

import tempfile
import threading
from pathlib import Path

from harness import Broker, Daemon, sets
from website import SMALL_PATTERN, EditableWebsite

RESIDENT_MIB, ANONYMOUS_MIB = 40, 32
# The first saves fill the allocator's pools. After them, it may move by a few pages.
SAVES, FIRST_SAVES, GROWTH_KIB = 500, 50, 256


def family(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(word) for path in lists for word in path.read_text().split()]
    # Until it runs its own program, a child has its parent's pages, which must not count twice.
    command = Path(f"/proc/{pid}/cmdline").read_bytes()
    started = [
        child for child in children if Path(f"/proc/{child}/cmdline").read_bytes() != command
    ]
    return [pid, *(member for child in started for member in family(child))]


def mebibytes(pid: int, field: str) -> float:
    texts = (Path(f"/proc/{member}/status").read_text() for member in family(pid))
    return sum(int(text.split(field)[1].split()[0]) for text in texts if field in text) / 1024


def watch_peak(daemon: Daemon, peak: list[float], done: threading.Event) -> None:
    while not done.wait(0.02):
        try:
            peak[0] = max(peak[0], mebibytes(daemon.process.pid, "VmRSS:"))
        except OSError:  # a child has just ended
            continue


def check_size(folder: Path) -> None:
    broker = Broker(folder / "broker")
    broker.start()
    config = folder / "a.conf"
    config.write_text("")
    size = sets("source.width=1920", "source.height=1080")
    cache = {"CACHE_DIRECTORY": str(folder / "cache")}
    daemon = Daemon(folder, "-c", config, "pattern", *size, port=broker.port, env=cache)
    peak, done = [0.0], threading.Event()
    threading.Thread(target=watch_peak, args=(daemon, peak, done)).start()
    try:
        daemon.wait_summaries(2)
        for sigma in (2.3, 1.7):
            config.write_text(f"edges = {{ sigma = {sigma}; }};")
            assert daemon.reload(), daemon.log
        daemon.wait_summaries(3)
        resident, anonymous = (mebibytes(daemon.process.pid, f) for f in ("VmRSS:", "RssAnon:"))
    finally:
        done.set()
        daemon.stop()
        broker.stop()
    print(f"MiB: {resident:.1f} resident, {anonymous:.1f} anonymous, {peak[0]:.0f} at the peak")
    assert resident <= RESIDENT_MIB and anonymous <= ANONYMOUS_MIB


def check_saves(folder: Path) -> None:
    kibibytes = []
    with EditableWebsite(folder, *SMALL_PATTERN) as site:
        site.daemon.wait_log("learned the scene")  # storing that touches new pages
        for number in range(FIRST_SAVES + SAVES):
            corner = 0.5 + number % 40 / 100
            zone = f'{{ name = "bay"; polygon = ((0, 0), ({corner}, 0), (0.5, 1)); }}'
            assert site.save(f"zones = ({zone});").status == 200
            kibibytes.append(site.daemon.resident_kib())
        site.wait_frames(10)
        resident = mebibytes(site.daemon.process.pid, "VmRSS:")
    # The old instance is freed a moment after a save, so the least of a few readings counts.
    growth = min(kibibytes[-10:]) - min(kibibytes[FIRST_SAVES - 10 : FIRST_SAVES])
    print(f"{SAVES} saves: memory grew by {growth} KiB, to {resident:.1f} MiB resident")
    assert growth <= GROWTH_KIB and resident <= RESIDENT_MIB


with tempfile.TemporaryDirectory() as scratch:
    check_size(Path(scratch))
    check_saves(Path(scratch) / "saves")
