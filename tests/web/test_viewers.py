"""Crowds, and viewers who never read or never finish asking."""

import select
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest
from harness import wait_for
from website import SMALL_PATTERN, Website

REQUEST_SECONDS = 15
FLAT_KIB = 1024


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Website(tmp_path_factory.mktemp("site"), *SMALL_PATTERN) as site:
        site.wait_healthy()
        yield site


def crowd(site, viewers):
    """More at once than the server has connections for."""

    def visit(number):
        for path in "/", "/schema.json", "/update.json", "/metrics":
            assert site.get(path).status == 200
        if number % 4:
            assert site.picture("?show=edges" if number % 2 else "").endswith(b"\xff\xd9")
        else:
            site.connect("/picture.jpg").close()  # leaves before the answer

    with ThreadPoolExecutor(48) as pool:
        list(pool.map(visit, range(viewers)))


def sockets(site):
    """The server's side of each connection that it still has open, as its queue of unsent bytes."""
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    ours = (row for row in rows if row[1].endswith(f":{site.port:04X}") and row[9] != "0")
    return [int(row[4].split(":")[0], 16) for row in ours if row[3] != "0A"]


def settled(site):
    wait_for(lambda: not sockets(site), "the connections to close")
    return site.daemon.resident_kib(), site.daemon.descriptors()


def test_memory_is_flat_through_1000_viewers(site):
    crowd(site, 100)
    memory, descriptors = settled(site)
    crowd(site, 1000)
    later_memory, later_descriptors = settled(site)
    print(f"resident: {memory} KiB, then {later_memory} KiB")
    assert later_memory - memory < FLAT_KIB
    assert later_descriptors == descriptors


def test_busy_viewers_on_every_connection_do_not_lock_out_a_scrape(site):
    stop = threading.Event()

    def watch():
        with closing(HTTPConnection("127.0.0.1", site.port, timeout=60)) as connection:
            while not stop.is_set():
                try:
                    connection.request("GET", "/picture.jpg")
                    connection.getresponse().read()
                except ConnectionError:  # on a loaded machine, we were too slow
                    connection.close()

    with ThreadPoolExecutor(40) as pool:
        watchers = [pool.submit(watch) for _ in range(40)]
        try:
            wait_for(lambda: len(sockets(site)) >= 32, "a full server")
            assert site.get("/metrics").status == 200
        finally:
            stop.set()
    assert [watcher.exception() for watcher in watchers] == [None] * 40


def test_viewers_who_never_read_or_never_finish_cost_nothing_and_are_dropped(site):
    site.picture()
    memory, _ = settled(site)
    # The files are there to fill the kernel's buffers sooner than pictures alone would.
    requests = (["/picture.jpg"] + ["/page.css"] * 100) * 15
    with site.connect(*requests), site.connect() as slow:
        wait_for(lambda: max(sockets(site), default=0) > 0, "an answer that is not read")
        site.wait_frames(10)
        assert site.picture()
        peak = memory
        slow.sendall(b"GET / HTTP/1.1\r\nX-Slow: ")
        deadline = time.monotonic() + 4 * REQUEST_SECONDS
        while not select.select([slow], [], [], 0.7)[0]:
            assert time.monotonic() < deadline
            peak = max(peak, site.daemon.resident_kib())
            slow.send(b"z")
        settled(site)
    print(f"resident: {memory} KiB, at most {peak} KiB")
    assert peak - memory < FLAT_KIB
