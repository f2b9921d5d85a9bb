"""After each kill, the history's sums are the totals that the next run starts from."""

import os
import random
import signal
import time

import pytest
from harness import sets
from history_support import history, sum_of
from motion_stage import DOOR, MOTION_ONLY, clip
from mqtt_support import query
from painter import walk

pytest_plugins = ["part_fixtures"]

WALKS = [
    walk((n * 0.3, -10, 32 + n % 3 * 28), (n * 0.3 + 1, 170, 32 + n % 3 * 28), size=12)
    for n in range(20)
]
RULE = 'rules=({name="on"; value="lines.door.out"; above=-1; totals=true; needs_light=false})'
PATHS = ("lines.door.in", "lines.door.out", "totals.on.count", "totals.on.seconds")


def test_sums_equal_the_totals_through_kills(tmp_path, start_daemon):
    kills, chance = int(os.environ.get("KILLS", "20")), random.Random(1)
    (video := tmp_path / "walkers.y4m").write_bytes(clip(60, *WALKS, fps=25))
    daemon = start_daemon(video, *MOTION_ONLY, *sets("name=shop", DOOR, RULE, "mqtt.interval=0.05"))

    def sums(by):
        return [sum_of(daemon, path, by) for path in PATHS]

    def totals():
        return [query(daemon, "SELECT value FROM totals WHERE path = ?", path) for path in PATHS]

    for number in range(kills):
        daemon.wait_summaries()
        time.sleep(chance.uniform(0, 1) if number % 4 == 3 else chance.uniform(2.5, 4))
        daemon.stop(signal.SIGKILL)
        killed = sums("day")
        assert killed[3] >= daemon.summaries[-1]["totals"]["on"]["seconds"] - 1e-3

        # A run with no frames stores the totals as it has found them.
        idle = start_daemon("-", *MOTION_ONLY, *sets("name=shop", DOOR, RULE), env=daemon.env)
        idle.wait_for(lambda: query(daemon, "SELECT max(since) FROM totals") == [None], "totals")
        idle.stop()
        stored = [sum(total) for total in totals()]
        for each in (killed, sums("minute"), sums("hour"), sums("day")):
            assert each == pytest.approx(stored, abs=1e-4)
        daemon.start()

    crossings = history(daemon, "--events", "lines.door.out", "--from", "yesterday")
    print(f"\n{kills} kills: {dict(zip(PATHS, killed, strict=True))}")
    assert len(crossings) == killed[1] > kills / 2
